"""Countermeasure RECORD_CHECKSUM: a CRC guards each record between the host and a core's port."""

from migen import If, Module, Mux, Signal

from gateware.contract.checksum import UNCHECKED_DWORDS
from gateware.crc import Crc32c
from gateware.streams.records import DWORD_BITS, HEADER_DWORDS


class RecordChecksum(Module):
    """`value` is the checksum of a request whose dwords were enabled since `clear`.

    That of a completion is its complement.
    """

    def __init__(self) -> None:
        self.submodules.crc = crc = Crc32c()
        self.clear, self.enable, self.value = crc.clear, crc.enable, crc.value
        self.data = Signal(DWORD_BITS, name="checked_dword")

        unchecked = Signal(HEADER_DWORDS, reset=sum(1 << dword for dword in UNCHECKED_DWORDS))
        self.comb += crc.data.eq(Mux(unchecked[0], 0, self.data))
        self.sync += If(self.clear, unchecked.eq(unchecked.reset)).Elif(
            self.enable, unchecked.eq(unchecked[1:])
        )
