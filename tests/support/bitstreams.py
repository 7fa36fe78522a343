"""Tiny 7-series bitstreams, and a model of how the FPGA boots from its flash. Both follow UG470.

Nothing here comes from the project's own code. Bitstreams from Vivado check the model.
"""

import gzip
import random
import struct
from dataclasses import dataclass
from enum import Enum, IntEnum

from tests.support.card import BUILD

XC7A100T, XC7A200T = 0x03631093, 0x03636093
SYNC, NOOP = 0xAA995566, 0x20000000
ERASED = b"\xff"
BIT_FILE_MAGIC = bytes.fromhex("0009 0ff00ff00ff00ff0 00 0001")
READS_WITH_4_BYTE_ADDRESSES = 0x0C, 0x3C, 0x6C
UPDATE, FALLBACK = 0xE0000000, 0xF0000000


class Register(IntEnum):
    CRC, FDRI, CMD, IDCODE, AXSS, WBSTAR, TIMER, BSPI = 0, 2, 4, 12, 13, 16, 17, 31


class Command(IntEnum):
    WCFG, START, RCRC, DESYNC, IPROG, BSPI_READ = 1, 5, 7, 13, 15, 18


def crc_after(crc, register, word):
    remainder = (register << 32 | word) ^ crc
    for _ in range(37):
        remainder = remainder >> 1 ^ 0x82F63B78 * (remainder & 1)
    return remainder


def stream(user_access, *, idcode=XC7A200T, frame_words=36, read=0x26C, commands=()):
    """Its frames hold the sync word too, as any design's may."""
    frames = [*random.Random(user_access).choices(range(1 << 32), k=frame_words - 1), SYNC]
    writes = [
        (Register.BSPI, [read]),
        (Register.CMD, [Command.BSPI_READ, *commands, Command.RCRC]),
        (Register.AXSS, [user_access]),
        (Register.IDCODE, [idcode]),
        (Register.CMD, [Command.WCFG]),
        (Register.FDRI, frames),
        (Register.CMD, [Command.START]),
    ]
    words, crc = [0xFFFFFFFF] * 8 + [0xBB, 0x11220044, 0xFFFFFFFF, 0xFFFFFFFF, SYNC, NOOP], 0
    for register, values in writes:
        header = 0x30000000 | register << 13
        long = register == Register.FDRI
        words += [header, 0x50000000 | len(values)] if long else [header | len(values)]
        words += values
        for value in values:
            resets = (register, value) == (Register.CMD, Command.RCRC)
            crc = 0 if resets else crc_after(crc, register, value)
    words += [0x30000001, crc, 0x30008001, Command.DESYNC, NOOP]
    return struct.pack(f">{len(words)}I", *words)


def bit_file(stream, design="eccp_card"):
    texts = f"{design};UserID=0XFFFFFFFF;Version=2023.2", "7a200tfbg484", "2026/01/01", "00:00:00"
    fields = (
        struct.pack(f">BH{len(text) + 1}s", key, len(text) + 1, text.encode())
        for key, text in zip(b"abcd", texts, strict=True)
    )
    return BIT_FILE_MAGIC + b"".join(fields) + struct.pack(">cI", b"e", len(stream)) + stream


def from_vivado(part):
    path = BUILD / f"openfpgaloader/usr/share/openFPGALoader/spiOverJtag_{part}.bit.gz"
    return gzip.decompress(path.read_bytes())


def flash_with(contents):
    """Takes the bytes at each address."""
    flash = b""
    for address, part in sorted(contents.items()):
        assert len(flash) <= address
        flash = flash.ljust(address, ERASED) + part
    return flash


def factory_image(build, slot=0x20000):
    """As docs/formats.md has it."""
    label = struct.pack(">IIi", 0xECC0B007, slot, ~slot)
    return flash_with({0x10000: label, 0x10100: stream(FALLBACK | build)})


class Ending(Enum):
    STARTED, JUMPED, ERROR, RAN_OUT = range(4)


@dataclass(frozen=True)
class Boot:
    user_access: int
    after_error: bool = False


class Fpga:
    """The registers that a jump or a fallback leaves alone, and the logic that reads packets."""

    def __init__(self, flash, idcode):
        self.flash, self.idcode = flash, idcode
        self.registers = dict.fromkeys(Register, 0)

    def words_after_sync(self, start):
        """A serial read finds it at any bit."""
        rest = self.flash[start:]
        bits = f"{int.from_bytes(rest):0{8 * len(rest)}b}"
        found = bits.find(f"{SYNC:032b}")
        for at in range(found + 32, len(bits) - 31, 32) if found >= 0 else ():
            yield int(bits[at : at + 32], 2)

    def writes(self, start):
        words, register = self.words_after_sync(start), None
        for header in words:
            kind, is_write = header >> 29, header >> 27 & 3 == 2
            if kind == 1:
                register = header >> 13 & 31
            count = {1: header & 0x7FF, 2: header & 0x7FFFFFF}.get(kind, 0) if is_write else 0
            yield from ((register, word) for _, word in zip(range(count), words, strict=False))

    @property
    def has_4_byte_addresses(self):
        return self.registers[Register.BSPI] & 0xFF in READS_WITH_4_BYTE_ADDRESSES

    def load(self, start, may_jump):
        crc, started = 0, False
        for register, word in self.writes(start):
            if (register == Register.CRC and word != crc) or (
                register == Register.IDCODE and word != self.idcode
            ):
                return Ending.ERROR
            command = word if register == Register.CMD else None
            resets = register == Register.CRC or command == Command.RCRC
            crc = 0 if resets else crc_after(crc, register, word)
            self.registers[register] = word
            started |= command == Command.START
            if command == Command.IPROG and may_jump:
                return Ending.JUMPED
            if command == Command.DESYNC and started:
                return Ending.STARTED
        timer_runs = self.registers[Register.TIMER] >> 30 & 1
        return Ending.ERROR if timer_runs and may_jump else Ending.RAN_OUT

    @property
    def jump_target(self):
        """With 4-byte addresses the lowest byte is undefined, so take the worst."""
        address = self.registers[Register.WBSTAR] & 0x1FFFFFFF
        return address << 8 | 0xFF if self.has_4_byte_addresses else address & 0xFFFFFF


def boot(flash, idcode=XC7A200T):
    """What comes up, or None."""
    fpga = Fpga(flash, idcode)
    ending = fpga.load(0, may_jump=True)
    if ending is Ending.JUMPED:
        ending = fpga.load(fpga.jump_target, may_jump=True)
    if after_error := ending is Ending.ERROR:
        ending = fpga.load(0, may_jump=False)
    return Boot(fpga.registers[Register.AXSS], after_error) if ending is Ending.STARTED else None
