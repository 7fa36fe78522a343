"""RFC 8032's encoding of a point, as a number: y, under the lowest bit of x."""

from gateware.compiler.graph import Word
from gateware.compiler.tracer import ZERO, Tracer, constant
from gateware.contract import Status
from gateware.microcode.elements import Carried, Element, Stored
from gateware.microcode.fields import Field
from gateware.microcode.precomputation import EdwardsModel
from gateware.microcode.scalars import is_odd

RUN_BITS = 10  # of the square root's exponent, for each multiplication


def sign_weight(model: EdwardsModel) -> Word:
    return constant(1 << model.p.bit_length())


def sign_of(t: Tracer, model: EdwardsModel, x: Word) -> Word:
    """What a fully reduced x adds to y in the encoding."""
    return t.select(is_odd(t, x), sign_weight(model), ZERO)


def decode(field: Field, model: EdwardsModel, encoded: Word) -> tuple[Element, Element]:
    """As OpenSSL does, and not as the RFC: y need not be reduced, and x = 0 may have either sign.

    x is the root of u/v by Atkin's method, with u*v in place of the quotient.
    """
    t, weight = field.t, sign_weight(model)
    y = Element(field, (t.select(t.less(encoded, weight), encoded, t.subtract(encoded, weight)),))
    yy, one = y * y, y.constant(1)
    u, v = yy - one, yy * y.constant(model.d) + one
    w = (2 * u * v).computed()
    power = atkin_power(w)
    x = u * power * (w * power * power - one)
    field.require_zero((v * x * x - u).limbs, Status.BAD_POINT)

    (root,) = x.to_chunks()
    even = t.select(is_odd(t, root), t.subtract(ZERO, root), root)
    return Element(field, (t.select(t.less(encoded, weight), even, t.subtract(ZERO, even)),)), y


def atkin_power(base: Element) -> Element:
    """base^((p - 5)/8). In binary that exponent is a row of ones, and then 01."""
    exponent = (base.field.modulus - 5) // 8
    runs = (exponent.bit_length() - 2) // RUN_BITS
    assert exponent == (4 << runs * RUN_BITS) - 3
    power = Stored(base.field, "power")
    power.store(base)
    raise_to_repunit(power, 1, RUN_BITS)
    raise_to_repunit(power, RUN_BITS, runs)
    ones = power.load()
    square = ones * ones
    return square * square * base


def raise_to_repunit(place: Stored, digit_bits: int, digits: int) -> None:
    """In place, to the power whose digits are all 1."""
    t, power = place.field.t, Carried([place.load()])
    with t.count_down(digits - 2):
        with t.repeat(digit_bits):
            (factor,) = power.get()
            power.set([factor * factor])
        power.set([power.get()[0] * place.load()])
    place.store(power.get()[0])
