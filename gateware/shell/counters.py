"""The card's 64-bit counters. They run from power-on, through every reset."""

from functools import reduce
from operator import or_
from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import csr_bus
from migen import Case, If, Signal

from gateware.contract import Op, Status
from gateware.processor.activity import Activity
from gateware.shell.crossing import CountCrossing
from gateware.shell.registers import ActivityRegisters, CounterRegisters
from gateware.shell.tally import Tally
from gateware.streams.records import DWORD_BITS, DWORD_BYTES, HeaderTap, parts_of


def counts_as(number: Any, op: Op) -> Any:
    return reduce(or_, (number == int(each) for each in Op if each.counted_as == op))


class Counters(LiteXModule):
    """Serves both blocks of registers on `bus`, which must not be used while it is `busy`.

    The host reads copies taken all at once, so no value tears and their ratios are true.
    A `completion` counts once it is `written`, so what a reset drops is not counted.
    """

    def __init__(
        self, processor: Any, completion: HeaderTap, written: Any, unsolicited: Any
    ) -> None:
        self.bus = bus = csr_bus.Interface(data_width=DWORD_BITS)

        registers, activity = CounterRegisters(), ActivityRegisters()
        of_processor = {
            registers.busy_cycles: processor.busy,
            registers.products: processor.activities[Activity.PRODUCT],
            activity.additions: processor.additions,
            **{each: processor.activities[cause] for cause, each in activity.stalls.items()},
        }
        status = completion.status
        served = (status == int(Status.OK)) | (status == int(Status.BAD_SIGNATURE))
        increments = {
            **{register: self._crossed(each) for register, each in of_processor.items()},
            registers.refused: written & ~served,
            registers.faults: written & (status == int(Status.FAULT)),
            registers.corrupted: written & (status == int(Status.CORRUPTED)),
            registers.unsolicited: unsolicited,
            **{
                register: written & served & counts_as(completion.op, op)
                for op, register in registers.completed.items()
                if op.counted_as == op
            },
        }
        self.tally = tally = Tally(list(increments.values()))
        self.busy = tally.copying

        dword_of = {
            csr.fields.value: address // DWORD_BYTES
            for block in (registers, activity)
            for address, csr in block.addresses()
        }
        halves, half, is_counter = parts_of(tally.copy, DWORD_BITS), Signal(), Signal()
        reads = {
            dword_of[register] + part: [tally.index.eq(index), half.eq(part), is_counter.eq(1)]
            for index, register in enumerate(increments)
            for part in range(len(halves))
        }
        self.sync += is_counter.eq(0), Case(bus.adr, reads)
        self.comb += [
            If(is_counter, bus.dat_r.eq(halves[half])),
            tally.latch.eq(bus.we & (bus.adr == dword_of[registers.latch]) & bus.dat_w[0]),
        ]

    def _crossed(self, increment: Any) -> Any:
        crossing = CountCrossing(increment)
        self.submodules += crossing
        return crossing.instalment
