"""k*G on a Weierstrass curve: a comb whose additions are incomplete, but for the last."""

from functools import cache

from gateware.compiler.graph import Word
from gateware.contract import Status
from gateware.contract.curves import BRAINPOOL384, BRAINPOOL512, P256, P384, P521, Weierstrass
from gateware.microcode import formulas, precomputation
from gateware.microcode.comb import Comb, Point, signed_sums
from gateware.microcode.elements import Element, look_up, look_up_in_halves
from gateware.microcode.formulas import Affine, Xyzz

# Teeth and tables. The constant ROM is shared out in favour of the curves that are used most.
SHAPES = {
    P256.n: (8, 4),
    P384.n: (6, 4),
    P521.n: (6, 3),
    BRAINPOOL384.n: (4, 2),
    BRAINPOOL512.n: (4, 2),
}
OTHER_SHAPES = [(teeth, 2) for teeth in range(5, 0, -1)]


def is_safe(comb: Comb) -> bool:
    """Whether only the last addition can meet an equal or opposite point, or infinity.

    That takes total + entry or total - entry to be a multiple of n. In column c, both are sums of
    +-2^(i - c) for distinct places i, and so not 0. Let n have b bits, and the comb b + e signs.

    - For c > e, they are below 2^(b + e - c), and so below n.
    - As |k| < 2^b, the top e + 1 signs add up to +-2^(b - 1). They lie in the first e + 1 columns,
      which are among those above e. After them the bound is 2^(b - c), which is below n for c > 0.
    - In column 0 that bound is below 2n. Until place 0 joins, they are even, and n is odd.
    """
    return comb.columns >= 2 * (comb.length - comb.bits + 1)


def comb_of(curve: Weierstrass) -> Comb:
    for teeth, tables in [SHAPES[curve.n]] if curve.n in SHAPES else OTHER_SHAPES:
        if is_safe(comb := Comb(curve.order_bits, teeth, tables)):
            return comb
    raise ValueError(f"{curve.name}: its comb could meet an exceptional case")


@cache
def table_of(curve: Weierstrass, table: int) -> list[precomputation.Point]:
    """Each addition negates the total, so every other table is negated too."""
    base = curve.gx, curve.gy * (-1) ** table % curve.p
    teeth = [precomputation.double(curve, base, place) for place in comb_of(curve).places(table)]
    return signed_sums(teeth, lambda p, sign, q: precomputation.add(curve, p, (q[0], sign * q[1])))


class WeierstrassComb:
    """Before table i is added, the total has the sign that the table has."""

    def __init__(self, curve: Weierstrass, blind: Element) -> None:
        self._curve, self._blind = curve, blind
        self.field, self.comb = blind.field, comb_of(curve)

    def _entry(self, table: int, digit: Word) -> Affine:
        xs, ys = zip(*table_of(self._curve, table), strict=True)
        return Affine(look_up(self.field, xs, digit), look_up_in_halves(self.field, ys, digit))

    def start(self, table: int, digit: Word) -> Point:
        (x, y), z = self._entry(table, digit), self._blind
        zz = z * z
        zzz = zz * z
        return Xyzz(x * zz, y * zzz, zz, z.constant(0) - zzz)

    def add(self, total: Point, table: int, digit: Word) -> Point:
        return formulas.negated_sum(Xyzz(*total), self._entry(table, digit))

    def double(self, total: Point) -> Point:
        return formulas.double_xyzz(Xyzz(*total), self._curve, negate=self.comb.tables % 2 == 1)

    def finish(self, total: Point, digit: Word) -> Point:
        x, y, zz, zzz = total
        point = formulas.Projective(x * zzz, y * zz, zz * zzz)
        # Countermeasure INFINITY_CHECK: with zzz cleared by a fault, just the entry would be left.
        self.field.require_nonzero(point.z.limbs, Status.FAULT)
        return formulas.add_complete_affine(point, self._entry(0, digit), self._curve)
