"""Keys in PEM files, and those that are not EC."""

import json

import pytest
from cryptography.hazmat.primitives.asymmetric import ed25519

from tests.java import jdk
from tests.java.identity import PASSPHRASE, Identity
from tests.java.pki import PEM
from tests.java.signer.signing import CSV, KEY_CHECK, PDF, SAMPLES, XML, sign, sign_batch
from tests.java.signer.test_levels import sign_on_card
from tests.java.signer.validators import cades_level, check_ed25519_samples, pdf_status, xades_level
from tests.support.card import Counts

DOCUMENTS = {name: (SAMPLES / name).read_bytes() for name in (PDF, XML, CSV)}
ENCRYPT = "-passout", f"pass:{PASSPHRASE}"


def in_pem(pki, signer, folder, *conversion):
    """`conversion` is the openssl command that writes the key's file."""
    identity = Identity(folder / "key.pem", folder / "chain.pem", folder / "passphrase")
    jdk.run("openssl", *conversion, "-out", identity.store, input=signer.pem.decode())
    chain = signer.certificate, pki.issuer.certificate
    identity.certificate.write_bytes(b"".join(each.public_bytes(PEM) for each in chain))
    identity.passphrase_file.write_text(PASSPHRASE)
    return identity


def test_an_encrypted_ec_key_signs_on_the_card(card, pki, tmp_path):
    identity = in_pem(pki, pki.signer(), tmp_path, "pkcs8", "-topk8", *ENCRYPT)
    options = "--certificate", identity.certificate, "--format", "xades"
    before = card.counts()
    batch = sign_batch(identity, {CSV: DOCUMENTS[CSV]}, tmp_path, *options, **card.env)
    assert card.counts() - before - KEY_CHECK == Counts(sign=1)
    assert xades_level(batch.out / f"{CSV}.xades", identity, pki, SAMPLES / CSV) == "B"


def test_plain_rsa_signs_in_software_even_with_fallback_off(card, pki, rsa_key, tmp_path):
    signer = pki.signer(key=rsa_key)
    identity = in_pem(pki, signer, tmp_path, "rsa", "-traditional", "-aes128", *ENCRYPT)
    options = "--certificate", identity.certificate, "--audit-log", tmp_path / "log"
    (tmp_path / "log").write_text('{"signed_on": "earlier"}\n')
    before = card.counts()
    batch = sign_batch(identity, DOCUMENTS, tmp_path, *options, **card.env)
    assert card.counts() == before
    assert pdf_status(batch.out / PDF, pki).bottom_line
    assert xades_level(batch.out / XML, identity, pki) == "B"
    assert cades_level(batch.out / f"{CSV}.p7s", SAMPLES / CSV, identity, pki) == "B"
    lines = map(json.loads, (tmp_path / "log").read_text().splitlines())
    assert [line["signed_on"] for line in lines] == ["earlier"] + ["software"] * 3


@pytest.mark.soak_only
def test_plain_rsa_signs_on_the_card_if_it_is_told_to(card, pki, rsa_key, tmp_path):
    identity = pki.identity(tmp_path, pki.signer(key=rsa_key))
    before = card.counts()
    batch = sign_batch(identity, {CSV: DOCUMENTS[CSV]}, tmp_path, **card.env, ECCP_PLAIN_RSA="card")
    assert card.counts() - before == Counts(sign=2)
    assert cades_level(batch.out / f"{CSV}.p7s", SAMPLES / CSV, identity, pki) == "B"


def test_ed25519_with_its_certificates_in_one_file(card, pki, tmp_path):
    signer = pki.signer(key=ed25519.Ed25519PrivateKey.generate())
    identity = Identity(tmp_path / "all.pem", None, tmp_path / "never read")
    identity.store.write_bytes(signer.pem + pki.issuer.certificate.public_bytes(PEM))
    batch = sign_on_card(card, identity, DOCUMENTS, tmp_path)
    check_ed25519_samples(batch.out, signer.key.public_key(), pki)


@pytest.mark.soak_only
def test_an_unusable_pem_key_is_explained(pki, clerk, software, tmp_path):
    plain, encrypted = ("ec",), ("pkcs8", "-topk8", "-passout", "pass:another")
    mistakes = [
        (plain, ("--certificate", clerk.certificate), "belongs to another key"),
        (encrypted, (), "wrong passphrase for"),
        (plain, (), "has no certificate for its key; give --certificate FILE"),
        ((*encrypted, "-iter", "5000001"), (), "more than 5000000 rounds"),
    ]
    for conversion, options, reason in mistakes:
        identity = in_pem(pki, pki.signer(), tmp_path, *conversion)
        done = sign(identity, SAMPLES, tmp_path / "out", software, *options, status=2)
        assert reason in done.stderr


@pytest.mark.soak_only
def test_no_document_is_saved_without_its_line_in_the_audit_log(clerk, tmp_path):
    batch = sign_batch(clerk, {"a": b""}, tmp_path, "--audit-log", "/dev/full")
    assert "the audit log /dev/full cannot be written" in batch.refusal("a")
    assert not any(batch.out.iterdir())
