"""The table of operations. Decoders, C and Java constants, counters and docs come from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum, unique

from gateware.contract.algorithms import Algorithm, Family, Size
from gateware.contract.curves import P256
from gateware.contract.records import Status

# The card counts each ordinary operation, and describes both kinds in a 32-bit mask.
ORDINARY_OPS = range(16)
ADMINISTRATIVE_OPS = range(16, 32)

COMMON_STATUSES = (Status.OK, Status.BAD_RECORD, Status.UNSUPPORTED, Status.FAULT, Status.CORRUPTED)


@dataclass(frozen=True)
class Operand:
    name: str
    size: Size
    secret: bool = False


@dataclass(frozen=True)
class Prototype:
    """An operation on one family of algorithms. It can also end with any of COMMON_STATUSES."""

    operands: tuple[Operand, ...] = ()
    results: tuple[Operand, ...] = ()
    statuses: tuple[Status, ...] = ()


@dataclass(frozen=True)
class Definition:
    number: int
    meaning: str
    prototypes: Mapping[Family, Prototype]
    user_name: str | None = None  # in commands, settings and metrics; None hides it from them
    administrative: bool = False
    only_on: tuple[Algorithm, ...] = ()  # if not on every algorithm of its families
    counts_as: str | None = None  # the operation that it is a quicker form of

    def serves(self, algorithm: Algorithm) -> bool:
        return algorithm in self.only_on if self.only_on else algorithm.family in self.prototypes


KEY = Operand("key", Size.SCALAR, secret=True)
NONCE = Operand("nonce", Size.SCALAR, secret=True)
BLIND = Operand("blind", Size.CHUNK, secret=True)  # fresh random bytes
DIGEST = Operand("digest", Size.SCALAR)  # already cut to the bit length of the group order
X, Y = Operand("x", Size.COORDINATE), Operand("y", Size.COORDINATE)
R, S = Operand("r", Size.SCALAR), Operand("s", Size.SCALAR)
SHARED_X = Operand("x", Size.COORDINATE, secret=True)
DATA = Operand("data", Size.VARIABLE)
TABLE = Operand("table", Size.POINTS)


@unique
class Op(IntEnum):
    definition: Definition

    NOP = Definition(0, "Nothing; measures the queues", {Family.NONE: Prototype()})
    SIGN = Definition(
        1,
        "ECDSA signature",
        user_name="sign",
        prototypes={
            Family.WEIERSTRASS: Prototype(
                (KEY, NONCE, DIGEST, BLIND), (R, S), (Status.BAD_KEY, Status.BAD_RANDOM)
            )
        },
    )
    VERIFY = Definition(
        2,
        "ECDSA verification",
        user_name="verify",
        prototypes={
            Family.WEIERSTRASS: Prototype(
                (X, Y, R, S, DIGEST), (), (Status.BAD_SIGNATURE, Status.BAD_POINT)
            )
        },
    )
    KEYGEN = Definition(
        3,
        "Public key of a private key",
        user_name="keygen",
        prototypes={
            Family.WEIERSTRASS: Prototype(
                (KEY, BLIND), (X, Y), (Status.BAD_KEY, Status.BAD_RANDOM)
            ),
            Family.MONTGOMERY: Prototype((KEY, BLIND), (X, Y), (Status.BAD_RANDOM,)),
        },
    )
    ECDH = Definition(
        4,
        "Shared secret of a private key and a peer's point",
        user_name="ecdh",
        prototypes={
            Family.WEIERSTRASS: Prototype(
                (KEY, X, Y, BLIND),
                (SHARED_X,),
                (Status.BAD_KEY, Status.BAD_POINT, Status.BAD_RANDOM),
            ),
            Family.MONTGOMERY: Prototype(
                (KEY, X, Y, BLIND), (SHARED_X,), (Status.BAD_POINT, Status.BAD_RANDOM)
            ),
        },
    )
    ECHO = Definition(
        5, "Returns its data; tests the link", {Family.NONE: Prototype((DATA,), (DATA,))}
    )
    KEY_TABLE = Definition(
        6,
        "Table of a public key's multiples",
        only_on=(P256,),
        prototypes={Family.WEIERSTRASS: Prototype((X, Y), (TABLE,), (Status.BAD_POINT,))},
    )
    VERIFY_BY_TABLE = Definition(
        7,
        "ECDSA verification, with the key's table in place of the key",
        only_on=(P256,),
        counts_as="VERIFY",
        prototypes={
            Family.WEIERSTRASS: Prototype(
                (TABLE, R, S, DIGEST), (), (Status.BAD_SIGNATURE, Status.BAD_POINT)
            )
        },
    )

    def __new__(cls, definition: Definition) -> "Op":
        numbers = ADMINISTRATIVE_OPS if definition.administrative else ORDINARY_OPS
        if definition.number not in numbers:
            raise ValueError(f"operation {definition.number} is not in {numbers}")
        member = int.__new__(cls, definition.number)
        member._value_ = definition.number
        member.definition = definition
        return member

    @property
    def meaning(self) -> str:
        return self.definition.meaning

    @property
    def counted_as(self) -> "Op":
        return Op[self.definition.counts_as or self.name]


USER_OPS = tuple(op for op in Op if op.definition.user_name)

if any(number != op for number, op in enumerate(sorted(Op)) if op in ORDINARY_OPS):
    raise ValueError("the ordinary operations' numbers have a gap, but their counters are an array")
