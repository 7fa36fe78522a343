"""A record travels a dword at a time, ends with `last`, and names the queue that it belongs to."""

from collections.abc import Iterable
from typing import Any

from litex.gen import LiteXModule
from migen import If, Signal, log2_int

from gateware.contract import HEADER, HEADER_BYTES, RECORD_ALIGN, header_bits
from gateware.contract.rings import MAX_QUEUES

DWORD_BYTES = 4
DWORD_BITS = 8 * DWORD_BYTES
QUEUE_BITS = log2_int(MAX_QUEUES)

HEADER_DWORDS = HEADER_BYTES // DWORD_BYTES
DWORDS_PER_UNIT = RECORD_ALIGN // DWORD_BYTES

RECORD_LAYOUT = [("data", DWORD_BITS), ("queue", QUEUE_BITS)]
REQUEST_LAYOUT = [*RECORD_LAYOUT, ("privileged", 1)]  # from the queues to the router
HEADER_LAYOUT = [(field.name, 8 * field.size) for field in HEADER]


class HeaderTap(LiteXModule):
    """Keeps the named fields of each header that passes on a stream, as attributes, until `clear`.

    `index` is the place of the dword on offer, and stays at HEADER_DWORDS after the header.
    """

    def __init__(self, records: Any, names: Iterable[str]) -> None:
        self.index = index = Signal(max=HEADER_DWORDS + 1)
        self.clear = Signal()

        moves = records.valid & records.ready
        self.sync += If(moves & records.last, index.eq(0)).Elif(
            moves & (index < HEADER_DWORDS), index.eq(index + 1)
        )
        for name in names:
            bits = header_bits(name)
            field = Signal(bits.stop - bits.start, name=name)
            setattr(self, name, field)
            for low in range(0, len(field), DWORD_BITS):
                dword, start = divmod(bits.start + low, DWORD_BITS)
                part = field[low : low + DWORD_BITS]
                self.sync += If(moves & (index == dword), part.eq(records.data[start:]))
            self.sync += If(self.clear, field.eq(0))
