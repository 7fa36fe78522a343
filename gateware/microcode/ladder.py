"""Key generation and agreement on a Montgomery curve, by the ladder of RFC 7748."""

from typing import NamedTuple

from gateware.compiler.graph import Word
from gateware.compiler.memory import Operation
from gateware.compiler.tracer import ZERO, Tracer, constant
from gateware.contract import Op, Status
from gateware.contract.curves import Montgomery
from gateware.isa import CHUNK_BITS, SCALAR_ADDRESS
from gateware.microcode.chunks import Integer
from gateware.microcode.elements import Carried, Element, Stored
from gateware.microcode.request import Request
from gateware.microcode.routines import FieldRoutines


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


class Ladder(FieldRoutines):
    curve: Montgomery

    def __init__(self, t: Tracer, curve: Montgomery) -> None:
        super().__init__(t, curve)
        self._scalar = Integer(t, "scalar", curve.bits, [SCALAR_ADDRESS])
        self.u = Stored(self.field, "u")
        self.multiply = self.take_blind, self.procedure(self._multiply), self.invert_z

    def low_bits(self, number: Integer, bits: int) -> Word:
        t, (word,) = self.t, number.load()
        for weight in (constant(1 << bit) for bit in reversed(range(bits, CHUNK_BITS))):
            word = t.select(t.less(word, weight), word, t.subtract(word, weight))
        return word

    def _bits_differ(self, first: int, second: int, indexed: bool = False) -> Word:
        return self.t.is_one(self.t.digit(self._scalar.cells, [first, second], indexed))

    def _multiply(self) -> None:
        """point = scalar * u. The scalar's lowest bits count as 0, which clears the cofactor."""
        t, curve = self.t, self.curve
        cleared = curve.cofactor.bit_length() - 1
        u, blind = self.u.load(), self.blind.load()
        a24 = u.constant((curve.a - 2) // 4)
        t.keep(*a24.limbs)
        pair = Carried([blind, blind.constant(0), u * blind, blind])
        with t.count_down(curve.bits - 1 - cleared):
            x2, z2, x3, z3 = pair.get()
            doubled, added = Sums.of(x2, z2), Sums.of(x3, z3)
            chosen = added.select(self._bits_differ(cleared + 1, cleared, indexed=True), doubled)
            pair.set([*double(chosen, a24), *add(doubled, added, u)])

        # The lower of the two is the one that was added if the last bit was set.
        x2, z2, x3, z3 = pair.get()
        last_bit = self._bits_differ(curve.bits, cleared)
        total = Carried([x3.select(last_bit, x2), z3.select(last_bit, z2)])
        with t.repeat(cleared):
            total.set(double(Sums.of(*total.get()), a24))
        for place, axis in zip((self.point.x, self.point.z), total.get(), strict=True):
            place.store(axis)

    def accept_key(self, request: Request) -> None:
        """Clamps it."""
        bits = self.curve.bits
        request.accept()
        low = self.low_bits(request.operand["key"], bits - 1)
        self._scalar.store([self.t.add(low, constant(1 << bits - 1))])

    def release_u(self, result: Integer, if_zero: Status) -> None:
        result.store((self.point.x.load() * self.point.z.load()).to_chunks())
        result.require_nonzero(if_zero)


def keygen(shared: Ladder) -> Operation:
    request = Request(shared, Op.KEYGEN)

    def accept() -> None:
        shared.accept_key(request)
        shared.u.store(Element.of(shared.field, shared.curve.gu))

    def release() -> None:
        shared.release_u(request.result["x"], if_zero=Status.FAULT)
        request.result["y"].store([ZERO])

    return request.operation(accept, *shared.multiply, release)


def ecdh(shared: Ladder) -> Operation:
    request = Request(shared, Op.ECDH)

    def accept() -> None:
        shared.accept_key(request)
        request.operand["y"].require_below(1, Status.BAD_RECORD)
        u = shared.low_bits(request.operand["x"], shared.curve.bits)
        shared.u.store(Element.from_chunks(shared.field, [u]))

    def release() -> None:
        """A point of small order gives 0, which is no secret and so no result."""
        shared.release_u(request.result["x"], if_zero=Status.BAD_POINT)

    return request.operation(accept, *shared.multiply, release)


OPERATIONS = {Op.KEYGEN: keygen, Op.ECDH: ecdh}
