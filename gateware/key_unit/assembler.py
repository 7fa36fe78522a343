"""Turns bursts that are written in Python into the lanes' ROMs. Equal bursts are stored once."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

from gateware.contract import Algorithm, Op
from gateware.isa import LimitError
from gateware.key_unit.instructions import (
    ADDRESS_BITS,
    CALL_DEPTH,
    CONSTANTS,
    LOOP_WORDS,
    READING,
    TAIL_WORDS,
    VAULT,
    Arrival,
    Entry,
    Instruction,
    Opcode,
    Program,
    Station,
)
from gateware.key_unit.interfaces import WORD_BYTES


@dataclass(frozen=True)
class Region:
    """Words in a row. An index or a slice gives some of them."""

    address: int
    words: int

    def __len__(self) -> int:
        return self.words

    def __getitem__(self, index: int | slice) -> "Region":
        chosen = range(self.address, self.end)[index]
        return Region(chosen, 1) if isinstance(chosen, int) else Region(chosen.start, len(chosen))

    def __iter__(self) -> Iterator["Region"]:
        return (self[i] for i in range(self.words))

    @property
    def end(self) -> int:
        return self.address + self.words


@dataclass(frozen=True)
class Reversed:
    """A region's bytes, the last first: a record's number as a little-endian string, or back."""

    region: Region

    def __len__(self) -> int:
        return len(self.region)

    def __getitem__(self, index: int | slice) -> "Reversed":
        backwards = Region(0, len(self))[index]
        return Reversed(Region(self.region.end - backwards.end, len(backwards)))


Words = Region | Reversed
Source = Words | bytes  # bytes are a constant of whole words
OP_BITS = dict(Arrival.layout())["op"]


class Assembler:
    def __init__(self) -> None:
        self.program = Program()
        self._placed: dict[Hashable, Entry] = {}
        self.call_depths: dict[Entry, int] = defaultdict(int)

    def constant(self, data: bytes) -> Region:
        pool = self.program.constants
        starts = range(0, len(data), WORD_BYTES)
        words = [int.from_bytes(data[at : at + WORD_BYTES], "little") for at in starts]
        found = (at for at in range(len(pool)) if pool[at : at + len(words)] == words)
        if (start := next(found, len(pool))) == len(pool):
            pool += words
        if len(pool) > (1 << ADDRESS_BITS) - CONSTANTS:
            raise LimitError("the key unit has too many constants")
        return Region(CONSTANTS + start, len(words))

    def on_arrival(
        self, op: Op, algorithm: Algorithm, entry: Entry, is_reply: bool = False
    ) -> None:
        arrival = Arrival(algorithm.id, op % (1 << OP_BITS), is_reply)
        if self.program.entries.setdefault(arrival, entry) != entry:
            raise ValueError(f"{op.name} has the low bits of another operation")

    def place(
        self,
        lane: Station,
        code: Sequence[Instruction],
        loops: Sequence[int] = (),
        even: bool = False,
    ) -> Entry:
        """The instructions at the places `loops` have their addresses from the first one."""
        key, rom = (lane, tuple(code), tuple(loops), even), self.program.code[lane]
        if key not in self._placed:
            rom += [Instruction()] * (even and len(rom) % 2)
            start = len(rom)
            rom += [
                replace(each, address=start + each.address) if i in loops else each
                for i, each in enumerate(code)
            ]
            if len(rom) > 1 << ADDRESS_BITS:
                raise LimitError(f"the program of the {lane.name.lower()} lane is too long")
            self._placed[key] = Entry(start, lane)
        return self._placed[key]


def transfer(lane: Station, entry: Entry) -> Instruction:
    if entry.station == lane:
        return Instruction(Opcode.JUMP, address=entry.address, count=1)
    return Instruction(Opcode.PASS, command=entry.station, address=entry.address, count=1)


class Burst:
    """Ends with a method that returns its entry, so a program is written from its end backwards.

    Checks add up in the lane's flag, until a method with an `otherwise` acts on it.
    """

    lane: Station

    def __init__(self, assembler: Assembler) -> None:
        self.assembler = assembler
        self._code: list[Instruction] = []
        self._loops: list[int] = []
        self._unwritten: set[int] = set()  # stores that a read could overtake
        self._checking = False
        self._call_depth = 0

    def emit(self, opcode: Opcode, source: Source = Region(0, 1), **fields: int) -> None:
        region = self.words(source)
        if isinstance(region, Reversed):
            for each in reversed(list(region.region)):
                self.emit(opcode, each, reversed=1, **fields)
            return
        addresses = range(region.address, region.end)
        fence = opcode in READING and not self._unwritten.isdisjoint(addresses)
        if fence:
            self._unwritten.clear()
        if fields.get("store"):
            self._unwritten.update(addresses)
        self._checking |= opcode in (Opcode.EQUAL, Opcode.BELOW)
        if region.words:
            place = {"address": region.address, "count": region.words, "fence": fence}
            self._code.append(Instruction(opcode, **place, **fields))

    def load(self, word: Source) -> None:
        self.emit(Opcode.LOAD, word)

    def xor(self, word: Source) -> None:
        self.emit(Opcode.XOR, word)

    def mask(self, word: Source) -> None:
        self.emit(Opcode.AND, word)

    def store(self, region: Region) -> None:
        self.emit(Opcode.KEEP, region, store=1)

    def feed(self, source: Source, command: int) -> None:
        self.emit(Opcode.LOAD, source, feed=1, command=command)

    def feed_accumulator(self, command: int) -> None:
        self.emit(Opcode.KEEP, feed=1, command=command)

    def drain(self, command: int = 0, words: int = 1) -> None:
        """The last of them stays in the accumulator."""
        self.emit(Opcode.DRAIN, Region(0, words), command=command)

    def drain_to(self, region: Region, command: int = 0) -> None:
        self.emit(Opcode.DRAIN, region, store=1, command=command)

    def copy(self, source: Source, region: Region) -> None:
        for word, place in zip(self.each_word(source), region, strict=True):
            self.load(word)
            self.store(place)

    def clear(self, region: Region) -> None:
        self.load(bytes(WORD_BYTES))
        self.store(region)

    def check(self, expected: Source) -> None:
        """That each of its words equals the accumulator."""
        self.emit(Opcode.EQUAL, expected)

    def check_equal(self, source: Source, expected: Source) -> None:
        for word, other in zip(self.each_word(source), self.each_word(expected), strict=True):
            self.load(word)
            self.check(other)

    def check_zero(self, *regions: Region) -> None:
        if any(regions):
            self.load(bytes(WORD_BYTES))
        for region in regions:
            self.check(region)

    def check_drained(self, expected: Region, command: int = 0) -> None:
        for word in expected:
            self.drain(command)
            self.check(word)

    def take_index(self) -> None:
        self._control(Opcode.INDEX, fence=True)

    @contextmanager
    def loop(self, written: Region) -> Iterator[None]:
        """Its body stores LOOP_WORDS at the index, for a lane whose index is otherwise 0."""
        assert len(written) % LOOP_WORDS == 0
        start = self.mark()
        yield
        self._loops.append(len(self._code))
        repeats = len(written) // LOOP_WORDS - 1
        self._code.append(Instruction(Opcode.LOOP, command=repeats, address=start, count=1))
        self._unwritten.update(range(written.address, written.end))

    def call(self, subroutine: Entry) -> None:
        self._reach(subroutine, calls=1)
        self._control(Opcode.CALL, subroutine.address)

    @contextmanager
    def shared(self) -> Iterator[Self]:
        """Calls what is written to the new burst, so that equal passages are stored once."""
        passage = type(self)(self.assembler)
        yield passage
        self._checking, passage._checking = self._checking | passage._checking, False
        self.call(passage.as_subroutine())

    def require(self, otherwise: Entry) -> None:
        """Goes on there if a check has failed."""
        if otherwise.station != self.lane:
            otherwise = self.assembler.place(self.lane, [transfer(self.lane, otherwise)])
        self._reach(otherwise)
        self._branch(otherwise.address)

    def mark(self) -> int:
        return len(self._code)

    def repeat_on_failure(self, mark: int) -> None:
        self._loops.append(len(self._code))
        self._branch(mark)

    def then(self, entry: Entry, otherwise: Entry | None = None) -> Entry:
        """Unlike `require`, this lets the lane start on its next request before the checks end."""
        if otherwise:
            pair = [transfer(entry.station, each) for each in (otherwise, entry)]
            fork = self.assembler.place(entry.station, pair, even=True)
            entry, self._checking = Entry(fork.address + 1, fork.station), False
        is_shared = any(VAULT <= address < VAULT + TAIL_WORDS for address in self._unwritten)
        fields = {"command": entry.station, "address": entry.address, "fence": is_shared}
        self._code.append(Instruction(Opcode.PASS, count=1, **fields))
        return self._place()

    def jump(self, entry: Entry) -> Entry:
        """The lane takes no other request in between."""
        self._reach(entry)
        self._control(Opcode.JUMP, entry.address)
        return self._place()

    def as_subroutine(self) -> Entry:
        self._control(Opcode.RETURN)
        return self._place()

    def words(self, source: Source) -> Words:
        return self.assembler.constant(source) if isinstance(source, bytes) else source

    def each_word(self, source: Source) -> list[Words]:
        words = self.words(source)
        return [words[i] for i in range(len(words))]

    def _reach(self, entry: Entry, calls: int = 0) -> None:
        self._call_depth = max(self._call_depth, calls + self.assembler.call_depths[entry])
        if self._call_depth > CALL_DEPTH:
            raise LimitError(f"calls nest more than {CALL_DEPTH} deep")

    def _branch(self, address: int) -> None:
        self._control(Opcode.BRANCH, address, fence=True)
        self._checking = False

    def _control(self, opcode: Opcode, address: int = 0, fence: bool = False) -> None:
        fence |= bool(self._unwritten)
        self._unwritten.clear()
        self._code.append(Instruction(opcode, address=address, count=1, fence=fence))

    def _place(self) -> Entry:
        if self._checking:
            raise ValueError("a burst ends without acting on its checks")
        entry = self.assembler.place(self.lane, self._code, self._loops)
        self.assembler.call_depths[entry] = self._call_depth
        return entry
