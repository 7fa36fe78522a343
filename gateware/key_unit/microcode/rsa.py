"""Wrapped RSA keys. The host makes them, and pads what they sign."""

from gateware.contract import Op
from gateware.contract.wrapping import Use
from gateware.key_unit.assembler import Assembler
from gateware.key_unit.instructions import Entry
from gateware.key_unit.microcode import port, randomness
from gateware.key_unit.microcode.blobs import check_uses, key_words, labelling, opening, sealing
from gateware.key_unit.microcode.hashing import HashBurst
from gateware.key_unit.microcode.memory import CHUNK_WORDS, Page


def sign(a: Assembler, page: Page) -> Entry:
    key, blind, block = page.take(key_words(page)), page.take(CHUNK_WORDS), page.operand["input"]
    b = HashBurst(a)
    ends = [each[-CHUNK_WORDS:] for each in (key, block)]  # so that one block holds all
    randomness.hedge(b, page.form, [*ends, page.value("fresh")], blind)
    operands = {"key": key, "input": block, "blind": blind}
    hedging = b.then(port.job(a, page.form, operands, page.take.used))
    return opening(a, page, key, Use.SIGN, hedging)


def import_key(a: Assembler, page: Page) -> Entry:
    """Whoever imports a key knows it, and so may as well state its modulus."""
    b = HashBurst(a)
    check_uses(b, page)
    blob, sealed = sealing(a, page, page.operand["key"], {})
    return labelling(b, page, blob, [page.operand["modulus"]], sealed)


OPERATIONS = {Op.SIGN_WRAPPED: sign, Op.WRAP: import_key}
