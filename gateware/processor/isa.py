"""The instruction set. The compiler, the simulator and the RTL all take it from here.

A program is a list of steps. A step sends a burst of instructions down one of two lanes, and the
next step starts once their results are written. So no instruction may read what an earlier one
of its own burst writes. While one request waits, the lanes run the bursts of others.
"""

from dataclasses import dataclass, field, fields
from enum import IntEnum
from typing import Any, Self

from gateware.contract import CHUNK_BYTES, Op

WORD_BITS = 265  # two's complement; eleven 24-bit DSP columns and a sign
RADIX_BITS = 262  # where LOW, HIGH and SPLIT cut a sum
SUM_BITS = 536  # a sum of products
MAX_PRODUCTS = 8  # in one sum
CHUNK_BITS = 8 * CHUNK_BYTES

# A request owns one context, or an aligned pair of them if its curve needs two words a number.
CONTEXTS = 32
REGISTERS = 16  # of a context, in each of the two banks
MEMORY_WORDS = 64  # of a context

# A request record arrives at address 0, a chunk to a word.
SCALAR_ADDRESS = 55
RESULT_ADDRESS = 58

DIGIT_BITS = 7  # beside its sign
WINDOW_BITS = 5
INDEX_BITS = 5
POSITION_BITS = 2 * INDEX_BITS
REPEAT_BITS = 9
PC_BITS = 13
CALL_DEPTH = 2

# A register operand is a bank and an index. Each lane writes its own bank and reads both.
REGISTER_BITS = 5
MULTIPLY_BANK = 0
ADD_BANK = 1 << REGISTER_BITS
ZERO = 2 << REGISTER_BITS  # add lane only


class Finish(IntEnum):
    """What becomes of the running sum once this product has joined it.

    All but ACCUMULATE start a new sum. A result of two words sends its upper word to the
    destination of the instruction before, which must have no result of its own.
    """

    ACCUMULATE = 0
    HOLD = 1  # keep it for a fold of two words; the last two are kept
    LOW = 2  # the remainder of HIGH, between -2^261 and 2^261
    HIGH = 3  # divided by 2^262, to the nearest
    SPLIT = 4  # LOW and HIGH
    P192 = 5  # from here on: folded by that prime, as reductions.py defines
    P224 = 6
    P256 = 7
    P384 = 8
    P521 = 9
    P25519 = 10


class AddOp(IntEnum):
    """x comes from `source`; y is a register, doubled if `shift` is set."""

    ADD = 0  # y + x
    SUBTRACT_X = 1  # y - x
    SUBTRACT_Y = 2  # x - y
    APPLY_SIGN = 3  # y + x if the digit is positive, else y - x
    SELECT = 4  # x if the flag is set, else y
    STORE = 5  # memory[address] = y + x
    LESS = 6  # flag = y - x < 0
    REQUIRE = 7  # if y - x < 0 and the status is still OK, status = destination
    SIGN_BIT = 8  # starts a digit: positive if the scalar's bit is set
    DIGIT_BIT = 9  # appends a 1 to the digit if the scalar's bit differs from the sign bit


WRITES_REGISTER = (AddOp.ADD, AddOp.SUBTRACT_X, AddOp.SUBTRACT_Y, AddOp.APPLY_SIGN, AddOp.SELECT)
READS_SCALAR = (AddOp.SIGN_BIT, AddOp.DIGIT_BIT)


class Source(IntEnum):
    ZERO = 0
    REGISTER = 1
    MEMORY = 2
    CONSTANT = 3


class Index(IntEnum):
    """What is added to an address. For a scalar's bit, any but NONE adds the whole position."""

    NONE = 0
    DIGIT = 1
    LOW = 2  # half of the position counter
    HIGH = 3  # its other half


class Action(IntEnum):
    MULTIPLY = 0
    ADD = 1
    SET_REPEATS = 2
    SET_COUNTERS = 3  # repeats and position


class Flow(IntEnum):
    """Where a step leads. Only counters decide, and data cannot reach a counter."""

    NEXT = 0
    CALL = 1
    RETURN = 2
    SKIP = 3  # to the target if repeats is 0; otherwise counts it down
    REPEAT = 4  # to the target unless repeats is 0, counting it down
    LOOP = 5  # to the target unless position is 0, counting it down
    LOOP_WINDOW = 6  # the same, by WINDOW_BITS
    END = 7  # hands the request back, without the step's action


def bits(width: int) -> Any:
    return field(default=0, metadata={"width": width})


@dataclass(frozen=True)
class Encoded:
    """A word of a ROM, with its first field in the lowest bits."""

    @classmethod
    def layout(cls) -> list[tuple[str, int]]:
        return [(f.name, f.metadata["width"]) for f in fields(cls)]

    @classmethod
    def width(cls) -> int:
        return sum(width for _, width in cls.layout())

    @classmethod
    def decode(cls, word: int) -> Self:
        values = {}
        for name, width in cls.layout():
            word, values[name] = divmod(word, 1 << width)
        return cls(**values)

    def encode(self) -> int:
        word = 0
        for name, width in reversed(self.layout()):
            value = getattr(self, name)
            if not 0 <= value < 1 << width:
                raise ValueError(f"{name} does not fit {width} bits in {self}")
            word = word << width | value
        return word


@dataclass(frozen=True)
class Multiply(Encoded):
    """sum += a * (b << shift)"""

    a: int = bits(REGISTER_BITS + 1)
    b: int = bits(REGISTER_BITS + 1)
    shift: int = bits(2)
    finish: Finish = bits(4)
    destination: int = bits(REGISTER_BITS)


@dataclass(frozen=True)
class Add(Encoded):
    op: AddOp = bits(4)
    source: Source = bits(2)
    index: Index = bits(2)
    address: int = bits(12)  # a register, a word of memory, a constant, or a bit of the scalar
    y: int = bits(REGISTER_BITS + 2)
    shift: int = bits(1)
    destination: int = bits(REGISTER_BITS)


@dataclass(frozen=True)
class Burst(Encoded):
    start: int = bits(14)
    extra: int = bits(5)  # instructions after the first


@dataclass(frozen=True)
class Counters(Encoded):
    repeats: int = bits(REPEAT_BITS)
    position: int = bits(POSITION_BITS)


@dataclass(frozen=True)
class Step(Encoded):
    action: Action = bits(2)
    operand: int = bits(max(Burst.width(), Counters.width()))  # one of those, as the action needs
    flow: Flow = bits(3)
    target: int = bits(PC_BITS)


MAX_SHIFT = (1 << dict(Multiply.layout())["shift"]) - 1
MAX_BURST = 1 << dict(Burst.layout())["extra"]


@dataclass(frozen=True)
class Entry:
    pc: int
    wide: bool  # takes a pair of contexts


@dataclass
class Program:
    """The contents of the four ROMs, and where each operation on each curve starts."""

    steps: list[Step] = field(default_factory=list)
    multiplies: list[Multiply] = field(default_factory=list)
    adds: list[Add] = field(default_factory=list)
    constants: list[int] = field(default_factory=list)
    entries: dict[tuple[int, Op], Entry] = field(default_factory=dict)


def signed(value: int, width: int = WORD_BITS) -> int:
    """The lowest `width` bits of a value, read as two's complement."""
    half = 1 << (width - 1)
    return (value + half) % (2 * half) - half
