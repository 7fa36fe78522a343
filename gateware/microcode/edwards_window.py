"""k*Q on an Edwards curve, by signed odd windows. Q may have any order, so k is used exactly.

With L signs, k | 1 is 2^L plus the sum of +-2^i for all i below L, where the sign of 2^i is bit
i + 1 of k. So the digits come straight from k, and if k is even, Q is taken off at the end.
"""

from gateware.compiler.graph import Word
from gateware.isa import Counters, Index
from gateware.microcode.chunks import Integer
from gateware.microcode.edwards import Addend, Extended, add, double
from gateware.microcode.elements import Carried, Element, Stored
from gateware.microcode.precomputation import EdwardsModel

WINDOW_BITS = 4  # an entry takes four words, so a context has no room for the table of 5 bits
ENTRIES = 1 << WINDOW_BITS - 1


class OddMultiples:
    """The largest multiple comes first."""

    def __init__(self, model: EdwardsModel, base: Extended) -> None:
        field = base.x.field
        self._axes = [Stored(field, f"multiples.{name}", ENTRIES) for name in Addend._fields]
        step, multiple = Addend.of(model, double(base)), Carried(base)
        with field.t.count_down(ENTRIES - 1):
            point = Extended(*multiple.get())
            for place, axis in zip(self._axes, Addend.of(model, point), strict=True):
                assert axis
                place.store(axis, Index.LOW)
            multiple.set(add(point, step))

    def entry(self, digit: Word) -> Addend:
        x, y, dt, z = self._axes
        return Addend(
            x.load(digit, sign=True), y.load(digit), dt.load(digit, sign=True), z.load(digit)
        )


def multiply(model: EdwardsModel, base_x: Stored, base_y: Stored, scalar: Integer) -> Extended:
    """The scalar must lie where the digit instructions look for it."""
    t, signs = base_x.field.t, scalar.bits - 1
    assert signs % WINDOW_BITS == 0
    zero, one = (Element.of(base_x.field, value) for value in (0, 1))

    x, y = base_x.load(), base_y.load()
    table = OddMultiples(model, Extended(x, y, one, x * y))
    total = Carried([base_x.load(), base_y.load(), one])
    with t.each([Counters(position=place) for place in reversed(range(0, signs, WINDOW_BITS))]):
        with t.repeat(WINDOW_BITS - 1):
            total.set(double(total.get())[:3])
        digit = t.digit(scalar.cells, [*range(WINDOW_BITS, 0, -1)], indexed=True)
        total.set(add(double(total.get()), table.entry(digit))[:3])

    odd = t.digit(scalar.cells, [scalar.bits, 0])  # bit 0 differs from one that is always clear
    x, y = zero.select(odd, zero - base_x.load()), one.select(odd, base_y.load())
    return add(Extended.of(*total.get()), Addend(x, y, x * y * x.constant(model.d)))
