"""The engine of ECHO."""

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import If

from gateware.contract import Flag
from gateware.processor.pipeline import RegisterSlice
from gateware.streams.records import RECORD_LAYOUT, HeaderTap, place_in_beat


class Echo(LiteXModule):
    """Turns a request into its completion by complementing the checksum, a beat at a time.

    So the host's one check covers the way there and the way back.
    """

    def __init__(self) -> None:
        self.sink = sink = stream.Endpoint(RECORD_LAYOUT)
        # Without it, one cycle would reach from the fetch windows to the packet buffer.
        self.leaving = RegisterSlice(RECORD_LAYOUT)
        self.source, source = self.leaving.source, self.leaving.sink

        self.header = header = HeaderTap(sink, [])
        (beat, checksum), (flags_beat, flags) = map(place_in_beat, ("checksum", "flags"))
        assert beat == flags_beat
        self.comb += [
            sink.connect(source),
            If(
                (header.index == beat) & ((sink.data[flags] & int(Flag.CHECKSUM)) != 0),
                source.data[checksum].eq(~sink.data[checksum]),
            ),
        ]
