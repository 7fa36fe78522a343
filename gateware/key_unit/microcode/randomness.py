"""The random generator, and the secrets that are drawn from it: keys, nonces and blinding values.

The generator is SP 800-90A's HMAC_DRBG with SHA-256. Each use reseeds it with a window of noise and
the host's bytes. Its first output then renews the salt of the nonces.
"""

from collections.abc import Sequence
from functools import cache

from gateware.contract import Family, Format
from gateware.contract.curves import Curve
from gateware.contract.hashes import SHA512
from gateware.key_unit.assembler import Assembler, Region
from gateware.key_unit.instructions import Entry, HashDrain, Opcode
from gateware.key_unit.interfaces import WORD_BITS, WORD_BYTES, Sha2Mode
from gateware.key_unit.microcode.hashing import SHA512_WORDS, HashBurst, Part, Special
from gateware.key_unit.microcode.memory import (
    CHUNK_WORDS,
    ONE,
    Arguments,
    Vault,
    significant,
    word,
)

# The processor refuses a nonce that is out of range. If that is rarer than this, the host retries.
RARE_BITS = 30


def advance(b: HashBurst) -> None:
    b.hmac(Vault.drbg_value)
    b.copy(Arguments.mac, Vault.drbg_value)


def update(b: HashBurst, *data: Part) -> None:
    for separator in (b"\0", b"\1") if data else (b"\0",):
        b.hmac(Vault.drbg_value, separator, *data)
        b.copy(Arguments.mac, Arguments.mac_key)
        advance(b)


@cache
def generator_steps(a: Assembler) -> tuple[Entry, Entry, Entry]:
    """The subroutines that reseed, leave the next chunk in Arguments.mac, and end a use."""
    reseed, instantiate, opening, step, closing = (HashBurst(a) for _ in range(5))
    reseed.drain_to(Arguments.noise, HashDrain.NOISE)
    reseed.copy(Vault.drbg_key, Arguments.mac_key)
    update(reseed, Arguments.seed)
    advance(reseed)
    reseed.copy(Arguments.mac[: len(Vault.salt)], Vault.salt)
    reseeding = reseed.as_subroutine()

    instantiate.load(b"\1" * WORD_BYTES)
    instantiate.store(Vault.drbg_value)
    instantiate.copy(ONE, Vault.seeded)
    opening.check_equal(Vault.seeded, ONE)
    opening.require(otherwise=instantiate.jump(reseeding))

    advance(step)
    update(closing)
    closing.copy(Arguments.mac_key, Vault.drbg_key)
    return opening.jump(reseeding), step.as_subroutine(), closing.as_subroutine()


def generate(b: HashBurst, host_entropy: Region, *outputs: Region) -> None:
    """Each output takes whole chunks, and a shorter one the end of its first."""
    opening, step, closing = generator_steps(b.assembler)
    with b.shared() as passage:
        passage.copy(host_entropy, Arguments.host_entropy)
    b.call(opening)
    for output in outputs:
        for end in reversed(range(len(output), 0, -CHUNK_WORDS)):
            chunk = output[max(end - CHUNK_WORDS, 0) : end]
            b.call(step)
            with b.shared() as passage:
                passage.copy(Arguments.mac[-len(chunk) :], chunk)
    b.call(closing)


def accept_scalar(b: HashBurst, curve: Curve, top: Region, mark: int, negligible_bits: int) -> None:
    """Rejection sampling, as in FIPS 186-5: a candidate that is too large is drawn again.

    Comparing the top word with the order's leaves out under 2^-63 of the range. How often that
    repeats says nothing of the candidate that is kept.
    """
    top_bits = (curve.order_bits - 1) % WORD_BITS + 1
    if top_bits < WORD_BITS:
        b.load(top)
        b.mask(word((1 << top_bits) - 1))
        b.store(top)
    too_large = (1 << curve.order_bits) - curve.n
    if too_large.bit_length() > curve.order_bits - negligible_bits:
        if top_bits < WORD_BITS:
            raise ValueError(f"{curve.name}: its order's top word is too short to compare")
        b.load(top)
        b.emit(Opcode.BELOW, word(curve.n >> (curve.order_bits - WORD_BITS)))
        b.repeat_on_failure(mark)


def generate_key(b: HashBurst, curve: Curve, entropy: Region, key: Region, blind: Region) -> None:
    if curve.family == Family.MONTGOMERY:
        generate(b, entropy, key, blind)
        return
    mark, scalar = b.mark(), significant(key, curve.order_bits)
    generate(b, entropy, scalar, blind)
    accept_scalar(b, curve, scalar[0], mark, negligible_bits=WORD_BITS)


def hedge(b: HashBurst, form: Format, inputs: Sequence[Region], output: Region) -> None:
    """Countermeasure HEDGED_NONCE: SHA-512 of the inputs, the salt, a counter and a domain.

    The inputs are the key, what it is used on, and the host's fresh bytes. So with both generators
    stuck, the output still differs and is secret. For P-256 all this fits one block.
    """
    for index, start in enumerate(range(0, len(output), SHA512_WORDS)):
        domain = b"eccp" + bytes([form.op, form.algorithm.id, index])
        part = output[start : start + SHA512_WORDS]
        b.start(Sha2Mode.NEW_SHA512)
        b.finish_message(SHA512, [*inputs, Vault.salt, Special.COUNTER, domain])
        b.drain_to(part)
        b.drain(words=SHA512_WORDS - len(part))
