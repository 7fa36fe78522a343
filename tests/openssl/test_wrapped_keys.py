"""Wrapped keys at work in the `openssl` commands and in a C program, under ASan."""

import hashlib
from dataclasses import replace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from gateware.contract.curves import CURVES, ED25519
from gateware.contract.wrapping import Use
from tests.openssl.installation import RELEASE, STOCK, assert_refused, overlapped, with_eccp
from tests.openssl.material import (
    new_key,
    save_key,
    save_public_key,
    save_wrapped_key,
    verified_messages,
)
from tests.openssl.test_s_server import VERSIONS, exchange
from tests.support import wrapping
from tests.support.card import Counts

MESSAGE = b"a message for the card"
KINDS = ["P-256", "X25519"]


@pytest.fixture
def card(keyed_card):
    return keyed_card


@pytest.fixture
def openssl(card):
    """With fallback on, which must make no difference."""
    return with_eccp("provider", card.path).sanitized().with_env(ECCP_FALLBACK=None)


def secret_of(key, peer):
    method = [ec.ECDH()] if isinstance(key, ec.EllipticCurvePrivateKey) else []
    return key.exchange(*method, peer.public_key())


def sign_and_derive(openssl, curve, folder, *options):
    key, peer = new_key(curve), new_key(curve)
    file = save_wrapped_key(folder / curve, key)
    peer_file = save_public_key(folder / f"{curve}.peer", peer)
    secret = openssl("pkeyutl", *options, "-derive", "-inkey", file, "-peerkey", peer_file)
    assert secret == secret_of(key, peer)
    if curve != "X25519":
        signature = openssl("dgst", *options, "-sha512", "-sign", file, stdin=MESSAGE)
        key.public_key().verify(signature, MESSAGE, ec.ECDSA(hashes.SHA512()))


def test_each_curve_signs_and_derives(openssl, card, tmp_path, soak):
    every = [curve.name for curve in CURVES if curve is not ED25519]
    curves = every if soak else ["P-256", "P-384", "secp256k1", "X25519"]
    before = card.counts()
    overlapped(lambda curve: sign_and_derive(openssl, curve, tmp_path), curves)
    assert card.counts() - before == Counts(sign=len(curves) - 1, ecdh=len(curves))


@pytest.mark.parametrize("options", [(), ("-propquery", "?provider=default")], ids=["", "query"])
def test_no_setting_keeps_a_wrapped_key_from_the_card(openssl, card, tmp_path, options):
    unwilling = openssl.with_settings(tmp_path / "cnf", "operations = none", "curves = none")
    before = card.counts()
    overlapped(lambda curve: sign_and_derive(unwilling, curve, tmp_path, *options), KINDS)
    assert card.counts() - before == Counts(sign=1, ecdh=2)


def test_pkeyutl_signs_and_verifies_a_digest(openssl, card, pki, tmp_path):
    digest, signature = hashlib.sha256(MESSAGE).digest(), tmp_path / "signature"
    key = pki.server.wrap()
    before = card.counts()
    openssl("pkeyutl", "-sign", "-inkey", key, "-out", signature, stdin=digest)
    openssl("pkeyutl", "-verify", "-inkey", key, "-sigfile", signature, stdin=digest)
    assert card.counts() - before == Counts(sign=1, verify=1)
    pki.server.key.public_key().verify(signature.read_bytes(), MESSAGE, ec.ECDSA(hashes.SHA256()))


def test_req_x509_and_ca(openssl, card, pki, tmp_path):
    (tmp_path / "index").touch()
    (tmp_path / "ca.cnf").write_text(f"""
        [mine]
        database = {tmp_path}/index
        serial = {tmp_path}/serial
        policy = anyone
        [anyone]
        commonName = supplied
    """)
    request, issuer, issuers_key = tmp_path / "request", pki.ca.certificate, pki.ca.wrap()
    before = card.counts()
    openssl("req", "-new", "-key", pki.server.wrap(), "-subj", "/CN=leaf", "-out", request)
    ca = ("ca", "-config", tmp_path / "ca.cnf", "-name", "mine", "-batch", "-create_serial")
    ca += ("-outdir", tmp_path, "-md", "sha256", "-days", 1, "-notext")
    commands = [
        ("x509", "-req", "-in", request, "-CA", issuer, "-CAkey", issuers_key),
        (*ca, "-in", request, "-cert", issuer, "-keyfile", issuers_key),
    ]
    for text in overlapped(lambda command: openssl(*command), commands):
        certificate = x509.load_pem_x509_certificate(text)
        certificate.verify_directly_issued_by(x509.load_pem_x509_certificate(issuer.read_bytes()))
        assert certificate.public_key() == pki.server.key.public_key()
    assert (card.counts() - before).sign == 3

    mismatch = openssl.attempt(*commands[0][:-1], pki.server.key_file)
    assert mismatch.returncode == 1 and b"key values mismatch" in mismatch.stderr


def test_cms_signs_and_decrypts(openssl, card, pki):
    certificate, key = pki.server.certificate, pki.server.wrap()
    before = card.counts()
    signed = openssl("cms", "-sign", "-signer", certificate, "-inkey", key, stdin=MESSAGE)
    assert STOCK("cms", "-verify", "-CAfile", pki.ca.certificate, stdin=signed) == MESSAGE
    sealed = STOCK("cms", "-encrypt", "-binary", "-aes256", certificate, stdin=MESSAGE)
    assert openssl("cms", "-decrypt", "-recip", certificate, "-inkey", key, stdin=sealed) == MESSAGE
    assert card.counts() - before == Counts(sign=1, ecdh=1)


@pytest.mark.parametrize("options", [[], ["-async"]], ids=["blocking", "async"])
def test_s_server(openssl, card, pki, tmp_path, options):
    server = with_eccp("provider", card.path) if options else openssl
    server = server.with_settings(tmp_path / "cnf", "operations = none")
    pki.server.wrap()
    before = card.counts()
    overlapped(lambda version: exchange(server, STOCK, pki, version, "P-256", options), VERSIONS)
    assert card.counts() - before == Counts(sign=2)


@pytest.mark.parametrize("curve", KINDS)
def test_calls_that_no_command_makes(openssl, card, curve, tmp_path):
    key, peer = new_key(curve), new_key(curve)
    files = save_wrapped_key(tmp_path / "key", key), save_key(tmp_path / "peer", peer)
    before = card.counts()
    *signatures, secret = openssl.client("wrapped", *files)
    assert verified_messages(signatures, lambda _: key) == [0] * (curve != "X25519")
    assert secret == secret_of(key, peer).hex()
    assert card.counts() - before == Counts(sign=len(signatures), ecdh=1)


def test_genpkey_makes_a_wrapped_x25519_key(openssl):
    text = openssl("genpkey", "-algorithm", "X25519", "-pkeyopt", "wrapped:1")
    blob = wrapping.Blob.parse(text)
    assert blob.unwrap().public_key() == blob.public_key


def test_genpkey_and_req_make_wrapped_keys(openssl, card, tmp_path):
    options = ("-pkeyopt", "ec_paramgen_curve:P-256", "-pkeyopt", "wrapped:1")
    before = card.counts()
    blob = wrapping.Blob.parse(openssl("genpkey", "-algorithm", "EC", *options))
    assert blob.unwrap().public_key() == blob.public_key
    new = ("-newkey", "ec", *options, "-noenc", "-keyout", tmp_path / "key")
    certificate = x509.load_pem_x509_certificate(openssl("req", "-x509", *new, "-subj", "/CN=a"))
    certificate.verify_directly_issued_by(certificate)
    blob = wrapping.Blob.parse((tmp_path / "key").read_bytes())
    assert blob.unwrap().public_key() == certificate.public_key()
    done = card.counts() - before
    assert (done.keygen, done.sign) == (2, 1)


def test_genpkey_never_makes_a_plain_key_instead(openssl, spare_card):
    def attempt(openssl, curve):
        options = ("-pkeyopt", "wrapped:1", "-pkeyopt", f"group:{curve}")
        return openssl.attempt("genpkey", "-algorithm", "EC", *options)

    assert_refused(attempt(openssl, "sect283k1"), "one of the card's curves")
    rsa = openssl.attempt("genpkey", "-algorithm", "RSA", "-pkeyopt", "wrapped:1")
    assert_refused(rsa, "wrapped:1")
    keyless = openssl.with_env(ECCP_DEVICE=spare_card.path)
    assert_refused(attempt(keyless, "P-256"), "no wrapping key")


@pytest.mark.parametrize("curve", KINDS)
def test_each_failure_names_its_cause(openssl, card, spare_card, curve, tmp_path):
    key, file = new_key(curve), tmp_path / "key"
    peer = save_public_key(tmp_path / "peer", new_key(curve))
    good = wrapping.wrap(key)
    uses = [("pkeyutl", "-derive", "-peerkey", peer, "-inkey"), ("pkey", "-check", "-noout", "-in")]
    uses += [("dgst", "-sign")] * (curve != "X25519")
    foreign = wrapping.wrap(key, wrapping_key=wrapping.OTHER_WRAPPING_KEY)
    for device, blob, cause in (
        (tmp_path / "absent", good, "absent: No such file"),
        (spare_card.path, good, "no wrapping key"),
        (card.path, foreign, "another wrapping key"),
        (card.path, replace(good, siv=foreign.siv), "damaged"),
    ):
        file.write_bytes(blob.pem())
        for use in uses:
            assert_refused(openssl.with_env(ECCP_DEVICE=device).attempt(*use, file), cause)
    assert openssl("pkey", "-check", "-noout", stdin=good.pem()) == b"Key is valid\n"


def test_a_use_that_the_key_does_not_permit(openssl, pki, tmp_path):
    peer = save_public_key(tmp_path / "peer", pki.client.key)
    derive = ("pkeyutl", "-derive", "-peerkey", peer, "-inkey")
    for command, uses in ((("dgst", "-sign"), Use.DERIVE), (derive, Use.SIGN)):
        assert_refused(openssl.attempt(*command, pki.server.wrap(uses=uses)), "does not permit")


def test_a_deterministic_nonce_is_refused(openssl, card, pki):
    before = card.counts()
    done = openssl.attempt("dgst", "-sign", pki.server.wrap(), "-sigopt", "nonce-type:1")
    assert_refused(done, "no deterministic nonce" if RELEASE else "parameter error")
    assert card.counts() == before
