"""A comb for a public key Q: the card makes its table once, and later requests carry it.

The table has two halves of eight affine points. Half h has the teeth 2^(128h + 32i) * Q for i
below 4, and its entry e is the top tooth plus each other one, or minus it where e has bit i.
"""

from collections.abc import Iterator, Sequence

from gateware.compiler.graph import Cell
from gateware.compiler.tracer import ZERO, constant
from gateware.contract import Status
from gateware.contract.algorithms import KEY_TABLE_POINTS
from gateware.isa import GATHER_STRIDE, INDEX_BITS, Counters, Index
from gateware.microcode import formulas
from gateware.microcode.elements import Carried, Element, Stored
from gateware.microcode.formulas import Affine, Jacobian, Projective, Xyzz
from gateware.microcode.request import Stage
from gateware.microcode.routines import Routines
from gateware.microcode.scalars import HalvedScalar

COLUMNS = GATHER_STRIDE
HALF_ENTRIES = KEY_TABLE_POINTS // 2
TEETH = HALF_ENTRIES.bit_length()  # of a half


class TableMaker:
    """The sums are of distinct signed powers of two below n, so no addition is exceptional.

    The formulas are the incomplete ones, and no digit or flag picks a point. So a fault in the
    arithmetic leaves the curve or clears a z for good, and never gives another multiple of Q.
    """

    PARTS = 2

    def __init__(self, shared: Routines, table: Sequence[Cell]) -> None:
        self._shared, self._t = shared, shared.t
        self._x, self._y = (Stored.at(shared.field, cell) for cell in table)
        self._z = Stored(shared.field, "table z", KEY_TABLE_POINTS)

    def stages(self) -> list[Stage]:
        return [
            self._make_entries,
            self._gather_z,
            self._shared.invert_z,
            self._divide_by_z,
            self._check_entries,
        ]

    def _store(self, point: Sequence[Element], index: Index) -> None:
        for place, axis in zip((self._x, self._y, self._z), point, strict=False):
            place.store(axis, index)

    def _entry(self) -> Affine:
        return Affine(self._x.load(Index.LOW), self._y.load(Index.LOW))

    def _double(self, tooth: Carried) -> None:
        """As often as the repeat counter says. That is even, so the negations cancel."""
        tooth.set(tooth.get())  # a loop that may be skipped needs a burst before it
        with self._t.repeat():
            tooth.set(formulas.negated_double(Jacobian(*tooth.get()), self._shared.model)[0])

    def _make_entries(self) -> None:
        """Each tooth doubles a half's entries: e becomes tooth + e, and its mirror tooth - e."""
        shared, t = self._shared, self._t
        key, one = shared.on_model(shared.peer_x, shared.peer_y), Element.of(shared.field, 1)
        tooth = Carried([*key, one, one])
        for first in (0, HALF_ENTRIES):
            with t.each([Counters(COLUMNS if first else 0, first)]):
                self._double(tooth)
                self._store(tooth.get(), Index.LOW)
            with t.each([*self._mirrored_pairs(first)]):
                self._double(tooth)
                self._add_and_subtract(Jacobian(*tooth.get()))

    @staticmethod
    def _mirrored_pairs(first: int) -> Iterator[Counters]:
        """Low indexes an entry, and high its mirror. Each tooth's first pair makes the tooth."""
        for count in (1 << tooth for tooth in range(TEETH - 1)):
            for entry in range(count):
                low, high = first + entry, first + 2 * count - 1 - entry
                yield Counters(0 if entry else COLUMNS, (high << INDEX_BITS) + low)

    def _add_and_subtract(self, tooth: Jacobian) -> None:
        z = self._z.load(Index.LOW)
        top = Affine(*formulas.rescale(Affine(tooth.x, tooth.y), z)[:2])
        x, y, *_ = formulas.rescale(self._entry(), tooth.z)
        common = (z * tooth.z).computed()
        for other, index in ((y, Index.LOW), (y.constant(0) - y, Index.HIGH)):
            _, total, growth = formulas.add_co_z(top, Affine(x, other))
            self._store([*total, common * growth], index)

    def _gather_z(self) -> None:
        """Montgomery's trick: each entry takes on the z of those above it, for one inversion."""
        product = Carried([Element.of(self._shared.field, 1)])
        with self._t.count_down(KEY_TABLE_POINTS - 1):
            self._store(self._rescaled(product), Index.LOW)
        self._shared.point.z.store(product.get()[0])

    def _divide_by_z(self) -> None:
        inverse = Carried([self._shared.point.z.load()])
        with self._t.each([Counters(position=entry) for entry in range(KEY_TABLE_POINTS)]):
            field = self._shared.field
            reduced = [Element(field, tuple(c.to_chunks())) for c in self._rescaled(inverse)]
            self._store(reduced, Index.LOW)

    def _rescaled(self, product: Carried) -> Affine:
        (factor,) = product.get()
        x, y, *_ = formulas.rescale(self._entry(), factor)
        entry = Affine(x.computed(), y.computed())
        product.set([factor * self._z.load(Index.LOW)])
        return entry

    def _check_entries(self) -> None:
        """Countermeasure TABLE_VALIDATION: each entry leaves as a reduced point of the curve."""
        shared, t = self._shared, self._t
        with t.count_down(KEY_TABLE_POINTS - 1):
            entry = self._entry()
            residue = formulas.curve_residue(entry, shared.model)
            shared.field.require_zero(residue.limbs, Status.FAULT)
            for axis in entry:
                t.require_at_least(axis.limbs[0], ZERO, Status.FAULT)
                t.require_at_least(constant(shared.curve.p - 1), axis.limbs[0], Status.FAULT)


class TableComb:
    """The argument of `generator.is_safe` holds: there are 256 signs, and place 0 joins last.

    A host may send any table, so whatever goes wrong with one is BAD_POINT, and never FAULT.
    """

    PARTS = 4

    def __init__(self, shared: Routines, table: Sequence[Cell]) -> None:
        self._shared, self._t = shared, shared.t
        places = [Stored.at(shared.field, cell) for cell in table]
        self._halves = list(zip(places[:2], places[2:], strict=True))
        self.scalar = HalvedScalar(shared.t, shared.curve.n)

    def check_entries(self) -> None:
        """-1 is no square modulo p, so a sum of two squares is 0 only if both are."""
        shared = self._shared
        assert shared.curve.p % 4 == 3
        a, b, zero = (Element.of(shared.field, c) for c in (-shared.model.a, shared.model.b, 0))
        wrong = Carried([zero])
        with self._t.count_down(HALF_ENTRIES - 1):
            residues = []
            for xs, ys in self._halves:
                x, y = xs.load(Index.LOW), ys.load(Index.LOW)
                residues.append(y * y + (a - x * x) * x - b)
            wrong.set([sum_of_squares(sum_of_squares(*residues), wrong.get()[0])])
        shared.field.require_zero(wrong.get()[0].limbs, Status.BAD_POINT)

    def _entry(self, half: int, column: int, indexed: bool = False) -> Affine:
        (xs, ys), digit = self._halves[half], self.scalar.digit(half, column, indexed)
        return Affine(xs.load(digit), ys.load(digit, sign=True))

    def multiply(self) -> None:
        """point + addend = k * Q"""
        shared = self._shared
        self.scalar.store(shared.k.load())
        one = Element.of(shared.field, 1)
        total = Carried([*self._entry(1, COLUMNS - 1), one, one])
        with self._t.count_down(COLUMNS - 2):
            negated = formulas.negated_sum(Xyzz(*total.get()), self._entry(0, 1, indexed=True))
            doubled = formulas.double_xyzz(negated, shared.model, negate=False)
            total.set(formulas.difference_xyzz(self._entry(1, 0, indexed=True), doubled))
        x, y, zz, zzz = total.get()
        point = Projective(x * zzz, y * zz, zz * zzz)
        # Countermeasure INFINITY_CHECK: with zzz cleared by a fault, just the entry would be left.
        shared.field.require_nonzero(point.z.limbs, Status.BAD_POINT)
        shared.point.store(point)
        shared.addend.store([*self._entry(0, 0), one])


def sum_of_squares(a: Element, b: Element) -> Element:
    return a * a + b * b
