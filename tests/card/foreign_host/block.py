"""The gateware as a function of cocotbext-pcie, whose configuration space stands for the FPGA's."""

import struct

from cocotb.triggers import Timer
from cocotbext.pcie.core import Endpoint
from cocotbext.pcie.core.caps import MsiCapability
from cocotbext.pcie.core.tlp import Tlp, TlpFmt, TlpType

from gateware.profiles import PCIE_HZ
from gateware.shell.registers import BAR_BYTES, PCI_DEVICE_ID, PCI_VENDOR_ID

STEP_CYCLES = 32
CONFIGURATION = {TlpType.CFG_READ_0, TlpType.CFG_WRITE_0}


class Block(Endpoint):
    """Passes every other packet as it is, between the link and `packet_bench`."""

    def __init__(self, bench):
        super().__init__()
        self.bench, self.sent, self.received = bench, [], []
        self.vendor_id, self.device_id = PCI_VENDOR_ID, PCI_DEVICE_ID
        self.configure_bar(0, BAR_BYTES)
        self.msi_cap = MsiCapability()
        self.msi_cap.msi_64bit_address_capable = 1
        self.register_capability(self.msi_cap)

    def tell(self, command, *numbers):
        print(command, *(f"{number:x}" for number in numbers), file=self.bench.stdin, flush=True)

    async def handle_tlp(self, tlp):
        if tlp.fmt_type in CONFIGURATION:
            await super().handle_tlp(tlp)
            self.tell("configure", int(self.pcie_id), 128 << self.pcie_cap.max_read_request_size)
        else:
            tlp.release_fc()
            self.received.append(tlp)
            self.tell("send", *struct.unpack(f">{tlp.get_size_dw()}I", tlp.pack()))

    async def run(self):
        while True:
            await Timer(STEP_CYCLES * 10**9 // PCIE_HZ, "ns")
            self.tell("run", STEP_CYCLES)
            for kind, *dwords in map(str.split, list(iter(self.bench.stdout.readline, "\n"))):
                if kind == "msi":
                    await self.msi_cap.issue_msi_interrupt()
                else:
                    await self.pass_on(bytearray.fromhex("".join(d.zfill(8) for d in dwords)))

    async def pass_on(self, beats):
        """The library checks lengths and boundaries. These are the rules that it leaves out."""
        tlp = Tlp.unpack_header(beats)
        size = tlp.get_header_size() + 4 * tlp.length * tlp.has_data()
        assert 0 <= len(beats) - size < 16
        tlp = Tlp.unpack(beats[:size])
        assert tlp.pack() == beats[:size], "a reserved bit is set"
        assert len(tlp.data) <= 128 << self.pcie_cap.max_payload_size
        assert len(tlp.data) == 4 or len(tlp.data) % 16 == 0, "LitePCIe's `tkeep` would be wrong"
        assert not (tlp.tc or tlp.attr or tlp.ep or tlp.td or tlp.at)
        if tlp.is_completion():
            assert tlp.completer_id == self.pcie_id
            read = next(each for each in reversed(self.received) if each.is_nonposted())
            assert tlp.lower_address == read.address % 128 + read.get_first_be_offset()
        else:
            assert tlp.requester_id == self.pcie_id
            assert (tlp.fmt in (TlpFmt.FOUR_DW, TlpFmt.FOUR_DW_DATA)) == (tlp.address >= 1 << 32)
            assert (tlp.last_be == 0) == (tlp.length == 1)
            assert tlp.has_data() or 4 * tlp.length <= 128 << self.pcie_cap.max_read_request_size
        self.sent.append(tlp)
        await self.send(tlp)
