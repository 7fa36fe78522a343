"""The program's four ROMs. A block RAM has two ports, so two cores share one set."""

from collections.abc import Sequence

from migen import READ_FIRST, Memory, Module, Record

from gateware.processor import isa
from gateware.processor.parity import ParityChecks, rom_word
from gateware.processor.pipeline import Value, registered

CORES_PER_ROM = 2
BURST_START_BITS = dict(isa.Burst.layout())["start"]

# Address bits and word bits. Each word has a parity bit on top.
SHAPES = {
    "steps": (isa.PC_BITS, isa.Step.width()),
    "multiplies": (BURST_START_BITS, isa.Multiply.width()),
    "adds": (BURST_START_BITS, isa.Add.width()),
    "constants": (dict(isa.Add.layout())["address"], isa.WORD_BITS),
}


def rom_ports() -> dict[str, Record]:
    """A word follows its address by one cycle."""
    return {
        name: Record([("address", address_bits), ("word", word_bits + 1)], name=name)
        for name, (address_bits, word_bits) in SHAPES.items()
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


def rom_contents(program: isa.Program, name: str) -> list[int]:
    address_bits, word_bits = SHAPES[name]
    words = [word if isinstance(word, int) else word.encode() for word in getattr(program, name)]
    if len(words) > 1 << address_bits:
        raise ValueError(f"the program has {len(words)} {name}, too many to address")
    return [rom_word(word, word_bits) for word in words]


class Roms(Module):
    def __init__(self, program: isa.Program, readers: Sequence[dict[str, Record]]) -> None:
        for name, (_, word_bits) in SHAPES.items():
            contents = rom_contents(program, name)
            # Any other depth is pieced together behind a multiplexer, which would set the clock.
            contents += [0] * ((1 << (len(contents) - 1).bit_length()) - len(contents))
            rom = Memory(word_bits + 1, len(contents), init=contents, name=f"{name}_rom")
            self.specials += rom
            for ports in readers:
                port = rom.get_port(mode=READ_FIRST)
                self.specials += port
                self.comb += [port.adr.eq(ports[name].address), ports[name].word.eq(port.dat_r)]
