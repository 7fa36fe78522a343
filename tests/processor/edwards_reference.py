"""Ed25519's points for the tests to build requests from, and OpenSSL's verdict on each."""

import hashlib
from functools import cache

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from gateware.contract.curves import ED25519
from gateware.microcode.precomputation import edwards_model

MODEL = edwards_model(ED25519)
IDENTITY = 0, 1
SIGN = 1 << ED25519.bits


def string(number):
    return number.to_bytes(32, "little")


def encode(point):
    x, y = point
    return y + SIGN * (x % 2)


def times(scalar, point=MODEL.generator):
    total = IDENTITY
    for bit in f"{scalar:b}":
        total = MODEL.add(total, total)
        total = MODEL.add(total, point) if bit == "1" else total
    return total


def challenge(point, r, message):
    return int.from_bytes(hashlib.sha512(string(r) + string(point) + message).digest(), "little")


def verifies(point, r, s, message):
    try:
        Ed25519PublicKey.from_public_bytes(string(point)).verify(string(r) + string(s), message)
    except InvalidSignature:
        return False
    return True


@cache
def encoded_multiple(scalar):
    """OpenSSL multiplies by no bare scalar. But with the identity for a key, it checks r = s*G."""
    s = scalar % ED25519.n
    r = encode(times(s))
    assert verifies(encode(IDENTITY), r, s, b"")
    return r


def signature(key, nonce, digest):
    return encoded_multiple(nonce), (nonce + digest * key) % ED25519.n
