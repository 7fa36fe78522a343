"""Signing documents with a key that only the card can use."""

import json

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ed25519

from gateware.contract.wrapping import Use
from tests.java import jdk
from tests.java.identity import save_wrapped
from tests.java.pki import DER, issue, with_last_byte_changed
from tests.java.signer.signing import CSV, KEY_CHECK, PDF, SAMPLES, XML, sign, sign_batch
from tests.java.signer.test_formats import CONTAINED, container_level
from tests.java.signer.test_levels import DOCUMENTS, P7S, sign_on_card
from tests.java.signer.validators import cades_level, check_ed25519_samples, pdf_status, xades_level
from tests.java.signer.verifying import PASSED, verify_batch
from tests.support import wrapping
from tests.support.card import BUILD, Counts

SOAK = pytest.mark.soak_only


@pytest.mark.parametrize("level", [*(pytest.param(n, marks=SOAK) for n in ("B", "T", "LT")), "LTA"])
def test_a_wrapped_key_signs(keyed_card, pki, tmp_path, level):
    identity = save_wrapped(tmp_path, pki.signer(), pki.issuer)
    options = *(() if level == "B" else pki.options(level)), "--audit-log", tmp_path / "log"
    batch = sign_on_card(keyed_card, identity, DOCUMENTS, tmp_path, *options)
    assert pdf_status(batch.out / PDF, pki).bottom_line
    assert xades_level(batch.out / XML, identity, pki) == level
    assert cades_level(batch.out / P7S, SAMPLES / CSV, identity, pki) == level
    lines = (tmp_path / "log").read_text().splitlines()
    assert [json.loads(line)["signed_on"] for line in lines] == ["card"] * 3


def test_ed25519_signs_and_is_verified_on_the_card(keyed_card, pki, tmp_path):
    signer = pki.signer(key=ed25519.Ed25519PrivateKey.generate(), sources=())
    identity = save_wrapped(tmp_path, signer, pki.issuer)
    batch = sign_on_card(keyed_card, identity, DOCUMENTS, tmp_path)
    check_ed25519_samples(batch.out, signer.key.public_key(), pki)

    signed = {path.name: path.read_bytes() for path in batch.out.iterdir()}
    forged = {"forged": DOCUMENTS[CSV], "forged.p7s": with_last_byte_changed(signed[P7S])}
    documents = signed | forged | {CSV: DOCUMENTS[CSV]}
    options = "--trust", pki.trust, "--allow-unknown-status"
    run = verify_batch(keyed_card, documents, tmp_path, *options)
    assert [run.indications(name) for name in signed] == [[PASSED]] * 3
    assert run.indications("forged.p7s") == ["SIG_CRYPTO_FAILURE"]
    assert run.report["verifications"] == {"card": run.on_card, "software": 0}
    assert "eccp.jce.Ed25519Signature " in run.classes
    for in_software in ("crypto.signers.Ed25519Signer ", "ec.ed.EdDSASignature "):
        assert in_software not in run.classes


@SOAK
def test_only_an_issuers_name_can_exceed_ed25519s_limit(keyed_card, pki, tmp_path):
    """CMS signs that name itself, and XML a hash of it."""
    long_name = x509.Name.from_rfc4514_string("OU=" + "A" * 4096)
    issuer = issue(long_name, None, x509.BasicConstraints(ca=True, path_length=None))
    signer = issue("Town clerk", issuer, key=ed25519.Ed25519PrivateKey.generate())
    documents = DOCUMENTS | {"large.xml": b"<a>%b</a>" % (b"0" * 100_000)}
    batch = sign_batch(save_wrapped(tmp_path, signer), documents, tmp_path, **keyed_card.env)
    assert batch.outcomes[XML] == batch.outcomes["large.xml"] == "XAdES"
    for name in (PDF, CSV):
        assert "up to 4,096 bytes" in batch.refusal(name)


@SOAK
def test_rsa_signs(keyed_card, pki, rsa_key, tmp_path):
    identity = save_wrapped(tmp_path, pki.signer(key=rsa_key), pki.issuer)
    before = keyed_card.counts()
    out = sign_batch(identity, DOCUMENTS, tmp_path, **keyed_card.env).out
    assert keyed_card.counts() - before == Counts(sign=KEY_CHECK.sign + len(DOCUMENTS))
    assert pdf_status(out / PDF, pki).bottom_line
    assert xades_level(out / XML, identity, pki) == "B"
    assert cades_level(out / P7S, SAMPLES / CSV, identity, pki) == "B"


@SOAK
def test_one_key_of_several_with_its_certificate_apart(keyed_card, pki, tmp_path):
    signer = pki.signer()
    identity = save_wrapped(tmp_path, signer, pki.issuer)
    keys = {b"old": pki.signer().key, b"new": signer.key}
    identity.store.write_bytes(
        b"".join(b"# alias: %s\n%s" % (name, wrapping.wrap(keys[name]).pem()) for name in keys)
    )
    options = "--alias", "new", "--certificate", identity.certificate, "--format", "asic-e"
    name = "doctype.xml"
    batch = sign_on_card(keyed_card, identity, {name: CONTAINED[name]}, tmp_path, *options)
    assert container_level(batch.out / f"{name}.asice", name, identity, pki, tmp_path / "x") == "B"


@SOAK
def test_detached_xades_and_containers(keyed_card, pki, tmp_path):
    identity, name = save_wrapped(tmp_path, pki.signer(), pki.issuer), "doctype.xml"

    def signed(kind, *more):
        (tmp_path / kind).mkdir()
        options = *pki.options("LTA"), "--format", kind, *more
        documents = {name: CONTAINED[name]}
        return sign_on_card(keyed_card, identity, documents, tmp_path / kind, *options)

    batch = signed("asic-e")
    container = batch.out / f"{name}.asice"
    assert container_level(container, name, identity, pki, tmp_path / "unpacked") == "LTA"
    batch = signed("xades", "--detached")
    assert xades_level(batch.out / f"{name}.xades", identity, pki, batch.inbox / name) == "LTA"


@SOAK
def test_a_key_in_a_token_of_our_own_module(keyed_card, pki, tmp_path):
    signer, module = pki.signer(), BUILD / "lib/pkcs11/eccp.so"
    identity = save_wrapped(tmp_path, signer, pki.issuer)
    (tmp_path / "plain.pem").write_bytes(signer.pem)
    (tmp_path / "own.der").write_bytes(signer.certificate.public_bytes(DER))
    (tmp_path / "pin").write_text("user")
    env = keyed_card.env | {"ECCP_TOKEN_DIR": f"{tmp_path}/tokens", "ECCP_PIN_ITERATIONS": "1000"}
    write = "--login --pin user --id 01 --label clerk --write-object"
    for line in (
        "--init-token --label signing --so-pin officer",
        "--init-pin --login --so-pin officer --new-pin user",
        f"{write} plain.pem --type privkey --usage-sign",
        f"{write} own.der --type cert",
    ):
        options = "--module", module, "--slot", "0", *line.split()
        jdk.run("pkcs11-tool", *options, env=env, cwd=tmp_path)

    before = keyed_card.counts()
    token = "--token", module, "--alias", "clerk", "--passphrase-file", tmp_path / "pin"
    options = *token, "--certificate", identity.certificate, *pki.options("LTA")
    out = sign_batch(None, DOCUMENTS, tmp_path, *options, **env).out
    assert (keyed_card.counts() - before).sign == KEY_CHECK.sign + len(DOCUMENTS)
    assert pdf_status(out / PDF, pki).bottom_line
    assert xades_level(out / XML, identity, pki) == "LTA"
    assert cades_level(out / P7S, SAMPLES / CSV, identity, pki) == "LTA"


def refusal(identity, env, folder):
    """With fallback on, which must make no difference."""
    options = "--audit-log", folder / "log"
    done = sign(
        identity, SAMPLES, folder / "out", env | {"ECCP_FALLBACK": "on"}, *options, status=2
    )
    assert not (folder / "out").exists() and not (folder / "log").exists()
    (line,) = done.stderr.splitlines()
    assert f"{identity.store} cannot be used" in line
    return line


def test_without_a_card_nothing_is_signed(pki, software, tmp_path):
    assert "no card can be reached" in refusal(
        save_wrapped(tmp_path, pki.signer()), software, tmp_path
    )


@SOAK
def test_a_card_that_cannot_use_the_key(card, keyed_card, pki, tmp_path):
    identity = save_wrapped(tmp_path, pki.signer())
    assert "no wrapping key" in refusal(identity, card.env, tmp_path)
    identity.store.write_bytes(identity.store.read_bytes()[:-40])
    assert "damaged" in refusal(identity, keyed_card.env, tmp_path)
    identity = save_wrapped(tmp_path, pki.signer(), wrapping_key=wrapping.OTHER_WRAPPING_KEY)
    assert "another wrapping key" in refusal(identity, keyed_card.env, tmp_path)
    identity = save_wrapped(tmp_path, pki.signer(), uses=Use.DERIVE)
    assert "not permit" in refusal(identity, keyed_card.env, tmp_path)
