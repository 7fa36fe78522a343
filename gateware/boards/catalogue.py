"""The boards. Each is built with the profile that has its name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from litex.soc.cores.clock import S7PLL, USPMMCM
from litex_boards.platforms import sqrl_acorn, xilinx_alveo_u250


@dataclass(frozen=True)
class Board:
    platform: Callable[[], Any]  # LiteX's, which has the pins; `pcie_x4` must be among them
    pll: Callable[[], Any]
    resources: Mapping[str, int]  # what the FPGA has
    flash_megabytes: int
    flash_address: int = 0
    tied_low: tuple[str, ...] = ()
    bitstream_properties: Mapping[str, str] = field(default_factory=dict)  # beyond the platform's


BOARDS = {
    "acorn": Board(
        platform=partial(sqrl_acorn.Platform, variant="cle-215+"),
        pll=partial(S7PLL, speedgrade=-3),
        resources={"lut": 134_600, "ff": 269_200, "dsp": 740, "bram36": 365},
        flash_megabytes=16,
        tied_low=("pcie_clkreq_n",),
    ),
    "u250": Board(
        platform=xilinx_alveo_u250.Platform,
        pll=partial(USPMMCM, speedgrade=-2),
        resources={"lut": 1_728_000, "ff": 3_456_000, "dsp": 12_288, "bram36": 2_688},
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
