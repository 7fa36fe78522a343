"""Bursts of the hash lane: SHA-2 with its padding, and HMAC (RFC 2104)."""

from collections.abc import Sequence
from enum import Enum
from functools import cache
from itertools import groupby

from gateware.contract import RECORD_ALIGN
from gateware.contract.hashes import SHA256, SHA512, Hash
from gateware.key_unit.assembler import Assembler, Burst, Region, Reversed, Words
from gateware.key_unit.instructions import Entry, HashDrain, HashFeed, Opcode, Station
from gateware.key_unit.interfaces import WORD_BYTES, Sha2Mode
from gateware.key_unit.microcode.memory import HEADER, ZERO, Arguments

INNER_PAD, OUTER_PAD = b"\x36" * WORD_BYTES, b"\x5c" * WORD_BYTES
SHA512_WORDS = SHA512.digest_bytes // WORD_BYTES
MAX_PADDING_WORDS = RECORD_ALIGN // WORD_BYTES - 1  # whole ones, in a record
# By the bytes of data in a word, the others.
UNUSED_BYTES = b"".join(bytes(n).ljust(WORD_BYTES, b"\xff") for n in range(WORD_BYTES))


class Special(Enum):
    COUNTER = HashDrain.COUNTER


Part = Words | bytes | Special


def size_of(part: Part) -> int:
    match part:
        case bytes():
            return len(part)
        case Region() | Reversed():
            return WORD_BYTES * len(part)
    return WORD_BYTES


def command(kind: HashFeed, argument: int = 0) -> int:
    return kind | argument << 3


class HashBurst(Burst):
    lane = Station.HASH

    def start(self, mode: int) -> None:
        self.feed_accumulator(command(HashFeed.START, mode))

    def start_sha256(self) -> None:
        self.start(Sha2Mode.SHA256)
        self.feed(SHA256.initial, HashFeed.WORD)

    def finish(self) -> None:
        self.feed_accumulator(HashFeed.FINISH)

    def finish_message(self, function: Hash, parts: Sequence[Part], absorbed: int = 0) -> None:
        """Absorbs the rest of a message, and its padding."""
        padded = [*parts, function.padding(absorbed + sum(map(size_of, parts)))]
        position = 0
        for is_constant, group in groupby(padded, lambda part: isinstance(part, bytes)):
            run = list(group)
            joined = b"".join(part for part in run if isinstance(part, bytes))
            for part in [joined] if is_constant else run:
                self._absorb(part, -position % WORD_BYTES)
                position += size_of(part)
        self.finish()

    def index_data(self) -> None:
        """The index becomes the whole words of the request's data."""
        self.load(HEADER[2])
        self.take_index()

    def check_padding(self, data: Region, unused: Region) -> None:
        """That only zeros follow the request's data. It overwrites the word `unused`."""
        self.feed(HEADER[2], HashFeed.MEASURE)
        self.drain(HashDrain.ODD_BYTES)
        self.take_index()
        self.emit(Opcode.LOAD, self.words(UNUSED_BYTES)[0], indexed=1)
        self.store(unused)
        self.index_data()
        self.emit(Opcode.LOAD, Region(data.address, 1), indexed=1)
        self.mask(unused)
        self.check(ZERO)
        self.emit(Opcode.EQUAL, Region(data.address + 1, MAX_PADDING_WORDS), indexed=1)

    def digest_twice(self, chunks: Sequence[Words], data: Region, digest: Region) -> None:
        """SHA-512 of some chunks and the request's data. The second run checks the first."""
        for put in (HashBurst.drain_to, HashBurst.check_drained):
            with self.shared() as passage:
                passage._digest(chunks, Region(data.address, 1))
            put(self, digest)

    def _digest(self, chunks: Sequence[Words], first_word: Region) -> None:
        self.index_data()
        self.feed(HEADER[2], command(HashFeed.MEASURE, len(chunks)))
        self.start(Sha2Mode.NEW_SHA512)
        for chunk in chunks:
            self.feed(chunk, HashFeed.WORD)
        self.emit(Opcode.LOAD, first_word, counted=1, feed=1, command=HashFeed.WORD)
        self.drain(HashDrain.MARKER)
        self.emit(Opcode.XOR, first_word, indexed=1, feed=1, command=HashFeed.WORD)
        self.drain(HashDrain.ZERO_WORDS)
        self.take_index()
        self.feed(ZERO, HashFeed.WORD)  # the length's first word; those before it are the same
        self.emit(Opcode.KEEP, counted=1, feed=1, command=HashFeed.WORD)
        self.drain(HashDrain.BIT_LENGTH)
        self.feed_accumulator(HashFeed.WORD)
        self.finish()

    def hmac(self, *parts: Part) -> None:
        """With SHA-256, from Arguments.mac_key to Arguments.mac."""
        inner, outer = hmac_halves(self.assembler)
        self.call(inner)
        self.finish_message(SHA256, parts, absorbed=SHA256.block_bytes)
        self.call(outer)

    def start_keyed(self, pad: bytes) -> None:
        self.start_sha256()
        for word in Arguments.mac_key:
            self.load(word)
            self.xor(pad)
            self.feed_accumulator(HashFeed.WORD)
        self.feed(pad * (SHA256.block_bytes // WORD_BYTES - len(Arguments.mac_key)), HashFeed.WORD)

    def _absorb(self, part: Part, missing: int) -> None:
        """`missing` bytes would complete the word that the device is gathering."""
        whole = command(HashFeed.BYTES, WORD_BYTES - 1) if missing else HashFeed.WORD
        match part:
            case Region() | Reversed():
                self.feed(part, whole)
            case Special():
                self.drain(part.value)
                self.feed_accumulator(whole)
            case bytes():
                rest = part[missing:]
                words = len(rest) - len(rest) % WORD_BYTES
                self._absorb_few(part[:missing])
                self.feed(rest[:words], HashFeed.WORD)
                self._absorb_few(rest[words:])

    def _absorb_few(self, data: bytes) -> None:
        if data:
            self.feed(data.ljust(WORD_BYTES, b"\0"), command(HashFeed.BYTES, len(data) - 1))


@cache
def hmac_halves(a: Assembler) -> tuple[Entry, Entry]:
    """The subroutines before and after the message."""
    inner, outer = HashBurst(a), HashBurst(a)
    inner.start_keyed(INNER_PAD)
    outer.drain_to(Arguments.mac)
    outer.start_keyed(OUTER_PAD)
    outer.finish_message(SHA256, [Arguments.mac], absorbed=SHA256.block_bytes)
    outer.drain_to(Arguments.mac)
    return inner.as_subroutine(), outer.as_subroutine()
