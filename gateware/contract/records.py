"""What every record shares: its header, its limits and its statuses.

A record is a little-endian header, then its operands, then zeros up to a multiple of 64 bytes.
"""

from dataclasses import dataclass
from enum import IntEnum

CONTRACT_VERSION = 1
CHUNK_BYTES = 32
HEADER_BYTES = CHUNK_BYTES
RECORD_ALIGN = 64
MAX_REQUEST_BYTES = 8192
MAX_COMPLETION_BYTES = 8192


class DocumentedEnum(IntEnum):
    """Members are written `NAME = value, "meaning"`."""

    meaning: str

    def __new__(cls, value: int, meaning: str = "") -> "DocumentedEnum":
        member = int.__new__(cls, value)
        member._value_ = value
        member.meaning = meaning
        return member


class Status(DocumentedEnum):
    OK = 0, "success"
    BAD_SIGNATURE = 1, "the signature is not valid"
    BAD_RECORD = 2, "the record is malformed"
    UNSUPPORTED = 3, "the card does not have this version, operation or curve"
    BAD_KEY = 4, "the private key is out of range, or its numbers are malformed"
    BAD_POINT = 5, "the public key is not a point of the curve, or has a small order"
    BAD_RANDOM = 6, "the nonce or the blinding value is unusable; draw another"
    FAULT = 7, "the card caught a fault in its own work and withheld the result"
    CORRUPTED = 8, "the request or its completion was corrupted in transit"
    FORBIDDEN = 9, "only an administrator may ask for this operation"
    NO_WRAPPING_KEY = 10, "the card has no wrapping key loaded"
    WRONG_WRAPPING_KEY = 11, "the key is wrapped under another wrapping key than the card's"
    BAD_BLOB = 12, "the wrapped key is damaged"
    WRONG_USE = 13, "the wrapped key does not permit this operation or curve"
    BAD_SEAL = 14, "the wrapping key is not sealed to the card's latest offer, or is damaged"


class Flag(DocumentedEnum):
    CHECKSUM = 0x1, "the record has a sequence number and a checksum"


@dataclass(frozen=True)
class HeaderField:
    name: str
    size: int
    meaning: str
    is_number: bool = True


HEADER = (
    HeaderField("version", 1, "The contract version."),
    HeaderField("op", 1, "The operation."),
    HeaderField("curve", 2, "The algorithm's number. A curve has its TLS group number."),
    HeaderField("length", 2, "Bytes in the record, with header and padding."),
    HeaderField("status", 2, "Zero in a request; the outcome in a completion."),
    HeaderField("tag", 8, "The caller's own; a completion repeats it."),
    HeaderField("flags", 2, "Any of the flags. The other bits are zero."),
    HeaderField("data_length", 2, "Bytes in the variable-length operand or result, or zero."),
    HeaderField("reserved", 4, "Zero.", is_number=False),
    HeaderField("sequence", 4, "The sender's own; a completion repeats it. Zero if no checksum."),
    HeaderField("checksum", 4, "The record's CRC-32C, or zero without the CHECKSUM flag."),
)


def header_bytes(name: str) -> slice:
    """Where a field lies in a record."""
    offset = 0
    for field in HEADER:
        if field.name == name:
            return slice(offset, offset + field.size)
        offset += field.size
    raise KeyError(name)


def header_bits(name: str) -> slice:
    """Where a field lies when the header is read as one little-endian number."""
    place = header_bytes(name)
    return slice(8 * place.start, 8 * place.stop)


def header_field(record: bytes | bytearray, name: str) -> int:
    return int.from_bytes(record[header_bytes(name)], "little")


def set_field(record: bytearray, name: str, value: int) -> None:
    place = header_bytes(name)
    record[place] = value.to_bytes(place.stop - place.start, "little")


def round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit
