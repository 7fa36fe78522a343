"""The records that a host and the card exchange. The RTL and the C headers are built from these.

A record is a little-endian header, then its operands, then zeros up to a multiple of 64 bytes.
An operand is a big-endian number, padded on the left to whole 32-byte chunks.
"""

from dataclasses import dataclass
from enum import IntEnum

from gateware.curves import Curve, Montgomery

CONTRACT_VERSION = 1
CHUNK_BYTES = 32
HEADER_BYTES = CHUNK_BYTES
RECORD_ALIGN = 64
MAX_REQUEST_BYTES = 512
MAX_COMPLETION_BYTES = 256


class DocumentedEnum(IntEnum):
    """Members are written `NAME = value, "meaning"`."""

    meaning: str

    def __new__(cls, value: int, meaning: str = "") -> "DocumentedEnum":
        member = int.__new__(cls, value)
        member._value_ = value
        member.meaning = meaning
        return member


class Op(DocumentedEnum):
    NOP = 0, "Nothing; measures the queues. Its curve is 0."
    SIGN = 1, "ECDSA signature"
    VERIFY = 2, "ECDSA verification"
    KEYGEN = 3, "Public key of a private key"
    ECDH = 4, "Shared secret of a private key and a peer's point"


class Status(DocumentedEnum):
    OK = 0, "success"
    BAD_SIGNATURE = 1, "the signature is not valid"
    BAD_RECORD = 2, "the record is malformed"
    UNSUPPORTED = 3, "the card does not have this version, operation or curve"
    BAD_KEY = 4, "the private key is not between 1 and the group order"
    BAD_POINT = 5, "the public key is not a point of the curve, or has a small order"
    BAD_RANDOM = 6, "the nonce or the blinding value is unusable; draw another"
    FAULT = 7, "the card caught a fault in its own work and withheld the result"


@dataclass(frozen=True)
class HeaderField:
    name: str
    size: int
    meaning: str


HEADER = (
    HeaderField("version", 1, "The contract version."),
    HeaderField("op", 1, "The operation."),
    HeaderField("curve", 2, "The curve's TLS group number."),
    HeaderField("length", 2, "Bytes in the record, with header and padding."),
    HeaderField("status", 2, "Zero in a request; the outcome in a completion."),
    HeaderField("tag", 8, "The caller's own; a completion repeats it."),
    HeaderField("reserved", 16, "Zero."),
)

# The one operand whose size does not follow the curve: a chunk of fresh random bytes.
BLIND = "blind"

# A digest is already cut to the bit length of the group order, as ECDSA prescribes.
OPERANDS: dict[Op, tuple[str, ...]] = {
    Op.SIGN: ("key", "nonce", "digest", BLIND),
    Op.VERIFY: ("x", "y", "r", "s", "digest"),
    Op.KEYGEN: ("key", BLIND),
    Op.ECDH: ("key", "x", "y", BLIND),
}

# A completion holds results only if its status is OK.
RESULTS: dict[Op, tuple[str, ...]] = {
    Op.SIGN: ("r", "s"),
    Op.VERIFY: (),
    Op.KEYGEN: ("x", "y"),
    Op.ECDH: ("x",),
}


def operations_on(curve: Curve) -> tuple[Op, ...]:
    """A Montgomery curve has the same records, with u as x and 0 as y, but cannot sign."""
    return (Op.KEYGEN, Op.ECDH) if isinstance(curve, Montgomery) else tuple(OPERANDS)


def header_bits(name: str) -> slice:
    """Where a field lies when the header is read as one little-endian number."""
    offset = 0
    for field in HEADER:
        if field.name == name:
            return slice(8 * offset, 8 * (offset + field.size))
        offset += field.size
    raise KeyError(name)


def operand_chunks(curve: Curve, name: str = "") -> int:
    return 1 if name == BLIND else -(-curve.bits // (8 * CHUNK_BYTES))


def record_bytes(curve: Curve, operands: tuple[str, ...]) -> int:
    used = HEADER_BYTES + CHUNK_BYTES * sum(operand_chunks(curve, name) for name in operands)
    return -(-used // RECORD_ALIGN) * RECORD_ALIGN
