"""Plain integers as records carry them: 256-bit chunks, here with the lowest first."""

from collections.abc import Sequence

from gateware.compiler.graph import Cell, Product, Word
from gateware.compiler.tracer import ZERO, Tracer, constant
from gateware.contract import Status
from gateware.isa import CHUNK_BITS, RADIX_BITS, MultiplyOp, bounds

ONE = constant(1)
Terms = list[tuple[Word, int]]  # the sum of each word times its factor


def chunks_of(value: int, count: int) -> list[int]:
    return [value >> i * CHUNK_BITS & (1 << CHUNK_BITS) - 1 for i in range(count)]


def is_negative(t: Tracer, words: Sequence[Word]) -> Word:
    """A flag. No word may be as large as the next one's weight."""
    *lower, top = words
    return t.less(top, borrow(t, lower) if lower else ZERO)


def borrow(t: Tracer, words: Sequence[Word]) -> Word:
    """1 if the number is negative, else 0."""
    return t.select(is_negative(t, words), ONE, ZERO)


def require_same(t: Tracer, a: Word, b: Word, failure: Status = Status.FAULT) -> None:
    t.require_at_least(a, b, failure)
    t.require_at_least(b, a, failure)


def carry(t: Tracer, places: Sequence[Terms]) -> list[Word]:
    """The chunks of a number that is not negative, from the terms that belong to each."""
    scale = 1 << RADIX_BITS - CHUNK_BITS
    result: list[Word] = []
    carried = ZERO
    for terms in places:
        terms = [*terms, (carried, 1)]
        if len(result) < len(places) - 1:
            scaled = [Product(word, constant(factor * scale)) for word, factor in terms]
            round_down = Product(ONE, constant(-(1 << RADIX_BITS - 1)))
            (carried,) = t.multiply(MultiplyOp.HIGH, [*scaled, round_down])
            terms.append((carried, -(1 << CHUNK_BITS)))
        result += t.multiply(MultiplyOp.LOW, [Product(word, constant(f)) for word, f in terms])
    return result


class Integer:
    """A number of up to `bits` bits in a request's memory.

    Bounds are proved for numbers that short. A longer one from the host fails its range check,
    which holds for any chunks, and then nothing that was computed from it leaves the card.
    """

    def __init__(self, t: Tracer, name: str, bits: int, addresses: Sequence[int] = ()) -> None:
        self._t = t
        self.bits = bits
        self.cells = [
            Cell(
                f"{name}[{i}]",
                address=addresses[i] if addresses else None,
                assumed=bounds.of_width(min(bits - start, CHUNK_BITS)),
            )
            for i, start in enumerate(range(0, bits, CHUNK_BITS))
        ]

    def load(self) -> list[Word]:
        return [self._t.load(cell) for cell in self.cells]

    def store(self, words: Sequence[Word]) -> None:
        for cell, word in zip(self.cells, words, strict=True):
            self._t.store(cell, word)

    def below(self, limit: int) -> Word:
        """1 if it is less than the limit, else 0."""
        pairs = zip(self.load(), chunks_of(limit, len(self.cells)), strict=True)
        return borrow(self._t, [self._t.subtract(word, constant(c)) for word, c in pairs])

    def require_below(self, limit: int, failure: Status) -> None:
        if limit < 1 << CHUNK_BITS * len(self.cells):
            self._t.require_at_least(self.below(limit), ONE, failure)

    def require_equal(self, original: "Integer", failure: Status = Status.FAULT) -> None:
        """Countermeasure COPY_CHECK: a copy passes through the adder, which has no parity."""
        for word, expected in zip(self.load(), original.load(), strict=True):
            require_same(self._t, word, expected, failure)

    def require_canonical(self, modulus: int) -> None:
        """Countermeasure RANGE_CHECK: a fault can leave a result congruent but out of range."""
        *lower, top = self.load()
        for word in (*lower, top):
            self._t.require_at_least(word, ZERO, Status.FAULT)
        for word in lower:
            self._t.require_at_least(constant((1 << CHUNK_BITS) - 1), word, Status.FAULT)
        self.require_below(modulus, Status.FAULT)

    def require_nonzero(self, failure: Status) -> None:
        total = ZERO
        for word in self.load():
            total = self._t.add(total, word)
        self._t.require_at_least(total, ONE, failure)
