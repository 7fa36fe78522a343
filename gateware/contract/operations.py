"""The table of operations. Decoders, C and Java constants, counters and docs come from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum, unique

from gateware.contract.algorithms import Algorithm, Engine, Family, Size
from gateware.contract.curves import P256, X25519
from gateware.contract.records import Status

# The card counts each ordinary operation, and describes both kinds in a 32-bit mask.
ORDINARY_OPS = range(16)
ADMINISTRATIVE_OPS = range(16, 32)
INTERNAL_OPS = range(32, 64)  # only the key unit can ask for these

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
    job: str | None = None  # what the key unit has the processor do, under the request's own `op`
    max_data_length: int | None = None  # if less than a record has room for


@dataclass(frozen=True)
class Definition:
    number: int
    meaning: str
    prototypes: Mapping[Family, Prototype]
    user_name: str | None = None  # in commands, settings and metrics; None hides it from them
    administrative: bool = False
    internal: bool = False
    only_on: tuple[Algorithm, ...] = ()  # if not on every algorithm of its families
    counts_as: str | None = None  # the operation that it is another form of
    engine: Engine | None = Engine.PROCESSOR  # None: the router answers it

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

WIDE_KEY = Operand("key", Size.WIDE_SCALAR, secret=True)
WIDE_NONCE = Operand("nonce", Size.WIDE_SCALAR, secret=True)
CHALLENGE = Operand("digest", Size.WIDE_SCALAR)  # RFC 8032's k
SEED = Operand("seed", Size.CHUNK, secret=True)  # RFC 8032's private key, as the string that it is
POINT = Operand("point", Size.COORDINATE)

CRT_KEY = Operand("key", Size.CRT_KEY, secret=True)
MODULUS, INPUT = Operand("modulus", Size.RESIDUE), Operand("input", Size.RESIDUE)
OUTPUT = Operand("output", Size.RESIDUE, secret=True)  # a signature, or a padded plaintext

SIV = Operand("siv", Size.BLOCK)
BLOB = (Operand("label", Size.CHUNK), SIV, Operand("encrypted_key", Size.CIPHERTEXT))
USES = Operand("uses", Size.BYTE)
# The host's random bytes. The card hashes them with its own, so they cannot steer it.
FRESH = Operand("fresh", Size.BLOCK, secret=True)
ENTROPY = Operand("entropy", Size.CHUNK, secret=True)
HEALTH = Operand("health", Size.BYTE)
STATE = Operand("state", Size.STATE)
UNWRAPPING = (Status.NO_WRAPPING_KEY, Status.WRONG_WRAPPING_KEY, Status.BAD_BLOB, Status.WRONG_USE)
MAKING = (Status.NO_WRAPPING_KEY, Status.BAD_RANDOM)


def on_ecdh_curves(prototype: Prototype) -> dict[Family, Prototype]:
    return dict.fromkeys((Family.WEIERSTRASS, Family.MONTGOMERY), prototype)


@unique
class Op(IntEnum):
    definition: Definition

    NOP = Definition(0, "Nothing; measures the queues", {Family.NONE: Prototype()}, engine=None)
    SIGN = Definition(
        1,
        "Signature by ECDSA; the two points of an Ed25519 signer; RSA's private operation",
        user_name="sign",
        prototypes={
            Family.WEIERSTRASS: Prototype(
                (KEY, NONCE, DIGEST, BLIND), (R, S), (Status.BAD_KEY, Status.BAD_RANDOM)
            ),
            Family.EDWARDS: Prototype(
                (WIDE_KEY, WIDE_NONCE, BLIND), (POINT, R), (Status.BAD_RANDOM,)
            ),
            Family.RSA: Prototype(
                (CRT_KEY, INPUT, BLIND), (OUTPUT,), (Status.BAD_KEY, Status.BAD_RANDOM)
            ),
        },
    )
    VERIFY = Definition(
        2,
        "Verification of an ECDSA or Ed25519 signature",
        user_name="verify",
        prototypes={
            Family.WEIERSTRASS: Prototype(
                (X, Y, R, S, DIGEST), (), (Status.BAD_SIGNATURE, Status.BAD_POINT)
            ),
            Family.EDWARDS: Prototype(
                (POINT, R, S, CHALLENGE), (), (Status.BAD_SIGNATURE, Status.BAD_POINT)
            ),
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
            Family.EDWARDS: Prototype((WIDE_KEY, BLIND), (POINT,), (Status.BAD_RANDOM,)),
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
        5,
        "Returns its data; tests the link",
        engine=None,
        prototypes={Family.NONE: Prototype((DATA,), (DATA,))},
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
    SIGN_WRAPPED = Definition(
        8,
        "A whole signature, or RSA's private operation, by a wrapped key",
        engine=Engine.KEY_UNIT,
        counts_as="SIGN",
        prototypes={
            Family.WEIERSTRASS: Prototype(
                (*BLOB, DIGEST, FRESH),
                (R, S),
                (*UNWRAPPING, Status.BAD_KEY, Status.BAD_RANDOM),
                job="SIGN",
            ),
            Family.EDWARDS: Prototype(
                (*BLOB, FRESH, DATA),
                (R, S),
                (*UNWRAPPING, Status.BAD_RANDOM),
                job="RESPOND",
                max_data_length=4096,
            ),
            Family.RSA: Prototype(
                (*BLOB, INPUT, FRESH),
                (OUTPUT,),
                (*UNWRAPPING, Status.BAD_KEY, Status.BAD_RANDOM),
                job="SIGN",
            ),
        },
    )
    ECDH_WRAPPED = Definition(
        9,
        "Shared secret of a wrapped key and a peer's point",
        engine=Engine.KEY_UNIT,
        counts_as="ECDH",
        prototypes=on_ecdh_curves(
            Prototype(
                (*BLOB, X, Y, FRESH),
                (SHARED_X,),
                (*UNWRAPPING, Status.BAD_KEY, Status.BAD_POINT, Status.BAD_RANDOM),
                job="ECDH",
            )
        ),
    )
    GENERATE = Definition(
        10,
        "A new key, wrapped, and its public key",
        engine=Engine.KEY_UNIT,
        counts_as="KEYGEN",
        prototypes={
            **on_ecdh_curves(Prototype((USES, ENTROPY), (*BLOB, X, Y), MAKING, job="KEYGEN")),
            Family.EDWARDS: Prototype((USES, ENTROPY), (*BLOB, POINT), MAKING, job="KEYGEN"),
        },
    )
    WRAP = Definition(
        11,
        "A private key, wrapped, and on a curve its public key",
        engine=Engine.KEY_UNIT,
        prototypes={
            **on_ecdh_curves(
                Prototype(
                    (USES, KEY, BLIND), (*BLOB, X, Y), (*MAKING, Status.BAD_KEY), job="KEYGEN"
                )
            ),
            Family.EDWARDS: Prototype((USES, SEED, BLIND), (*BLOB, POINT), MAKING, job="KEYGEN"),
            Family.RSA: Prototype((USES, CRT_KEY, MODULUS), BLOB, (Status.NO_WRAPPING_KEY,)),
        },
    )
    REWRAP = Definition(
        12,
        "A wrapped key, moved under the current wrapping key",
        engine=Engine.KEY_UNIT,
        prototypes=dict.fromkeys(
            (Family.WEIERSTRASS, Family.MONTGOMERY, Family.EDWARDS, Family.RSA),
            Prototype(BLOB, BLOB, UNWRAPPING),
        ),
    )
    HASH = Definition(
        13,
        "A hash's state after some more blocks",
        engine=Engine.KEY_UNIT,
        prototypes={Family.HASH: Prototype((STATE, DATA), (STATE,), max_data_length=1536)},
    )
    RANDOM = Definition(
        14,
        "Bytes from the card's random generator",
        engine=Engine.KEY_UNIT,
        prototypes={
            Family.NONE: Prototype(
                (ENTROPY,), (HEALTH, Operand("random", Size.RANDOM, secret=True))
            )
        },
    )
    KEY_STATUS = Definition(
        15,
        "The entropy source's health, and the ids of the wrapping keys",
        engine=Engine.KEY_UNIT,
        prototypes={
            Family.NONE: Prototype(
                results=(
                    HEALTH,
                    Operand("loaded", Size.BYTE),
                    Operand("current_id", Size.ID),
                    Operand("previous_id", Size.ID),
                )
            )
        },
    )
    OFFER = Definition(
        16,
        "A new public key of the card's, to seal wrapping keys to",
        administrative=True,
        engine=Engine.KEY_UNIT,
        only_on=(X25519,),
        prototypes={
            Family.MONTGOMERY: Prototype((ENTROPY,), (X,), (Status.BAD_RANDOM,), job="KEYGEN")
        },
    )
    LOAD = Definition(
        17,
        "Takes the wrapping keys that are sealed to the latest offer",
        administrative=True,
        engine=Engine.KEY_UNIT,
        only_on=(X25519,),
        prototypes={
            Family.MONTGOMERY: Prototype(
                (X, SIV, Operand("sealed", Size.WRAPPING_KEYS), ENTROPY),
                statuses=(Status.BAD_SEAL, Status.BAD_POINT, Status.BAD_RANDOM),
                job="ECDH",
            )
        },
    )
    ERASE = Definition(
        18,
        "Erases the wrapping keys",
        administrative=True,
        engine=Engine.KEY_UNIT,
        prototypes={Family.NONE: Prototype()},
    )
    RESPOND = Definition(
        32,
        "An Ed25519 signature's s, which is nonce + digest * key, beside its r",
        internal=True,
        prototypes={Family.EDWARDS: Prototype((KEY, WIDE_NONCE, CHALLENGE, R), (R, S))},
    )

    def __new__(cls, definition: Definition) -> "Op":
        public = ADMINISTRATIVE_OPS if definition.administrative else ORDINARY_OPS
        numbers = INTERNAL_OPS if definition.internal else public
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
