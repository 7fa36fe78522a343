"""The card's one MSI vector."""

from typing import Any

from litex.gen import LiteXModule
from migen import If, Signal

from gateware.shell.registers import InterruptRegisters


class InterruptCoalescer(LiteXModule):
    """Interrupts for a batch of completions, for one that has waited, and when the card halts.

    Every completion is followed by an interrupt, so the host has nothing to acknowledge.
    """

    def __init__(self, registers: InterruptRegisters, msi: Any, written: Any, halted: Any) -> None:
        waiting = Signal(len(registers.batch) + 1)
        waited = Signal.like(registers.delay)
        was_halted, due, pending = Signal(), Signal(), Signal()
        self.comb += [
            due.eq((waiting != 0) & ((waiting >= registers.batch) | (waited >= registers.delay))),
            msi.valid.eq(pending & registers.enable),
        ]
        self.sync += [
            was_halted.eq(halted),
            If(due, waiting.eq(written)).Else(waiting.eq(waiting + written)),
            If(due | (waiting == 0), waited.eq(0)).Else(waited.eq(waited + 1)),
            If(due | (halted & ~was_halted), pending.eq(1)).Elif(
                msi.valid & msi.ready, pending.eq(0)
            ),
        ]
