"""Carries records and counts between the link's clock and the processor's."""

from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import ClockDomainsRenamer, If, Signal
from migen.genlib.cdc import MultiReg

from gateware.streams.fifo import DualClockFifo
from gateware.streams.records import RECORD_LAYOUT

FIFO_DEPTH = 16
IDLE_CYCLES = 48  # before filler starts, so that it takes no bandwidth from a stream of records


class RecordCrossing(LiteXModule):
    """A FIFO that keeps no secret: when idle, or reset, it overwrites itself with filler."""

    def __init__(self, sender: str, receiver: str) -> None:
        self.sink = sink = stream.Endpoint(RECORD_LAYOUT)
        self.source = source = stream.Endpoint(RECORD_LAYOUT)

        self.fifo = fifo = ClockDomainsRenamer({"write": sender, "read": receiver})(
            DualClockFifo([*RECORD_LAYOUT, ("filler", 1)], FIFO_DEPTH)
        )
        # Counts down the idle cycles, and then the entries to overwrite.
        countdown = Signal(max=IDLE_CYCLES + FIFO_DEPTH + 1, reset=FIFO_DEPTH)
        waiting = countdown > FIFO_DEPTH
        self.comb += [
            sink.ready.eq(fifo.sink.ready),
            If(sink.valid, sink.connect(fifo.sink, omit={"ready"})).Else(
                fifo.sink.valid.eq(~waiting & (countdown != 0)), fifo.sink.filler.eq(1)
            ),
            fifo.source.connect(source, omit={"valid", "ready", "filler"}),
            source.valid.eq(fifo.source.valid & ~fifo.source.filler),
            fifo.source.ready.eq(source.ready | fifo.source.filler),
        ]
        sender_sync = getattr(self.sync, sender)
        sender_sync += If(sink.valid, countdown.eq(IDLE_CYCLES + FIFO_DEPTH)).Elif(
            waiting | (fifo.sink.valid & fifo.sink.ready), countdown.eq(countdown - 1)
        )


class CountCrossing(LiteXModule):
    """Sums `increment` in "proc", and hands the sum to "sys" in instalments, as `instalment`.

    No reset reaches it, so none loses or invents a count.
    """

    # Holds what a handshake's worth of cycles can add, many times over.
    HEADROOM_BITS = 8

    def __init__(self, increment: Any) -> None:
        bits = len(increment) + self.HEADROOM_BITS
        self.instalment = Signal(bits)

        step = Signal(len(increment), reset_less=True)
        total, offered, taken = (Signal(bits, reset_less=True) for _ in range(3))
        ask, answer = Signal(reset_less=True), Signal(reset_less=True)
        ask_seen, answer_seen = Signal(), Signal()
        self.specials += MultiReg(ask, ask_seen, "proc"), MultiReg(answer, answer_seen, "sys")
        self.sync.proc += [
            step.eq(increment),
            total.eq(total + step),
            If(ask_seen != answer, offered.eq(total), answer.eq(ask_seen)),
        ]
        # `offered` stands still from the answer until the next question.
        self.sync += If(
            answer_seen == ask, self.instalment.eq(offered - taken), taken.eq(offered), ask.eq(~ask)
        ).Else(self.instalment.eq(0))
