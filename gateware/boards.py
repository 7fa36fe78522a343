"""The card on real boards, with the vendor's PCIe block and a PLL."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from litepcie.phy.s7pciephy import S7PCIEPHY
from litex.gen import LiteXModule
from litex.soc.cores.clock import S7PLL
from litex_boards.platforms import sqrl_acorn
from migen import ClockDomain
from migen.genlib.resetsync import AsyncResetSynchronizer

from gateware.card import Card
from gateware.profiles import PCIE_HZ, PROCESSOR_HZ, Profile
from gateware.queues.geometry import BEAT_BYTES
from gateware.shell.registers import BAR_BYTES, PCI_DEVICE_ID, PCI_VENDOR_ID


@dataclass(frozen=True)
class Board:
    """A 7-series board. The strings name resources of its LiteX platform."""

    platform: Callable[[], Any]
    speed_grade: int
    pcie: str
    tied_low: tuple[str, ...] = ()


BOARDS = {
    "acorn": Board(
        platform=partial(sqrl_acorn.Platform, variant="cle-215+"),
        speed_grade=-3,
        pcie="pcie_x4",
        tied_low=("pcie_clkreq_n",),
    ),
}

HARD_BLOCK_CONFIG = {
    "Vendor_ID": f"{PCI_VENDOR_ID:04X}",
    "Device_ID": f"{PCI_DEVICE_ID:04X}",
    "Subsystem_Vendor_ID": f"{PCI_VENDOR_ID:04X}",
    "Subsystem_ID": f"{PCI_DEVICE_ID:04X}",
    "Class_Code_Base": "10",  # encryption controller
    "Class_Code_Sub": "80",
    "Bar0_Scale": "Kilobytes",
    "Bar0_Size": BAR_BYTES // 1024,
    "MSI_64b": True,
}


class BoardCard(LiteXModule):
    def __init__(self, board: Board, platform: Any, profile: Profile) -> None:
        self.cd_sys = ClockDomain("sys")
        self.cd_proc = ClockDomain("proc")

        self.pll = pll = S7PLL(speedgrade=board.speed_grade)
        oscillator = platform.request(platform.default_clk_name)
        pll.register_clkin(oscillator, 1e9 / platform.default_clk_period)
        pll.create_clkout(self.cd_sys, PCIE_HZ, margin=0, with_reset=False)
        pll.create_clkout(self.cd_proc, PROCESSOR_HZ, margin=0, with_reset=False)

        self.phy = phy = S7PCIEPHY(
            platform, platform.request(board.pcie), data_width=8 * BEAT_BYTES, bar0_size=BAR_BYTES
        )
        phy.update_config(HARD_BLOCK_CONFIG)
        self.comb += [platform.request(name).eq(0) for name in board.tied_low]
        # A reset of the link resets the card, so no half packet or secret outlives it.
        self.specials += AsyncResetSynchronizer(self.cd_sys, ~pll.locked | phy.cd_pcie.rst)
        platform.add_false_path_constraints(self.cd_sys.clk, self.cd_proc.clk, phy.cd_pcie.clk)

        self.card = Card(phy, phy._bus_master_enable.status, profile)


def write_board(
    board: Board, profile: Profile, directory: Path, name: str, sources: Sequence[Path]
) -> None:
    """Writes the Verilog, the constraints and a Vivado script."""
    platform = board.platform()
    for source in sources:
        platform.add_source(str(source))
    top = BoardCard(board, platform, profile)
    platform.build(top, build_dir=str(directory), build_name=name, run=False)
