"""Decides when the card interrupts."""

from collections.abc import Sequence
from typing import Any

from litepcie.common import msi_layout
from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import Array, If, Signal

from gateware.contract.rings import REQUEST_COUNT_BITS
from gateware.shell.registers import InterruptRegisters, QueueRegisters


class InterruptCoalescer(LiteXModule):
    """Interrupts for a batch of completions, for one that has waited, and when the card halts.

    A completion may wait one `delay` for each request that its queue still has outstanding. So a
    lone request never waits, and nor does the last of a batch. Every completion is followed by an
    interrupt, so the host has nothing to acknowledge.
    """

    def __init__(
        self,
        registers: InterruptRegisters,
        queues: Sequence[QueueRegisters],
        writer: Any,
        halted: Any,
    ) -> None:
        self.source = source = stream.Endpoint(msi_layout())

        written = writer.written
        submitted = Array(queue.request_count for queue in queues)[writer.queue]
        completed = Array(Signal(REQUEST_COUNT_BITS) for _ in queues)[writer.queue]
        outstanding, delays_left = Signal(REQUEST_COUNT_BITS), Signal(REQUEST_COUNT_BITS)
        waiting = Signal(len(registers.batch) + 1)
        waited = Signal.like(registers.delay)
        was_halted, due, pending, starts_batch, delay_ends = (Signal() for _ in range(5))
        self.comb += [
            due.eq((waiting != 0) & ((waiting >= registers.batch) | (delays_left == 0))),
            starts_batch.eq(due | (waiting == 0)),
            delay_ends.eq(waited + 1 >= registers.delay),
            source.valid.eq(pending & registers.enable),
        ]
        self.sync += [
            outstanding.eq(submitted - completed - 1),
            was_halted.eq(halted),
            If(written, completed.eq(completed + 1)),
            If(due, waiting.eq(written)).Else(waiting.eq(waiting + written)),
            If(starts_batch | delay_ends, waited.eq(0)).Else(waited.eq(waited + 1)),
            If(
                written & (starts_batch | (outstanding < delays_left)), delays_left.eq(outstanding)
            ).Elif(delay_ends & ~starts_batch, delays_left.eq(delays_left - 1)),
            If(due | (halted & ~was_halted), pending.eq(1)).Elif(
                source.valid & source.ready, pending.eq(0)
            ),
        ]
