"""The engine of ECHO."""

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import If, Signal

from gateware.contract import Flag
from gateware.contract.checksum import CHECKSUM_DWORD
from gateware.streams.records import RECORD_LAYOUT, HeaderTap


class Echo(LiteXModule):
    """Turns a request into its completion by complementing the checksum, and stores nothing.

    So the host's one check covers the way there and the way back.
    """

    def __init__(self) -> None:
        self.sink = sink = stream.Endpoint(RECORD_LAYOUT)
        self.source = source = stream.Endpoint(RECORD_LAYOUT)

        self.header = header = HeaderTap(sink, ["flags"])
        complement = Signal()
        self.comb += [
            sink.connect(source),
            complement.eq((header.flags & int(Flag.CHECKSUM)) != 0),
            If(complement & (header.index == CHECKSUM_DWORD), source.data.eq(~sink.data)),
        ]
