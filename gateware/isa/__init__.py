"""The instruction set. The compiler, the simulator, the RTL and the reference page share it.

A program is a list of steps. A step sends a burst of instructions down one of two lanes, and the
next step starts once their results are written. So no instruction may read what an earlier one
of its own burst writes. While one request waits, the lanes run the bursts of others. A step may
also borrow a divstep unit, which does the bit-by-bit part of a modular inversion.
"""

from dataclasses import dataclass, field, fields
from enum import IntEnum
from typing import Any, Self

WORD_BITS = 265  # two's complement; eleven 24-bit DSP columns and a sign
RADIX_BITS = 262  # where LOW, HIGH and SPLIT cut a sum
SUM_BITS = 536  # a sum of products
MAX_PRODUCTS = 8  # in one sum
CHUNK_BITS = 256  # what a word of memory takes of a record, or gives to one

# A request owns one context, or an aligned pair of them if its curve needs two words a number.
CONTEXTS = 32
REGISTERS = 16  # of a context, in each of the two banks
MEMORY_WORDS = 64  # of a context
MAX_CONTEXTS = 2  # of a request
DIVSTEP_UNITS = 2  # of a core

# A request record arrives a chunk to a word.
HEADER_ADDRESS = 0
OPERAND_ADDRESS = 1
RESULT_ADDRESS = 22
SCALAR_ADDRESS = 55
SCALAR_WORDS = 3
MAX_RESULT_WORDS = SCALAR_ADDRESS - RESULT_ADDRESS

DIGIT_BITS = 7  # beside its sign
GATHER_STRIDE = CHUNK_BITS // (DIGIT_BITS + 1)
WINDOW_BITS = 5
INDEX_BITS = 5
POSITION_BITS = 2 * INDEX_BITS
REPEAT_BITS = 9
PC_BITS = 13
CALL_DEPTH = 2
NO_FAILURE = 0  # the status of a request until a REQUIRE fails

# A register operand is a bank and an index. Each lane writes its own bank and reads both.
REGISTER_BITS = 5
MULTIPLY_BANK = 0
ADD_BANK = 1 << REGISTER_BITS
ZERO = 2 << REGISTER_BITS  # add lane only


class LimitError(ValueError):
    """A program needs more of something than a core has."""


class Code(IntEnum):
    """The values of a field, each with its line of the reference page."""

    meaning: str

    def __new__(cls, number: int, meaning: str = "") -> Self:
        code = int.__new__(cls, number)
        code._value_, code.meaning = number, meaning
        return code


class MultiplyOp(Code):
    """What becomes of the running sum once this product has joined it.

    All but ACCUMULATE start a new sum. A result of two words sends its upper word to the
    destination of the instruction before, which must have no result of its own.
    """

    ACCUMULATE = 0, "Keeps the sum for the next product."
    HOLD = 1, "Sets the sum aside for a reduction of two words. The last two are kept."
    LOW = 2, f"The remainder of HIGH, between -2^{RADIX_BITS - 1} and 2^{RADIX_BITS - 1}."
    HIGH = 3, f"The sum divided by 2^{RADIX_BITS}, rounded to the nearest."
    SPLIT = 4, "Both LOW and HIGH."
    P192 = 5, "Solinas reduction by the prime of P-192."
    P256 = 7, "Solinas reduction by the prime of P-256."
    P384 = 8, "Solinas reduction by the prime of P-384."
    P521 = 9, "Reduction by the Mersenne prime 2^521 - 1."
    P25519 = 10, "Reduction by the pseudo-Mersenne prime 2^255 - 19."


class AddOp(Code):
    """The operations take x from `source`, and y from a register."""

    ADD = 0, "destination = y + x"
    SUBTRACT_X = 1, "destination = y - x"
    SUBTRACT_Y = 2, "destination = x - y"
    APPLY_SIGN = 3, "destination = y + x if the digit is positive, else y - x"
    SELECT = 4, "destination = x if the flag is set, else y"
    STORE = 5, "memory[address] = y + x"
    LESS = 6, "flag = y < x"
    REQUIRE = 7, "If y < x and nothing has failed yet, status = the number in `destination`."
    SIGN_BIT = 8, "Starts a digit, which is positive if the scalar's bit is set."
    DIGIT_BIT = 9, "Appends a bit to the digit: 1 if the scalar's bit differs from the sign bit."
    GATHER = (
        10,
        f"A whole digit from bits {GATHER_STRIDE} apart in a word. The top one is its sign.",
    )
    SELECT_ODD = 11, "destination = x if the digit is odd, else y"
    FEED = 12, "Gives y to the divstep unit, as the operand that `address` names."
    DRAIN = 13, "destination = the divstep unit's result that `address` names"


SUMS = (AddOp.ADD, AddOp.SUBTRACT_X, AddOp.SUBTRACT_Y, AddOp.APPLY_SIGN)
SELECTIONS = (AddOp.SELECT, AddOp.SELECT_ODD)
WRITES_REGISTER = (*SUMS, *SELECTIONS, AddOp.DRAIN)
READS_SCALAR = (AddOp.SIGN_BIT, AddOp.DIGIT_BIT, AddOp.GATHER)


class Source(Code):
    """Where x comes from."""

    ZERO = 0, "x = 0"
    REGISTER = 1, "x = register[address]"
    MEMORY = 2, "x = memory[address + index]"
    CONSTANT = 3, "x = constants[address + index]"


class Index(Code):
    """What is added to an address. For a scalar's bit, any but NONE adds the whole position."""

    NONE = 0, "Nothing."
    DIGIT = 1, "The digit, without its sign."
    LOW = 2, "The lower half of the position counter."
    HIGH = 3, "The upper half of the position counter."


class Action(Code):
    """What a step does before it branches."""

    MULTIPLY = 0, "Sends a burst down the multiply lane."
    ADD = 1, "Sends a burst down the add lane."
    SET_REPEATS = 2, "Sets the repeat counter."
    SET_COUNTERS = 3, "Sets the repeat counter and the position counter."
    DIVSTEPS = 4, "Sends a burst of every FEED and then every DRAIN through a divstep unit."


class Flow(Code):
    """Where a step leads. Only counters decide, and data cannot reach a counter."""

    NEXT = 0, "Goes on to the next step."
    CALL = 1, f"Calls the target. Calls nest {CALL_DEPTH} deep."
    RETURN = 2, "Returns from a call."
    SKIP = 3, "Jumps if the repeat counter is 0, and otherwise decrements it."
    REPEAT = 4, "Unless the repeat counter is 0, decrements it and jumps."
    LOOP = 5, "Unless the position counter is 0, decrements it and jumps."
    LOOP_WINDOW = 6, f"Unless the position counter is 0, takes {WINDOW_BITS} off it and jumps."
    END = 7, "Hands the request back to the port, without the step's action."


def bits(width: int, meaning: str) -> Any:
    return field(default=0, metadata={"width": width, "meaning": meaning})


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
                raise LimitError(f"{name} does not fit {width} bits in {self}")
            word = word << width | value
        return word


@dataclass(frozen=True)
class Multiply(Encoded):
    """An instruction of the multiply lane: sum += a * (b << shift)."""

    a: int = bits(REGISTER_BITS + 1, "A register of either bank.")
    b: int = bits(REGISTER_BITS + 1, "A register of either bank.")
    shift: int = bits(2, "How far b is shifted left.")
    op: MultiplyOp = bits(4, "What becomes of the sum.")
    destination: int = bits(REGISTER_BITS, "A register of the multiply bank.")


@dataclass(frozen=True)
class Add(Encoded):
    """An instruction of the add lane, which also selects, compares, loads and stores."""

    op: AddOp = bits(4, "The operation.")
    source: Source = bits(2, "Where x comes from.")
    index: Index = bits(2, "What is added to the address.")
    address: int = bits(12, "A register, a word of memory, a constant, or a bit of the scalar.")
    y: int = bits(REGISTER_BITS + 2, f"A register of either bank, or {ZERO} for the value 0.")
    shift: int = bits(1, "Doubles y.")
    destination: int = bits(REGISTER_BITS, "A register of the add bank.")


@dataclass(frozen=True)
class Burst(Encoded):
    """The operand of a step that sends instructions down a lane."""

    start: int = bits(14, "The address of the first instruction in the lane's ROM.")
    extra: int = bits(5, "How many instructions follow the first.")


@dataclass(frozen=True)
class Counters(Encoded):
    """The operand of a step that sets counters."""

    repeats: int = bits(REPEAT_BITS, "The repeat counter.")
    position: int = bits(POSITION_BITS, "The position counter.")


@dataclass(frozen=True)
class Step(Encoded):
    """An instruction of the sequencer."""

    action: Action = bits(3, "What the step does.")
    operand: int = bits(max(Burst.width(), Counters.width()), "A burst or counters, by the action.")
    flow: Flow = bits(3, "Where it leads.")
    target: int = bits(PC_BITS, "The step that a jump or a call goes to.")


MAX_SHIFT = (1 << dict(Multiply.layout())["shift"]) - 1
MAX_BURST = 1 << dict(Burst.layout())["extra"]

# The address bits and word bits of each of a program's ROMs.
ROMS = {
    "steps": (PC_BITS, Step.width()),
    "multiplies": (dict(Burst.layout())["start"], Multiply.width()),
    "adds": (dict(Burst.layout())["start"], Add.width()),
    "constants": (dict(Add.layout())["address"], WORD_BITS),
}
MAX_ROM_WORDS = 8192  # whatever its address bits: the Acorn has no block RAM for a deeper ROM


@dataclass(frozen=True)
class Entry:
    """Where an operation starts, and what the port moves for it."""

    pc: int
    wide: bool = False  # takes a pair of contexts
    operand_words: int = 1  # with the record's padding
    result_words: int = 0


@dataclass
class Program:
    """The contents of the four ROMs, and the entry of each algorithm and operation."""

    steps: list[Step] = field(default_factory=list)
    multiplies: list[Multiply] = field(default_factory=list)
    adds: list[Add] = field(default_factory=list)
    constants: list[int] = field(default_factory=list)
    entries: dict[tuple[int, int], Entry] = field(default_factory=dict)
    refusal: Entry = Entry(0)  # only wipes, for a request that has no entry


def signed(value: int, width: int = WORD_BITS) -> int:
    """The lowest `width` bits of a value, read as two's complement."""
    half = 1 << (width - 1)
    return (value + half) % (2 * half) - half
