"""What each MultiplyOp makes of a sum of products: words that are sums of shifted bit fields.

The simulator adds these pieces up, the compiler bounds them, and the RTL builds adder trees from
them. A Solinas reduction is congruent to its input, and a few bits longer than its prime.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gateware.isa import RADIX_BITS, SUM_BITS, WORD_BITS, MultiplyOp, signed

COLUMN_BITS = 32  # the NIST primes up to P-384 are sparse polynomials in 2^32
HEADROOM_BITS = 24  # how far a sum may outgrow the product of two reduced words


@dataclass(frozen=True)
class Piece:
    """`width` bits from bit `start` of a sum, times 2^shift; age 0 is the sum just finished."""

    age: int
    start: int
    width: int
    shift: int
    signed: bool = False
    negative: bool = False

    def of(self, total: int) -> int:
        field = total >> self.start
        field = signed(field, self.width) if self.signed else field % (1 << self.width)
        return (-field if self.negative else field) << self.shift


@dataclass(frozen=True)
class Limb:
    pieces: tuple[Piece, ...]
    constant: int = 0

    def of(self, sums: Sequence[int]) -> int:
        return self.constant + sum(piece.of(sums[piece.age]) for piece in self.pieces)


@dataclass(frozen=True)
class Reduction:
    """Limb i has the weight 2^(i * limb_bits), and so has the sum of age i."""

    limbs: tuple[Limb, ...]
    sum_bits: int  # the sums must fit this, as two's complement
    limb_bits: int
    prime: int | None = None

    @property
    def sums(self) -> int:
        return 1 + max(piece.age for limb in self.limbs for piece in limb.pieces)


def signed_digits(value: int, radix: int) -> Iterator[int]:
    """The digits nearest to zero, lowest first."""
    while value:
        digit = (value + radix // 2) % radix - radix // 2
        yield digit
        value = (value - digit) // radix


def set_bits(value: int) -> list[int]:
    return [bit for bit in range(value.bit_length()) if value >> bit & 1]


def column_weights(column: int, prime: int) -> list[int]:
    """t^column modulo the prime, both read as polynomials in t = 2^32."""
    *tail, _ = signed_digits(prime, 1 << COLUMN_BITS)
    weights = [1] + [0] * (len(tail) - 1)
    for _ in range(column):
        carried = weights[-1]
        weights = [w - carried * t for w, t in zip([0, *weights[:-1]], tail, strict=True)]
    return weights


def solinas(prime: int, limb_count: int) -> Reduction:
    limb_bits = prime.bit_length() // limb_count
    limb_columns = limb_bits // COLUMN_BITS
    limbs: list[list[Piece]] = [[] for _ in range(limb_count)]
    for age in range(2 * limb_count - 1):
        for column in range(2 * limb_columns + 1):
            top = column == 2 * limb_columns
            width = HEADROOM_BITS if top else COLUMN_BITS
            for place, weight in enumerate(column_weights(age * limb_columns + column, prime)):
                limb, place = divmod(place, limb_columns)
                limbs[limb] += [
                    Piece(
                        age, column * COLUMN_BITS, width, place * COLUMN_BITS + bit, top, weight < 0
                    )
                    for bit in set_bits(abs(weight))
                ]
    sum_bits = 2 * limb_bits + HEADROOM_BITS
    return Reduction(tuple(Limb(tuple(pieces)) for pieces in limbs), sum_bits, limb_bits, prime)


def mersenne(prime: int) -> Reduction:
    """For 2^(2k - 1) - 1 in limbs of k bits. The caller adds 2*a1*b1 to a0*b0 itself."""
    bits = prime.bit_length()
    low_bits, high_bits = (bits + 1) // 2, bits // 2
    low = (
        Piece(0, 0, low_bits, 0),
        Piece(1, high_bits, low_bits, 0),
        Piece(0, bits, SUM_BITS - bits, 0, signed=True),
    )
    high = (
        Piece(1, 0, high_bits, 0),
        Piece(0, low_bits, high_bits, 0),
        Piece(1, bits, SUM_BITS - bits, 0, signed=True),
    )
    # Taking the prime off centres both limbs on zero, which leaves room for lazy additions.
    limbs = (Limb(low, 1 - (1 << low_bits)), Limb(high, 1 - (1 << high_bits)))
    return Reduction(limbs, SUM_BITS, low_bits, prime)


def pseudo_mersenne(prime: int) -> Reduction:
    """For 2^k - c with a small c, in one limb."""
    bits = prime.bit_length()
    pieces = [
        Piece(0, part * bits, HEADROOM_BITS if part == 2 else bits, bit, signed=part == 2)
        for part in range(3)
        for bit in set_bits(((1 << bits) - prime) ** part)
    ]
    return Reduction((Limb(tuple(pieces)),), 2 * bits + HEADROOM_BITS, bits, prime)


LOW = Limb((Piece(0, 0, RADIX_BITS, 0, signed=True),))
HIGH = Limb((Piece(0, RADIX_BITS, WORD_BITS, 0, signed=True), Piece(0, RADIX_BITS - 1, 1, 0)))

REDUCTIONS = {
    MultiplyOp.LOW: Reduction((LOW,), SUM_BITS, RADIX_BITS),
    MultiplyOp.HIGH: Reduction((HIGH,), RADIX_BITS + WORD_BITS, RADIX_BITS),
    MultiplyOp.SPLIT: Reduction((LOW, HIGH), RADIX_BITS + WORD_BITS, RADIX_BITS),
    MultiplyOp.P192: solinas(2**192 - 2**64 - 1, 1),
    MultiplyOp.P256: solinas(2**256 - 2**224 + 2**192 + 2**96 - 1, 1),
    MultiplyOp.P384: solinas(2**384 - 2**128 - 2**96 + 2**32 - 1, 2),
    MultiplyOp.P521: mersenne(2**521 - 1),
    MultiplyOp.P25519: pseudo_mersenne(2**255 - 19),
}
HELD_SUMS = max(reduction.sums for reduction in REDUCTIONS.values()) - 1
