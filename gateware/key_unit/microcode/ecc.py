"""Wrapped keys for ECDSA and ECDH. The processor does the same work as for plain ones."""

from gateware.contract import Op
from gateware.contract.curves import Curve
from gateware.contract.wrapping import Use
from gateware.key_unit.assembler import Assembler, Region
from gateware.key_unit.instructions import Entry
from gateware.key_unit.microcode import port, randomness
from gateware.key_unit.microcode.blobs import check_uses, key_words, labelling, opening, sealing
from gateware.key_unit.microcode.hashing import HashBurst
from gateware.key_unit.microcode.memory import CHUNK_WORDS, Page, significant


def curve_of(page: Page) -> Curve:
    assert isinstance(page.form.algorithm, Curve)
    return page.form.algorithm


def sign(a: Assembler, page: Page) -> Entry:
    curve, digest = curve_of(page), page.operand["digest"]
    key, nonce, blind = (page.take(n) for n in (key_words(page), key_words(page), CHUNK_WORDS))
    scalar = significant(nonce, curve.order_bits)
    operands = {"key": key, "nonce": nonce, "digest": digest, "blind": blind}

    b = HashBurst(a)
    mark, drawn = b.mark(), Region(scalar.address, blind.end - scalar.address)
    randomness.hedge(b, page.form, [key, digest, page.value("fresh")], drawn)
    randomness.accept_scalar(b, curve, scalar[0], mark, randomness.RARE_BITS)
    hedging = b.then(port.job(a, page.form, operands, page.take.used))
    return opening(a, page, key, Use.SIGN, hedging)


def agree(a: Assembler, page: Page) -> Entry:
    key, blind = page.take(key_words(page)), page.take(CHUNK_WORDS)
    b = HashBurst(a)
    randomness.hedge(b, page.form, [key, page.operand["x"], page.value("fresh")], blind)
    operands = page.operand | {"key": key, "blind": blind}
    hedging = b.then(port.job(a, page.form, operands, page.take.used))
    return opening(a, page, key, Use.DERIVE, hedging)


def new_key(a: Assembler, page: Page, key: Region, blind: Region) -> Entry:
    """The processor derives the public key. Its reply leads to the label, and then to the blob."""
    point = port.reply_of(page.form)
    blob, sealed = sealing(a, page, key, point)
    labelled = labelling(HashBurst(a), page, blob, list(point.values()), sealed)
    return port.subtask(a, page.form, {"key": key, "blind": blind}, labelled)


def generate(a: Assembler, page: Page) -> Entry:
    b, key, blind = HashBurst(a), page.take(key_words(page)), page.take(CHUNK_WORDS)
    check_uses(b, page)
    randomness.generate_key(b, curve_of(page), page.operand["entropy"], key, blind)
    return b.then(new_key(a, page, key, blind))


def import_key(a: Assembler, page: Page) -> Entry:
    b = HashBurst(a)
    check_uses(b, page)
    return b.then(new_key(a, page, page.operand["key"], page.operand["blind"]))


OPERATIONS = {
    Op.SIGN_WRAPPED: sign,
    Op.ECDH_WRAPPED: agree,
    Op.GENERATE: generate,
    Op.WRAP: import_key,
}
