"""Decides what to read from the request rings."""

from collections.abc import Sequence
from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import FSM, Array, Cat, If, Mux, NextState, NextValue, Signal, log2_int

from gateware.contract.rings import POSITION_BITS, RING_BYTES
from gateware.queues.geometry import UNIT_BYTES, WINDOW_POSITION_BITS, WINDOW_UNITS
from gateware.queues.reads import read_layout
from gateware.shell.registers import QueueRegisters


class Fetcher(LiteXModule):
    """Visits the queues in turn, and gives each one read if its window has room for all of it.

    A read ends at the doorbell or at a multiple of the largest read request, whichever is first.
    So it never crosses 4 KiB or the end of the ring.
    """

    def __init__(
        self, queues: Sequence[QueueRegisters], consumed: Any, max_read_bytes: Any
    ) -> None:
        self.source = source = stream.Endpoint(read_layout(len(queues)))
        self.enable = Signal()

        registers = Array(queues)[source.queue]
        fetched = Array(Signal(POSITION_BITS) for _ in queues)[source.queue]
        largest, to_boundary = Signal.like(source.units), Signal.like(source.units)
        waiting = Signal(POSITION_BITS)
        occupied = Signal(WINDOW_POSITION_BITS)
        ring_unit = Signal(log2_int(RING_BYTES // UNIT_BYTES))
        self.comb += [
            largest.eq(max_read_bytes[log2_int(UNIT_BYTES) :]),
            to_boundary.eq(largest - (fetched & (largest - 1))),
            waiting.eq(registers.request_tail - fetched),
            source.end.eq(fetched + source.units),
            occupied.eq(source.end - consumed[source.queue]),
            ring_unit.eq(fetched),
        ]
        self.sync += source.address[log2_int(UNIT_BYTES) :].eq(
            Cat(ring_unit, registers.request_ring)
        )

        next_queue = [
            NextValue(source.queue, Mux(source.queue == len(queues) - 1, 0, source.queue + 1)),
            NextState("SIZE"),
        ]
        self.fsm = fsm = FSM()
        fsm.act(
            "SIZE",
            NextValue(source.units, Mux(waiting < to_boundary, waiting, to_boundary)),
            If(registers.enable & (waiting != 0), NextState("FIT")).Else(next_queue),
        )
        fsm.act(
            "FIT",
            If(self.enable & (occupied <= WINDOW_UNITS), NextState("READ")).Else(next_queue),
        )
        fsm.act("READ", source.valid.eq(1), If(source.ready, next_queue))
        self.sync += If(source.valid & source.ready, fetched.eq(fetched + source.units))
