"""The card's 64-bit counters. They run from power-on, through every reset."""

from typing import Any

from litex.gen import LiteXModule
from migen import If, Signal

from gateware.contract import Status, header_bits
from gateware.processor.activity import Activity
from gateware.shell.crossing import CountCrossing
from gateware.shell.registers import ActivityRegisters, CounterRegisters


class CompletionSnooper(LiteXModule):
    """Watches completions enter the writer, and shows `op` and `status` of each once it is `seen`.

    One is seen only when it has been written, so what a reset drops is not counted.
    """

    def __init__(self, completions: Any, written: Any) -> None:
        self.seen = written

        width = len(completions.data)
        head = [Signal(width) for _ in range(header_bits("status").stop // width)]
        index = Signal(max=len(head) + 1)
        moves = completions.valid & completions.ready
        self.sync += [
            If(moves, *(If(index == i, word.eq(completions.data)) for i, word in enumerate(head))),
            If(moves & completions.last, index.eq(0)).Elif(
                moves & (index != len(head)), index.eq(index + 1)
            ),
        ]

        def field(name: str) -> Any:
            bits = header_bits(name)
            word, start = divmod(bits.start, width)
            return head[word][start : start + bits.stop - bits.start]

        self.op, self.status = field("op"), field("status")


class Counters(LiteXModule):
    """The host reads copies taken all at once, so no value tears and their ratios are true."""

    def __init__(
        self,
        registers: CounterRegisters,
        activity: ActivityRegisters,
        processor: Any,
        snooper: CompletionSnooper,
        unsolicited: Any,
    ) -> None:
        of_processor = [
            (registers.busy_cycles, processor.busy),
            (registers.products, processor.activities[Activity.PRODUCT]),
            (activity.additions, processor.additions),
            *((copy, processor.activities[cause]) for cause, copy in activity.stalls.items()),
        ]
        seen, status = snooper.seen, snooper.status
        served = (status == int(Status.OK)) | (status == int(Status.BAD_SIGNATURE))
        increments = [
            *((copy, self._crossed(increment)) for copy, increment in of_processor),
            (registers.refused, seen & ~served),
            (registers.faults, seen & (status == int(Status.FAULT))),
            (registers.unsolicited, unsolicited),
            *(
                (copy, seen & served & (snooper.op == int(op)))
                for op, copy in registers.completed.items()
            ),
        ]
        for copy, increment in increments:
            step = Signal(len(increment))
            count = Signal(len(copy), reset_less=True)
            self.sync += [
                step.eq(increment),
                count.eq(count + step),
                If(registers.latch, copy.eq(count)),
            ]

    def _crossed(self, increment: Any) -> Any:
        crossing = CountCrossing(increment)
        self.submodules += crossing
        return crossing.instalment
