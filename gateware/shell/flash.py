"""The SPI master for the flash that the FPGA boots from. The driver speaks the flash's commands."""

from typing import Any

from litex.gen import LiteXModule
from litex.soc.cores.spi import SPIMaster
from migen import If

from gateware.profiles import PCIE_HZ
from gateware.shell.registers import FlashRegisters

# A bit then has 32 ns to come back, by way of the FPGA's slow configuration clock pin.
SPI_HZ = PCIE_HZ // 8


class FlashPort(LiteXModule):
    """Only the slot's reset reaches it, so a recovery of the queues cuts no command short."""

    def __init__(self, registers: FlashRegisters, pads: Any) -> None:
        self.spi = spi = SPIMaster(pads, len(registers.send), PCIE_HZ, SPI_HZ, with_csr=False)
        self.comb += [
            spi.cs_mode.eq(1),  # a command spans many transfers
            spi.cs.eq(registers.select),
            spi.length.eq(registers.bits),
            spi.mosi.eq(registers.send),
            spi.start.eq(registers.sent),
            registers.received.eq(spi.miso),
        ]
        self.sync += If(registers.sent, registers.busy.eq(1)).Elif(spi.irq, registers.busy.eq(0))
