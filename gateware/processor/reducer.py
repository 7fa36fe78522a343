"""Builds every reduction of reductions.py as adder trees, and merges them into one result."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from operator import or_

from migen import Constant, If, Module, Signal

from gateware.isa import WORD_BITS, MultiplyOp
from gateware.isa.bounds import Bounds, exactly
from gateware.isa.reductions import COLUMN_BITS, REDUCTIONS, Reduction, signed_digits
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


def terms_of(reduction: Reduction, sums: Sequence[Value]) -> list[list[Term]]:
    """By column, the lower limb's first. A field that is used again is the same Number."""
    fields: dict[tuple[int, int, int, bool], Number] = {}
    columns: list[list[Term]] = [[] for _ in range(COLUMNS * len(reduction.limbs))]
    for first, limb in zip(range(0, len(columns), COLUMNS), reduction.limbs, strict=True):
        for piece in limb.pieces:
            for start, end in cuts(piece.width, piece.shift):
                age, low, high = piece.age, piece.start + start, piece.start + end
                signed = piece.signed and end == piece.width
                number = field_of(sums[age][low:high], signed)
                number = fields.setdefault((age, low, high, signed), number)
                column, place = divmod(piece.shift + start, COLUMN_BITS)
                columns[first + column].append(Term(number, place, piece.negative))
        for column, digit in enumerate(signed_digits(limb.constant, 1 << COLUMN_BITS), first):
            if digit:
                number = Number(Constant(abs(digit)), exactly(abs(digit)))
                columns[column].append(Term(number, negative=digit < 0))
    return columns


class Reducer(Module):
    """`result` follows `total` by `latency` cycles; an upper limb comes one cycle sooner.

    Each column of each reduction joins one shared delay line as soon as it is summed.
    """

    def __init__(self, total: Value) -> None:
        self._total = total
        # A Solinas reduction has its own copy of each sum, so that no long wire ends in an adder.
        self._copies = {
            op: [
                data_register(reduction.sum_bits, f"sum_for_{op.name.lower()}")
                for _ in range(reduction.sums)
            ]
            for op, reduction in REDUCTIONS.items()
            if reduction.prime
        }
        self._terms = {
            op: terms_of(reduction, self._copies.get(op, [total]))
            for op, reduction in REDUCTIONS.items()
        }
        self._stages = 1 + max(
            self._entry(op, i) for op, columns in self._terms.items() for i in range(len(columns))
        )
        self.latency = self._stages + 1 + CARRY_CYCLES

    def _entry(self, op: MultiplyOp, column: int) -> int:
        """The stage of the delay line at which a column's sum joins it."""
        copied = op in self._copies
        return copied + depth_for(self._terms[op][column], distant=not copied) + column // COLUMNS

    def _load(self, register: Signal, value: Value, soon: Value) -> None:
        for part, loading in spread(self, soon, len(register), f"{register.name_override}_loads"):
            self.sync += If(loading, register[part].eq(value[part]))

    def connect(self, runs: Callable[[MultiplyOp, int], Value]) -> Value:
        """`runs(op, n)`: the sum that was `total` n cycles ago ends with that op."""
        holding, held = runs(MultiplyOp.HOLD, -1), runs(MultiplyOp.HOLD, 0)
        for op, copies in self._copies.items():
            self._load(copies[0], self._total, runs(op, -1) | (holding if copies[1:] else 0))
            for newer, older in pairwise(copies):
                self._load(older, newer, held)

        joining: list[dict[int, list[Number]]] = [defaultdict(list) for _ in range(COLUMNS)]
        for op, columns in self._terms.items():
            copied, name = op in self._copies, f"reduction_{op.name.lower()}"
            depths = [depth_for(column, distant=not copied) for column in columns]
            enables = [runs(op, copied + level - 1) for level in range(max(depths))]
            trees = AdderTrees(columns, depths, name, enables, distant=not copied)
            self.submodules += trees
            for i, number in enumerate(trees.sums):
                if columns[i]:
                    joining[i % COLUMNS][self._entry(op, i)].append(number)

        merged = [self._merge(column) for column in joining]
        biased = []
        for number, bias in zip(merged, biases([each.bounds for each in merged]), strict=True):
            width = width_of(number.bounds + exactly(bias))
            biased.append(data_register(width, "reduction_biased"))
            self.sync += biased[-1].eq(number.sized(width) + bias)
        self.submodules.carries = resolve_carries(biased, "reduced")
        return self.carries.value[:WORD_BITS]

    def _merge(self, joining: dict[int, list[Number]]) -> Number:
        """One column of the delay line. At most one of what meets in a stage is not zero.

        Its last register is inverted: a bias is mostly ones, so its adder would invert them anyway.
        """
        line: list[Number] = []
        for stage in range(min(joining), self._stages):
            numbers = [*line, *joining[stage]]
            bounds = reduce(or_, (number.bounds for number in numbers), Bounds())
            chosen = reduce(or_, (number.sized(width_of(bounds)) for number in numbers))
            if stage < self._stages - 1:
                line = [Number(registered(self, chosen, "reduction_chosen"), bounds)]
        return Number(~registered(self, ~chosen, "reduction_inverted"), bounds)
