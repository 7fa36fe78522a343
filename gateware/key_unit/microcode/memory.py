"""Where things lie in a request's page, and in the vault."""

from gateware.contract import CHUNK_BYTES, HEADER_BYTES, Field, Format
from gateware.contract.formats import fixed_bytes, is_variable
from gateware.isa import LimitError
from gateware.key_unit.assembler import Region
from gateware.key_unit.entropy import WINDOW_WORDS
from gateware.key_unit.instructions import REPLY_OFFSET, TAIL_WORDS, VAULT
from gateware.key_unit.interfaces import WORD_BYTES

CHUNK_WORDS = CHUNK_BYTES // WORD_BYTES
HEADER = Region(0, HEADER_BYTES // WORD_BYTES)
REPLY_HEADER = Region(REPLY_OFFSET, len(HEADER))


def word(number: int) -> bytes:
    """As a record's operand ends."""
    return number.to_bytes(WORD_BYTES)


ZERO, ONE = word(0), word(1)


class Allocator:
    def __init__(self, start: int, end: int) -> None:
        self.used, self._end = start, end

    def __call__(self, words: int) -> Region:
        self.used += words
        if self.used > self._end:
            raise LimitError("a page of the key unit is too small")
        return Region(self.used - words, words)


class Vault:
    """Each word belongs to one lane, whose bursts therefore see it change all at once."""

    _take = Allocator(VAULT, VAULT + TAIL_WORDS)
    # The cipher lane's.
    loaded, current_id, previous_id = _take(1), _take(1), _take(1)
    wrapping_keys = Region(loaded.address, 3)
    offered, offer_key, offer_public = _take(1), _take(CHUNK_WORDS), _take(CHUNK_WORDS)
    offer = Region(offered.address, offer_public.end - offered.address)
    # The hash lane's.
    seeded, drbg_key, drbg_value, salt = _take(1), _take(CHUNK_WORDS), _take(CHUNK_WORDS), _take(2)


class Arguments:
    """Of the hash lane's subroutines, just below the reply."""

    _take = Allocator(REPLY_OFFSET - WINDOW_WORDS - 4 * CHUNK_WORDS, REPLY_OFFSET)
    noise, host_entropy, secret = _take(WINDOW_WORDS), _take(CHUNK_WORDS), _take(CHUNK_WORDS)
    seed = Region(noise.address, secret.end - noise.address)
    mac_key, mac = _take(CHUNK_WORDS), _take(CHUNK_WORDS)


def region_of(field: Field, base: int = 0) -> Region:
    return Region(base + field.offset // WORD_BYTES, field.size // WORD_BYTES)


def significant(region: Region, bits: int) -> Region:
    """The words at its end that a number of so many bits reaches."""
    return region[len(region) - -(-bits // (8 * WORD_BYTES)) :]


class Page:
    """A request's operands by name, and room for its work. The page was all zeros before."""

    def __init__(self, form: Format) -> None:
        self.form = form
        self.operand = {field.name: region_of(field) for field in form.operands}
        self._bits = {field.name: field.bits for field in form.operands}
        end = form.request_bytes(form.max_data_length) // WORD_BYTES
        if end > REPLY_OFFSET:
            raise LimitError(f"{form.op.name} on {form.algorithm.name} does not fit a page")
        used = fixed_bytes(form.operands) // WORD_BYTES
        self.padding = Region(used, 0 if is_variable(form.operands) else end - used)
        self.take = Allocator(end, Arguments.noise.address)

    def value(self, name: str) -> Region:
        return significant(self.operand[name], self._bits[name])

    def zeros(self, *names: str) -> list[Region]:
        """The record's padding, and that of these operands."""
        return [self.padding, *(self.operand[n][: -len(self.value(n))] for n in names)]
