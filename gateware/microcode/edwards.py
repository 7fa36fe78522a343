"""The twisted Edwards curve -x^2 + y^2 = 1 + d*x^2*y^2: its formulas, and k*G by a comb.

The formulas are Hisil, Wong, Carter and Dawson's. They are complete, since d is not a square.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from gateware.compiler.graph import Word
from gateware.isa import CHUNK_BITS
from gateware.microcode import precomputation
from gateware.microcode.comb import Comb, Point, signed_sums
from gateware.microcode.elements import Element, look_up
from gateware.microcode.precomputation import EdwardsModel

COMB = Comb(CHUNK_BITS, teeth=8, tables=2)


class Extended(NamedTuple):
    """(x/z, y/z), with t = x*y/z."""

    x: Element
    y: Element
    z: Element
    t: Element

    @classmethod
    def of(cls, x: Element, y: Element, z: Element) -> "Extended":
        return cls(x * z, y * z, z * z, x * y)


class Addend(NamedTuple):
    """An extended point with d*t in place of t. An affine one needs no z."""

    x: Element
    y: Element
    dt: Element
    z: Element | None = None

    @classmethod
    def of(cls, model: EdwardsModel, p: Extended) -> "Addend":
        dt = p.t * p.t.constant(model.d)
        return cls(*(axis.computed() for axis in (p.x, p.y, dt, p.z)))


def add(p: Extended, q: Addend) -> Extended:
    e, h, c = p.x * q.y + p.y * q.x, p.y * q.y + p.x * q.x, p.t * q.dt
    z = p.z * q.z if q.z else p.z
    f, g = z - c, z + c
    return Extended(e * f, g * h, f * g, e * h)


def double(p: Sequence[Element]) -> Extended:
    """It needs no t."""
    x, y, z, *_ = p
    xx, yy, e = x * x, y * y, 2 * x * y
    g, h = yy - xx, yy + xx
    f = 2 * z * z - g
    return Extended(e * f, g * h, f * g, e * h)


def curve_residue(model: EdwardsModel, x: Element, y: Element, z: Element | None = None) -> Element:
    """Zero if the point is on the curve. An affine one needs no z."""
    xx, yy, zz = x * x, y * y, z * z if z else x.constant(1)
    left = yy - xx - zz
    return (left * zz if z else left) - xx * x.constant(model.d) * yy


@cache
def table_of(model: EdwardsModel, table: int) -> list[precomputation.Point]:
    teeth = [model.double(model.generator, place) for place in COMB.places(table)]
    return signed_sums(teeth, lambda p, sign, q: model.add(p, (sign * q[0], q[1])))


class EdwardsComb:
    """An entry is (x, y, d*x*y). Two of those take the sign apart, so a fault leaves the curve."""

    comb = COMB

    def __init__(self, model: EdwardsModel, blind: Element) -> None:
        self._model, self._blind, self.field = model, blind, blind.field

    def _entry(self, table: int, digit: Word) -> Addend:
        points = table_of(self._model, table)
        return Addend(
            look_up(self.field, [x for x, _ in points], digit, sign=True),
            look_up(self.field, [y for _, y in points], digit),
            look_up(self.field, [self._model.d * x * y for x, y in points], digit, sign=True),
        )

    def start(self, table: int, digit: Word) -> Point:
        x, y, dxy, _ = self._entry(table, digit)
        z = self._blind * x.constant(self._model.d)
        return Extended(x * z, y * z, z, dxy * self._blind)

    def add(self, total: Point, table: int, digit: Word) -> Point:
        return add(Extended(*total), self._entry(table, digit))

    def double(self, total: Point) -> Point:
        return double(total)

    def finish(self, total: Point, digit: Word) -> Point:
        return self.add(total, 0, digit)[:3]
