"""The card behind a stub PHY, whose pins eccp-sim drives."""

from pathlib import Path
from typing import Any

from litex.gen import LiteXModule
from litex.gen.fhdl.verilog import convert
from litex.soc.cores.spi import SPIMaster
from migen import Cat, ClockDomain, Record, Signal
from migen.fhdl.visit import NodeTransformer
from migen.genlib.misc import split

from gateware.card import Card
from gateware.key_unit.store import VAULT_ROW
from gateware.phy.stub import StubPHY
from gateware.phy.ultrascale import UltraScalePHY
from gateware.phy.ultrascale_stub import StubBlock
from gateware.profiles import PCIE_HZ, Family, Profile
from gateware.shell.fpga import READING_BITS, SENSORS, XADC_SCALE, XC7A200T
from gateware.verilog import reproducible


class NoisePins(LiteXModule):
    """Stands for the ring oscillators, which eccp-sim models."""

    def __init__(self) -> None:
        self.enable, self.sample = Signal(), Signal()
        noise, enable = Signal(name_override="noise"), Signal(name_override="noise_enable")
        self.pins = {noise, enable}
        self.sync += self.sample.eq(noise), enable.eq(self.enable)


class FpgaPins(LiteXModule):
    """Stands for the sensors and the configuration logic, which eccp-sim models with the flash."""

    scale = XADC_SCALE

    def __init__(self, has_flash: bool) -> None:
        spi = Record(SPIMaster.pads_layout)
        for name, _ in spi.layout:
            getattr(spi, name).name_override = f"flash_{name}"
        self.idcode = XC7A200T if has_flash else 0
        self.flash = spi if has_flash else None
        if not has_flash:
            self.comb += spi.cs_n.eq(1), spi.clk.eq(0), spi.mosi.eq(0)
        self.user_access = Signal(32, name_override="user_access")
        self.pins = {self.user_access, *spi.flatten()}
        self.readings = {name: Signal(READING_BITS) for name in SENSORS}
        for name, reading in self.readings.items():
            self.pins.add(pin := Signal(READING_BITS, name_override=name))
            self.sync += reading.eq(pin)


class SimulatedCard(LiteXModule):
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.cd_sys = ClockDomain("sys")
        self.cd_proc = ClockDomain("proc")
        stub = StubPHY()
        self.noise = NoisePins()
        self.fpga = FpgaPins(has_flash=profile.family is Family.SERIES_7)
        clocks = {self.cd_sys.clk, self.cd_sys.rst, self.cd_proc.clk}
        self.pins = stub.pins | self.noise.pins | self.fpga.pins | clocks
        if profile.family is Family.ULTRASCALE_PLUS:
            self.block = StubBlock(stub)
            self.phy = UltraScalePHY(self.block)
        else:
            self.phy = stub
        self.card = Card(self.phy, self.phy.bus_master, self.noise, self.fpga, profile)


class ConcatenationSplitter(NodeTransformer):
    """Rewrites an assignment to a Cat as one for each part.

    LiteX's block-for-each-signal output would repeat the whole assignment in each part's block.
    """

    def __init__(self) -> None:
        self.wires: list[Any] = []

    def visit_Assign(self, node: Any) -> Any:
        if not isinstance(node.l, Cat):
            return node
        whole = Signal(len(node.l), name="concatenation")
        self.wires.append(whole.eq(node.r))
        pieces = split(whole, *map(len, node.l.l))
        return self.visit([part.eq(piece) for part, piece in zip(node.l.l, pieces, strict=True)])


def write_simulation(top: SimulatedCard, directory: Path, name: str) -> Any:
    """Returns the namespace, which knows what each signal came to be called."""
    fragment, splitter = top.get_fragment(), ConcatenationSplitter()
    fragment.comb = splitter.visit(fragment.comb) + splitter.wires
    # One block for each signal, or Verilator sees loops that are not there.
    output = convert(fragment, ios=top.pins, name=name, regular_comb=False)
    # Newer Verilators never run an `always @(*)` that reads only constants.
    source = output.main_source.replace("always @(*)", "always_comb")
    (directory / f"{name}.v").write_text(reproducible(source))
    for file_name, content in output.data_files.items():
        (directory / file_name).write_text(content)
    (directory / "eccp_model.h").write_text(
        f"#define ECCP_LINK_HZ {PCIE_HZ}\n#define ECCP_PROCESSOR_HZ {top.profile.clock_hz}\n"
        f"#define ECCP_VAULT_WORD {VAULT_ROW}\n"
    )
    return output.ns
