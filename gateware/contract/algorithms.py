"""What the contract knows of any algorithm: its number, its family and its operands' sizes."""

from dataclasses import dataclass
from typing import ClassVar

from gateware.contract.records import CHUNK_BYTES, DocumentedEnum
from gateware.contract.wrapping import BLOCK_BYTES, ID_BYTES, WRAPPING_KEY_BYTES

# The card describes its algorithms in a 64-bit mask. A curve has its number in the TLS registry
# of supported groups, which leaves 42 and up to the other algorithms.
MAX_ALGORITHM_ID = 63
KEY_TABLE_POINTS = 16
RANDOM_BYTES = 448  # makes a completion of 512 bytes


class Family(DocumentedEnum):
    """The algorithms of a family have the same operations, with the same operands."""

    NONE = 0, "no algorithm"
    WEIERSTRASS = 1, "short Weierstrass curves"
    MONTGOMERY = 2, "Montgomery curves, with u as x and 0 as y"
    HASH = 3, "hash functions, a whole number of blocks at a time"
    EDWARDS = 4, "twisted Edwards curves, with points encoded as in RFC 8032"
    RSA = 5, "RSA with two primes of equal length, and the public exponent 65,537"


class Engine(DocumentedEnum):
    """A part of the card that runs operations. The card describes those that it has in a mask."""

    PROCESSOR = 0, "the processor: elliptic curves and RSA"
    KEY_UNIT = 1, "the key unit: wrapped keys, hashes and random numbers"


class Size(DocumentedEnum):
    """The rule that gives an operand's size."""

    COORDINATE = 0, "an element of the curve's field"
    SCALAR = 1, "a number as wide as the group order"
    CHUNK = 2, f"{CHUNK_BYTES} bytes"
    VARIABLE = 3, "data_length bytes"
    POINTS = 4, f"the x of {KEY_TABLE_POINTS} points of the curve, and then their y"
    STATE = 5, "the hash's chaining value, or its sponge's state"
    BYTE = 6, "1 byte"
    ID = 7, f"{ID_BYTES} bytes"
    BLOCK = 8, f"{BLOCK_BYTES} bytes"
    WRAPPING_KEYS = 9, f"two wrapping keys of {WRAPPING_KEY_BYTES} bytes"
    RANDOM = 10, f"{RANDOM_BYTES} bytes"
    CIPHERTEXT = 11, "a private key as a blob holds it, encrypted"
    WIDE_SCALAR = 12, "a number twice as wide as a scalar, read modulo the group order"
    RESIDUE = 13, "a number as wide as the RSA modulus"
    CRT_KEY = 14, "p, q, dP, dQ and qInv of RFC 8017, each half as wide as the RSA modulus"


FIXED_BYTES = {
    Size.CHUNK: CHUNK_BYTES,
    Size.VARIABLE: 0,
    Size.BYTE: 1,
    Size.ID: ID_BYTES,
    Size.BLOCK: BLOCK_BYTES,
    Size.WRAPPING_KEYS: 2 * WRAPPING_KEY_BYTES,
    Size.RANDOM: RANDOM_BYTES,
}


@dataclass(frozen=True)
class Algorithm:
    family: ClassVar[Family] = Family.NONE

    name: str
    openssl_name: str
    id: int  # in a record's `curve` field

    def __post_init__(self) -> None:
        if not 0 <= self.id <= MAX_ALGORITHM_ID or (self.id == 0) != (self.family == Family.NONE):
            raise ValueError(f"{self.name}: the id is not between 1 and {MAX_ALGORITHM_ID}")

    @property
    def symbol(self) -> str:
        """Its name in C and in Java."""
        return self.name.replace("-", "").upper()

    def operand_bits(self, size: Size) -> int:
        """A family extends this with the rules that depend on the algorithm."""
        return 8 * FIXED_BYTES[size]


NO_ALGORITHM = Algorithm(name="none", openssl_name="", id=0)
