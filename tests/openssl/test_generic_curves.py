"""Brainpool and secp256k1. Each request takes seconds, so all are on the card at once."""

import itertools

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from tests.openssl.installation import MODULES, STOCK, overlapped, with_eccp
from tests.openssl.material import GENERIC_CURVE_NAMES, new_key, save_key, save_public_key
from tests.support.card import Counts

MESSAGE = b"a message for the card"
ECDSA = ec.ECDSA(hashes.SHA512())


def sign(openssl, key, path):
    signature = openssl("dgst", "-sha512", "-sign", path, stdin=MESSAGE)
    key.public_key().verify(signature, MESSAGE, ECDSA)


def verdict(openssl, key, path, message):
    signature = path.with_suffix(".signature")
    signature.write_bytes(key.sign(MESSAGE, ECDSA))
    command = ("dgst", "-sha512", "-prverify", path, "-signature", signature)
    return openssl.attempt(*command, stdin=message).stdout


def accept(openssl, key, path):
    assert verdict(openssl, key, path, MESSAGE) == b"Verified OK\n"


def reject(openssl, key, path):
    assert verdict(openssl, key, path, b"another") == b"Verification failure\n"


def generate(openssl, key, _):
    text = openssl("genpkey", "-algorithm", "EC", "-pkeyopt", f"group:{key.curve.name}", "-text")
    assert f"ASN1 OID: {key.curve.name}\n".encode() in text
    assert STOCK("pkey", "-check", "-noout", stdin=text) == b"Key is valid\n"


def agree(openssl, key, path):
    peer = ec.generate_private_key(key.curve)
    peer_file = save_public_key(path.with_suffix(".peer"), peer)
    secret = openssl("pkeyutl", "-derive", "-inkey", path, "-peerkey", peer_file)
    assert secret == peer.exchange(ec.ECDH(), key.public_key())


def test_every_operation_through_every_module(card, tmp_path):
    def run(module, curve, check):
        key = new_key(curve)
        path = save_key(tmp_path / f"{module}-{curve}-{check.__name__}", key)
        check(with_eccp(module, card.path), key, path)

    checks = [sign, accept, reject, generate, agree]
    before = card.counts()
    overlapped(lambda case: run(*case), itertools.product(MODULES, GENERIC_CURVE_NAMES, checks))
    each = len(MODULES) * len(GENERIC_CURVE_NAMES)
    assert card.counts() - before == Counts(sign=each, verify=2 * each, keygen=each, ecdh=each)
