"""Brainpool and secp256k1, against stock OpenSSL. All the slow requests are in flight at once."""

import itertools

from tests.openssl.installation import MODULES, STOCK, overlapped, with_eccp
from tests.openssl.material import GENERIC_CURVE_NAMES
from tests.support.card import Counts

MESSAGE = b"a message for the card"
VALID = b"Verified OK\n"


def generation(curve):
    return "genpkey", "-algorithm", "EC", "-pkeyopt", f"group:{curve}"


def verdict(signer, verifier, key, message):
    signature = key.with_suffix(".signature")
    signer("dgst", "-sha512", "-sign", key, "-out", signature, stdin=MESSAGE)
    command = ("dgst", "-sha512", "-prverify", key, "-signature", signature)
    return verifier.attempt(*command, stdin=message).stdout


def sign(openssl, _, key):
    assert verdict(openssl, STOCK, key, MESSAGE) == VALID


def accept(openssl, _, key):
    assert verdict(STOCK, openssl, key, MESSAGE) == VALID


def reject(openssl, _, key):
    assert verdict(STOCK, openssl, key, b"another") == b"Verification failure\n"


def generate(openssl, curve, _):
    text = openssl(*generation(curve), "-text")
    assert f"ASN1 OID: {curve}\n".encode() in text
    assert STOCK("pkey", "-check", "-noout", stdin=text) == b"Key is valid\n"


def agree(openssl, curve, key):
    peer = key.with_suffix(".peer")
    STOCK("pkey", "-pubout", "-out", peer, stdin=STOCK(*generation(curve)))
    command = ("pkeyutl", "-derive", "-inkey", key, "-peerkey", peer)
    assert openssl(*command) == STOCK(*command) != b""


def test_every_operation_through_every_module(card, tmp_path):
    def run(module, curve, check):
        key = tmp_path / f"{module}-{curve}-{check.__name__}"
        STOCK(*generation(curve), "-out", key)
        check(with_eccp(module, card.path), curve, key)

    checks = [sign, accept, reject, generate, agree]
    before = card.counts()
    overlapped(lambda case: run(*case), itertools.product(MODULES, GENERIC_CURVE_NAMES, checks))
    each = len(MODULES) * len(GENERIC_CURVE_NAMES)
    assert card.counts() - before == Counts(sign=each, verify=2 * each, keygen=each, ecdh=each)
