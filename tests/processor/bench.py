"""One core under Verilator, with ROMs that each run fills."""

import struct
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from gateware import isa
from gateware.contract import (
    CHUNK_BYTES,
    CONTRACT_VERSION,
    HEADER_BYTES,
    header_field,
    set_field,
)
from gateware.processor.job import descriptor_of
from gateware.processor.roms import rom_columns
from gateware.streams.records import BEAT_BYTES

BENCH = Path(__file__).parents[2] / "build/tests/core/Vbench"
DRAIN = ""


def record(words, **fields):
    """A request with these chunks after its header."""
    encoded = bytearray(HEADER_BYTES) + b"".join(word.to_bytes(CHUNK_BYTES) for word in words)
    for name, value in ({"version": CONTRACT_VERSION, "length": len(encoded)} | fields).items():
        set_field(encoded, name, value)
    return bytes(encoded)


def beats_of(request):
    starts = range(0, len(request), BEAT_BYTES)
    return [int.from_bytes(request[i : i + BEAT_BYTES], "little") for i in starts]


def job_beats(entry, request, refused=False, queue=0):
    return [descriptor_of(entry, refused, queue), *beats_of(request)]


def line_of(beats):
    encoded = b"".join(beat.to_bytes(BEAT_BYTES, "little") for beat in beats)
    return " ".join(f"{dword:x}" for (dword,) in struct.iter_unpack("<I", encoded))


def job(entry, request, refused=False):
    """What the dispatcher would send, as a line for the bench."""
    return line_of(job_beats(entry, request, refused))


@dataclass
class Completion:
    cycles: int
    trace: int
    record: bytes

    @classmethod
    def parse(cls, cycles, trace, *dwords):
        encoded = b"".join(struct.pack("<I", int(dword, 16)) for dword in dwords)
        return cls(int(cycles), int(trace), encoded)

    @property
    def tag(self):
        return header_field(self.record, "tag")

    @property
    def status(self):
        return header_field(self.record, "status")

    @property
    def words(self):
        starts = range(HEADER_BYTES, len(self.record), CHUNK_BYTES)
        return [int.from_bytes(self.record[i : i + CHUNK_BYTES]) for i in starts]


def write_roms(directory, program, flip=None):
    """`flip` is a ROM, an address and a bit to invert."""
    for name, (address_bits, _) in isa.ROMS.items():
        words, start = getattr(program, name), 0
        full = replace(program, **{name: words + [0] * ((1 << address_bits) - len(words))})
        for i, (width, column) in enumerate(rom_columns(full, name)):
            if flip and flip[0] == name and start <= flip[2] < start + width:
                column[flip[1]] ^= 1 << flip[2] - start
            text = "".join(f"{word:x}\n" for word in column[: len(words)])
            (directory / f"bench_{name}_rom{i}.init").write_text(text)
            start += width


def exchange(directory, lines):
    """The bench's output, as lists of words, with the ROMs that were last written."""
    text = "".join(f"{line}\n" for line in lines)
    output = subprocess.check_output([BENCH], input=text, text=True, cwd=directory)
    return [line.split() for line in output.splitlines()]


def run(directory, program, lines):
    """Completions by tag, from a run in which the core may not halt."""
    write_roms(directory, program)
    *done, end = exchange(directory, lines)
    assert end == ["finished"]
    completions = {each.tag: each for each in (Completion.parse(*words) for _, *words in done)}
    assert len(completions) == len(done)
    return completions
