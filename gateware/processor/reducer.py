"""Builds every reduction of reductions.py as adder trees, and merges them into one result."""

from collections.abc import Callable
from functools import reduce
from operator import or_

from migen import Constant, If, Module

from gateware.isa import SUM_BITS, WORD_BITS, MultiplyOp
from gateware.isa.bounds import Bounds, exactly
from gateware.isa.reductions import COLUMN_BITS, HELD_SUMS, REDUCTIONS, Limb, signed_digits
from gateware.processor.columns import (
    CARRY_CYCLES,
    AdderTrees,
    Number,
    Term,
    biases,
    cuts,
    depth_for,
    field_of,
    resolve_carries,
    width_of,
)
from gateware.processor.pipeline import Value, data_register, registered, spread

COLUMNS = -(-WORD_BITS // COLUMN_BITS)


class Reducer(Module):
    """`result` follows `total` by `latency` cycles; an upper limb comes one cycle sooner."""

    def __init__(self, total: Value) -> None:
        self._sums = [total, *(data_register(SUM_BITS, "held") for _ in range(HELD_SUMS))]
        self._fields: dict[tuple[int, int, int, bool], Number] = {}
        self._terms = {
            op: [self._columns(limb) for limb in reduction.limbs]
            for op, reduction in REDUCTIONS.items()
        }
        self._depth = max(
            depth_for(column) + lead
            for limbs in self._terms.values()
            for lead, limb in enumerate(limbs)
            for column in limb
        )
        self.latency = self._depth + 2 + CARRY_CYCLES

    def _columns(self, limb: Limb) -> list[list[Term]]:
        columns: list[list[Term]] = [[] for _ in range(COLUMNS)]
        for piece in limb.pieces:
            for start, end in cuts(piece.width, piece.shift):
                age, low, high = piece.age, piece.start + start, piece.start + end
                signed = piece.signed and end == piece.width
                number = field_of(self._sums[age][low:high], signed)
                number = self._fields.setdefault((age, low, high, signed), number)
                column, place = divmod(piece.shift + start, COLUMN_BITS)
                columns[column].append(Term(number, place, piece.negative))
        for column, digit in enumerate(signed_digits(limb.constant, 1 << COLUMN_BITS)):
            if digit:
                number = Number(Constant(abs(digit)), exactly(abs(digit)))
                columns[column].append(Term(number, negative=digit < 0))
        return columns

    def connect(self, runs: Callable[[MultiplyOp, int], Value]) -> Value:
        """`runs(op, n)`: the sum that was `total` n cycles ago ends with that op."""
        holds = runs(MultiplyOp.HOLD, -1)
        for older, newer in zip(self._sums[1:], self._sums, strict=False):
            for part, holding in spread(self, holds, SUM_BITS, "holding"):
                self.sync += If(holding, older[part].eq(newer[part]))

        candidates: list[list[Number]] = [[] for _ in range(COLUMNS)]
        for op, limbs in self._terms.items():
            trees = AdderTrees(
                [column for limb in limbs for column in limb],
                [self._depth - lead for lead in range(len(limbs)) for _ in range(COLUMNS)],
                f"reduction_{op.name.lower()}",
                [runs(op, level - 1) for level in range(self._depth)],
            )
            self.submodules += trees
            for i, number in enumerate(trees.sums):
                candidates[i % COLUMNS].append(number)

        ranges = [reduce(or_, (n.bounds for n in column), Bounds()) for column in candidates]
        biased = []
        for column, bounds, bias in zip(candidates, ranges, biases(ranges), strict=True):
            chosen = reduce(or_, (number.sized(width_of(bounds)) for number in column))
            merged = Number(registered(self, chosen, "reduction_chosen"), bounds)
            biased.append(data_register(width_of(bounds + exactly(bias)), "reduction_biased"))
            self.sync += biased[-1].eq(merged.sized(len(biased[-1])) + bias)
        self.submodules.carries = resolve_carries(biased, "reduced")
        return self.carries.value[:WORD_BITS]
