"""What the card takes from the FPGA's hard blocks. A board and the simulator each supply one."""

from dataclasses import dataclass
from math import ceil
from typing import Any, Protocol

from migen import Signal

READING_BITS = 12
# What the system monitor measures, by LiteX's names. A reading is 0 until its first conversion.
SUPPLIES = ("vccint", "vccaux", "vccbram")
SENSORS = ("temperature", *SUPPLIES)
SUPPLY_SPAN_MILLIVOLTS = 3000  # of the whole range of readings, in both families

# UG470, table 1-1, without the revision.
XC7A100T, XC7A200T = 0x0363_1093, 0x0363_6093


@dataclass(frozen=True)
class TemperatureScale:
    """A reading of 0 would be `offset` degrees below 0 °C, and the readings cover `span`."""

    span: float
    offset: float

    def reading_at(self, celsius: float) -> int:
        return ceil((celsius + self.offset) / self.span * (1 << READING_BITS))


XADC_SCALE = TemperatureScale(span=503.975, offset=273.15)  # UG480
SYSMONE4_SCALE = TemperatureScale(span=509.314, offset=280.231)  # UG580, on-chip reference


class Fpga(Protocol):
    """Its signals come from flip-flops of "sys", or never change."""

    readings: dict[str, Signal]
    scale: TemperatureScale
    user_access: Signal  # the word that the bitstream has left in the register AXSS
    idcode: int  # 0 if the card cannot reach its flash
    flash: Any  # the pads of LiteX's SPI master, or None
