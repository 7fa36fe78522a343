"""CRC-32C (Castagnoli, as in iSCSI) of a stream of little-endian dwords, one in each cycle."""

from functools import reduce
from operator import xor
from typing import Any

from migen import Cat, If, Module, Signal

from gateware.contract.checksum import POLYNOMIAL

BITS = 32


def shifted_out(remainder: int, dwords: int) -> int:
    for _ in range(dwords * BITS):
        remainder = remainder >> 1 ^ POLYNOMIAL * (remainder & 1)
    return remainder


def after_zeros(remainder: Any, dwords: int) -> Any:
    """The remainder after so many dwords of zeros: a network of XORs."""
    columns = [shifted_out(1 << bit, dwords) for bit in range(BITS)]
    return Cat(
        reduce(xor, (remainder[i] for i, column in enumerate(columns) if column >> bit & 1))
        for bit in range(BITS)
    )


class Crc32c(Module):
    """`value` is the CRC of the dwords that were enabled since `clear`, a cycle after the last."""

    def __init__(self) -> None:
        self.clear, self.enable = Signal(name="crc_clear"), Signal(name="crc_enable")
        self.data = Signal(BITS, name="crc_data")
        self.value = Signal(BITS, name="crc")

        # The register holds the remainder inverted, as the standard starts and ends with it.
        mixed = Signal(BITS, name="crc_mixed")
        self.comb += mixed.eq(~self.value ^ self.data)
        following = after_zeros(mixed, 1)
        self.sync += If(self.clear, self.value.eq(0)).Elif(self.enable, self.value.eq(~following))
