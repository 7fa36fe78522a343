"""LitePCIe's endpoint, on a PHY of either shape."""

from typing import Any

from litepcie.core import LitePCIeEndpoint
from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import If, Signal
from migen.fhdl.tools import list_targets

from gateware.streams.skid import SkidBuffer


class Endpoint(LitePCIeEndpoint):
    """Takes the card's DMA `requests`, and gives their `answers`.

    It shows the decoded headers too: only they still tell whether a packet is poisoned.
    """

    def __init__(self, phy: Any) -> None:
        super().__init__(phy, address_width=64, endianness=phy.endianness)
        if hasattr(phy, "source"):  # one stream each way carries both kinds of packet
            packetizer = self.packetizer
            requests = completions = self.depacketizer
        else:
            packetizer = self.req_packetizer
            requests, completions = self.req_depacketizer, self.cmp_depacketizer
        self.request_header, self.completion_header = requests.tlp_req, completions.tlp_cmp
        self.keeper = HeaderSizeKeeper(self.crossbar.master.sink, packetizer)
        self.skid = skid = SkidBuffer(self.keeper.sink.description)
        self.comb += skid.source.connect(self.keeper.sink)
        self.requests, self.answers = skid.sink, self.crossbar.master.source
        # The PHY has taken every earlier request.
        self.drained = skid.sink.ready & ~packetizer.source.valid
        wipe_between_packets(completions.header_extracter)

    def buffer_register_port(self) -> None:
        """Or the PHY's input would wait, within a cycle, for the bus and for the PHY's output."""
        (port,) = self.crossbar.user_slaves
        self.register_access = access = SkidBuffer(port.source.description)
        self.register_value = value = SkidBuffer(port.sink.description)
        self.comb += access.source.connect(port.source), port.sink.connect(value.sink)
        port.source, port.sink = access.sink, value.source


def own_registers(module: Any) -> list[Signal]:
    """Without its submodules', and in a fixed order. LitePCIe keeps them in local variables."""
    return sorted(list_targets(module._fragment.sync["sys"]), key=lambda each: each.duid)


def wipe_between_packets(extracter: Any) -> None:
    """LitePCIe's header extracter keeps a packet's first and last beats, with dwords of a key.

    No other packet need follow a request. Its only registers outside its FSM hold the last beat.
    """
    kept = [extracter.source.header[-32:], *own_registers(extracter)]
    extracter.sync += If(extracter.fsm.ongoing("IDLE"), [each.eq(0) for each in kept])


class HeaderSizeKeeper(LiteXModule):
    """Lets requests change between 32-bit and 64-bit addresses only while the packetizer is empty.

    LitePCIe's loses the last beat of a write below 4 GiB if it sees a higher address behind it,
    even one that is not valid yet.
    """

    def __init__(self, source: Any, packetizer: Any) -> None:
        self.sink = sink = stream.Endpoint(source.description)
        wanted, current, passes = Signal(), Signal(), Signal()
        self.comb += [
            wanted.eq(sink.adr[32:] != 0),
            If(passes, sink.connect(source)).Else(source.adr[32].eq(current)),
        ]
        self.sync += [
            If(~packetizer.source.valid, current.eq(wanted)),
            # A packet waits a cycle for this, which keeps its address out of the handshake.
            passes.eq(sink.valid & ~(sink.ready & sink.last) & (wanted == current)),
        ]
