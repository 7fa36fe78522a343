"""The boards. Each is built with the profile that has its name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from litex.soc.cores.clock import S7PLL, USPMMCM
from litex_boards.platforms import sqrl_acorn, xilinx_alveo_u250

from gateware.shell.boot import BOOT_TIMEOUT
from gateware.shell.fpga import XC7A100T, XC7A200T


@dataclass(frozen=True)
class Board:
    platform: Callable[[], Any]  # LiteX's, which has the pins; `pcie_x4` must be among them
    pll: Callable[[], Any]
    resources: Mapping[str, int]  # what the FPGA has
    vccint_watts: float  # the most that the board may give the FPGA's logic, by its maker
    flash_megabytes: int
    flash_address: int = 0
    idcode: int = 0  # the FPGA's, on a 7-series board, whose flash `eccp flash` writes
    tied_low: tuple[str, ...] = ()
    bitstream_properties: Mapping[str, str] = field(default_factory=dict)  # beyond the platform's


ACORN = Board(
    platform=partial(sqrl_acorn.Platform, variant="cle-215+"),
    pll=partial(S7PLL, speedgrade=-3),
    resources={"lut": 134_600, "ff": 269_200, "dsp": 740, "bram36": 365},
    vccint_watts=8,
    flash_megabytes=32,  # some have 16, and the driver goes by the flash's own id
    idcode=XC7A200T,
    tied_low=("pcie_clkreq_n",),
    bitstream_properties={
        "BITSTREAM.CONFIG.OVERTEMPPOWERDOWN": "Enable",
        # The FPGA loads at the speed of the board's own oscillator, as the maker's designs do.
        "BITSTREAM.CONFIG.EXTMASTERCCLK_EN": "Div-1",
        "BITSTREAM.CONFIG.SPI_FALL_EDGE": "Yes",
        "CONFIG_MODE": "SPIx4",
        # Two images of an XC7A200T need more than 16 MB. One that does not load is given up.
        "BITSTREAM.CONFIG.SPI_32BIT_ADDR": "Yes",
        "BITSTREAM.CONFIG.CONFIGFALLBACK": "Enable",
        "BITSTREAM.CONFIG.TIMER_CFG": f"{BOOT_TIMEOUT:#010x}",
    },
)

BOARDS = {
    "acorn": ACORN,
    # The Acorn's pins, on a smaller FPGA. RHS Research's README has the watts of both.
    "litefury": replace(
        ACORN,
        platform=partial(sqrl_acorn.Platform, variant="cle-101"),
        pll=partial(S7PLL, speedgrade=-2),
        resources={"lut": 63_400, "ff": 126_800, "dsp": 240, "bram36": 135},
        vccint_watts=10,
        idcode=XC7A100T,
    ),
    "u250": Board(
        platform=xilinx_alveo_u250.Platform,
        pll=partial(USPMMCM, speedgrade=-2),
        resources={"lut": 1_728_000, "ff": 3_456_000, "dsp": 12_288, "bram36": 2_688},
        vccint_watts=160,
        flash_megabytes=128,
        flash_address=0x0100_2000,  # above the factory's image, which the board falls back to
        bitstream_properties={
            "CONFIG_VOLTAGE": "1.8",
            "BITSTREAM.CONFIG.CONFIGFALLBACK": "Enable",
            "BITSTREAM.CONFIG.CONFIGRATE": "63.8",
            "BITSTREAM.CONFIG.SPI_32BIT_ADDR": "Yes",
            "BITSTREAM.CONFIG.SPI_BUSWIDTH": "4",
            "BITSTREAM.CONFIG.SPI_FALL_EDGE": "Yes",
            "BITSTREAM.CONFIG.UNUSEDPIN": "Pullup",
        },
    ),
}
