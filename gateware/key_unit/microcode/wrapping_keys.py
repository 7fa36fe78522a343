"""How wrapping keys come and go: the card's offer, HPKE (RFC 9180), and what the host may see."""

import hmac

from gateware.contract import Status, wrapping
from gateware.key_unit.assembler import Assembler, Region, Reversed
from gateware.key_unit.instructions import Entry, HashDrain
from gateware.key_unit.interfaces import WORD_BYTES, SivCommand, Slot
from gateware.key_unit.microcode import port, randomness
from gateware.key_unit.microcode.cipher import BLOCK_WORDS, IDS, CipherBurst
from gateware.key_unit.microcode.hashing import HashBurst, Part
from gateware.key_unit.microcode.memory import CHUNK_WORDS, ONE, ZERO, Arguments, Page, Vault

KEY_WORDS = wrapping.WRAPPING_KEY_BYTES // WORD_BYTES
KEM, KDF, AEAD = (n.to_bytes(2) for n in (wrapping.HPKE_KEM, wrapping.HPKE_KDF, wrapping.HPKE_AEAD))
OF_KEM, OF_SUITE = b"HPKE-v1KEM" + KEM, b"HPKE-v1HPKE" + KEM + KDF + AEAD
KEY_SCHEDULE_CONTEXT = b"\0" + b"".join(
    hmac.digest(b"", OF_SUITE + labelled, "sha256")
    for labelled in (b"psk_id_hash", b"info_hash" + wrapping.HPKE_INFO)
)


def export(b: HashBurst, shared: Region, sender: Region, receiver: Region, key: Region) -> None:
    """Decap, KeySchedule and Export. Each step's output is the next one's HMAC key."""
    chunk = (CHUNK_WORDS * WORD_BYTES).to_bytes(2)
    steps: list[list[Part]] = [
        [OF_KEM + b"eae_prk", Reversed(shared)],
        [chunk + OF_KEM + b"shared_secret", Reversed(sender), Reversed(receiver), b"\1"],
        [OF_SUITE + b"secret"],
        [chunk + OF_SUITE + b"exp" + KEY_SCHEDULE_CONTEXT + b"\1"],
    ]
    b.clear(Arguments.mac_key)
    for message in steps:
        b.hmac(*message)
        b.copy(Arguments.mac, Arguments.mac_key)
    info = wrapping.WRAPPING_KEY_BYTES.to_bytes(2) + OF_SUITE + b"sec"
    first, second = key[:CHUNK_WORDS], key[CHUNK_WORDS:]
    b.hmac(info + b"\1")
    b.copy(Arguments.mac, first)
    b.hmac(first, info + b"\2")
    b.copy(Arguments.mac, second)


def offer(a: Assembler, page: Page) -> Entry:
    key, blind = page.take(CHUNK_WORDS), page.take(CHUNK_WORDS)
    public = port.reply_of(page.form)["x"]

    keeping = CipherBurst(a)
    keeping.clear(Vault.offered)
    keeping.copy(key, Vault.offer_key)
    keeping.copy(public, Vault.offer_public)
    keeping.copy(ONE, Vault.offered)
    kept = keeping.then(port.completion(a, page.form, {"x": public}))

    b = HashBurst(a)
    randomness.generate(b, page.operand["entropy"], key, blind)
    return b.then(port.subtask(a, page.form, {"key": key, "blind": blind}, kept))


def installing(a: Assembler, page: Page, offered: Region, transport_key: Region) -> Entry:
    """A seal that does not open changes nothing. Nor does one whose offer has ended meanwhile."""
    keys, siv, ciphertext = (page.take(n) for n in (2 * KEY_WORDS, BLOCK_WORDS, BLOCK_WORDS))
    b = CipherBurst(a)
    b.check_equal(Vault.offered, ONE)
    b.check_equal(Vault.offer_public, offered)
    b.give(transport_key, SivCommand.KEY, Slot.TRANSPORT)
    b.decrypt(
        Slot.TRANSPORT, wrapping.SEAL_CONTEXT, page.value("siv"), page.operand["sealed"], keys
    )
    b.give(ZERO * KEY_WORDS, SivCommand.KEY, Slot.TRANSPORT)
    b.require(otherwise=port.refusal(a, Status.BAD_SEAL))

    b.clear(Vault.offer)
    for put in (b.store, b.check):  # twice, or after a flip the card could hold a key of its own
        for slot, key in zip(IDS, (keys[:KEY_WORDS], keys[KEY_WORDS:]), strict=True):
            b.give(key, SivCommand.KEY, slot)
            b.encrypt(slot, wrapping.ID_CONTEXT, ZERO * BLOCK_WORDS, siv, ciphertext)
            b.load(ciphertext[0])
            put(IDS[slot])
    b.require(otherwise=erasing(a, port.refusal(a, Status.FAULT)))
    b.copy(ONE, Vault.loaded)
    return b.then(port.completion(a, page.form, {}))


def load(a: Assembler, page: Page) -> Entry:
    key, public, blind = (page.take(CHUNK_WORDS) for _ in range(3))
    sender, entropy = page.operand["x"], page.operand["entropy"]
    transport_key = page.take(KEY_WORDS)

    deriving = HashBurst(a)
    export(deriving, port.reply_of(page.form)["x"], sender, public, transport_key)
    deriving.copy(Arguments.mac_key, Arguments.secret)  # brings in the sealer's entropy
    randomness.generate(deriving, entropy)
    derived = deriving.then(installing(a, page, public, transport_key))

    blinding = HashBurst(a)
    randomness.generate(blinding, entropy, blind)
    operands: port.Values = {"key": key, "x": sender, "y": ZERO, "blind": blind}
    blinded = blinding.then(port.subtask(a, page.form, operands, derived))

    b = CipherBurst(a)
    b.check_zero(*page.zeros("siv"))
    b.require(otherwise=port.refusal(a, Status.BAD_RECORD))
    b.check_equal(Vault.offered, ONE)
    b.require(otherwise=port.refusal(a, Status.BAD_SEAL))
    b.copy(Vault.offer_key, key)
    b.copy(Vault.offer_public, public)
    return b.then(blinded)


def erasing(a: Assembler, then: Entry) -> Entry:
    b = CipherBurst(a)
    b.feed_accumulator(SivCommand.ERASE)
    b.forget()  # the cipher takes this once it has erased
    b.clear(Vault.wrapping_keys)
    b.clear(Vault.offer)
    return b.then(then)


def erase(a: Assembler, page: Page) -> Entry:
    b = CipherBurst(a)
    b.check_zero(*page.zeros())
    b.require(otherwise=port.refusal(a, Status.BAD_RECORD))
    return b.jump(erasing(a, port.completion(a, page.form, {})))


def reporting_health(b: HashBurst, health: Region, then: Entry) -> Entry:
    b.drain_to(health, HashDrain.HEALTH)
    b.check_drained(health, HashDrain.HEALTH)
    return b.then(then, otherwise=port.refusal(b.assembler, Status.FAULT))


def status(a: Assembler, page: Page) -> Entry:
    health, copy = page.take(1), page.take(len(Vault.wrapping_keys))
    results = dict(zip(("loaded", "current_id", "previous_id"), copy, strict=True))
    done = port.completion(a, page.form, results | {"health": health})

    b = CipherBurst(a)
    b.check_zero(*page.zeros())
    b.require(otherwise=port.refusal(a, Status.BAD_RECORD))
    b.copy(Vault.wrapping_keys, copy)
    b.check_equal(Vault.wrapping_keys, copy)
    return b.then(reporting_health(HashBurst(a), health, done), port.refusal(a, Status.FAULT))
