"""Lays out the request and the completion of each operation on each algorithm."""

from collections.abc import Iterable
from dataclasses import dataclass

from gateware.contract.algorithms import NO_ALGORITHM, Algorithm, Engine, Family, Size
from gateware.contract.curves import CURVES
from gateware.contract.hashes import HASHES
from gateware.contract.operations import COMMON_STATUSES, TABLE, Op, Operand, Prototype
from gateware.contract.records import (
    CHUNK_BYTES,
    HEADER_BYTES,
    MAX_COMPLETION_BYTES,
    MAX_REQUEST_BYTES,
    RECORD_ALIGN,
    Status,
    round_up,
)
from gateware.contract.rsa import RSA_SIZES

PUBLIC_KEY_ALGORITHMS: tuple[Algorithm, ...] = (*CURVES, *RSA_SIZES)
ALGORITHMS = (*PUBLIC_KEY_ALGORITHMS, *HASHES)


@dataclass(frozen=True)
class Field:
    """An operand in its place.

    A fixed one is a big-endian number of `bits`, padded on the left to whole chunks. A variable
    one comes last, and its `size` here is zero.
    """

    name: str
    rule: Size
    secret: bool
    offset: int
    bits: int

    @property
    def size(self) -> int:
        return round_up(self.bits, 8 * CHUNK_BYTES) // 8

    @property
    def chunks(self) -> int:
        return self.size // CHUNK_BYTES

    @property
    def place(self) -> slice:
        return slice(self.offset, self.offset + self.size)


def fixed_bytes(fields: tuple[Field, ...]) -> int:
    """The header and the fixed fields, without padding."""
    return HEADER_BYTES + sum(field.size for field in fields)


def is_variable(fields: tuple[Field, ...]) -> bool:
    return any(field.rule == Size.VARIABLE for field in fields)


def padded_bytes(fields: tuple[Field, ...], data_length: int) -> int:
    return round_up(fixed_bytes(fields) + data_length * is_variable(fields), RECORD_ALIGN)


@dataclass(frozen=True)
class Format:
    op: Op
    algorithm: Algorithm
    operands: tuple[Field, ...]
    results: tuple[Field, ...]
    statuses: frozenset[Status]

    def __post_init__(self) -> None:
        name = f"{self.op.name} on {self.algorithm.name}"
        if is_variable(self.operands[:-1]) or is_variable(self.results[:-1]):
            raise ValueError(f"{name}: only the last operand or result may vary in length")
        for fields, limit in self._limits():
            if (size := fixed_bytes(fields)) > limit:
                raise ValueError(f"{name}: a record of {size} bytes is past the limit of {limit}")

    def _limits(self) -> tuple[tuple[tuple[Field, ...], int], ...]:
        return (self.operands, MAX_REQUEST_BYTES), (self.results, MAX_COMPLETION_BYTES)

    @property
    def prototype(self) -> Prototype:
        return self.op.definition.prototypes[self.algorithm.family]

    @property
    def runs_as(self) -> Op:
        """What the processor does with a record that has this operation and algorithm."""
        return Op[self.prototype.job or self.op.name]

    def request_bytes(self, data_length: int = 0) -> int:
        return padded_bytes(self.operands, data_length)

    def completion_bytes(self, data_length: int = 0) -> int:
        """If its status is OK. Any other completion is RECORD_ALIGN bytes."""
        return padded_bytes(self.results, data_length)

    @property
    def max_data_length(self) -> int:
        room = (limit - fixed_bytes(part) for part, limit in self._limits() if is_variable(part))
        return self.prototype.max_data_length or min(room, default=0)


def lay_out(operands: Iterable[Operand], algorithm: Algorithm) -> tuple[Field, ...]:
    fields: tuple[Field, ...] = ()
    for operand in operands:
        bits = algorithm.operand_bits(operand.size)
        fields += (Field(operand.name, operand.size, operand.secret, fixed_bytes(fields), bits),)
    return fields


def instantiate(op: Op, algorithm: Algorithm, prototype: Prototype) -> Format:
    statuses = {*COMMON_STATUSES, *prototype.statuses}
    if op.definition.administrative:
        statuses.add(Status.FORBIDDEN)
    operands, results = (lay_out(p, algorithm) for p in (prototype.operands, prototype.results))
    return Format(op, algorithm, operands, results, frozenset(statuses))


def record_format(op: Op, algorithm: Algorithm = NO_ALGORITHM) -> Format:
    return instantiate(op, algorithm, op.definition.prototypes[algorithm.family])


def operations_on(algorithm: Algorithm, engine: Engine | None = Engine.PROCESSOR) -> tuple[Op, ...]:
    return tuple(
        op for op in Op if op.definition.serves(algorithm) and op.definition.engine == engine
    )


def formats_of(
    algorithms: Iterable[Algorithm], engine: Engine | None = Engine.PROCESSOR
) -> tuple[Format, ...]:
    return tuple(
        record_format(op, each) for each in algorithms for op in operations_on(each, engine)
    )


def for_the_host(formats: Iterable[Format]) -> tuple[Format, ...]:
    return tuple(each for each in formats if not each.op.definition.internal)


# Whatever imports the contract fails here if an operation does not fit.
FORMATS = for_the_host(
    each for engine in (None, *Engine) for each in formats_of((NO_ALGORITHM, *ALGORITHMS), engine)
)
MAX_FIXED_BYTES = max(
    max(each.request_bytes(), each.completion_bytes())
    for each in FORMATS
    if TABLE not in (*each.prototype.operands, *each.prototype.results)
    and each.algorithm.family != Family.RSA
)

if len({algorithm.id for algorithm in ALGORITHMS}) != len(ALGORITHMS):
    raise ValueError("two algorithms have the same id")
