"""Wrapped Ed25519 keys (RFC 8032). The hash lane hashes, and the processor does the arithmetic.

Countermeasure DOUBLE_HASH: signing is deterministic, so two signatures that differ by one fault
give the key away. Every hash is therefore computed twice, from words that have parity.
"""

from dataclasses import dataclass

from gateware.contract import Op, Status
from gateware.contract.curves import ED25519
from gateware.contract.hashes import SHA512
from gateware.contract.wrapping import Use
from gateware.key_unit.assembler import Assembler, Region, Reversed
from gateware.key_unit.instructions import PAGE_WORDS, Entry
from gateware.key_unit.interfaces import WORD_BYTES, Sha2Mode
from gateware.key_unit.microcode import port, randomness
from gateware.key_unit.microcode.blobs import check_uses, key_words, labelling, opening, sealing
from gateware.key_unit.microcode.hashing import SHA512_WORDS, HashBurst
from gateware.key_unit.microcode.memory import CHUNK_WORDS, Allocator, Page

SCALAR_BYTES = CHUNK_WORDS * WORD_BYTES
# Pruning keeps the bits from the cofactor's up to below the top one, and sets that.
TOP_BIT = 1 << ED25519.bits - 1
KEPT, SET = (n.to_bytes(SCALAR_BYTES, "little") for n in (TOP_BIT - ED25519.cofactor, TOP_BIT))


@dataclass(frozen=True)
class ExpandedKey:
    """What a blob holds: three strings."""

    words: Region

    @property
    def scalar(self) -> Region:
        return self.words[:CHUNK_WORDS]

    @property
    def prefix(self) -> Region:
        return self.words[CHUNK_WORDS:SHA512_WORDS]

    @property
    def public(self) -> Region:
        return self.words[SHA512_WORDS:]


def sign(a: Assembler, page: Page) -> Entry:
    """The longest message leaves only the words behind the reply, and those of the opened blob."""
    data, fault = page.operand["data"], port.refusal(a, Status.FAULT)
    r = port.reply_of(page.form, Op.KEYGEN)["point"]
    take = Allocator(r.end, PAGE_WORDS)
    key, nonce, blind = ExpandedKey(take(key_words(page))), take(SHA512_WORDS), take(CHUNK_WORDS)
    challenge = page.operand["encrypted_key"][:SHA512_WORDS]

    b = HashBurst(a)
    b.digest_twice([Reversed(r), key.public], data, challenge)
    numbers = {"key": key.scalar, "nonce": nonce, "digest": challenge}
    operands: port.Values = {name: Reversed(each) for name, each in numbers.items()} | {"r": r}
    responding = b.then(port.job(a, page.form, operands, PAGE_WORDS), fault)

    b = HashBurst(a)
    b.check_padding(data, unused=blind[0])
    b.require(otherwise=port.refusal(a, Status.BAD_RECORD))
    randomness.hedge(b, page.form, [key.prefix, page.value("fresh")], blind)
    b.digest_twice([key.prefix], data, nonce)
    operands = {"key": Reversed(nonce), "blind": blind}
    committing = b.then(port.subtask(a, page.form, operands, responding, Op.KEYGEN), fault)
    return opening(a, page, key.words, Use.SIGN, committing)


def expand(b: HashBurst, seed: Region, key: ExpandedKey) -> None:
    for put in (HashBurst.store, HashBurst.check):
        b.start(Sha2Mode.NEW_SHA512)
        b.finish_message(SHA512, [seed])
        with b.shared() as passage:
            for index, place in enumerate(key.words[:SHA512_WORDS]):
                passage.drain()
                if index in (0, CHUNK_WORDS - 1):
                    passage.mask(KEPT[index * WORD_BYTES :][:WORD_BYTES])
                    passage.xor(SET[index * WORD_BYTES :][:WORD_BYTES])
                put(passage, place)


def new_key(b: HashBurst, page: Page, key: ExpandedKey, seed: Region, blind: Region) -> Entry:
    """The processor derives the public key, which joins the other two strings in the blob."""
    a, point = b.assembler, port.reply_of(page.form)["point"]
    blob, sealed = sealing(a, page, key.words, {"point": point})
    completing = HashBurst(a)
    with completing.shared() as passage:
        passage.copy(Reversed(point), key.public)
        passage.check_equal(Reversed(point), key.public)
    labelled = labelling(completing, page, blob, [point], sealed)

    expand(b, seed, key)
    deriving = port.subtask(a, page.form, {"key": Reversed(key.scalar), "blind": blind}, labelled)
    return b.then(deriving, otherwise=port.refusal(a, Status.FAULT))


def generate(a: Assembler, page: Page) -> Entry:
    b, key = HashBurst(a), ExpandedKey(page.take(key_words(page)))
    seed, blind = page.take(CHUNK_WORDS), page.take(CHUNK_WORDS)
    check_uses(b, page)
    randomness.generate(b, page.operand["entropy"], seed, blind)
    return new_key(b, page, key, seed, blind)


def import_key(a: Assembler, page: Page) -> Entry:
    b, key = HashBurst(a), ExpandedKey(page.take(key_words(page)))
    check_uses(b, page)
    return new_key(b, page, key, page.operand["seed"], page.operand["blind"])


OPERATIONS = {Op.SIGN_WRAPPED: sign, Op.GENERATE: generate, Op.WRAP: import_key}
