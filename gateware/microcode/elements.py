"""Field elements with Python's operators, and the places that hold them.

Sums stay lazy: nothing is reduced until the bounds say that a word could overflow. Products wait
until they are needed, so that `a*b + c*d` is reduced once and `2*a*b` costs no addition.
"""

from collections.abc import Callable, Iterable, Sequence

from gateware.compiler.graph import Cell, Table, Word
from gateware.isa import CHUNK_BITS, Index
from gateware.microcode.fields import Field, Limbs

Factors = tuple["Element", "Element", int]  # a * b << shift


class Element:
    def __init__(self, field: Field, limbs: Limbs = (), products: Sequence[Factors] = ()) -> None:
        self.field = field
        self._limbs = limbs
        self._products = tuple(products)

    @classmethod
    def of(cls, field: Field, value: int) -> "Element":
        return cls(field, field.constant(value))

    @classmethod
    def from_chunks(cls, field: Field, chunks: Sequence[Word], factor: int = 1) -> "Element":
        return cls(field, field.combine(chunks, CHUNK_BITS, factor))

    def constant(self, value: int) -> "Element":
        """A constant of the same field."""
        return Element.of(self.field, value)

    def to_chunks(self, factor: int = 1) -> list[Word]:
        return self.field.to_chunks(self.limbs, factor)

    @property
    def limbs(self) -> Limbs:
        if not self._limbs:
            operands = [factor for a, b, _ in self._products for factor in (a, b)]
            self._limbs = self._within_bounds(operands, self._multiply)
        return self._limbs

    def computed(self) -> "Element":
        """Multiplies now, in this block, and not where the product is first used."""
        return Element(self.field, self.limbs)

    @property
    def _is_pending(self) -> bool:
        return bool(self._products) and not self._limbs

    def _multiply(self) -> Limbs:
        return self.field.multiply([(a.limbs, b.limbs, shift) for a, b, shift in self._products])

    @staticmethod
    def _within_bounds(operands: Iterable["Element"], compute: Callable[[], Limbs]) -> Limbs:
        """Reduces operands, the largest first, until the computation cannot overflow."""
        unreduced = sorted(dict.fromkeys(operands), key=lambda e: e.limbs[0].bounds.magnitude)
        while True:
            try:
                return compute()
            except OverflowError:
                if not unreduced:
                    raise
                largest = unreduced.pop()
                largest._limbs = (largest * largest.constant(1))._multiply()

    def _limbwise(self, other: "Element", combine: Callable[[Word, Word], Word]) -> "Element":
        limbs = self._within_bounds(
            (self, other), lambda: tuple(map(combine, self.limbs, other.limbs))
        )
        return Element(self.field, limbs)

    def __add__(self, other: "Element") -> "Element":
        if self._is_pending and other._is_pending:
            return Element(self.field, products=self._products + other._products)
        return self._limbwise(other, self.field.t.add)

    def __sub__(self, other: "Element") -> "Element":
        if isinstance(other, Doubled):
            return self._limbwise(other.half, lambda x, y: self.field.t.subtract(x, y, shift=1))
        return self._limbwise(other, self.field.t.subtract)

    def __mul__(self, other: "Element") -> "Element":
        factor, shift = (self.half, 1) if isinstance(self, Doubled) else (self, 0)
        factor.limbs, other.limbs  # noqa: B018 (made now, in this block and in the formula's order)
        return Element(self.field, products=[(factor, other, shift)])

    def __rmul__(self, small: int) -> "Element":
        if small == 2:
            return Doubled(self)
        if small == 3:
            return self._limbwise(self, lambda x, y: self.field.t.add(x, y, shift=1))
        raise ValueError("only 2 and 3 multiply for free; make the factor an element")

    def select(self, flag: Word, otherwise: "Element") -> "Element":
        return self._limbwise(otherwise, lambda x, y: self.field.t.select(flag, x, y))


class Doubled(Element):
    """Twice an element. A product that it leads, or a difference that it ends, doubles for free."""

    def __init__(self, half: Element) -> None:
        super().__init__(half.field)
        self.half = half

    @property
    def limbs(self) -> Limbs:
        if not self._limbs:
            self._limbs = self.half._limbwise(self.half, self.field.t.add).limbs
        return self._limbs


class Carried:
    """Elements that a loop carries from one round to the next, in registers."""

    def __init__(self, initial: Sequence[Element]) -> None:
        self._field = field = initial[0].field
        self._registers = [
            [field.t.loop_register() for _ in range(field.limb_count)] for _ in initial
        ]
        self.set(initial)

    def get(self) -> list[Element]:
        return [Element(self._field, tuple(map(self._field.t.read, h))) for h in self._registers]

    def set(self, elements: Sequence[Element]) -> None:
        for registers, limbs in zip(self._registers, [e.limbs for e in elements], strict=True):
            for register, word in zip(registers, limbs, strict=True):
                self._field.t.assign(register, word)


class Stored:
    """An element in the request's memory, or an array of them."""

    def __init__(self, field: Field, name: str, length: int = 1) -> None:
        self.field = field
        self._cells = [Cell(f"{name}[{limb}]", length) for limb in range(field.limb_count)]

    @classmethod
    def at(cls, field: Field, cell: Cell) -> "Stored":
        """In a cell of the record. That suits a field whose elements are plain single words."""
        assert field.limb_count == field.scale == 1
        stored = cls(field, cell.name, cell.length)
        stored._cells = [cell]
        return stored

    def load(self, index: Index | Word = Index.NONE, sign: bool = False) -> Element:
        return Element(self.field, tuple(self.field.t.load(c, index, sign) for c in self._cells))

    def store(self, element: Element, index: Index = Index.NONE) -> None:
        for cell, word in zip(self._cells, element.limbs, strict=True):
            self.field.t.store(cell, word, index)


def tables_of(field: Field, values: Sequence[int]) -> list[Table]:
    return [Table(limb) for limb in zip(*map(field.encode, values), strict=True)]


def look_up(field: Field, values: Sequence[int], digit: Word, sign: bool = False) -> Element:
    """One of a table of constants."""
    tables = tables_of(field, values)
    return Element(field, tuple(field.t.load(table, digit, sign) for table in tables))


def look_up_in_halves(field: Field, values: Sequence[int], digit: Word) -> Element:
    """Countermeasure REDUNDANT_SIGN: each half is negated apart, so a fault leaves the curve."""
    half = pow(2, -1, field.modulus)
    t, tables = field.t, tables_of(field, [value * half for value in values])
    firsts = [t.load(table, digit, sign=True) for table in tables]
    pairs = zip(tables, firsts, strict=True)
    return Element(field, tuple(t.load(table, digit, True, onto=first) for table, first in pairs))
