"""The multiply lane: read two registers, multiply, accumulate, reduce, write.

Stages count from the cycle in which the sequencer issues the instruction's address.
"""

from migen import Case, If, Module, Mux, Record, Signal

from gateware import isa
from gateware.isa import MultiplyOp
from gateware.isa.bounds import Bounds, exactly
from gateware.isa.reductions import COLUMN_BITS, REDUCTIONS
from gateware.processor.columns import CARRY_CYCLES, Number, biases, resolve_carries, width_of
from gateware.processor.multiplier import Multiplier
from gateware.processor.parity import ParityChecks, with_parity
from gateware.processor.pipeline import (
    Stages,
    Value,
    data_register,
    extended,
    is_any_of,
    registered,
    replica,
)
from gateware.processor.reducer import Reducer
from gateware.processor.roms import fetched
from gateware.processor.sequencer import CHOOSE, DECODE, READ, TURNAROUND, Issuer
from gateware.processor.storage import (
    CONTEXT_BITS,
    READ_CYCLES,
    RegisterFile,
    Zeroizer,
    within_context,
)

SHIFT = READ + READ_CYCLES
MULTIPLY = SHIFT + 1


class Accumulator(Module):
    def __init__(self, columns: list[Number]) -> None:
        self.starting = Signal(reset=1)  # the next cycle's columns start a sum
        ranges = [column.bounds * Bounds(0, isa.MAX_PRODUCTS) for column in columns]
        sums = []
        for column, bounds, bias in zip(columns, ranges, biases(ranges), strict=True):
            total = data_register(width_of(bounds + exactly(bias)), "accumulator")
            first = replica(self, self.starting, "accumulator_first")
            self.sync += total.eq(Mux(first, bias, total) + column.sized(len(total)))
            sums.append(total)
        self.submodules.carries = resolve_carries(sums, "sum_of_products")
        self.total = self.carries.value


class MultiplyLane(Module):
    def __init__(
        self,
        issuer: Issuer,
        rom: Record,
        registers: RegisterFile,
        zeroizer: Zeroizer,
        checks: ParityChecks,
    ) -> None:
        a = data_register(isa.WORD_BITS, "multiplicand")
        b = data_register(isa.WORD_BITS + isa.MAX_SHIFT, "multiplier")
        self.submodules.multiplier = Multiplier(a, b, -(-isa.SUM_BITS // COLUMN_BITS))
        accumulate = MULTIPLY + self.multiplier.latency
        self.submodules.accumulator = Accumulator(self.multiplier.columns)
        self.submodules.reducer = Reducer(self.accumulator.total)
        self.submodules.reduction_enables = Module()
        self.arithmetic = self.multiplier, self.accumulator, self.reducer, self.reduction_enables
        reduce = accumulate + 1 + CARRY_CYCLES
        write = reduce + self.reducer.latency

        slot_layout = [("valid", 1), ("last", 1), ("context", CONTEXT_BITS)]
        slots = Stages(self, slot_layout, 0, write, "multiply_slot")
        code = Stages(self, isa.Multiply.layout(), DECODE, write, "multiply")
        instruction = fetched(self, rom, isa.Multiply, checks, slots[DECODE].valid)
        self.comb += [
            rom.address.eq(issuer.address),
            slots[0].valid.eq(issuer.issuing),
            slots[0].last.eq(issuer.finishing),
            slots[0].context.eq(issuer.context),
            If(slots[DECODE].valid, code[DECODE].raw_bits().eq(instruction.raw_bits())),
        ]

        slot = slots[READ]
        unshifted = Signal(isa.WORD_BITS)
        self.comb += unshifted.eq(registers.read(slot.context, code[READ].b, slot.valid))
        wide = extended(unshifted, len(b), signed=True)
        self.sync += [
            a.eq(registers.read(slot.context, code[READ].a, slot.valid)),
            Case(code[SHIFT].shift, {n: b.eq(wide << n) for n in range(isa.MAX_SHIFT + 1)}),
            self.accumulator.starting.eq(
                ~slots[accumulate - 1].valid | (code[accumulate - 1].op != MultiplyOp.ACCUMULATE)
            ),
        ]

        def runs(op: MultiplyOp, cycles_ago: int) -> Value:
            is_next = code[reduce + cycles_ago - 1].op == op
            name = f"runs_{op.name.lower()}"
            return registered(self.reduction_enables, is_next | zeroizer.flushing, name)

        word = self.reducer.connect(runs)
        two_words = [op for op, r in REDUCTIONS.items() if len(r.limbs) == 2]
        registers.multiply_bank.write(
            is_any_of(code[write - 1].op, REDUCTIONS) | is_any_of(code[write - 2].op, two_words),
            within_context(slots[write - 1].context, code[write - 1].destination, isa.REGISTERS),
            with_parity(self, word),
        )

        # Each part, and the slots that keep it busy. Replicas of controls load a stage early.
        self.busy = [
            (part, [slots[stage].valid for stage in range(start - 1, end)])
            for part, start, end in (
                (self.multiplier, MULTIPLY, accumulate),
                (self.accumulator, accumulate - 1, reduce),
                (self.reducer, reduce - 1, write),
            )
        ]

        # The context goes back early, so that its next burst reads just after this one's write.
        released = slots[write + 1 - READ - TURNAROUND + CHOOSE]
        self.done, self.done_context = released.last, released.context
