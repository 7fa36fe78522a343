"""The card's 64-bit counters. They run from power-on, through every reset."""

from functools import reduce
from operator import or_
from typing import Any

from litex.gen import LiteXModule
from migen import If, Signal

from gateware.contract import Op, Status
from gateware.processor.activity import Activity
from gateware.processor.pipeline import replica
from gateware.shell.crossing import CountCrossing
from gateware.shell.registers import ActivityRegisters, CounterRegisters
from gateware.streams.records import HeaderTap


def counts_as(number: Any, op: Op) -> Any:
    return reduce(or_, (number == int(each) for each in Op if each.counted_as == op), 0)


class Counters(LiteXModule):
    """The host reads copies taken all at once, so no value tears and their ratios are true.

    A `completion` counts once it is `written`, so what a reset drops is not counted.
    """

    def __init__(
        self,
        registers: CounterRegisters,
        activity: ActivityRegisters,
        processor: Any,
        completion: HeaderTap,
        written: Any,
        unsolicited: Any,
    ) -> None:
        of_processor = [
            (registers.busy_cycles, processor.busy),
            (registers.products, processor.activities[Activity.PRODUCT]),
            (activity.additions, processor.additions),
            *((copy, processor.activities[cause]) for cause, copy in activity.stalls.items()),
        ]
        status = completion.status
        served = (status == int(Status.OK)) | (status == int(Status.BAD_SIGNATURE))
        increments = [
            *((copy, self._crossed(increment)) for copy, increment in of_processor),
            (registers.refused, written & ~served),
            (registers.faults, written & (status == int(Status.FAULT))),
            (registers.corrupted, written & (status == int(Status.CORRUPTED))),
            (registers.unsolicited, unsolicited),
            *(
                (copy, written & served & counts_as(completion.op, op))
                for op, copy in registers.completed.items()
            ),
        ]
        for copy, increment in increments:
            step = Signal(len(increment))
            count = Signal(len(copy), reset_less=True)
            self.sync += [
                step.eq(increment),
                count.eq(count + step),
                If(replica(self, registers.latch, "latching"), copy.eq(count)),
            ]

    def _crossed(self, increment: Any) -> Any:
        crossing = CountCrossing(increment)
        self.submodules += crossing
        return crossing.instalment
