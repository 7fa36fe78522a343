"""A FIFO in LUT RAM from the clock "write" to the clock "read"."""

from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import Cat, ClockDomainsRenamer, If, Memory, Signal, log2_int
from migen.genlib.cdc import GrayCounter, MultiReg


class DualClockFifo(LiteXModule):
    """Reads at a pointer that comes straight from flip-flops.

    Migen's reads at the next pointer, so its address waits for the comparison of both pointers.
    """

    def __init__(self, layout: list[tuple[str, int]], depth: int) -> None:
        self.sink, self.source = sink, source = stream.Endpoint(layout), stream.Endpoint(layout)

        tail, tail_seen = self._pointer(depth, "write", "read")
        head, head_seen = self._pointer(depth, "read", "write")
        arriving, leaving = (Cat(end.payload.raw_bits(), end.last) for end in (sink, source))
        self.entries = Memory(len(arriving), depth, name="crossing_entries")
        writer = self.entries.get_port(write_capable=True, async_read=True, clock_domain="write")
        reader = self.entries.get_port(async_read=True, clock_domain="read")
        self.specials += writer, reader

        a_lap_ahead = Cat(head_seen[:-2], ~head_seen[-2:])  # in Gray code
        has_entry, has_room = tail_seen != head.q, ~source.valid | source.ready
        self.comb += [
            sink.ready.eq(tail.q != a_lap_ahead),
            tail.ce.eq(sink.valid & sink.ready),
            writer.we.eq(tail.ce),
            writer.adr.eq(tail.q_binary[:-1]),
            writer.dat_w.eq(arriving),
            reader.adr.eq(head.q_binary[:-1]),
            head.ce.eq(has_entry & has_room),
        ]
        self.sync.read += [
            If(has_room, source.valid.eq(has_entry)),
            If(head.ce, leaving.eq(reader.dat_r)),  # any other entry may be changing
        ]

    def _pointer(self, depth: int, own: str, other: str) -> tuple[Any, Signal]:
        """A Gray counter, and what the other clock has seen of it."""
        counter = ClockDomainsRenamer(own)(GrayCounter(log2_int(depth) + 1))
        seen = Signal.like(counter.q)
        counter.q.attr.add("no_retiming")
        self.submodules += counter
        self.specials += MultiReg(counter.q, seen, other)
        return counter, seen
