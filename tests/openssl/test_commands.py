"""The `openssl` commands on the card, under ASan, cross-checked with stock OpenSSL."""

import hashlib
import itertools

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.openssl.installation import RELEASE, STOCK, overlapped
from tests.openssl.material import CURVE_NAMES, new_key, save_key, save_public_key
from tests.support.card import Counts

MESSAGE = b"a message for the card"
CURVE_COUNT = len(CURVE_NAMES)


@pytest.fixture
def openssl(openssl):
    return openssl.sanitized()


def test_dgst_on_every_curve_with_sha512(openssl, card, tmp_path):
    def check(curve):
        key = save_key(tmp_path / curve, new_key(curve))
        ours, theirs = tmp_path / f"{curve}.ours", tmp_path / f"{curve}.theirs"
        openssl("dgst", "-sha512", "-sign", key, "-out", ours, stdin=MESSAGE)
        STOCK("dgst", "-sha512", "-prverify", key, "-signature", ours, stdin=MESSAGE)
        STOCK("dgst", "-sha512", "-sign", key, "-out", theirs, stdin=MESSAGE)
        verify = ("dgst", "-sha512", "-prverify", key, "-signature", theirs)
        results = overlapped(lambda text: openssl.attempt(*verify, stdin=text), [MESSAGE, b"other"])
        assert [(done.returncode, done.stdout) for done in results] == [
            (0, b"Verified OK\n"),
            (1, b"Verification failure\n"),
        ]

    before = card.counts()
    overlapped(check, CURVE_NAMES)
    assert card.counts() - before == Counts(sign=CURVE_COUNT, verify=2 * CURVE_COUNT)


def test_pkeyutl_signs_and_verifies_a_digest(openssl, card, tmp_path):
    key, signature = save_key(tmp_path / "key", new_key("P-224")), tmp_path / "signature"
    digest = hashlib.sha1(MESSAGE).digest()
    before = card.counts()
    for signer, verifier in itertools.permutations([openssl, STOCK]):
        signer("pkeyutl", "-sign", "-inkey", key, "-out", signature, stdin=digest)
        verifier("pkeyutl", "-verify", "-inkey", key, "-sigfile", signature, stdin=digest)
    assert card.counts() - before == Counts(sign=1, verify=1)


def test_pkeyutl_derives_a_secret_that_starts_with_a_zero_byte(openssl, card, tmp_path):
    def check(curve):
        key, peer = new_key(curve), new_key(curve)
        while (secret := key.exchange(ec.ECDH(), peer.public_key()))[0] != 0:
            peer = new_key(curve)
        key_file = save_key(tmp_path / curve, key)
        peer_file = save_public_key(tmp_path / f"{curve}.peer", peer)
        assert openssl("pkeyutl", "-derive", "-inkey", key_file, "-peerkey", peer_file) == secret

    before = card.counts()
    overlapped(check, CURVE_NAMES)
    assert card.counts() - before == Counts(ecdh=CURVE_COUNT)


def test_genpkey_writes_what_stock_openssl_would(openssl, card):
    def check(curve):
        pem = openssl("genpkey", "-algorithm", "EC", "-pkeyopt", f"group:{curve}")
        assert STOCK("pkey", "-check", "-noout", stdin=pem) == b"Key is valid\n"
        key = serialization.load_pem_private_key(pem, None)
        assert key.curve.name == new_key(curve).curve.name
        assert len(pem) == len(STOCK("genpkey", "-algorithm", "EC", "-pkeyopt", f"group:{curve}"))
        assert STOCK("pkey", stdin=pem) == pem

    before = card.counts()
    overlapped(check, CURVE_NAMES)
    assert card.counts() - before == Counts(keygen=CURVE_COUNT)


def test_req_x509_and_verify_keep_the_named_curve(openssl, card, pki, tmp_path):
    request, certificate = tmp_path / "request", tmp_path / "certificate"
    before = card.counts()
    new = ("-newkey", "ec", "-pkeyopt", "group:P-256", "-noenc", "-keyout", tmp_path / "key")
    openssl("req", "-new", *new, "-subj", "/CN=leaf", "-out", request)
    made = card.counts() - before
    assert (made.keygen, made.sign) == (1, 1)
    assert b"prime256v1" in STOCK("asn1parse", "-in", request)
    assert x509.load_pem_x509_csr(request.read_bytes()).is_signature_valid

    before = card.counts()
    issuer = ("-CA", pki.ca.certificate, "-CAkey", pki.ca.key_file)
    openssl("x509", "-req", "-in", request, *issuer, "-out", certificate)
    for verifier in (STOCK, openssl):
        verifier("verify", "-CAfile", pki.ca.certificate, certificate)
    # Later releases than 3.0 check one more signature along the way.
    assert card.counts() - before == Counts(sign=1, verify=3 if RELEASE else 2)


def test_cms_signatures_and_envelopes(module, openssl, card, pki):
    certificate, key = pki.server.certificate, pki.server.key_file

    def sign(writer, reader):
        signed = writer("cms", "-sign", "-signer", certificate, "-inkey", key, stdin=MESSAGE)
        assert reader("cms", "-verify", "-CAfile", pki.ca.certificate, stdin=signed) == MESSAGE

    def seal(writer, reader):
        sealed = writer("cms", "-encrypt", "-binary", "-aes256", certificate, stdin=MESSAGE)
        assert (
            reader("cms", "-decrypt", "-recip", certificate, "-inkey", key, stdin=sealed) == MESSAGE
        )

    before = card.counts()
    cases = itertools.product([sign, seal], itertools.permutations([openssl, STOCK]))
    overlapped(lambda case: case[0](*case[1]), cases)
    # OpenSSL asks the provider that decoded the recipient's key for the ephemeral one.
    keygen = 1 if module == "engine" else 0
    assert card.counts() - before == Counts(sign=1, verify=2, keygen=keygen, ecdh=2)


def test_a_compressed_key_signs_for_its_uncompressed_certificate(openssl, card, pki, tmp_path):
    key = tmp_path / "compressed"
    STOCK("ec", "-in", pki.server.key_file, "-conv_form", "compressed", "-out", key)
    before = card.counts()
    signed = openssl(
        "cms", "-sign", "-signer", pki.server.certificate, "-inkey", key, stdin=MESSAGE
    )
    assert STOCK("cms", "-verify", "-CAfile", pki.ca.certificate, stdin=signed) == MESSAGE
    assert card.counts() - before == Counts(sign=1)
