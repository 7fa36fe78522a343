"""LiteX's Vivado flow, with constraints on the clock crossings, and checks of timing and power."""

import hashlib
import shutil
from pathlib import Path
from typing import Any

from litex.build.xilinx.vivado import XilinxVivadoToolchain
from migen.genlib.cdc import MultiReg

from gateware.boards.catalogue import Board
from gateware.shell import boot
from gateware.verilog import reproducible

PROCEDURES = Path(__file__).resolve().with_name("timing.tcl")
FACTORY_IMAGE = PROCEDURES.with_name("factory.tcl")

DIRECTIVES = {
    # A delay must stay flip-flops, as Yosys measured it: a shift register is slow, and would put
    # the hops between dies in one LUT. Each core must keep its own copy of the reset, too.
    "vivado_synth_directive": "default -no_srlextract -keep_equivalent_registers",
    "vivado_opt_directive": "Explore",
    "vivado_place_directive": "ExtraTimingOpt",
    # Only before routing does Vivado repeat the drivers of slow nets with many loads.
    "vivado_post_place_phys_opt_directive": "AggressiveExplore",
    "vivado_route_directive": "AggressiveExplore",
    "vivado_post_route_phys_opt_directive": "AggressiveExplore",
}


def build_of(project: Path) -> int:
    """Names a design by its contents, so the same one always has the same name. 0 names none."""
    digest = hashlib.sha256()
    for path in sorted(project.iterdir()):
        if path.suffix in (".v", ".init", ".xdc"):
            digest.update(reproducible(path.read_text()).encode())
    return int.from_bytes(digest.digest()) & boot.IMAGE_BUILD_MASK or 1


def factory_image_commands(board: Board, build: int) -> list[str]:
    layout = {
        "user_access": f"{boot.IMAGE_FALLBACK | build:#010x}",
        "label_address": f"{boot.LABEL_ADDRESS:#010x}",
        "label_magic": f"{boot.LABEL_MAGIC:#010x}",
        "fallback_address": f"{boot.FALLBACK_ADDRESS:#010x}",
        "sector_bytes": boot.SECTOR_BYTES,
        "megabytes": board.flash_megabytes,
    }
    words = " ".join(f"{key} {value}" for key, value in layout.items())
    return [f"source {FACTORY_IMAGE.name}", f'write_factory_image {{build_name}} "{words}"']


def plain_image_command(board: Board) -> str:
    return (
        f"write_cfgmem -force -format mcs -interface SPIx4 -size {board.flash_megabytes} "
        f'-loadbit "up {board.flash_address:#x} {{build_name}}.bit" -file {{build_name}}.mcs'
    )


class Toolchain(XilinxVivadoToolchain):
    """The project names its files by relative paths, so it can be copied to where Vivado is.

    `constraints` call timing.tcl after synthesis. The XDC file is too early for them: it is read
    before the PCIe block's own, which defines the link's clock.
    """

    def __init__(self, board: Board, platform_properties: list[str]) -> None:
        super().__init__()
        self.board = board
        self.project_commands.append(f"source {PROCEDURES.name}")
        self.constraints = self.pre_optimize_commands
        self.constraints.append("constrain_resets")
        self.bitstream_commands = [
            "require_timing_met",
            f"require_power_within {board.vccint_watts}",
            *platform_properties,
            *(
                f"set_property {name} {value} [current_design]"
                for name, value in board.bitstream_properties.items()
            ),
        ]

    def add_ip(self, name: str, module: str, **config: Any) -> None:
        settings = "".join(f"    CONFIG.{key} {value} \\\n" for key, value in config.items())
        self.pre_synthesis_commands += [
            f"create_ip -vendor xilinx.com -library ip -name {name} -module_name {module}",
            f"set_property -dict [list \\\n{settings}] [get_ips {module}]",
            f"synth_ip [get_ips {module}]",
        ]

    def add_crossing(self, first: Any, second: Any) -> None:
        for clock in first, second:
            clock.attr.add("keep")
        self.constraints.add("constrain_crossing {first} {second}", first=first, second=second)

    def add_oscillators(self, nets: Any) -> None:
        self.constraints.add("constrain_oscillators {nets}", nets=nets)

    def build(self, platform: Any, top: Any, **options: Any) -> Any:
        fragment = top.get_fragment()
        # The pointers of the FIFOs are marked like this, and so their names survive synthesis.
        for special in sorted(fragment.specials, key=lambda special: special.duid):
            if isinstance(special, MultiReg) and "no_retiming" in getattr(special.i, "attr", ()):
                self.constraints.add("constrain_gray_code {pointer}", pointer=special.i)
        return super().build(platform, fragment, **DIRECTIVES, **options)

    def finalize(self) -> None:
        """Leaves out LiteX's false paths to every synchroniser: they outrank a maximum delay."""
        self._build_clock_constraints()

    def build_project(self) -> None:
        """LiteX calls this in the project's folder."""
        shutil.copy(PROCEDURES, PROCEDURES.name)
        self.platform.sources = [(Path(path).name, *rest) for path, *rest in self.platform.sources]
        self._add_images(build_of(Path()))
        super().build_project()

    def _add_images(self, build: int) -> None:
        """The build goes into the bitstream alone, and the design reads it from there."""
        Path("build-id").write_text(f"{build:07x}\n")
        self.bitstream_commands.append(
            f"set_property BITSTREAM.CONFIG.USR_ACCESS {boot.IMAGE_UPDATE | build:#010x} "
            "[current_design]"
        )
        if self.board.idcode:
            shutil.copy(FACTORY_IMAGE, FACTORY_IMAGE.name)
            self.additional_commands = factory_image_commands(self.board, build)
        else:
            self.additional_commands = [plain_image_command(self.board)]

    def build_script(self) -> None:
        """`make bitstream` starts Vivado."""
