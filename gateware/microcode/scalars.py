"""Scalars recoded to signs, so that no digit is zero and every scalar takes the same instructions.

An even scalar is first made odd by taking the order off it. An odd k with |k| < 2^L is the sum of
+-2^i for all i below L, where the sign of 2^i is bit i + 1 of k + 2^L. A digit picks a table entry
by which of its signs differ from its first, and negates it at need.
"""

from collections.abc import Sequence

from gateware.compiler.graph import Cell, Product, Word
from gateware.compiler.tracer import ZERO, Tracer, constant
from gateware.contract import Status
from gateware.isa import (
    CHUNK_BITS,
    GATHER_STRIDE,
    RADIX_BITS,
    SCALAR_ADDRESS,
    SCALAR_WORDS,
    MultiplyOp,
    bounds,
)
from gateware.microcode import chunks
from gateware.microcode.chunks import Integer

HALF = constant(1 << RADIX_BITS - 1)  # of the radix
ADDRESSES = range(SCALAR_ADDRESS, SCALAR_ADDRESS + SCALAR_WORDS)


def lowest_bit_as_sign(t: Tracer, word: Word) -> Word:
    return t.multiply(MultiplyOp.LOW, [Product(word, HALF)])[0]


def is_odd(t: Tracer, word: Word) -> Word:
    """A flag."""
    return t.less(lowest_bit_as_sign(t, word), ZERO)


class Scalar:
    """`length` signs, held as k + 2^length where the digit instructions look for them."""

    def __init__(self, t: Tracer, order: int, length: int) -> None:
        self._t = t
        self._order = order
        self.length = length
        self._memory = Integer(t, "scalar", length + 1, ADDRESSES)

    def store(self, value: Sequence[Word]) -> None:
        t, count = self._t, len(self._memory.cells)
        odd = is_odd(t, value[0])
        if_odd = chunks.chunks_of(1 << self.length, count)
        if_even = chunks.chunks_of((1 << self.length) - self._order, count)
        places = [
            [(t.select(odd, constant(a), constant(b)), 1)]
            for a, b in zip(if_odd, if_even, strict=True)
        ]
        for place, word in zip(places, value, strict=False):
            place.append((word, 1))
        self._memory.store(chunks.carry(t, places))

    def require_well_formed(self) -> None:
        """Countermeasure RECODING_CHECK: the digits show neither an even scalar nor a wrong carry.

        Call it in another procedure than `store`, or one corrupted constant would mislead both.
        """
        t = self._t
        self._memory.require_canonical(2 << self.length)
        lowest = t.load(self._memory.cells[0])
        t.require_at_least(constant(-1), lowest_bit_as_sign(t, lowest), Status.FAULT)

    def load(self) -> list[Word]:
        """The odd number that the signs add up to."""
        *low, top = self._memory.load()
        return [*low, self._t.subtract(top, constant(1 << self.length % CHUNK_BITS))]

    def digit(self, places: Sequence[int], indexed: bool = False) -> Word:
        return self._t.digit(self._memory.cells, [p + 1 for p in reversed(places)], indexed)


class OneWordScalar:
    """256 signs, held without the constant lowest bit of k + 2^256, so that GATHER reaches all."""

    _ONES = (1 << CHUNK_BITS) - 1

    def __init__(self, t: Tracer, order: int) -> None:
        self._t = t
        self._order = order
        self._memory = Integer(t, "scalar", CHUNK_BITS, [SCALAR_ADDRESS])

    def signs(self, value: Sequence[Word]) -> Word:
        t, (word,) = self._t, value
        odd = is_odd(t, word)
        offset = t.select(odd, constant(self._ONES), constant(self._ONES - self._order))
        halves = [Product(word, HALF), Product(offset, HALF)]
        return t.multiply(MultiplyOp.HIGH, halves)[0]

    def store(self, value: Sequence[Word]) -> None:
        self._memory.store([self.signs(value)])

    def load(self) -> list[Word]:
        """The odd number that the signs add up to."""
        return [self.sum_of(self._memory.load()[0])]

    def sum_of(self, signs: Word) -> Word:
        return self._t.add(signs, constant(-self._ONES), shift=1)

    def digit(self, places: Sequence[int], indexed: bool = False) -> Word:
        return self._t.digit(self._memory.cells, [*reversed(places)], indexed)


class HalvedScalar:
    """256 signs as two halves, from each of which one GATHER takes a digit of four signs.

    GATHER reads eight. So each half has a word in which its top row of signs is repeated upwards:
    the copies agree with the digit's own sign, and leave the digit's upper bits clear.
    """

    _BITS = CHUNK_BITS // 2
    _COPIES = sum(1 << place for place in range(_BITS, CHUNK_BITS, GATHER_STRIDE))

    def __init__(self, t: Tracer, order: int) -> None:
        self._t = t
        self._whole = OneWordScalar(t, order)
        self._halves = [Cell(f"scalar half {i}", address=ADDRESSES[i]) for i in range(2)]

    def store(self, value: Sequence[Word]) -> None:
        t, signs = self._t, self._whole.signs(value)
        upper = self._shifted_down(signs, self._BITS)
        lower = self._plus_multiple(signs, upper, -(1 << self._BITS))
        for cell, half in zip(self._halves, (lower, upper), strict=True):
            t.assume(half, bounds.of_width(self._BITS))
            top_row = self._shifted_down(half, self._BITS - GATHER_STRIDE)
            t.store(cell, self._plus_multiple(half, top_row, self._COPIES))

    def load(self) -> list[Word]:
        """The odd number that the signs add up to."""
        lower, upper = (self._without_copies(self._t.load(cell)) for cell in self._halves)
        return [self._whole.sum_of(self._plus_multiple(lower, upper, 1 << self._BITS))]

    def _without_copies(self, word: Word) -> Word:
        top_row = self._shifted_down(word, CHUNK_BITS - GATHER_STRIDE)
        return self._plus_multiple(word, top_row, -self._COPIES)

    def _shifted_down(self, word: Word, bits: int) -> Word:
        scaled = Product(word, constant(1 << RADIX_BITS - bits))
        round_down = Product(constant(-1), HALF)
        return self._t.multiply(MultiplyOp.HIGH, [scaled, round_down])[0]

    def _plus_multiple(self, base: Word, word: Word, factor: int) -> Word:
        terms = [Product(base, chunks.ONE), Product(word, constant(factor))]
        return self._t.multiply(MultiplyOp.LOW, terms)[0]

    def digit(self, half: int, column: int, indexed: bool = False) -> Word:
        start = half * CHUNK_BITS + column
        places = range(start, start + CHUNK_BITS, GATHER_STRIDE)
        return self._t.digit([self._halves[half]], [*reversed(places)], indexed)


Recoded = Scalar | OneWordScalar


def recoded(t: Tracer, order: int, length: int) -> Recoded:
    return OneWordScalar(t, order) if length == CHUNK_BITS else Scalar(t, order, length)
