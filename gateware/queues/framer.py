"""Holds what was fetched, and cuts it into records for the router."""

from collections.abc import Sequence
from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import (
    FSM,
    READ_FIRST,
    Array,
    Cat,
    If,
    Memory,
    Mux,
    NextState,
    NextValue,
    Signal,
    log2_int,
)

from gateware.contract import MAX_REQUEST_BYTES, header_bits
from gateware.contract.rings import ADMIN_TOKEN_BITS, POSITION_BITS
from gateware.queues.geometry import UNIT_BYTES, WINDOW_POSITION_BITS, WINDOW_UNITS
from gateware.queues.reads import WINDOW_BEAT_BITS, fill_layout
from gateware.shell.registers import QueueRegisters
from gateware.streams.records import BEAT_BITS, BEATS_PER_UNIT, REQUEST_LAYOUT

# A longer record starts to leave when this much of it is here, which hides the reads of the rest.
LEAD_UNITS = WINDOW_UNITS // 2


class Framer(LiteXModule):
    """Visits the queues in turn, and admits one record from each.

    A record is admitted only when the doorbell covers all of it, so no queue can make an engine
    wait for the host's software. It may be longer than the window, which it then streams through.
    Each beat is wiped once it has left. `consumed[i]` is the position up to which the window of
    queue i is free again.
    """

    def __init__(self, queues: Sequence[QueueRegisters], arrived: Any) -> None:
        self.fill = fill = stream.Endpoint(fill_layout(len(queues)))
        self.source = source = stream.Endpoint(REQUEST_LAYOUT)
        self.consumed = Array(Signal(POSITION_BITS) for _ in queues)
        self.enable = Signal()
        self.room = Signal()  # low: the record whose turn it is waits, and keeps its turn
        self.admitted = Signal()
        self.scrubbing = Signal()

        queue = Signal.like(fill.queue)
        beat = Signal(WINDOW_BEAT_BITS)  # the place in that queue's window
        next_beat = Signal.like(beat)
        self.comb += next_beat.eq(beat)
        self.sync += beat.eq(next_beat)

        self.windows = Memory(BEAT_BITS, len(queues) << WINDOW_BEAT_BITS)
        writer = self.windows.get_port(write_capable=True, mode=READ_FIRST)
        reader = self.windows.get_port(mode=READ_FIRST)
        self.specials += writer, reader
        wipe, wiping, wiped = Signal(), Signal(), Signal.like(writer.adr)
        self.sync += wiping.eq(wipe), wiped.eq(Cat(beat, queue))
        self.comb += [
            reader.adr.eq(Cat(next_beat, queue)),
            fill.ready.eq(~wiping),
            writer.we.eq(wiping | fill.valid),
            writer.adr.eq(Mux(wiping, wiped, Cat(fill.beat, fill.queue))),
            writer.dat_w.eq(Mux(wiping, 0, fill.data)),
            source.data.eq(reader.dat_r),
            source.queue.eq(queue),
        ]

        registers, consumed = Array(queues)[queue], self.consumed[queue]
        announced, present = Signal(POSITION_BITS), Signal(WINDOW_POSITION_BITS)
        units = Signal(max=MAX_REQUEST_BYTES // UNIT_BYTES + 1)  # of the record, still to leave
        ends_unit = beat[: log2_int(BEATS_PER_UNIT)] == BEATS_PER_UNIT - 1
        length = reader.dat_r[header_bits("length")]
        token = reader.dat_r[header_bits("tag")][-ADMIN_TOKEN_BITS:]
        aligned = length[: log2_int(UNIT_BYTES)] == 0
        framed = aligned & (length != 0) & (length <= MAX_REQUEST_BYTES)
        self.comb += [
            present.eq(arrived[queue] - consumed),
            source.last.eq(ends_unit & (units == 1)),
        ]

        # As of a cycle ago, which can only be fewer.
        seen = Signal.like(present)
        self.sync += announced.eq(registers.request_tail - consumed), seen.eq(present)

        has_unit, unit_leaves = Signal(), source.valid & source.ready & ends_unit
        self.sync += has_unit.eq(Mux(unit_leaves, present > 1, present != 0))

        is_last_queue = queue == len(queues) - 1
        advance = NextValue(queue, Mux(is_last_queue, 0, queue + 1))
        self.fsm = fsm = FSM()
        fsm.act(
            "SCRUB",
            self.scrubbing.eq(1),
            wipe.eq(1),
            next_beat.eq(beat + 1),
            If(
                beat == (1 << WINDOW_BEAT_BITS) - 1, advance, If(is_last_queue, NextState("SELECT"))
            ),
        )
        fsm.act(
            "SELECT",
            If(
                self.enable & (present != 0),
                next_beat.eq(consumed * BEATS_PER_UNIT),
                NextState("MEASURE"),
            ).Else(advance),
        )
        fsm.act(
            "MEASURE",
            NextValue(units, Mux(framed, length[log2_int(UNIT_BYTES) :], 1)),
            NextValue(source.privileged, (token == registers.admin_token) & (token != 0)),
            NextState("ADMIT"),
        )
        fsm.act(
            "ADMIT",
            If(
                (announced >= units) & ((seen >= units) | (seen >= LEAD_UNITS)),
                If(self.room, NextState("STREAM")),
            ).Else(advance, NextState("SELECT")),
        )
        fsm.act(
            "STREAM",
            source.valid.eq(has_unit),
            If(
                source.valid & source.ready,
                next_beat.eq(beat + 1),
                wipe.eq(1),
                If(ends_unit, NextValue(units, units - 1)),
                If(source.last, advance, NextState("SELECT")),
            ),
        )
        streams, streamed = fsm.ongoing("STREAM"), Signal()
        self.sync += streamed.eq(streams)
        self.comb += self.admitted.eq(streams & ~streamed)
        self.sync += If(unit_leaves, consumed.eq(consumed + 1))
