"""The instruction set of the key unit's lanes, and the memory that they share.

A request owns a page. It passes from lane to lane, and each runs one burst of instructions for it
without interruption. A lane moves words through its accumulator, between memory and its device.
"""

from dataclasses import dataclass, field
from enum import IntEnum

from gateware.contract import header_bits
from gateware.isa import Encoded, bits
from gateware.key_unit.interfaces import WORD_BITS, WORD_BYTES

PAGE_BITS = 3
OFFSET_BITS = 10
# A page is a body and a tail. All the tails lie where the last page's body would.
BODY_WORDS = 1 << OFFSET_BITS - 1
TAIL_WORDS = BODY_WORDS >> PAGE_BITS
PAGE_WORDS = BODY_WORDS + TAIL_WORDS
VAULT_PAGE = (1 << PAGE_BITS) - 1  # only a tail: what outlives a request, and a reset
CONTEXTS = VAULT_PAGE  # the other pages
REPLY_OFFSET = PAGE_WORDS - TAIL_WORDS // 2  # where the processor's answer to a subtask lands

# An instruction's address is in its request's page, in the vault, or among the constants.
ADDRESS_BITS = OFFSET_BITS + 1
VAULT = PAGE_WORDS
CONSTANTS = 1 << OFFSET_BITS
CALL_DEPTH = 2
COMMAND_BITS = 6

# The bits of a header's third word that hold `data_length`, and those that hold it in words.
DATA_START = header_bits("data_length").start % WORD_BITS
DATA_WORDS_START = DATA_START + WORD_BYTES.bit_length() - 1
DATA_WORDS = slice(DATA_WORDS_START, DATA_WORDS_START + OFFSET_BITS)
DATA_LENGTH = slice(DATA_START, DATA_WORDS.stop)
LOOP_WORDS = 4


class Station(IntEnum):
    """Where a request can go next."""

    CIPHER = 0
    HASH = 1
    PORT = 2
    JANITOR = 3  # wipes its page up to the address, and frees it
    PARKED = 4  # until the processor replies


LANES = (Station.CIPHER, Station.HASH, Station.PORT)


class Opcode(IntEnum):
    """A is the accumulator, and m the word at the address. A failed check sets the flag."""

    LOAD = 0  # A = m
    XOR = 1  # A = A ^ m
    AND = 2  # A = A & m
    EQUAL = 3  # checks that A = m
    BELOW = 4  # checks that A < m, both big-endian
    KEEP = 5  # A stays
    DRAIN = 6  # A = a word from the device
    PASS = 7  # ends the burst; the flag clears the lowest bit of where the request goes on
    JUMP = 8
    BRANCH = 9  # jumps if the flag is set, and clears it
    CALL = 10
    RETURN = 11
    INDEX = 12  # the index = DATA_WORDS of A
    LOOP = 13  # adds LOOP_WORDS to the index and jumps, `command` times; then clears the index


READING = (Opcode.LOAD, Opcode.XOR, Opcode.AND, Opcode.EQUAL, Opcode.BELOW)
CONTROL_BIT = 3  # of an opcode that never leaves the sequencer


@dataclass(frozen=True)
class Instruction(Encoded):
    opcode: Opcode = bits(4, "The operation.")
    store: int = bits(1, "Then writes A to the address.")
    feed: int = bits(1, "Then gives A to the device.")
    command: int = bits(COMMAND_BITS, "For the device. In PASS and LOOP, their argument.")
    address: int = bits(ADDRESS_BITS, "Of a word, or of an instruction.")
    count: int = bits(8, "How many words in a row it works on.")
    counted: int = bits(1, "The count is the index, which may be 0.")
    indexed: int = bits(1, "The index is added to the address.")
    reversed: int = bits(1, "Reads the word's bytes in reverse order.")
    fence: int = bits(1, "Waits until all earlier instructions are done.")


@dataclass(frozen=True)
class Entry(Encoded):
    """Where a request goes on."""

    address: int = bits(ADDRESS_BITS, "Of an instruction in the lane's ROM.")
    station: Station = bits(3, "The lane.")


@dataclass(frozen=True)
class Arrival(Encoded):
    """What chooses a record's entry. These low bits tell the key unit's formats apart."""

    algorithm: int = bits(6, "From the header.")
    op: int = bits(4, "From the header.")
    is_reply: int = bits(1, "It comes from the processor.")


@dataclass
class Program:
    code: dict[Station, list[Instruction]] = field(default_factory=lambda: {s: [] for s in LANES})
    constants: list[int] = field(default_factory=list)
    entries: dict[Arrival, Entry] = field(default_factory=dict)
    corrupted: Entry = field(default_factory=Entry)


# The commands of each lane's device. The cipher's are a SivCommand, a Slot and `last`.


class HashFeed(IntEnum):
    """The low three bits of a command. The others are its argument."""

    START = 0  # a Sha2Mode, or SPONGE with the rate in the word
    WORD = 1
    BYTES = 2  # the word's first bytes; the argument is their number less one
    MEASURE = 3  # a header's third word; the argument is how many chunks precede its data
    FINISH = 4


SPONGE = 3


class HashDrain(IntEnum):
    STATE = 0  # of the hash that was finished
    NOISE = 1
    HEALTH = 2  # in the word's last byte
    COUNTER = 3  # never the same twice
    # The padding of the message that was measured:
    ODD_BYTES = 4  # how many bytes follow its whole words, for INDEX
    MARKER = 5  # the padding's first bit, in its place behind those bytes
    ZERO_WORDS = 6  # how many words lie between that one and the length, for INDEX
    BIT_LENGTH = 7  # the length's last word


class Destination(IntEnum):
    """The low two bits of a command to the outlet. The third marks a record's last word."""

    CHECKSUM = 0  # a record goes here first, and then again to one of the others
    HOST = 1
    JOB = 2  # the processor, which answers the host
    SUBTASK = 3  # the processor, which answers the key unit
