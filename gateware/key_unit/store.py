"""The pages and the constants, with one read and one write in each cycle."""

from collections.abc import Sequence

from litex.gen import LiteXModule, reverse_bytes
from migen import READ_FIRST, Cat, If, Memory, Mux, Record, Signal, log2_int

from gateware.key_unit.instructions import (
    BODY_WORDS,
    OFFSET_BITS,
    PAGE_BITS,
    TAIL_WORDS,
    VAULT,
    VAULT_PAGE,
)
from gateware.key_unit.interfaces import WORD_BITS
from gateware.processor.parity import parity, rom_word
from gateware.processor.pipeline import Value, data_register, registered

PLACE_BITS = OFFSET_BITS + PAGE_BITS  # an offset, and then its page
STORE_WORDS = BODY_WORDS << PAGE_BITS
VAULT_ROW = STORE_WORDS - TAIL_WORDS
READ_CYCLES = 3  # from a grant to `word`
STORED_BITS = WORD_BITS + 1

READ = [("valid", 1), ("granted", 1), ("place", PLACE_BITS), ("constant", 1), ("reversed", 1)]
WRITE = [("valid", 1), ("granted", 1), ("place", PLACE_BITS), ("data", WORD_BITS)]


def place_of(address: Value, context: Value) -> Value:
    """Where an instruction's address lies. A constant's page means nothing."""
    page = Mux(address & VAULT == VAULT, VAULT_PAGE, context)
    return Cat(address[:OFFSET_BITS], page[:PAGE_BITS])


def row_of(place: Value) -> Value:
    """Where a place lies in the memory."""
    offset, page = place[:OFFSET_BITS], place[OFFSET_BITS:]
    in_tail = Cat(offset[: log2_int(TAIL_WORDS)], page, VAULT_PAGE)
    return Mux(offset[-1], in_tail, Cat(offset[:-1], page))


def rom(words: Sequence[int], width: int, name: str) -> Memory:
    """Each word has a parity bit on top."""
    depth = 1 << (len(words) - 1).bit_length()
    contents = [rom_word(word, width) for word in words] + [0] * (depth - len(words))
    return Memory(width + 1, depth, init=contents, name=name)


class Store(LiteXModule):
    """Ports are served in the order of their lists. `word` has parity, and is 0 between reads.

    The first writer is the intake, which brings the parity of what its checksum saw.
    """

    def __init__(
        self,
        constants: Sequence[int],
        readers: Sequence[Record],
        writers: Sequence[Record],
        first_parity: Value,
    ) -> None:
        self.word = data_register(STORED_BITS, "store_word")

        self.pages = Memory(STORED_BITS, STORE_WORDS, name="key_unit_pages")
        self.constants = rom(constants, WORD_BITS, "key_unit_constants")
        writer = self.pages.get_port(write_capable=True, mode=READ_FIRST)
        reader, constant = (m.get_port(mode=READ_FIRST) for m in (self.pages, self.constants))
        self.specials += writer, reader, constant

        reading, (place, *kind) = self._choose(readers, ("place", "constant", "reversed"))
        has_word, is_constant, is_reversed = (
            registered(self, each, "store_read") for each in (reading, *kind)
        )
        self.comb += reader.adr.eq(row_of(place)), constant.adr.eq(place)
        backwards = Cat(reverse_bytes(reader.dat_r[:WORD_BITS]), reader.dat_r[WORD_BITS:])
        word = Mux(is_constant, constant.dat_r, Mux(is_reversed, backwards, reader.dat_r))
        self.sync += If(has_word, self.word.eq(word)).Else(self.word.eq(0))

        writing, (place, data) = self._choose(writers, ("place", "data"))
        is_first, given = (
            registered(self, v, "store_given") for v in (writers[0].valid, first_parity)
        )
        self.comb += [
            writer.we.eq(writing),
            writer.adr.eq(row_of(place)),
            writer.dat_w.eq(Cat(data, Mux(is_first, given, parity(self, data)))),
        ]
        self.datapath = {self.word, data, given}

    def _choose(self, ports: Sequence[Record], names: Sequence[str]) -> tuple[Signal, list[Signal]]:
        """A cycle later: whether any port was valid, and the fields of the first that was."""
        active = Signal(name="store_active")
        fields = [data_register(len(getattr(ports[0], n)), f"store_{n}") for n in names]
        self.sync += active.eq(Cat(*(port.valid for port in ports)) != 0)
        self.sync += [field.eq(0) for field in fields]
        for i, port in reversed(list(enumerate(ports))):
            self.comb += port.granted.eq(Cat(0, *(other.valid for other in ports[:i])) == 0)
            self.sync += If(
                port.valid, [f.eq(getattr(port, n)) for f, n in zip(fields, names, strict=True)]
            )
        return active, fields
