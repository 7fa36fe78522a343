"""The program's four ROMs. A block RAM has two ports, so two cores share one set."""

from collections.abc import Sequence

from migen import READ_FIRST, Cat, Memory, Module, Record

from gateware import isa
from gateware.processor.parity import ParityChecks, rom_word
from gateware.processor.pipeline import Value, registered

CORES_PER_ROM = 2
BLOCK_BITS = 1 << 15  # without the ninth bits, which only a block of whole bytes has


def rom_ports() -> dict[str, Record]:
    """A word follows its address by one cycle, with a parity bit on top."""
    return {
        name: Record([("address", address_bits), ("word", word_bits + 1)], name=name)
        for name, (address_bits, word_bits) in isa.ROMS.items()
    }


def fetched(
    module: Module, port: Record, kind: type[isa.Encoded], checks: ParityChecks, when: Value
) -> Record:
    """The port's word, decoded, two cycles after its address; `when` says then that it counts."""
    word = registered(module, port.word, f"{port.name}_fetched")
    checks.watch(word, when)
    record = Record(kind.layout(), name=kind.__name__.lower())
    module.comb += record.raw_bits().eq(word)
    return record


def rom_columns(program: isa.Program, name: str) -> list[tuple[int, list[int]]]:
    """The width and contents of each memory of a ROM, from its lowest bits up.

    Left to itself, synthesis would stack shallower blocks behind a multiplexer, which would set
    the clock. So the depth is a power of two, and a deep ROM is cut into columns of one block.
    """
    _, word_bits = isa.ROMS[name]
    words = [word if isinstance(word, int) else word.encode() for word in getattr(program, name)]
    depth, width = 1 << (len(words) - 1).bit_length(), word_bits + 1
    words = [rom_word(word, word_bits) for word in words] + [0] * (depth - len(words))
    step = BLOCK_BITS // depth if depth > BLOCK_BITS // 8 else width
    return [
        (min(step, width - start), [word >> start & (1 << step) - 1 for word in words])
        for start in range(0, width, step)
    ]


class Roms(Module):
    def __init__(self, program: isa.Program, readers: Sequence[dict[str, Record]]) -> None:
        for name in isa.ROMS:
            columns = [
                Memory(width, len(contents), init=contents, name=f"{name}_rom{i}")
                for i, (width, contents) in enumerate(rom_columns(program, name))
            ]
            self.specials += columns
            for reader in readers:
                ports = [column.get_port(mode=READ_FIRST) for column in columns]
                self.specials += ports
                self.comb += [port.adr.eq(reader[name].address) for port in ports]
                self.comb += reader[name].word.eq(Cat(*(port.dat_r for port in ports)))
