"""Opening, making and moving the blobs of any algorithm.

A key is in the clear only in its request's page and in a job for the processor. No burst sends it,
or a nonce, to the host.
"""

from collections.abc import Sequence

from gateware.contract import Op, Size, Status
from gateware.contract.hashes import SHA256
from gateware.contract.wrapping import Use
from gateware.key_unit.assembler import Assembler, Region
from gateware.key_unit.instructions import Entry, Opcode
from gateware.key_unit.interfaces import WORD_BITS, Slot
from gateware.key_unit.microcode import port
from gateware.key_unit.microcode.cipher import (
    BLOCK_WORDS,
    Blob,
    CipherBurst,
    all_but,
    label_start,
    unwrapping,
    wrap,
)
from gateware.key_unit.microcode.hashing import HashBurst
from gateware.key_unit.microcode.memory import CHUNK_WORDS, ONE, ZERO, Arguments, Page, Vault

OPERATION_OF = {Use.SIGN: Op.SIGN_WRAPPED, Use.DERIVE: Op.ECDH_WRAPPED}


def key_words(page: Page) -> int:
    return page.form.algorithm.operand_bits(Size.CIPHERTEXT) // WORD_BITS


def blob_in(page: Page) -> Blob:
    return Blob(page.operand["label"], page.value("siv"), page.operand["encrypted_key"])


def checked_opening(a: Assembler, page: Page, key: Region, use: int, *short: str) -> CipherBurst:
    """Opens the request's blob, or refuses it with the cause."""
    b, blob = CipherBurst(a), blob_in(page)
    with b.shared() as passage:
        passage.check_zero(*page.zeros("siv", *short))
        passage.require(otherwise=port.refusal(a, Status.BAD_RECORD))
        passage.call(unwrapping(a, blob, key))
    b.check_label(blob.label, page.form.algorithm, use)
    b.require(otherwise=port.refusal(a, Status.WRONG_USE))
    return b


def opening(a: Assembler, page: Page, key: Region, use: Use, then: Entry) -> Entry:
    """A key of one chunk has little time, so the current wrapping key is tried with no branch."""
    b, blob = CipherBurst(a), blob_in(page)
    checked = checked_opening(a, page, key, use, "fresh").then(then)
    if len(key) > CHUNK_WORDS:
        return checked

    def check_request() -> None:
        b.check_zero(*page.zeros("siv", "fresh"))
        b.check_equal(Vault.loaded, ONE)
        b.check_equal(blob.id, Vault.current_id)
        b.check_label(blob.label, page.form.algorithm, use)

    b.decrypt(Slot.CURRENT, blob.label, blob.siv, blob.encrypted_key, key, check_request)
    return b.then(then, otherwise=checked)


def check_uses(b: HashBurst, page: Page) -> None:
    """Of a new key: some of those that its algorithm has."""
    uses, algorithm = page.value("uses"), page.form.algorithm
    possible = sum(use for use, op in OPERATION_OF.items() if op.definition.serves(algorithm))
    with b.shared() as passage:
        passage.check_zero(*page.zeros("uses"))
        passage.load(ZERO)
        passage.emit(Opcode.BELOW, uses)
        passage.load(uses)
        passage.mask(all_but(label_start(uses=possible)))
        passage.check(ZERO)
    b.require(otherwise=port.refusal(b.assembler, Status.BAD_RECORD))


def labelling(b: HashBurst, page: Page, blob: Blob, public: Sequence[Region], then: Entry) -> Entry:
    """All of the label but the wrapping key's id."""
    for put in (HashBurst.store, HashBurst.check):  # twice, as nothing else would show a flip
        b.load(page.value("uses"))
        b.xor(label_start(page.form.algorithm))
        put(b, blob.label[0])
        with b.shared() as passage:
            passage.start_sha256()
            passage.finish_message(SHA256, public)
            passage.drain_to(Arguments.mac)
        with b.shared() as passage:
            for word, place in zip(Arguments.mac, blob.fingerprint, strict=False):
                passage.load(word)
                put(passage, place)
    return b.then(then, otherwise=port.refusal(b.assembler, Status.FAULT))


def sealing(a: Assembler, page: Page, key: Region, results: port.Values) -> tuple[Blob, Entry]:
    """Room for a new blob, and the burst that completes and sends it once it has its label."""
    b, blob = CipherBurst(a), Blob(*map(page.take, (CHUNK_WORDS, BLOCK_WORDS, len(key))))
    wrap(b, blob, key)
    done = port.completion(a, page.form, {**vars(blob), **results})
    return blob, b.then(done, otherwise=port.refusal(a, Status.FAULT))


def rewrap(a: Assembler, page: Page) -> Entry:
    blob, key = blob_in(page), page.take(key_words(page))
    b = checked_opening(a, page, key, use=0)
    wrap(b, blob, key)
    return b.then(port.completion(a, page.form, vars(blob)), port.refusal(a, Status.FAULT))
