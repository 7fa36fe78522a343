"""A record travels a beat at a time, ends with `last`, and names the queue that it belongs to."""

from collections.abc import Iterable
from typing import Any

from litex.gen import LiteXModule
from migen import Array, If, Signal, log2_int

from gateware.contract import HEADER, HEADER_BYTES, RECORD_ALIGN, header_bits
from gateware.contract.rings import MAX_QUEUES

DWORD_BYTES = 4
DWORD_BITS = 8 * DWORD_BYTES
BEAT_BYTES = 16  # what the PCIe side moves in a cycle
BEAT_BITS = 8 * BEAT_BYTES
QUEUE_BITS = log2_int(MAX_QUEUES)

DWORDS_PER_BEAT = BEAT_BYTES // DWORD_BYTES
HEADER_DWORDS = HEADER_BYTES // DWORD_BYTES
HEADER_BEATS = HEADER_BYTES // BEAT_BYTES
DWORDS_PER_UNIT = RECORD_ALIGN // DWORD_BYTES
BEATS_PER_UNIT = RECORD_ALIGN // BEAT_BYTES

RECORD_LAYOUT = [("data", BEAT_BITS), ("queue", QUEUE_BITS)]
REQUEST_LAYOUT = [*RECORD_LAYOUT, ("privileged", 1)]  # from the queues to the router
HEADER_LAYOUT = [(field.name, 8 * field.size) for field in HEADER]


def parts_of(value: Any, bits: int) -> Any:
    """Its dwords or its beats, the first lowest, to be indexed by a signal."""
    return Array(value[start : start + bits] for start in range(0, len(value), bits))


def place_in_beat(name: str) -> tuple[int, slice]:
    """The beat that holds a field of the header, and its bits there."""
    bits = header_bits(name)
    beat, start = divmod(bits.start, BEAT_BITS)
    return beat, slice(start, start + bits.stop - bits.start)


class HeaderTap(LiteXModule):
    """Keeps the named fields of each header that passes on a stream, as attributes, until `clear`.

    `index` is the place of the beat on offer, and stays at HEADER_BEATS after the header.
    """

    def __init__(self, records: Any, names: Iterable[str]) -> None:
        self.index = index = Signal(max=HEADER_BEATS + 1)
        self.clear = Signal()

        moves = records.valid & records.ready
        self.sync += If(moves & records.last, index.eq(0)).Elif(
            moves & (index < HEADER_BEATS), index.eq(index + 1)
        )
        for name in names:
            beat, bits = place_in_beat(name)
            field = Signal(bits.stop - bits.start, name=name)
            setattr(self, name, field)
            self.sync += If(self.clear, field.eq(0)).Elif(
                moves & (index == beat), field.eq(records.data[bits])
            )
