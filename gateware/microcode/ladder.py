"""k*P on a Montgomery curve, by the ladder of RFC 7748."""

from typing import NamedTuple

from gateware.compiler.graph import Word
from gateware.contract.curves import Montgomery
from gateware.microcode.chunks import Integer
from gateware.microcode.elements import Carried, Element


class Sums(NamedTuple):
    """A point u = x/z, as the two sums that the formulas start from."""

    plus: Element
    minus: Element

    @classmethod
    def of(cls, x: Element, z: Element) -> "Sums":
        return cls(x + z, x - z)

    def select(self, flag: Word, otherwise: "Sums") -> "Sums":
        return Sums(*(a.select(flag, b) for a, b in zip(self, otherwise, strict=True)))


def double(p: Sums, a24: Element) -> tuple[Element, Element]:
    """The add lane is the busier, so the last sum squares again in place of adding `aa`."""
    aa, bb = p.plus * p.plus, p.minus * p.minus
    e = aa - bb
    return aa * bb, e * (p.plus * p.plus + e * a24)


def add(p: Sums, q: Sums, difference: Element) -> tuple[Element, Element]:
    """The same whichever point comes first, so only the doubling needs a selection."""
    left, right = p.minus * q.plus, p.plus * q.minus
    minus = left - right
    plus = left + right
    return plus * plus, minus * minus * difference


def multiply(curve: Montgomery, scalar: Integer, u: Element, blind: Element) -> list[Element]:
    """x and z of k*P, and then of (k + 1)*P. The scalar must be even.

    The first of the pair is always the one that was doubled last.
    """
    t, a24 = u.field.t, u.constant((curve.a - 2) // 4)
    t.keep(*a24.limbs)
    pair = Carried([blind, blind.constant(0), u * blind, blind])
    with t.count_down(curve.bits - 1):
        x2, z2, x3, z3 = pair.get()
        doubled, added = Sums.of(x2, z2), Sums.of(x3, z3)
        bits_differ = t.digit(scalar.cells, [1, 0], indexed=True)
        pair.set([*double(added.select(bits_differ, doubled), a24), *add(doubled, added, u)])
    return pair.get()


def invariant_residue(curve: Montgomery, u: Element, v: Element, x: Element, z: Element) -> Element:
    """Zero if the points at v and x/z differ by the one at u, on the curve or its twist.

    It is the third summation polynomial of the curve.
    """
    vx, vz = (v * x).computed(), (v * z).computed()
    first, last = (vz - x) * u, vx - z
    middle = (vx + z) * (vz + x) + vx * z * u.constant(2 * curve.a)
    return (first * first + last * last) - 2 * middle * u
