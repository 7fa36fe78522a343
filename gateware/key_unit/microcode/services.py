"""Hashes and random bytes for the host."""

from functools import cache

from gateware.contract import Status
from gateware.contract.hashes import HASHES, SHA256, Hash
from gateware.key_unit.assembler import Assembler, Region
from gateware.key_unit.instructions import SPONGE, Entry, HashFeed, Opcode
from gateware.key_unit.interfaces import WORD_BYTES, Sha2Mode
from gateware.key_unit.microcode import port, randomness
from gateware.key_unit.microcode.hashing import MAX_PADDING_WORDS, HashBurst
from gateware.key_unit.microcode.memory import ZERO, Page, word
from gateware.key_unit.microcode.wrapping_keys import reporting_health


@cache
def partial_blocks(a: Assembler, most_words: int) -> Region:
    """A table by the data's words. Bit i is set unless they are some whole blocks of hash i."""

    def bits(size: int) -> int:
        return sum(1 << i for i, each in enumerate(HASHES) if not size or size % each.block_bytes)

    return a.constant(b"".join(word(bits(WORD_BYTES * n)) for n in range(most_words + 1)))


def hash_blocks(a: Assembler, page: Page) -> Entry:
    function, most_words = page.form.algorithm, page.form.max_data_length // WORD_BYTES
    assert isinstance(function, Hash)
    state, data = page.value("state"), Region(page.operand["data"].address, most_words)
    result = page.take(len(state))

    b = HashBurst(a)
    with b.shared() as passage:
        passage.check_zero(*page.zeros("state"))
        passage.index_data()
        passage.mask(port.header_word(data_length=WORD_BYTES - 1))
        passage.check(ZERO)
        passage.load(ZERO)
        passage.emit(Opcode.EQUAL, data[:MAX_PADDING_WORDS], indexed=1)
        passage.emit(Opcode.LOAD, partial_blocks(a, most_words)[0], indexed=1)
    b.mask(word(1 << HASHES.index(function)))
    b.check(ZERO)
    b.require(otherwise=port.refusal(a, Status.BAD_RECORD))

    for put in (HashBurst.drain_to, HashBurst.check_drained):  # twice: the hashes have no parity
        if function.is_sponge:
            b.load((function.block_bytes // WORD_BYTES).to_bytes(WORD_BYTES, "little"))
            b.start(SPONGE)
        else:
            b.start(Sha2Mode.SHA256 if function == SHA256 else Sha2Mode.SHA512)
        with b.shared() as passage:
            passage.index_data()
            passage.feed(state, HashFeed.WORD)
            passage.emit(Opcode.LOAD, data[0], counted=1, feed=1, command=HashFeed.WORD)
            passage.finish()
            put(passage, result)
    done = port.completion(a, page.form, {"state": result})
    return b.then(done, otherwise=port.refusal(a, Status.FAULT))


def random_bytes(a: Assembler, page: Page) -> Entry:
    health, output = page.take(1), page.take(page.form.results[-1].size // WORD_BYTES)
    b = HashBurst(a)
    randomness.generate(b, page.operand["entropy"], output)
    done = port.completion(a, page.form, {"health": health, "random": output})
    return reporting_health(b, health, done)
