"""Bursts of the cipher lane: AES-SIV (RFC 5297) under the wrapping keys, and blobs' labels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from gateware.contract import Algorithm, Status, wrapping
from gateware.key_unit.assembler import Assembler, Burst, Region, Source, Words
from gateware.key_unit.instructions import LOOP_WORDS, Entry, Opcode, Station
from gateware.key_unit.interfaces import WORD_BYTES, SivCommand, Slot
from gateware.key_unit.microcode.memory import ONE, Vault
from gateware.key_unit.microcode.port import refusal
from gateware.key_unit.siv import OUTPUT_WORDS

BLOCK_WORDS = wrapping.BLOCK_BYTES // WORD_BYTES
assert LOOP_WORDS == OUTPUT_WORDS  # what the cipher takes before it must be drained
IDS = {Slot.CURRENT: Vault.current_id, Slot.PREVIOUS: Vault.previous_id}
LABEL_BYTES = dict(wrapping.LABEL)


def label_start(algorithm: Algorithm | None = None, uses: int = 0) -> bytes:
    """A label's first word. Without an algorithm, only its uses."""
    numbers = {"version": wrapping.BLOB_VERSION, "algorithm": algorithm.id} if algorithm else {}
    numbers["uses"] = uses
    fields = ("version", "algorithm", "uses")
    return b"".join(numbers.get(name, 0).to_bytes(LABEL_BYTES[name]) for name in fields)


def all_but(bits: bytes) -> bytes:
    return bytes(byte ^ 0xFF for byte in bits)


@dataclass(frozen=True)
class Blob:
    label: Region
    siv: Region
    encrypted_key: Region

    @property
    def id(self) -> Region:
        return self.label[1]

    @property
    def fingerprint(self) -> Region:
        return self.label[2:]


def command(kind: SivCommand, slot: Slot, last: bool = False) -> int:
    return kind | slot << 3 | last << 5


class CipherBurst(Burst):
    lane = Station.CIPHER

    def give(self, source: Source, kind: SivCommand, slot: Slot, ends: bool = False) -> None:
        words = self.words(source)
        self.feed(words[:-1] if ends else words, command(kind, slot))
        if ends:
            self.feed(words[-1], command(kind, slot, last=True))

    def forget(self) -> None:
        self.feed_accumulator(SivCommand.FORGET)

    def encrypt(
        self, slot: Slot, associated: Source, plain: Source, siv: Region, out: Region
    ) -> None:
        self.give(associated, SivCommand.ASSOCIATED, slot, ends=True)
        self.give(plain, SivCommand.PLAINTEXT, slot, ends=True)
        self.drain_to(siv)
        self._crypt(slot, siv, self.words(plain), out)
        self.forget()

    def decrypt(
        self,
        slot: Slot,
        associated: Source,
        siv: Region,
        encrypted: Region,
        out: Region,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> None:
        """Checks the IV against the plaintext in memory, so a flip on its way there shows too."""

        def fill_the_wait() -> None:
            self.give(associated, SivCommand.ASSOCIATED, slot, ends=True)
            meanwhile()

        self._crypt(slot, siv, encrypted, out, fill_the_wait)
        self.give(out, SivCommand.PLAINTEXT, slot, ends=True)
        self.check_drained(siv)
        self.forget()

    def check_label(self, label: Region, algorithm: Algorithm, use: int) -> None:
        """Its version and its algorithm, and that it permits the use, if one is given."""
        self.load(label[0])
        self.mask(all_but(label_start(uses=sum(wrapping.Use) - use)))
        self.check(label_start(algorithm, use))

    def require_wrapping_key(self) -> None:
        self.check_equal(Vault.loaded, ONE)
        self.require(otherwise=refusal(self.assembler, Status.NO_WRAPPING_KEY))

    def _crypt(
        self,
        slot: Slot,
        siv: Region,
        source: Words,
        out: Region,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> None:
        if len(source) <= LOOP_WORDS:
            self.give(siv, SivCommand.COUNTER, slot)
            self.give(source, SivCommand.CRYPT, slot)
            meanwhile()
            self.drain_to(out)
            return
        meanwhile()
        self.give(siv, SivCommand.COUNTER, slot)
        with self.loop(out):
            crypt = command(SivCommand.CRYPT, slot)
            self.emit(Opcode.LOAD, source[:LOOP_WORDS], indexed=1, feed=1, command=crypt)
            self.emit(Opcode.DRAIN, out[:LOOP_WORDS], indexed=1, store=1)


@cache
def unwrapping(a: Assembler, blob: Blob, key: Region) -> Entry:
    """A subroutine, which returns only if one of the wrapping keys opens the blob."""
    otherwise = refusal(a, Status.WRONG_WRAPPING_KEY)
    for slot in (Slot.PREVIOUS, Slot.CURRENT):
        b = CipherBurst(a)
        if slot == Slot.CURRENT:  # where it starts
            b.require_wrapping_key()
        b.check_equal(blob.id, IDS[slot])
        b.require(otherwise)
        b.decrypt(slot, blob.label, blob.siv, blob.encrypted_key, key)
        b.require(otherwise=refusal(a, Status.BAD_BLOB))
        otherwise = b.as_subroutine()
    return otherwise


def wrap(b: CipherBurst, blob: Blob, key: Region) -> None:
    """Countermeasure BLOB_CHECK: a faulty blob would lose its key, and could betray the cipher's.

    So it is opened again over its key, and the checks are left for the caller to act on.
    """
    with b.shared() as s:
        s.require_wrapping_key()
        s.copy(Vault.current_id, blob.id)
        s.encrypt(Slot.CURRENT, blob.label, key, blob.siv, blob.encrypted_key)
        s.decrypt(Slot.CURRENT, blob.label, blob.siv, blob.encrypted_key, key)
        s.check_equal(blob.id, Vault.current_id)
