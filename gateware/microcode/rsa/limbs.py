"""Long numbers as signed limbs in the multiplier's radix, with the lowest first.

A product is formed in columns. Each column leaves a low word in its own place and a high word in
the next, so no carry runs along a number, and all columns can share a burst.
"""

from collections.abc import Callable, Sequence

from gateware.compiler.graph import Cell, Product, Word
from gateware.compiler.tracer import ZERO, Tracer
from gateware.isa import MAX_PRODUCTS, RADIX_BITS, WORD_BITS, Index, MultiplyOp
from gateware.microcode.chunks import ONE

Limbs = Sequence[Word]
Column = list[Product]
Place = list[Word]  # words of one weight, yet to be added up

LARGEST_WORD = (1 << WORD_BITS - 1) - 1
LARGEST_SUM = LARGEST_WORD - 1 << RADIX_BITS  # whose high word still fits


def columns_of(a: Limbs, b: Limbs) -> list[Column]:
    square = a is b
    columns: list[Column] = [[] for _ in range(len(a) + len(b) - 1)]
    for i, j in ((i, j) for i in range(len(a)) for j in range(len(b))):
        if not square or i <= j:
            columns[i + j].append(Product(a[i], b[j], int(square and i < j)))
    return columns


def sums_of(column: Column) -> list[Column]:
    """The fewest equal parts that the multiplier can each add up."""

    def fits(part: Column) -> bool:
        largest = sum((p.a.bounds * p.b.bounds << p.shift).magnitude for p in part)
        return len(part) <= MAX_PRODUCTS and largest <= LARGEST_SUM

    cuts = ([column[i::parts] for i in range(parts)] for parts in range(1, len(column) + 1))
    return next(parts for parts in cuts if all(map(fits, parts)))


def split(t: Tracer, column: Column) -> tuple[Place, Place]:
    """What a column leaves in its own place, and in the next."""
    words = [t.multiply(MultiplyOp.SPLIT, part) for part in sums_of(column)]
    return [low for low, _ in words], [high for _, high in words]


def as_column(t: Tracer, place: Place, free_slots: int = 1) -> Column:
    """The multiplier is the busier lane, so the adder first merges what it can."""
    return [Product(word, ONE) for word in merged(t, place, free_slots)]


def merged(t: Tracer, place: Place, wanted: int = 1) -> Place:
    """Adds words up until only so many are left, or until a sum might overflow."""
    words = list(place)
    while len(words) > wanted:
        small, large, *rest = sorted(words, key=lambda word: word.bounds.magnitude)
        if small.bounds.magnitude + large.bounds.magnitude > LARGEST_WORD:
            break
        words = [t.add(small, large), *rest]
    return words


def total(t: Tracer, place: Place) -> Word:
    (word,) = merged(t, place)
    return word


def normalised(t: Tracer, places: Sequence[Place], carry: Word = ZERO) -> Limbs:
    """Limbs of barely more than half the radix. The top one takes whatever is left."""
    limbs = []
    for place in places[:-1]:
        low, high = t.multiply(MultiplyOp.SPLIT, as_column(t, place, free_slots=2))
        limbs.append(t.add(low, carry))
        carry = high
    return [*limbs, total(t, [*places[-1], carry])]


def product(t: Tracer, columns: Sequence[Column]) -> list[Place]:
    places: list[Place] = [[]]
    for column in columns:
        low, high = split(t, column)
        places[-1:] = places[-1] + low, high
    return places


def low_product(t: Tracer, a: Limbs, b: Limbs, normalise: bool = True) -> Limbs:
    """Modulo the radix to the length of b. Unless normalised, a limb may fill its word."""
    *lower, top = columns_of(a, b)[: len(b)]
    limbs: list[Word] = []
    carried: Place = []
    for column in lower:
        low, high = split(t, column)
        place = merged(t, carried + low)
        if len(place) > 1:
            place, more = split(t, as_column(t, place))
            high += more
        limbs += place
        carried = high
    place = merged(t, carried + t.multiply(MultiplyOp.LOW, top))
    if normalise or len(place) > 1:
        place = t.multiply(MultiplyOp.LOW, as_column(t, place))
    if normalise:
        return [limbs[0], *normalised(t, [*([limb] for limb in limbs[1:]), place])]
    return limbs + place


def montgomery_product(
    t: Tracer,
    a: Limbs,
    b: Limbs,
    modulus: Callable[[], Limbs],
    inverse: Callable[[], Limbs],
    tight: bool,
) -> Limbs:
    """(a * b + q * modulus) / R, with the whole quotient q formed at once.

    A tight product has q within R/2, so it is smaller than the modulus. Any other is a few times
    as large, and faster. Long operands leave no registers for the modulus and its negated inverse
    together, so each is fetched when it is needed.
    """
    n, columns = len(a), columns_of(a, b)
    low: list[Word] = []
    carried: Place = []
    for column in columns[:n]:
        own, high = split(t, column)
        low.append(total(t, carried + own))
        carried = high
    upper = columns[n:]
    early: list[Place] = [[] for _ in range(n)]
    if a is not b and 2 * n > MAX_PRODUCTS:  # frees the registers of b
        early, upper = product(t, upper), [[] for _ in upper]

    multiple = columns_of(low_product(t, low, inverse(), normalise=tight), modulus())

    # The lower half is a multiple of R. Its top place says which, once it is rounded.
    below = [t.multiply(MultiplyOp.HIGH, part)[0] for part in sums_of(multiple[n - 2])]
    own, high = split(t, multiple[n - 1])
    (carry,) = t.multiply(MultiplyOp.HIGH, as_column(t, [low[-1], *below, *own]))

    late = product(t, [x + y for x, y in zip(upper, multiple[n:], strict=True)])
    late[0] += carried + high
    return normalised(t, [x + y for x, y in zip(early, late, strict=True)], carry)


class CarriedLimbs:
    """A number that a loop carries in registers."""

    def __init__(self, t: Tracer, initial: Limbs) -> None:
        self._t = t
        self._registers = [t.loop_register() for _ in initial]
        self.set(initial)

    def get(self) -> Limbs:
        return [self._t.read(register) for register in self._registers]

    def set(self, limbs: Limbs) -> None:
        for register, limb in zip(self._registers, limbs, strict=True):
            self._t.assign(register, limb)


class StoredLimbs:
    """One number in memory, or several. Each limb has its own array, and so its own bounds."""

    def __init__(self, t: Tracer, name: str, limbs: int, numbers: int = 1) -> None:
        self._t = t
        self.cells = [Cell(f"{name}[{i}]", numbers) for i in range(limbs)]

    def load(self, index: Index | Word = Index.NONE, offset: int = 0) -> Limbs:
        return [self._t.load(cell, index, offset=offset) for cell in self.cells]

    def store(self, limbs: Limbs, index: Index = Index.NONE, offset: int = 0) -> None:
        for cell, limb in zip(self.cells, limbs, strict=True):
            self._t.store(cell, limb, index, offset)
