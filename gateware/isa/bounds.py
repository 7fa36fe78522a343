"""Interval arithmetic: the compiler proves that no word overflows, and the RTL sizes its adders."""

from collections.abc import Sequence
from dataclasses import dataclass

from gateware.isa import RADIX_BITS, WORD_BITS
from gateware.isa.reductions import HIGH, Limb, Piece

SIGNIFICANT_BITS = 8


@dataclass(frozen=True)
class Bounds:
    low: int = 0
    high: int = 0

    def __add__(self, other: "Bounds") -> "Bounds":
        return Bounds(self.low + other.low, self.high + other.high)

    def __neg__(self) -> "Bounds":
        return Bounds(-self.high, -self.low)

    def __mul__(self, other: "Bounds") -> "Bounds":
        corners = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return Bounds(min(corners), max(corners))

    def __lshift__(self, shift: int) -> "Bounds":
        return Bounds(self.low << shift, self.high << shift)

    def __rshift__(self, shift: int) -> "Bounds":
        return Bounds(self.low >> shift, self.high >> shift)

    def __or__(self, other: "Bounds") -> "Bounds":
        return Bounds(min(self.low, other.low), max(self.high, other.high))

    @property
    def magnitude(self) -> int:
        return max(-self.low, self.high)

    def within(self, other: "Bounds") -> bool:
        return self | other == other

    def fitting(self, bits: int = WORD_BITS) -> "Bounds":
        if not self.within(of_width(bits, signed=True)):
            raise OverflowError(f"a value of {self.magnitude.bit_length()} bits and a sign")
        return self

    def coarse(self) -> "Bounds":
        """A little wider, so that the bounds around a loop settle in few rounds."""
        drop = max(self.magnitude.bit_length() - SIGNIFICANT_BITS, 0)
        return Bounds(self.low >> drop << drop, -(-self.high >> drop << drop))


def exactly(value: int) -> Bounds:
    return Bounds(value, value)


def around_zero(magnitude: int) -> Bounds:
    return Bounds(-magnitude, magnitude)


def of_width(bits: int, signed: bool = False) -> Bounds:
    if signed:
        return Bounds(-(1 << bits - 1), (1 << bits - 1) - 1)
    return Bounds(0, (1 << bits) - 1)


def of_piece(piece: Piece, total: Bounds) -> Bounds:
    any_field = of_width(piece.width, piece.signed)
    field = total >> piece.start
    if not field.within(any_field):
        field = any_field
    return (-field if piece.negative else field) << piece.shift


def of_limb(limb: Limb, sums: Sequence[Bounds]) -> Bounds:
    if limb == HIGH:  # its two pieces are not independent
        return sums[0] + exactly(1 << RADIX_BITS - 1) >> RADIX_BITS
    return sum((of_piece(piece, sums[piece.age]) for piece in limb.pieces), exactly(limb.constant))
