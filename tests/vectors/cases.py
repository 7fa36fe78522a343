"""A published vector as a request and the outcomes that it allows."""

import hashlib
from dataclasses import dataclass

from gateware.contract import Op
from gateware.contract.curves import CURVES, ED25519, X25519, Curve
from tests.support.libeccp import Call
from tests.support.records import Record, operand_bytes

NIST_CURVES = [curve for curve in CURVES if curve.name.startswith("P-")]
CURVES_BY_NAME = {curve.name: curve for curve in CURVES}
CURVES_BY_NAME |= {f"secp{curve.bits}r1": curve for curve in NIST_CURVES}
CURVES_BY_NAME |= {"curve25519": X25519, "edwards25519": ED25519}


@dataclass(frozen=True)
class Command:
    """Arguments for `eccp`, for encodings that only it parses. Bytes become a file."""

    curve: Curve
    arguments: tuple


@dataclass(frozen=True)
class Expect:
    statuses: tuple[str, ...] = ("OK",)
    result: bytes | None = None  # if the status is OK
    differs: bool = False  # the result must be another one

    def allows(self, outcome):
        if outcome.status not in self.statuses:
            return False
        if outcome.status != "OK" or self.result is None:
            return True
        return (outcome.result != self.result) == self.differs


@dataclass(frozen=True)
class Case:
    name: str
    flags: tuple[str, ...]  # a sample has each of them on each curve
    request: Call | Record | Command
    expect: Expect


def width(curve):
    return -(-curve.bits // 8)


def fixed(curve, *numbers):
    return b"".join(number.to_bytes(width(curve)) for number in numbers)


def point(curve, x, y):
    return b"\x04" + fixed(curve, x, y)


def fit(size, *numbers):
    return all(0 <= number < 256**size for number in numbers)


def digest_of(hash_name, message):
    return hashlib.new(hash_name.replace("-", ""), message).digest()


def leftmost_bits(curve, digest):
    return int.from_bytes(digest) >> max(0, 8 * len(digest) - curve.order_bits)


def agreement(curve, key, x, y):
    """Coordinates that are too wide for libeccp still go to the card if a record can hold them."""
    if fit(width(curve), x, y):
        return Call("ecdh", curve, (fixed(curve, key), point(curve, x, y)))
    if fit(operand_bytes(curve), x, y):
        return Record(Op.ECDH, curve, {"key": key, "x": x, "y": y})
    wide_point = b"\x04" + b"".join(number.to_bytes(width(curve) + 1) for number in (x, y))
    return Call("ecdh", curve, (fixed(curve, key), wide_point))


def verification(curve, x, y, digest, r, s):
    """The same for r and s. None if not even a record can hold them."""
    if fit(width(curve), r, s):
        return Call("verify", curve, (point(curve, x, y), digest, fixed(curve, r, s)))
    if fit(operand_bytes(curve), r, s):
        operands = {"x": x, "y": y, "r": r, "s": s, "digest": leftmost_bits(curve, digest)}
        return Record(Op.VERIFY, curve, operands)
    return None
