"""The descriptors that the UltraScale+ PCIe block takes and gives in place of TLP headers."""

from enum import IntEnum
from typing import Any

from litex.soc.interconnect.packet import Header, HeaderField
from migen import Record, Signal

from gateware.streams.records import BEAT_BYTES, DWORD_BYTES


def descriptor(**fields: tuple[int, int, int]) -> Header:
    """A field is its dword, its first bit in that dword, and its width."""
    placed = {
        name: HeaderField(DWORD_BYTES * dword, start, width)
        for name, (dword, start, width) in fields.items()
    }
    return Header(placed, BEAT_BYTES, swap_field_bytes=False)


# Fills a beat, and the data starts on the next.
REQUEST = descriptor(
    address=(0, 0, 64),
    length=(2, 0, 11),
    type=(2, 11, 4),
    requester_id=(2, 16, 16),
    tag=(3, 0, 8),
    tc=(3, 25, 3),
    attr=(3, 28, 3),
)
# Has three dwords, and the data starts in the fourth.
COMPLETION = descriptor(
    lower_address=(0, 0, 7),
    error=(0, 12, 4),
    byte_count=(0, 16, 13),
    length=(1, 0, 11),
    status=(1, 11, 3),
    ep=(1, 14, 1),
    requester_id=(1, 16, 16),
    tag=(2, 0, 8),
    tc=(2, 25, 3),
    attr=(2, 28, 3),
)
COMPLETION_BITS = 96

# The fields that have the same name and meaning in a TLP header.
REQUEST_FIELDS = ("length", "requester_id", "tag", "tc", "attr")
COMPLETION_FIELDS = (*REQUEST_FIELDS, "lower_address", "byte_count", "status", "ep")


class RequestType(IntEnum):
    READ = 0
    WRITE = 1


class CompletionError(IntEnum):
    """What the block found. Every other code says that the read has failed."""

    NONE = 0
    POISONED = 1
    BAD_STATUS = 2
    OTHER_REQUESTER = 4
    UNKNOWN_TAG = 6


def decoded(module: Any, header: Header, bits: Any) -> Record:
    record = Record(header.get_layout(), name="decoded")
    module.comb += header.decode(bits, record)
    return record


def encoded(module: Any, header: Header, **fields: Any) -> Signal:
    """The fields that are not given are zero."""
    record, bits = Record(header.get_layout(), name="fields"), Signal(8 * header.length)
    module.comb += [getattr(record, name).eq(value) for name, value in fields.items()]
    module.comb += header.encode(record, bits)
    return bits


def fields_of(record: Record, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}
