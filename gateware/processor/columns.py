"""Wide numbers as columns 32 bits apart, so that no carry chain is longer than about 40 bits.

Columns are summed on their own, each in a pipelined tree. Carries move between them once, at
the end.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

from migen import Cat, Constant, If, Module, Replicate, Signal

from gateware.isa.bounds import Bounds, of_width
from gateware.isa.reductions import COLUMN_BITS
from gateware.processor.pipeline import (
    LOADS_PER_REPLICA,
    Value,
    data_register,
    extended,
    registered,
    replica,
)

OVERHANG_BITS = 4  # a field may stick out of its column this far rather than be cut in two
CARRY_CYCLES = 3


@dataclass(frozen=True, eq=False)
class Number:
    """Two's complement if its bounds go below zero."""

    bits: Value
    bounds: Bounds

    def sized(self, width: int) -> Value:
        return extended(self.bits, width, self.bounds.low < 0)


@dataclass(frozen=True)
class Term:
    number: Number
    shift: int = 0
    negative: bool = False

    @property
    def bounds(self) -> Bounds:
        return (-self.number.bounds if self.negative else self.number.bounds) << self.shift

    def sized(self, width: int) -> Value:
        zeros = [Constant(0, self.shift)] if self.shift else []
        return Cat(*zeros, self.number.sized(width - self.shift))


def width_of(bounds: Bounds) -> int:
    if bounds.low < 0:
        return 1 + max((~bounds.low).bit_length(), bounds.high.bit_length())
    return max(bounds.high.bit_length(), 1)


def field_of(bits: Value, signed: bool) -> Number:
    return Number(bits, of_width(len(bits), signed))


def cuts(width: int, shift: int) -> list[tuple[int, int]]:
    """The parts of a field that fall into different columns once it is shifted."""
    first = COLUMN_BITS - shift % COLUMN_BITS
    edges = [0, *range(first, width - OVERHANG_BITS, COLUMN_BITS), width]
    return list(pairwise(edges))


def packed(terms: Sequence[Term]) -> list[Term]:
    """Joins positive terms that share no bit, which takes no adder."""
    rows: list[Term] = []
    for term in sorted(terms, key=lambda term: term.shift):
        for i, row in enumerate(rows):
            room = term.shift - row.shift
            if row.number.bounds.low >= 0 and len(row.number.bits) <= room:
                bits = Cat(row.number.sized(room), term.number.bits)
                rows[i] = Term(field_of(bits, term.number.bounds.low < 0), row.shift)
                break
        else:
            rows.append(term)
    return rows


def depth_for(terms: Sequence[Term], distant: bool = False) -> int:
    return max((len(terms) - 1).bit_length() + distant, 1)


Pair = tuple[Term, Term]
Load = tuple[Signal, Value]  # a register, and its next value


def assignments(loads: Sequence[Load]) -> list[Value]:
    return [register.eq(value) for register, value in loads]


def neighbours(loads: Sequence[Load]) -> Iterator[list[Load]]:
    """Groups of registers that share one replica of a control."""
    group: list[Load] = []
    for load in loads:
        group.append(load)
        if sum(len(register) for register, _ in group) >= LOADS_PER_REPLICA:
            yield group
            group = []
    if group:
        yield group


def shape(a: Term, b: Term) -> Pair:
    """The pair without the shift and sign they have in common; equal shapes share an adder."""
    shift, negative = min(a.shift, b.shift), a.negative and b.negative
    first, second = (Term(t.number, t.shift - shift, t.negative != negative) for t in (a, b))
    return first, second


class AdderTrees(Module):
    """Sums each column in as many cycles as its depth says.

    With `enables`, level n runs only in the cycle after `enables[n]` was set, which saves power,
    and a column's sum is zero unless its last level ran.

    `distant` terms come by long wires. A column with more than one spends a level on those alone.
    """

    def __init__(
        self,
        columns: Sequence[Sequence[Term]],
        depths: Sequence[int],
        name: str,
        enables: Sequence[Value] = (),
        distant: bool = False,
    ) -> None:
        self._name = name
        self._ages: dict[Number, int] = {}  # a fixed order, for the same netlist every time
        self.sums = [Number(Constant(0, 1), Bounds()) for _ in columns]
        pending = {i: list(terms) for i, terms in enumerate(columns) if terms}
        for level in range(max(depths)):
            self._loads: list[Load] = []
            for i in [i for i in pending if depths[i] == level + 1]:
                self.sums[i] = self._add(pending.pop(i))
            last, self._loads = self._loads, []
            pending = self._hold(pending) if distant and level == 0 else self._halve(pending)
            if not enables:
                self.sync += assignments(last + self._loads)
                continue
            for group in neighbours(self._loads):
                self.sync += If(replica(self, enables[level], f"{name}_runs"), assignments(group))
            for group in neighbours(last):
                rests = replica(self, ~enables[level], f"{name}_rests")
                self.sync += If(rests, *(each.eq(0) for each, _ in group)).Else(assignments(group))

    def _add(self, terms: Sequence[Term]) -> Number:
        assert len(terms) <= 2
        bounds = sum((term.bounds for term in terms), Bounds())
        register = data_register(width_of(bounds), self._name)
        first, *rest = sorted(terms, key=lambda term: term.negative)
        total = first.sized(len(register))
        if first.negative:
            total = 0 - total
        for term in rest:
            total = (
                total - term.sized(len(register))
                if term.negative
                else total + term.sized(len(register))
            )
        self._loads.append((register, total))
        return Number(register, bounds)

    def _order(self, term: Term) -> tuple[int, int]:
        return self._ages.setdefault(term.number, len(self._ages)), term.shift

    def _halve(self, columns: dict[int, list[Term]]) -> dict[int, list[Term]]:
        """One level of adders. The pair that the most columns have in common goes first."""
        left = {i: sorted(terms, key=self._order) for i, terms in columns.items()}
        result: dict[int, list[Term]] = {i: [] for i in columns}
        while shapes := Counter(shape(*p) for ts in left.values() for p in combinations(ts, 2)):
            best = max(shapes, key=lambda pair: (shapes[pair], -self._span(pair)))
            total = self._add(best)
            for i, terms in left.items():
                for a, b in combinations(list(terms), 2):
                    if shape(a, b) == best and a in terms and b in terms:
                        terms.remove(a)
                        terms.remove(b)
                        result[i].append(
                            Term(total, min(a.shift, b.shift), a.negative and b.negative)
                        )

        return {i: result[i] + terms for i, terms in self._hold(left).items()}

    def _hold(self, columns: dict[int, list[Term]]) -> dict[int, list[Term]]:
        """The same terms, a level later."""
        numbers = dict.fromkeys(term.number for terms in columns.values() for term in terms)
        held = {number: self._add([Term(number)]) for number in numbers}
        return {
            i: [replace(term, number=held[term.number]) for term in terms]
            for i, terms in columns.items()
        }

    @staticmethod
    def _span(pair: Pair) -> int:
        return width_of(pair[0].bounds + pair[1].bounds)


def biases(columns: Sequence[Bounds]) -> list[int]:
    """Numbers that lift every column above zero, and cancel out below the top of the last."""
    lift = 1 << max(width_of(column) for column in columns)
    return [lift] + [lift - (lift >> COLUMN_BITS)] * (len(columns) - 1)


class CarryLookahead(Module):
    """Adds two numbers, given as pairs of 32-bit digits, in CARRY_CYCLES cycles."""

    def __init__(
        self, pairs: Sequence[tuple[Value, Value]], name: str, carry_in: Value = 0
    ) -> None:
        sums, propagates = [], []
        for i, (a, b) in enumerate(pairs):
            a, b = (extended(digit, COLUMN_BITS, signed=False) for digit in (a, b))
            total = data_register(COLUMN_BITS + 1, f"{name}_sum")
            self.sync += total.eq(a + b + carry_in if i == 0 else a + b)
            sums.append(total)
            propagates.append((a ^ b) == Replicate(1, COLUMN_BITS) if i else Constant(0, 1))

        # A short adder's own carry chain finds which digits receive a carry.
        generate = Cat(*(total[COLUMN_BITS] for total in sums))
        propagate = registered(self, Cat(*propagates), f"{name}_propagate")
        chain = Signal(len(pairs), name_override=f"{name}_chain")
        self.comb += chain.eq((generate | propagate) + generate)
        carries = registered(self, chain ^ propagate, f"{name}_carries")

        digits = [data_register(COLUMN_BITS, f"{name}_digit") for _ in pairs]
        for i, (digit, total) in enumerate(zip(digits, sums, strict=True)):
            self.sync += digit.eq(
                registered(self, total[:COLUMN_BITS], f"{name}_wait") + carries[i]
            )
        self.value = Signal(COLUMN_BITS * len(pairs), name_override=name)
        self.comb += self.value.eq(Cat(*digits))


def resolve_carries(columns: Sequence[Signal], name: str) -> CarryLookahead:
    """The value of columns that are not negative."""
    overflows = [Constant(0, 1), *(column[COLUMN_BITS:] for column in columns)]
    return CarryLookahead(list(zip(columns, overflows, strict=False)), name)
