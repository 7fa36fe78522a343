"""Each family's system monitor and configuration logic, as the `Fpga` that a Card takes."""

from math import ceil
from typing import Any

from litex.gen import LiteXModule
from litex.soc.cores.spi import SPIMaster
from litex.soc.cores.xadc import S7SystemMonitor, USPSystemMonitor
from migen import Constant, Instance, Record, Signal

from gateware.profiles import PCIE_HZ, Family
from gateware.shell.fpga import READING_BITS, SENSORS, SYSMONE4_SCALE, XADC_SCALE, TemperatureScale

CLOCK_DIVIDER, OVER_TEMPERATURE = 0x42, 0x53  # of the system monitor's registers
SHUTDOWN_CELSIUS, SHUTS_DOWN = 125, 0b0011


class HardBlocks(LiteXModule):
    scale: TemperatureScale

    def __init__(self, monitor: Any, max_adc_hz: float) -> None:
        self.monitor = monitor
        # LiteX's divider suits a slower clock, and its limit does not ask for a shutdown.
        self._set(CLOCK_DIVIDER, ceil(PCIE_HZ / max_adc_hz) << 8)
        self._set(OVER_TEMPERATURE, self.scale.reading_at(SHUTDOWN_CELSIUS) << 4 | SHUTS_DOWN)
        self.readings = {name: Signal(READING_BITS, name=name) for name in SENSORS}
        for name, reading in self.readings.items():
            value = getattr(monitor, name).status
            self.comb += reading[-len(value) :].eq(value)

        self.user_access = Signal(32)
        self.specials += Instance("USR_ACCESSE2", o_DATA=self.user_access)

    def _set(self, register: int, value: int) -> None:
        (instance,) = self.monitor._fragment.specials
        (setting,) = (each for each in instance.items if each.name == f"INIT_{register:02X}")
        setting.value = Constant(value, 16)


class Series7Blocks(HardBlocks):
    scale = XADC_SCALE

    def __init__(self, platform: Any, idcode: int) -> None:
        super().__init__(S7SystemMonitor(), max_adc_hz=26e6)
        self.idcode = idcode
        self.flash = flash = Record(SPIMaster.pads_layout, name="spi")

        pads = platform.request("flash")
        self.comb += [
            platform.request("flash_cs_n").eq(flash.cs_n),
            pads.mosi.eq(flash.mosi),
            flash.miso.eq(pads.miso),
            pads.wp.eq(1),
            pads.hold.eq(1),
        ]
        # The only way to the flash's clock pin. It swallows the first three cycles (UG470).
        self.specials += Instance(
            "STARTUPE2",
            i_CLK=0,
            i_GSR=0,
            i_GTS=0,
            i_KEYCLEARB=1,
            i_PACK=0,
            i_USRCCLKO=flash.clk,
            i_USRCCLKTS=0,
            i_USRDONEO=1,
            i_USRDONETS=1,
        )


class UltraScaleBlocks(HardBlocks):
    """The U250 boots by way of its maker's own fallback image, so its flash is left alone."""

    scale = SYSMONE4_SCALE
    flash = None

    def __init__(self, platform: Any, idcode: int) -> None:
        super().__init__(USPSystemMonitor(), max_adc_hz=5.2e6)
        self.idcode = idcode


HARD_BLOCKS: dict[Family, Any] = {
    Family.SERIES_7: Series7Blocks,
    Family.ULTRASCALE_PLUS: UltraScaleBlocks,
}
