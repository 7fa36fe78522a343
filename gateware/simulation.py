"""The card behind a stub PHY, whose pins eccp-sim drives."""

from pathlib import Path
from typing import Any

from litepcie.common import get_bar_mask, msi_layout, phy_layout
from litex.gen import LiteXModule
from litex.gen.fhdl.verilog import convert
from litex.soc.interconnect import stream
from migen import Cat, ClockDomain, Signal
from migen.fhdl.visit import NodeTransformer
from migen.genlib.misc import split

from gateware.card import Card
from gateware.profiles import Profile
from gateware.queues.geometry import BEAT_BYTES
from gateware.shell.registers import BAR_BYTES


class StubPHY(LiteXModule):
    """Stands for the 7-series hard block, with the same streams.

    Every pin ends in a register, so Verilator has nothing to evaluate between clock edges.
    """

    data_width = 8 * BEAT_BYTES
    endianness = "big"
    bar0_mask = get_bar_mask(BAR_BYTES)

    def __init__(self) -> None:
        self.sink = sink = stream.Endpoint(phy_layout(self.data_width))
        self.msi = stream.Endpoint(msi_layout())
        self.id = Signal(16)
        self.max_request_size = Signal(16)
        self.bus_master = Signal()
        self.pins: set[Any] = set()

        self.rx = stream.Buffer(phy_layout(self.data_width))
        self.source, rx = self.rx.source, self.rx.sink
        self.comb += [
            rx.valid.eq(self._pin("rx_valid")),
            rx.last.eq(self._pin("rx_last")),
            rx.dat.eq(self._pin("rx_data", self.data_width)),
            self._pin("rx_ready").eq(rx.ready),
            self.msi.ready.eq(1),
        ]
        self.sync += [
            sink.ready.eq(self._pin("tx_credit")),
            self._pin("tx_valid").eq(sink.valid & sink.ready),
            self._pin("tx_last").eq(sink.last),
            self._pin("tx_data", self.data_width).eq(sink.dat),
            self._pin("msi").eq(self.msi.valid),
            self.id.eq(self._pin("requester_id", 16)),
            self.max_request_size.eq(self._pin("max_read_bytes", 16)),
            self.bus_master.eq(self._pin("bus_master")),
        ]

    def _pin(self, name: str, bits: int = 1) -> Any:
        pin = Signal(bits, name_override=name)
        self.pins.add(pin)
        return pin


class SimulatedCard(LiteXModule):
    def __init__(self, profile: Profile) -> None:
        self.cd_sys = ClockDomain("sys")
        self.cd_proc = ClockDomain("proc")
        self.phy = StubPHY()
        self.card = Card(self.phy, self.phy.bus_master, profile)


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


def write_simulation(profile: Profile, directory: Path, name: str) -> None:
    top = SimulatedCard(profile)
    pins = top.phy.pins | {top.cd_sys.clk, top.cd_sys.rst, top.cd_proc.clk}
    fragment, splitter = top.get_fragment(), ConcatenationSplitter()
    fragment.comb = splitter.visit(fragment.comb) + splitter.wires
    # One block for each signal, or Verilator sees loops that are not there.
    output = convert(fragment, ios=pins, name=name, regular_comb=False)
    # Newer Verilators never run an `always @(*)` that reads only constants.
    (directory / f"{name}.v").write_text(output.main_source.replace("always @(*)", "always_comb"))
    for file_name, content in output.data_files.items():
        (directory / file_name).write_text(content)
