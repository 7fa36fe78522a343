"""Scalar multiplication. Every scalar takes the same instructions.

A scalar is first made odd by adding the order if it is even. An odd k below 2^L is the sum of
+-2^i for all i below L, where the sign of 2^i is bit i + 1 of k + 2^L. So no digit is ever zero.
A digit picks a table entry by which of its signs differ from its first, and negates it at need.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from gateware.compiler.graph import Product, Word
from gateware.compiler.tracer import ZERO, Tracer, constant
from gateware.contract import Status
from gateware.contract.curves import P192, P256, P384, P521, Weierstrass
from gateware.isa import (
    CHUNK_BITS,
    RADIX_BITS,
    SCALAR_ADDRESS,
    WINDOW_BITS,
    Index,
    MultiplyOp,
)
from gateware.microcode import chunks, formulas, precomputation
from gateware.microcode.chunks import Integer
from gateware.microcode.elements import Carried, Element, Stored, look_up, look_up_in_halves
from gateware.microcode.fields import field_of
from gateware.microcode.formulas import Affine, Jacobian, Projective

T = TypeVar("T")


class Scalar:
    """A scalar, recoded to `length` signs, where the digit instructions look for it."""

    def __init__(self, t: Tracer, order: int, length: int) -> None:
        self._t = t
        self._order = order
        self.length = length
        self._memory = Integer(t, "scalar", length + 1, range(SCALAR_ADDRESS, SCALAR_ADDRESS + 3))

    def store(self, value: Sequence[Word]) -> None:
        t, count = self._t, len(self._memory.cells)
        odd = t.less(self._lowest_bit_as_sign(value[0]), ZERO)
        if_odd = chunks.chunks_of(1 << self.length, count)
        if_even = chunks.chunks_of((1 << self.length) + self._order, count)
        places = [
            [(t.select(odd, constant(a), constant(b)), 1)]
            for a, b in zip(if_odd, if_even, strict=True)
        ]
        for place, word in zip(places, value, strict=False):
            place.append((word, 1))
        self._memory.store(chunks.carry(t, places))

    def require_well_formed(self) -> None:
        """Countermeasure RECODING_CHECK: the digits show neither an even scalar nor a wrong carry.

        Call it in another procedure than `store`, or one corrupted constant would mislead both.
        """
        self._memory.require_canonical(2 << self.length)
        lowest = self._t.load(self._memory.cells[0])
        self._t.require_at_least(constant(-1), self._lowest_bit_as_sign(lowest), Status.FAULT)

    def _lowest_bit_as_sign(self, word: Word) -> Word:
        return self._t.multiply(MultiplyOp.LOW, [Product(word, constant(1 << RADIX_BITS - 1))])[0]

    def load(self) -> list[Word]:
        """A number congruent to the scalar that the digits stand for."""
        *low, top = self._memory.load()
        return [*low, self._t.subtract(top, constant(1 << self.length % CHUNK_BITS))]

    def digit(self, places: Sequence[int], indexed: bool = False) -> Word:
        return self._t.digit(self._memory.cells, [p + 1 for p in reversed(places)], indexed)


class Comb(NamedTuple):
    """Each of `tables` tables holds the 2^(teeth - 1) signed sums of `teeth` multiples of G."""

    teeth: int
    tables: int

    def spacing(self, curve: Weierstrass) -> int:
        return -(-(curve.order_bits + 1) // (self.teeth * self.tables))

    def length(self, curve: Weierstrass) -> int:
        return self.teeth * self.tables * self.spacing(curve)

    def places(self, curve: Weierstrass, table: int) -> list[int]:
        return [(table * self.teeth + tooth) * self.spacing(curve) for tooth in range(self.teeth)]


def comb_of(curve: Weierstrass) -> Comb:
    """The constant ROM is shared out in favour of the curves that are used most."""
    return {P256: Comb(8, 3), P384: Comb(7, 3), P521: Comb(7, 2)}.get(curve, Comb(7, 1))


def signed_sums(teeth: Sequence[T], add: Callable[[T, int, T], T]) -> list[T]:
    """The top tooth plus or minus each other one, in the order that a digit indexes."""
    *lower, top = teeth
    entries = [top]
    for tooth in reversed(lower):
        entries = [add(entry, sign, tooth) for entry in entries for sign in (1, -1)]
    return entries


@cache
def comb_table(curve: Weierstrass, table: int) -> list[precomputation.Point]:
    places = comb_of(curve).places(curve, table)
    teeth = [precomputation.double(curve, (curve.gx, curve.gy), times=place) for place in places]
    return signed_sums(teeth, lambda p, sign, q: precomputation.add(curve, p, (q[0], sign * q[1])))


def comb_multiples(curve: Weierstrass) -> list[int]:
    """Which multiple of G each entry of the first table is."""
    teeth = [1 << place for place in comb_of(curve).places(curve, 0)]
    return signed_sums(teeth, lambda p, sign, q: p + sign * q)


def multiply_generator(curve: Weierstrass, scalar: Scalar, blind: Element) -> Projective:
    """The sum can meet any table entry on its way, so every formula here is complete.

    Countermeasure SCALAR_RECOMPUTATION: a wrong digit or a lost round still gives a point of the
    curve. So the same digits add up the scalar again, modulo a prime with one-cycle products.
    """
    field, comb = blind.field, comb_of(curve)
    t, check_field = field.t, field_of(field.t, P192.p)
    zero = blind.constant(0)
    total, recomputed = (
        Carried(Projective(zero, blind, zero)),
        Carried([Element.of(check_field, 0)]),
    )
    weights = [Element.of(check_field, 1 << comb.places(curve, i)[0]) for i in range(comb.tables)]
    if field.limb_count == 1:  # wider formulas need all their registers
        t.keep(*(weight.limbs[0] for weight in weights))
    with t.count_down(comb.spacing(curve) - 1):
        point = formulas.double_complete(Projective(*total.get()), curve)
        (partial,) = recomputed.get()
        partial = 2 * partial * weights[0]  # which is 1, and in a register anyway
        for table, weight in enumerate(weights):
            places = comb.places(curve, table)
            digit = scalar.digit(places, indexed=True)
            xs, ys = zip(*comb_table(curve, table), strict=True)
            entry = Affine(look_up(field, xs, digit), look_up_in_halves(field, ys, digit))
            multiple = look_up(check_field, comb_multiples(curve), digit, sign=True)
            partial += multiple * weight
            point = formulas.add_complete_affine(point, entry, curve)
        total.set(point)
        recomputed.set([partial])
    difference = recomputed.get()[0] - Element.from_chunks(check_field, scalar.load())
    check_field.require_zero(difference.limbs, Status.FAULT)
    return Projective(*total.get())


def window_length(curve: Weierstrass) -> int:
    return -(-(curve.order_bits + 1) // WINDOW_BITS) * WINDOW_BITS


def multiply_point(
    curve: Weierstrass, base: Jacobian, scalar: Scalar
) -> tuple[Projective, Projective]:
    """Returns two points whose sum is the multiple.

    Before each addition the total is m times the base, where m is even, positive and, but for the
    last, far below the order. The entry is a small odd multiple, so only the last addition can
    be exceptional. It is left to the complete formula.
    """
    field = base.x.field
    t, entries = field.t, 1 << WINDOW_BITS - 1
    table = [Stored(field, f"multiples.{axis}", entries) for axis in "xyz"]

    def entry_at(place: int, indexed: bool = False) -> Jacobian:
        digit = scalar.digit(range(place, place + WINDOW_BITS), indexed)
        x, y, z = table
        return formulas.jacobian(x.load(digit), y.load(digit, sign=True), z.load(digit))

    def shift_up(total: Carried) -> None:
        with t.repeat(WINDOW_BITS):
            total.set(formulas.double(Jacobian(*total.get()), curve))

    scalar.require_well_formed()
    twice = Jacobian(*(Element(field, axis.limbs) for axis in formulas.double(base, curve)))
    odd_multiple = Carried(base)
    with t.count_down(entries - 1):
        point = Jacobian(*odd_multiple.get())
        for column, axis in zip(table, point, strict=False):
            column.store(axis, Index.LOW)
        odd_multiple.set(formulas.add_distinct(point, twice))

    total = Carried(entry_at(scalar.length - WINDOW_BITS))
    with t.count_down(scalar.length - 3 * WINDOW_BITS, WINDOW_BITS):
        shift_up(total)
        entry = entry_at(WINDOW_BITS, indexed=True)
        total.set(formulas.add_distinct(Jacobian(*total.get()), entry))
    shift_up(total)
    return formulas.to_projective(Jacobian(*total.get())), formulas.to_projective(entry_at(0))
