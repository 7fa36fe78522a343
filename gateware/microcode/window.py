"""k*Q on a Weierstrass curve, by signed odd windows."""

from gateware.contract.curves import Weierstrass
from gateware.isa import INDEX_BITS, WINDOW_BITS, Counters, Index
from gateware.microcode import formulas
from gateware.microcode.elements import Carried, Stored
from gateware.microcode.formulas import Affine, Jacobian, Projective
from gateware.microcode.scalars import Scalar

ENTRIES = 1 << WINDOW_BITS - 1
assert ENTRIES <= 1 << INDEX_BITS and WINDOW_BITS % 2


def window_length(curve: Weierstrass) -> int:
    return -(-curve.order_bits // WINDOW_BITS) * WINDOW_BITS


class OddMultiples:
    """A table of Jacobian points that all have the same `z`, the largest multiple first."""

    def __init__(self, curve: Weierstrass, base: Jacobian) -> None:
        field, t = base.x.field, base.x.field.t
        self._x, self._y, growth = (Stored(field, f"multiples.{n}", ENTRIES) for n in "xyh")

        negated, once = formulas.negated_double(base, curve)
        first_z = negated.z.computed()
        pair = Carried([negated.x, base.y.constant(0) - negated.y, *once])
        with t.count_down(ENTRIES - 1):
            step_x, step_y, x, y = pair.get()
            self._x.store(x, Index.LOW)
            self._y.store(y, Index.LOW)
            step, following, factor = formulas.add_co_z(Affine(step_x, step_y), Affine(x, y))
            growth.store(factor, Index.LOW)
            pair.set([*step, *following])

        # Each entry catches up with the factors by which z has grown since it was made.
        behind = Carried([base.x.constant(1)])
        with t.each([Counters(position=slot) for slot in range(ENTRIES)]):
            factor = behind.get()[0] * growth.load(Index.LOW)
            x, y, *_ = formulas.rescale(self._load(Index.LOW), factor)
            self._x.store(x, Index.LOW)
            self._y.store(y, Index.LOW)
            behind.set([factor])
        self.z = (first_z * behind.get()[0]).computed()

    def _load(self, index: Index) -> Affine:
        return Affine(self._x.load(index), self._y.load(index))

    def entry(self, scalar: Scalar, place: int, indexed: bool = False) -> Affine:
        digit = scalar.digit(range(place, place + WINDOW_BITS), indexed)
        return Affine(self._x.load(digit), self._y.load(digit, sign=True))


def multiply_point(
    curve: Weierstrass, base: Jacobian, scalar: Scalar
) -> tuple[Projective, Projective]:
    """Returns two points whose sum is the multiple.

    Before each addition the total is m times the base, where m is a multiple of 32 other than 0
    and, but for the last, far smaller than the order. The entry is an odd multiple below 32, so
    only the last addition can be exceptional. It is left to the complete formula.

    The total's z leaves out the table's, so that entries count as affine. Its zz includes it,
    because that is what a doubling needs.
    """
    t = base.x.field.t

    def shift_up(total: Carried) -> None:
        """Negates it too."""
        with t.repeat(WINDOW_BITS):
            total.set(formulas.negated_double(Jacobian(*total.get()), curve)[0])

    scalar.require_well_formed()
    table = OddMultiples(curve, base)
    one = base.x.constant(1)
    total = Carried([*table.entry(scalar, scalar.length - WINDOW_BITS), one, table.z * table.z])
    with t.count_down(scalar.length - 3 * WINDOW_BITS, WINDOW_BITS):
        shift_up(total)
        entry = table.entry(scalar, WINDOW_BITS, indexed=True)
        total.set(formulas.difference(entry, Jacobian(*total.get())))
    shift_up(total)
    x, y, z, zz = total.get()
    last = formulas.jacobian(*table.entry(scalar, 0), table.z)
    point = Jacobian(x, y.constant(0) - y, z * table.z, zz)
    return formulas.to_projective(point), formulas.to_projective(last)
