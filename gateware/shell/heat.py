"""Reports the FPGA's sensors, and sheds load while it is hot."""

from typing import Any

from litex.gen import LiteXModule
from migen import If, Signal

from gateware.contract.rings import QUEUE_DEPTH
from gateware.shell.fpga import Fpga
from gateware.shell.registers import SensorRegisters

LIMIT_CELSIUS = 85  # the junction's, for the commercial grade (DS181)
SHED_CELSIUS = 80  # the sensor may read 4 degrees low
RESUME_CELSIUS = 75


class Thermostat(LiteXModule):
    """A sensor that has not converted reads 0, which is as cold as can be."""

    def __init__(self, registers: SensorRegisters, fpga: Fpga) -> None:
        self.hot = hot = Signal()

        temperature, scale = fpga.readings["temperature"], fpga.scale
        above, below = Signal(), Signal()
        sheddings = Signal(len(registers.sheddings), reset_less=True)
        self.sync += [
            above.eq(temperature >= scale.reading_at(SHED_CELSIUS)),
            below.eq(temperature < scale.reading_at(RESUME_CELSIUS)),
            If(above & ~hot, hot.eq(1), sheddings.eq(sheddings + 1)).Elif(below, hot.eq(0)),
        ]
        self.comb += [
            *(registers.readings[name].eq(each) for name, each in fpga.readings.items()),
            registers.temperature_span.eq(round(1000 * scale.span)),
            registers.temperature_offset.eq(round(1000 * scale.offset)),
            registers.limit_celsius.eq(LIMIT_CELSIUS),
            registers.shed_celsius.eq(SHED_CELSIUS),
            registers.resume_celsius.eq(RESUME_CELSIUS),
            registers.shedding.eq(hot),
            registers.sheddings.eq(sheddings),
        ]


class Throttle(LiteXModule):
    """While `hot`, has `room` for a request only if the engines hold fewer than `limit`.

    The others wait in their rings. A card with requests never stands still, so no watchdog takes
    it for stuck. `room` follows `admitted` by two cycles, and the shortest record takes longer.
    """

    def __init__(self, hot: Any, limit: int, admitted: Any, completed: Any) -> None:
        self.room = Signal()

        held = Signal(max=2 * QUEUE_DEPTH)  # more than the engines can hold
        self.sync += [
            held.eq(held + admitted - completed),
            self.room.eq(~hot | (held < limit)),
        ]
