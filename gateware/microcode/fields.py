"""Arithmetic modulo a prime, in limbs of one word. It reduces by Solinas or by Montgomery."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from gateware.compiler.graph import Product, Word
from gateware.compiler.tracer import ZERO, Tracer, constant
from gateware.contract import Status
from gateware.isa import CHUNK_BITS, RADIX_BITS, WORD_BITS, MultiplyOp, signed
from gateware.isa.reductions import REDUCTIONS
from gateware.microcode import chunks
from gateware.microcode.chunks import ONE

Limbs = tuple[Word, ...]
Term = tuple[Limbs, Limbs, int]  # a * b << shift


class Field(ABC):
    """An element x is held as any limbs that add up to x * scale, modulo the modulus."""

    def __init__(self, t: Tracer, modulus: int, limb_bits: int, scale: int) -> None:
        self.t = t
        self.modulus = modulus
        self.limb_bits = limb_bits
        self.limb_count = limbs_for(modulus)
        self.scale = scale
        self.has_radix_limbs = self.limb_count == 1 or limb_bits == RADIX_BITS
        self.reduces_any_product = False  # of a whole word and an element, in one step

    def split(self, number: int) -> tuple[int, ...]:
        if self.limb_count == 1:
            return (number,)
        low = signed(number, self.limb_bits)
        return low, (number - low) >> self.limb_bits

    def encode(self, value: int) -> tuple[int, ...]:
        half = self.modulus // 2
        return self.split((value * self.scale + half) % self.modulus - half)

    def constant(self, value: int) -> Limbs:
        return tuple(map(constant, self.encode(value)))

    def combine(self, words: Sequence[Word], bits: int, factor: int = 1) -> Limbs:
        """The element that is `factor` times a plain number, given in words `bits` apart."""
        weights = [self.constant(factor * self.scale << i * bits) for i in range(len(words))]
        return self.multiply([((w,), weight, 0) for w, weight in zip(words, weights, strict=True)])

    def multiply(self, terms: Sequence[Term]) -> Limbs:
        """A sum of products, reduced once."""
        columns: list[list[Product]] = [[] for _ in range(2 * self.limb_count - 1)]
        for a, b, shift in terms:
            square = a == b
            for i, j in ((i, j) for i in range(len(a)) for j in range(len(b))):
                if not square or i <= j:
                    columns[i + j].append(Product(a[i], b[j], shift + (square and i < j)))
        return self.reduce(columns)

    @abstractmethod
    def reduce(self, columns: list[list[Product]]) -> Limbs:
        """Column i has the weight 2^(i * limb_bits)."""

    def _nearly_canonical(self, limbs: Limbs, factor: int = 1) -> tuple["MontgomeryField", Limbs]:
        """The plain value, or that less the modulus, in limbs of the radix."""
        generic = MontgomeryField(self.t, self.modulus)
        unscale = pow(self.scale * generic.scale, -1, self.modulus)
        near = generic.combine(limbs, self.limb_bits, factor * unscale)
        if sum(w.bounds.magnitude << i * RADIX_BITS for i, w in enumerate(near)) >= self.modulus:
            raise OverflowError("a reduced value may exceed its modulus")
        return generic, near

    def least_residue(self, limbs: Limbs, factor: int = 1) -> Limbs:
        """Of `factor` times the element, in limbs of the radix."""
        t = self.t
        generic, near = self._nearly_canonical(limbs, factor)
        negative = chunks.is_negative(t, near)
        return tuple(
            t.add(word, t.select(negative, constant(part), ZERO))
            for word, part in zip(near, generic.split(self.modulus), strict=True)
        )

    def to_chunks(self, limbs: Limbs, factor: int) -> list[Word]:
        t, plain = self.t, list(self.least_residue(limbs, factor))
        places: list[chunks.Terms] = [[] for _ in range(0, self.modulus.bit_length(), CHUNK_BITS)]
        if len(places) == 1:
            return plain
        for i, word in enumerate(plain):
            places[i].append((word, 1 << i * (RADIX_BITS - CHUNK_BITS)))
        return chunks.carry(t, places)

    def require_zero(self, limbs: Limbs, failure: Status) -> None:
        for word in self._nearly_canonical(limbs)[1]:
            self.t.require_at_least(word, ZERO, failure)
            self.t.require_at_least(ZERO, word, failure)

    def require_nonzero(self, limbs: Limbs, failure: Status) -> None:
        t = self.t
        signs = ZERO
        for word in self._nearly_canonical(limbs)[1]:
            signs = t.select(t.less(word, ZERO), ONE, signs)
            signs = t.select(t.less(ZERO, word), ONE, signs)
        t.require_at_least(signs, ONE, failure)


class SolinasField(Field):
    """A prime with a reduction of its own in the multiply lane."""

    def __init__(self, t: Tracer, modulus: int, op: MultiplyOp) -> None:
        super().__init__(t, modulus, REDUCTIONS[op].limb_bits, scale=1)
        self._op = op
        room = REDUCTIONS[op].sum_bits - self.limb_bits
        self.reduces_any_product = self.limb_count == 1 and room > WORD_BITS

    def reduce(self, columns: list[list[Product]]) -> Limbs:
        if len(columns) > REDUCTIONS[self._op].sums:  # the top column's weight is a power of 2
            wrap = pow(2, 2 * self.limb_bits, self.modulus).bit_length() - 1
            columns[0] += [Product(p.a, p.b, p.shift + wrap) for p in columns.pop()]
        return tuple(self.t.multiply(self._op, *columns))


class MontgomeryField(Field):
    """Any odd modulus. Quotients are signed, so results lie around zero and need no correction."""

    def __init__(self, t: Tracer, modulus: int, inline: bool = False) -> None:
        super().__init__(t, modulus, RADIX_BITS, scale=1 << RADIX_BITS * limbs_for(modulus))
        self._inline = inline or self.limb_count == 1
        self._limbs = tuple(map(constant, self.split(modulus)))
        self._inverse = constant(signed(-pow(modulus, -1, 1 << RADIX_BITS), RADIX_BITS))

    def multiply(self, terms: Sequence[Term]) -> Limbs:
        """A wide product is long, so outside loops all of one shape share their instructions.

        Those then run one after another. With `inline`, they overlap and take more room.
        """
        if self._inline or self.t.in_loop:
            return super().multiply(terms)
        with self.t.shared_block(word for a, b, _ in terms for word in (*a, *b)) as copies:
            copy = copies.__getitem__
            return super().multiply(
                [(tuple(map(copy, a)), tuple(map(copy, b)), shift) for a, b, shift in terms]
            )

    def _clear(self, low: Word, column: list[Product]) -> tuple[Word, Word]:
        """The multiple of the modulus that clears a column's low word, and the carry out of it."""
        (quotient,) = self.t.multiply(MultiplyOp.LOW, [Product(low, self._inverse)])
        (carry,) = self.t.multiply(MultiplyOp.HIGH, [*column, Product(quotient, self._limbs[0])])
        return quotient, carry

    def divide_by_radix(self, columns: list[list[Product]]) -> Limbs:
        """Reduces the product of an element and one word."""
        t = self.t
        quotient, carry = self._clear(t.multiply(MultiplyOp.LOW, columns[0])[0], columns[0])
        if self.limb_count == 1:
            return (carry,)
        rest = [*columns[1], Product(quotient, self._limbs[1]), Product(carry, ONE)]
        return tuple(t.multiply(MultiplyOp.SPLIT, rest))

    def reduce(self, columns: list[list[Product]]) -> Limbs:
        if self.limb_count == 1:
            return self.divide_by_radix(columns)
        t = self.t
        first, carry = self._clear(t.multiply(MultiplyOp.LOW, columns[0])[0], columns[0])
        low, high = t.multiply(MultiplyOp.SPLIT, [*columns[1], Product(first, self._limbs[1])])
        low = t.add(low, carry)
        second, carry = self._clear(low, [Product(low, ONE)])
        top = [*columns[2], Product(second, self._limbs[1]), Product(t.add(high, carry), ONE)]
        return tuple(t.multiply(MultiplyOp.SPLIT, top))


def limbs_for(modulus: int) -> int:
    return 1 if modulus.bit_length() <= CHUNK_BITS else 2


def field_of(t: Tracer, modulus: int) -> Field:
    for op, reduction in REDUCTIONS.items():
        if reduction.prime == modulus:
            return SolinasField(t, modulus, op)
    return MontgomeryField(t, modulus)
