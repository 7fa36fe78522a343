"""Signatures on which Ed25519's verifiers disagree, each with OpenSSL's verdict."""

from itertools import product

from gateware.contract.curves import ED25519
from tests.processor.edwards_reference import (
    IDENTITY,
    MODEL,
    SIGN,
    challenge,
    encode,
    string,
    times,
    verifies,
)
from tests.support.libeccp import Call
from tests.vectors.cases import Case, Expect

P, N, COFACTOR = ED25519.p, ED25519.n, ED25519.cofactor
KEY, NONCE = 0xC0FFEE**7, 0xBADCAB**7
MESSAGES = [bytes([number]) for number in range(100)]

# TORSION[i] is i times a point of order 8.
OF_ORDER_8 = (
    0x1FD5B9A006394A28E933993238DE4ABB5C193C7013E5E238DEA14646C545D14A,
    0x7A03AC9277FDC74EC6CC392CFA53202A0F67100D760B3CBA4FD84D3D706A17C7,
)
TORSION = [times(i, OF_ORDER_8) for i in range(COFACTOR)]
assert times(COFACTOR, OF_ORDER_8) == IDENTITY and len(set(TORSION)) == COFACTOR


def encodings(point):
    """Every one that decodes to the point: y may be unreduced, and x = 0 has either sign."""
    x, y = point
    signs = [x % 2] if x else [0, 1]
    return [each + SIGN * sign for each in range(y, SIGN, P) for sign in signs]


def case(kind, point, r, s, message):
    valid = verifies(point, r, s, message)
    call = Call("verify", ED25519, (string(point), message, string(r) + string(s)))
    expect = Expect() if valid else Expect(("BAD_SIGNATURE", "BAD_POINT"))
    name = f"{kind}: A = {point:#x}, R = {r:#x}, S = {s:#x}, message {message.hex()}"
    return Case(name, (f"{kind}, {'valid' if valid else 'invalid'}",), call, expect)


def messages_for(point, r, key_torsion, r_torsion):
    """One with which the small parts of S*G = R + k*A cancel, and one without, where there are."""
    by_effect = {
        (r_torsion + challenge(point, r, message) % N * key_torsion) % COFACTOR == 0: message
        for message in MESSAGES
    }
    return by_effect.values()


def small_orders():
    encoded = [(i, each) for i, point in enumerate(TORSION) for each in encodings(point)]
    for (i, point), (j, r) in product(encoded, repeat=2):
        forms = (("A", point, i), ("R", r, j))
        odd = [f"non-canonical {name}" for name, each, k in forms if each != encode(TORSION[k])]
        for message in messages_for(point, r, i, j):
            yield case(", ".join(["small order", *odd]), point, r, 0, message)


def mixed_orders():
    """With a nonce of 0, R has small order under a key that does not."""
    key_part = times(KEY)
    for kind, nonce in (("mixed order", NONCE), ("small R", 0)):
        r_part = times(nonce)
        for i, j in product(range(COFACTOR), repeat=2):
            point = encode(MODEL.add(key_part, TORSION[i]))
            for r in encodings(MODEL.add(r_part, TORSION[j])):
                for message in messages_for(point, r, i, j):
                    s = (nonce + challenge(point, r, message) * KEY) % N
                    yield case(kind, point, r, s, message)


def unreduced_keys():
    """Every y from p on. Some have no x, and only two have small order."""
    r = encode(times(NONCE))
    for y, sign in product(range(P, SIGN), (0, SIGN)):
        yield case("unreduced y", y + sign, r, NONCE, b"")


def large_s():
    """With the identity for a key, R = S*G is all that the equation asks."""
    for s in (0, 1, 2**252, N - 1, N, N + 1, 2 * N, 2**253, 8 * N, 2**255, 2**256 - 1):
        yield case("S near the order", encode(IDENTITY), encode(times(s)), s, b"")
    point, r = encode(times(KEY)), encode(times(NONCE))
    for s in range((NONCE + challenge(point, r, b"") * KEY) % N, 2**256, N):
        yield case("S plus the order", point, r, s, b"")


def verifications():
    for kind in (small_orders, mixed_orders, unreduced_keys, large_s):
        yield from kind()
