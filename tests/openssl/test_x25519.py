"""X25519 through the provider and the engine. Expected values are `cryptography`'s."""

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from tests.openssl.installation import STOCK, overlapped, with_eccp
from tests.openssl.material import Identity, save_key
from tests.support.card import Counts

GENERATE = ("genpkey", "-algorithm", "X25519")
P = 2**255 - 19
ON_THE_TWIST = 2


def point(u):
    return X25519PublicKey.from_public_bytes(u.to_bytes(32, "little"))


@pytest.fixture
def key():
    return X25519PrivateKey.generate()


@pytest.fixture
def key_file(key, tmp_path):
    return save_key(tmp_path / "key", key)


def derive(openssl, key_file, peer):
    peer_file = key_file.with_name(peer.public_bytes_raw().hex())
    spki = serialization.PublicFormat.SubjectPublicKeyInfo
    peer_file.write_bytes(peer.public_bytes(serialization.Encoding.PEM, spki))
    return openssl.attempt("pkeyutl", "-derive", "-inkey", key_file, "-peerkey", peer_file)


def check_generation(openssl):
    text = openssl(*GENERATE, "-text")
    assert STOCK("pkey", "-text", stdin=text) == text  # which computes the public key anew
    private = serialization.load_pem_private_key(text, None).private_bytes_raw()
    assert (private[0] & 7, private[-1] >> 6) == (0, 1)


def check_both_operations(openssl, key, key_file):
    check_generation(openssl)
    peer = X25519PrivateKey.generate().public_key()
    assert derive(openssl, key_file, peer).stdout == key.exchange(peer)


def test_generation_and_agreement(openssl, card, key, key_file):
    before = card.counts()
    check_both_operations(openssl.sanitized(), key, key_file)
    assert card.counts() - before == Counts(keygen=1, ecdh=1)


def test_unusual_points_and_the_zero_secret(openssl, card, key, key_file):
    usable = [point(ON_THE_TWIST), point(P + 9), point(2**255 + 9)]
    small_order = [point(0), point(1), point(P)]
    before = card.counts()
    results = overlapped(lambda peer: derive(openssl, key_file, peer), usable + small_order)
    expected = [(0, key.exchange(peer)) for peer in usable] + [(1, b"")] * len(small_order)
    assert [(done.returncode, done.stdout) for done in results] == expected
    assert card.counts() - before == Counts(ecdh=len(usable), refused=len(small_order))


def test_raw_keys_and_calls_at_the_edges_of_the_api(openssl, card):
    before = card.counts()
    assert openssl.sanitized().client("x25519") == STOCK.client("x25519")
    assert card.counts() - before == Counts(ecdh=1)


def test_files_and_certificates_read_as_before(openssl, card, key, key_file, pki, tmp_path):
    certificate = Identity(tmp_path, "x25519", key, pki.ca).certificate
    before = card.counts()
    for command in (
        ("pkey", "-in", key_file, "-text", "-check"),
        ("pkey", "-in", key_file, "-pubout", "-outform", "DER"),
        ("pkcs8", "-in", key_file, "-topk8", "-nocrypt"),
        ("x509", "-in", certificate, "-text", "-pubkey"),
    ):
        assert openssl(*command) == STOCK(*command), command
    assert b"X448" in STOCK("pkey", "-text", stdin=openssl("genpkey", "-algorithm", "X448"))
    assert card.counts() - before == Counts()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("curves = P-256", Counts()),
        ("curves = x25519\noperations = ecdh", Counts(ecdh=1)),
        ("operations = keygen", Counts(keygen=1)),
    ],
)
def test_settings(openssl, card, key, key_file, line, expected):
    before = card.counts()
    check_both_operations(openssl.with_settings(key_file.with_name("cnf"), line), key, key_file)
    assert card.counts() - before == expected


def test_without_a_card_fallback_decides(module, key, key_file, tmp_path):
    strict = with_eccp(module, tmp_path / "absent")
    for done in (strict.attempt(*GENERATE), derive(strict, key_file, point(9))):
        assert done.returncode == 1
        assert b"no card can be reached" in done.stderr

    lenient = strict.with_env(ECCP_FALLBACK="on").sanitized()
    check_both_operations(lenient, key, key_file)
    assert lenient.client("x25519") == STOCK.client("x25519")
    assert derive(lenient, key_file, point(1)).returncode == 1
