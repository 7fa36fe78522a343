"""Holds what was fetched, and cuts it into records for the processor."""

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
from gateware.queues.geometry import (
    BEAT_BYTES,
    COMPLETION_SLOTS,
    DWORDS_PER_BEAT,
    DWORDS_PER_UNIT,
    POSITION_BITS,
    UNIT_BYTES,
    WINDOW_POSITION_BITS,
)
from gateware.queues.reads import WINDOW_BEAT_BITS, fill_layout
from gateware.shell.registers import QueueRegisters
from gateware.streams.records import RECORD_LAYOUT

LANE_BITS = log2_int(DWORDS_PER_BEAT)


class Framer(LiteXModule):
    """Visits the queues in turn, and admits one record from each.

    A record is admitted only when all of it is on the card and its completion has a slot, so no
    queue can make the processor wait for the host. Each beat is wiped as it leaves.
    `consumed[i]` is the position up to which the window of queue i is free again.
    """

    def __init__(self, queues: Sequence[QueueRegisters], arrived: Any) -> None:
        self.fill = fill = stream.Endpoint(fill_layout(len(queues)))
        self.source = source = stream.Endpoint(RECORD_LAYOUT)
        self.consumed = Array(Signal(WINDOW_POSITION_BITS) for _ in queues)
        self.enable = Signal()
        self.scrubbing = Signal()

        queue = Signal.like(fill.queue)
        dword = Signal(WINDOW_BEAT_BITS + LANE_BITS)  # the place in that queue's window
        next_dword = Signal.like(dword)
        lane, beat = dword[:LANE_BITS], dword[LANE_BITS:]
        self.comb += next_dword.eq(dword)
        self.sync += dword.eq(next_dword)

        self.windows = Memory(8 * BEAT_BYTES, len(queues) << WINDOW_BEAT_BITS)
        writer = self.windows.get_port(write_capable=True, mode=READ_FIRST)
        reader = self.windows.get_port(mode=READ_FIRST)
        self.specials += writer, reader
        wipe = Signal()
        lanes = Array(reader.dat_r[i : i + 32] for i in range(0, len(reader.dat_r), 32))
        self.comb += [
            reader.adr.eq(Cat(next_dword[LANE_BITS:], queue)),
            fill.ready.eq(~wipe),
            writer.we.eq(wipe | fill.valid),
            writer.adr.eq(Mux(wipe, Cat(beat, queue), Cat(fill.beat, fill.queue))),
            writer.dat_w.eq(Mux(wipe, 0, fill.data)),
            source.data.eq(lanes[lane]),
            source.queue.eq(queue),
        ]

        consumed = self.consumed[queue]
        admitted = Array(Signal(POSITION_BITS) for _ in queues)[queue]
        slots_taken = Signal(POSITION_BITS)
        present = Signal(WINDOW_POSITION_BITS)
        units = Signal(max=MAX_REQUEST_BYTES // UNIT_BYTES + 1)
        last_dword = Signal.like(dword)
        length = reader.dat_r[header_bits("length")]
        aligned = length[: log2_int(UNIT_BYTES)] == 0
        framed = aligned & (length != 0) & (length <= MAX_REQUEST_BYTES)
        self.comb += [
            slots_taken.eq(admitted - Array(queues)[queue].completion_head),
            present.eq(arrived[queue] - consumed),
            source.last.eq(dword == last_dword),
        ]

        is_last_queue = queue == len(queues) - 1
        advance = NextValue(queue, Mux(is_last_queue, 0, queue + 1))
        self.fsm = fsm = FSM()
        fsm.act(
            "SCRUB",
            self.scrubbing.eq(1),
            wipe.eq(1),
            next_dword.eq(dword + DWORDS_PER_BEAT),
            If(
                beat == (1 << WINDOW_BEAT_BITS) - 1, advance, If(is_last_queue, NextState("SELECT"))
            ),
        )
        fsm.act(
            "SELECT",
            If(
                self.enable & (present != 0) & (slots_taken < COMPLETION_SLOTS),
                next_dword.eq(consumed * DWORDS_PER_UNIT),
                NextState("MEASURE"),
            ).Else(advance),
        )
        fsm.act(
            "MEASURE",
            NextValue(units, Mux(framed, length[log2_int(UNIT_BYTES) :], 1)),
            NextState("ADMIT"),
        )
        fsm.act(
            "ADMIT",
            NextValue(last_dword, dword + units * DWORDS_PER_UNIT - 1),
            If(present >= units, NextState("STREAM")).Else(advance, NextState("SELECT")),
        )
        fsm.act(
            "STREAM",
            source.valid.eq(1),
            If(
                source.ready,
                next_dword.eq(dword + 1),
                wipe.eq(lane == DWORDS_PER_BEAT - 1),
                If(source.last, advance, NextState("SELECT")),
            ),
        )
        self.sync += If(
            source.valid & source.ready & source.last,
            consumed.eq(consumed + units),
            admitted.eq(admitted + 1),
        )
