"""One core under Verilator, with ROMs that each run fills. As a program, writes its Verilog."""

import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from migen import Cat, Mux, Signal

from gateware.contract import CHUNK_BYTES, HEADER_BYTES, header_bits
from gateware.processor import isa
from gateware.processor.core import Core
from gateware.processor.export import write_module
from gateware.processor.job import JOB_HEADER
from gateware.processor.roms import SHAPES, Roms, rom_contents

BENCH = Path(__file__).parents[2] / "build/tests/core/Vbench"
DRAIN = ""


def write_bench(directory):
    core = Core()
    blank = isa.Program(**{name: [0] * (1 << bits) for name, (bits, _) in SHAPES.items()})
    core.submodules += Roms(blank, [core.roms])
    lanes = core.sequencer.multiply, core.sequencer.add
    issuing, issued = Signal(), Signal(32)
    core.comb += [
        issuing.eq(Cat(*(lane.issuing for lane in lanes)) != 0),
        issued.eq(Cat(*(Mux(lane.issuing, lane.address, 0) for lane in lanes))),
    ]
    ports = {
        k: v for k, v in (core.inputs() | core.outputs()).items() if not k.startswith(tuple(SHAPES))
    }
    write_module(core, "bench", ports | {"issuing": issuing, "issued": issued}, directory)


def job(tag, entry, words, results):
    """`words` go to address 1 and on; `results` chunks come back."""
    values = {"tag": tag, "pc": entry.pc, "wide": entry.wide, "results": results}
    header = 0
    for name, width in reversed(JOB_HEADER):
        header = header << width | values.get(name, 0)
    record = header.to_bytes(HEADER_BYTES, "little") + b"".join(
        w.to_bytes(CHUNK_BYTES) for w in words
    )
    return " ".join(f"{dword:x}" for (dword,) in struct.iter_unpack("<I", record))


@dataclass
class Completion:
    cycles: int
    trace: int
    status: int
    words: list[int]


def run(directory, program, lines, flip=None):
    """Completions by tag. `flip` is a ROM, an address and a bit to spoil."""
    for name in SHAPES:
        words = rom_contents(program, name)
        if flip and flip[0] == name:
            words[flip[1]] ^= 1 << flip[2]
        (directory / f"bench_{name}_rom.init").write_text("".join(f"{w:x}\n" for w in words))
    text = "".join(f"{line}\n" for line in lines)
    output = subprocess.check_output([BENCH], input=text, text=True, cwd=directory)

    completions = {}
    for line in output.splitlines():
        cycles, trace, *dwords = line.split()
        record = b"".join(struct.pack("<I", int(dword, 16)) for dword in dwords)
        header = int.from_bytes(record[:HEADER_BYTES], "little")
        tag, status = (
            header % (1 << s.stop) >> s.start for s in map(header_bits, ("tag", "status"))
        )
        starts = range(HEADER_BYTES, len(record), CHUNK_BYTES)
        words = [int.from_bytes(record[i : i + CHUNK_BYTES]) for i in starts]
        assert tag not in completions
        completions[tag] = Completion(int(cycles), int(trace), status, words)
    return completions


if __name__ == "__main__":
    write_bench(Path(sys.argv[1]))
