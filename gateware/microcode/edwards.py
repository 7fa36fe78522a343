"""k*G on a Montgomery curve, by a comb on its twisted Edwards form -x^2 + y^2 = 1 + d*x^2*y^2.

The formulas are Hisil, Wong, Carter and Dawson's. They are complete, since d is not a square.
"""

from functools import cache
from typing import NamedTuple

from gateware.compiler.graph import Word
from gateware.contract.curves import Montgomery
from gateware.isa import CHUNK_BITS
from gateware.microcode import precomputation
from gateware.microcode.comb import Comb, Point, signed_sums
from gateware.microcode.elements import Element, look_up

COMB = Comb(CHUNK_BITS, teeth=8, tables=2)


class Extended(NamedTuple):
    """(x/z, y/z), with t = x*y/z."""

    x: Element
    y: Element
    z: Element
    t: Element


@cache
def table_of(curve: Montgomery, table: int) -> list[precomputation.Point]:
    model = precomputation.edwards_model(curve)
    teeth = [model.double(model.generator, place) for place in COMB.places(table)]
    return signed_sums(teeth, lambda p, sign, q: model.add(p, (sign * q[0], q[1])))


def curve_residue(curve: Montgomery, x: Element, y: Element, z: Element) -> Element:
    """Zero if the point is on the curve."""
    xx, yy, zz = x * x, y * y, z * z
    return (yy - xx - zz) * zz - xx * x.constant(precomputation.edwards_model(curve).d) * yy


class EdwardsComb:
    """An entry is (x, y, d*x*y). Two of those take the sign apart, so a fault leaves the curve."""

    comb = COMB

    def __init__(self, curve: Montgomery, blind: Element) -> None:
        self._curve, self._blind, self.field = curve, blind, blind.field
        self._d = precomputation.edwards_model(curve).d

    def _entry(self, table: int, digit: Word) -> tuple[Element, Element, Element]:
        points = table_of(self._curve, table)
        return (
            look_up(self.field, [x for x, _ in points], digit, sign=True),
            look_up(self.field, [y for _, y in points], digit),
            look_up(self.field, [self._d * x * y for x, y in points], digit, sign=True),
        )

    def start(self, table: int, digit: Word) -> Point:
        x, y, dxy = self._entry(table, digit)
        z = self._blind * x.constant(self._d)
        return Extended(x * z, y * z, z, dxy * self._blind)

    def add(self, total: Point, table: int, digit: Word) -> Point:
        p, (x, y, dxy) = Extended(*total), self._entry(table, digit)
        e, h, c = p.x * y + p.y * x, p.y * y + p.x * x, p.t * dxy
        f, g = p.z - c, p.z + c
        return Extended(e * f, g * h, f * g, e * h)

    def double(self, total: Point) -> Point:
        x, y, z, _ = total
        xx, yy, e = x * x, y * y, 2 * x * y
        g, h = yy - xx, yy + xx
        f = 2 * z * z - g
        return Extended(e * f, g * h, f * g, e * h)

    def finish(self, total: Point, digit: Word) -> Point:
        return self.add(total, 0, digit)[:3]
