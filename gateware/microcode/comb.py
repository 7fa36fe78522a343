"""Multiples of a fixed point, by Lim and Lee's comb with signed digits, in any group."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from gateware.compiler.graph import Word
from gateware.contract import Status
from gateware.contract.curves import P192
from gateware.microcode.elements import Carried, Element, Factors, look_up
from gateware.microcode.fields import Field, field_of
from gateware.microcode.scalars import Recoded

T = TypeVar("T")
Point = Sequence[Element]


@dataclass(frozen=True)
class Comb:
    """Each of two or more tables holds the 2^(teeth - 1) signed sums of `teeth` multiples."""

    bits: int  # of a scalar
    teeth: int
    tables: int

    @property
    def columns(self) -> int:
        return -(-self.bits // (self.teeth * self.tables))

    @property
    def length(self) -> int:
        return self.teeth * self.tables * self.columns

    def places(self, table: int, column: int = 0) -> list[int]:
        """Which of the scalar's signs make a digit."""
        return list(range(table * self.columns + column, self.length, self.tables * self.columns))


def signed_sums(teeth: Sequence[T], add: Callable[[T, int, T], T]) -> list[T]:
    """The top tooth plus or minus each other one, in the order that a digit indexes."""
    *lower, top = teeth
    entries = [top]
    for tooth in reversed(lower):
        entries = [add(entry, sign, tooth) for entry in entries for sign in (1, -1)]
    return entries


class Group(Protocol):
    """The formulas that a comb runs. They find a table's entry by its digit."""

    field: Field
    comb: Comb

    def start(self, table: int, digit: Word) -> Point: ...
    def add(self, total: Point, table: int, digit: Word) -> Point: ...
    def double(self, total: Point) -> Point: ...
    def finish(self, total: Point, digit: Word) -> Point:
        """Adds the last entry, which is table 0's."""


class Digits:
    """Countermeasure SCALAR_RECOMPUTATION: a wrong digit or a lost round still gives a point.

    So the same digits add up the scalar again, modulo a prime with one-cycle products.
    """

    def __init__(self, group: Group, scalar: Recoded) -> None:
        t, comb = group.field.t, group.comb
        self._comb, self._scalar, self._field = comb, scalar, field_of(t, P192.p)
        teeth = [1 << place for place in comb.places(0)]
        self._multiples = signed_sums(teeth, lambda p, sign, q: p + sign * q)
        self._weights = [Element.of(self._field, 1 << i * comb.columns) for i in range(comb.tables)]
        self._terms: list[Factors] = []
        if group.field.limb_count == 1:  # wider formulas need all their registers
            t.keep(*(weight.limbs[0] for weight in self._weights))

    def take(self, table: int, column: int, indexed: bool = False) -> Word:
        digit = self._scalar.digit(self._comb.places(table, column), indexed)
        multiple = look_up(self._field, self._multiples, digit, sign=True)
        self._terms.append((multiple, self._weights[table], 0))
        return digit

    def double(self) -> None:
        self._terms = [(a, b, shift + 1) for a, b, shift in self._terms]

    def total(self) -> list[Element]:
        return [Element(self._field, products=self._terms)]

    def resume(self, total: Carried) -> None:
        self._terms = [(total.get()[0], self._weights[0], 0)]

    def require_whole_scalar(self) -> None:
        difference = self.total()[0] - Element.from_chunks(self._field, self._scalar.load())
        self._field.require_zero(difference.limbs, Status.FAULT)


def multiply(group: Group, scalar: Recoded) -> Point:
    """Takes the columns from the top down, and the tables of each column likewise."""
    comb, digits = group.comb, Digits(group, scalar)
    top, *others = reversed(range(comb.tables))
    total = Carried(group.start(top, digits.take(top, comb.columns - 1)))
    recomputed = Carried(digits.total())

    def settled(point: Point) -> Point:
        """Wide formulas are long. If all start from the same registers, the ROMs hold each once."""
        if group.field.limb_count == 1:
            return point
        total.set(point)
        group.field.t.barrier()
        return total.get()

    with group.field.t.count_down(comb.columns - 2):
        digits.resume(recomputed)
        point: Point = total.get()
        for table in others:
            point = settled(group.add(point, table, digits.take(table, 1, indexed=True)))
        digits.double()
        point = settled(group.double(point))
        total.set(group.add(point, top, digits.take(top, 0, indexed=True)))
        recomputed.set(digits.total())

    digits.resume(recomputed)
    point = total.get()
    for table in others[:-1]:
        point = settled(group.add(point, table, digits.take(table, 0)))
    point = group.finish(point, digits.take(0, 0))
    digits.require_whole_scalar()
    return point
