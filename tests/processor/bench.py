"""One core under Verilator, with ROMs that each run fills."""

import struct
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from gateware.contract import CHUNK_BYTES, HEADER_BYTES, header_bits
from gateware.processor.job import JOB_HEADER
from gateware.processor.roms import SHAPES, rom_columns

BENCH = Path(__file__).parents[2] / "build/tests/core/Vbench"
DRAIN = ""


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


def exchange(directory, program, lines, flip=None):
    """The bench's output, as lists of words. `flip` is a ROM, an address and a bit to flip."""
    for name, (address_bits, _) in SHAPES.items():
        words, start = getattr(program, name), 0
        full = replace(program, **{name: words + [0] * ((1 << address_bits) - len(words))})
        for i, (width, column) in enumerate(rom_columns(full, name)):
            if flip and flip[0] == name and start <= flip[2] < start + width:
                column[flip[1]] ^= 1 << flip[2] - start
            text = "".join(f"{word:x}\n" for word in column[: len(words)])
            (directory / f"bench_{name}_rom{i}.init").write_text(text)
            start += width
    text = "".join(f"{line}\n" for line in lines)
    output = subprocess.check_output([BENCH], input=text, text=True, cwd=directory)
    return [line.split() for line in output.splitlines()]


def completion_of(cycles, trace, *dwords):
    """A completion's tag, and the rest of it."""
    record = b"".join(struct.pack("<I", int(dword, 16)) for dword in dwords)
    header = int.from_bytes(record[:HEADER_BYTES], "little")
    tag, status = (header % (1 << s.stop) >> s.start for s in map(header_bits, ("tag", "status")))
    starts = range(HEADER_BYTES, len(record), CHUNK_BYTES)
    words = [int.from_bytes(record[i : i + CHUNK_BYTES]) for i in starts]
    return tag, Completion(int(cycles), int(trace), status, words)


def run(directory, program, lines):
    """Completions by tag, from a run in which nothing may go wrong."""
    *done, end = exchange(directory, program, lines)
    assert end == ["finished"]
    completions = dict(completion_of(*words) for _, *words in done)
    assert len(completions) == len(done)
    return completions
