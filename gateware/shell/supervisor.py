"""Halts the card on an error, and resets it when the host asks."""

from collections.abc import Mapping
from typing import Any

from litex.gen import LiteXModule
from litex.gen.genlib.misc import WaitTimer
from migen import FSM, Cat, If, NextState, Signal

from gateware.shell.registers import ERRORS, ControlRegisters

# Long enough for the reset to reach the processor's clock, and for all to come back across.
HOLD_CYCLES = 32


class Supervisor(LiteXModule):
    """A reset waits until the link is `quiet`, holds `clear`, then waits out the `scrubbing`."""

    def __init__(
        self, registers: ControlRegisters, errors: Mapping[str, Any], quiet: Any, scrubbing: Any
    ) -> None:
        self.running = Signal()
        self.halted = Signal()
        self.clear = Signal(reset=1)

        # Only the first error is kept: the others follow from it.
        cause = Cat(getattr(registers.errors, name) for name in ERRORS)
        self.comb += [self.halted.eq(cause != 0), registers.resetting.eq(~self.running)]
        self.sync += If(self.clear, cause.eq(0)).Elif(
            ~self.halted, cause.eq(Cat(errors[name] for name in ERRORS))
        )

        self.timer = timer = WaitTimer(HOLD_CYCLES)
        self.fsm = fsm = FSM()
        fsm.act("HOLD", timer.wait.eq(1), If(timer.done, NextState("SCRUB")))
        fsm.act("SCRUB", If(~self.clear & ~scrubbing, NextState("RUN")))
        fsm.act("RUN", self.running.eq(1), If(registers.reset, NextState("DRAIN")))
        fsm.act("DRAIN", If(quiet, NextState("HOLD")))
        self.sync += self.clear.eq(timer.wait)
