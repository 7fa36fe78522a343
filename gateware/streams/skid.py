"""A register that takes a stream's `ready` out of a long path, and delays no beat."""

from typing import Any

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import If


class SkidBuffer(LiteXModule):
    """Holds the beat that came as `source` stalled. While it is empty it follows its input.

    So its enable is a flip-flop, and it keeps no copy of what has passed, unlike LiteX's PipeReady.
    """

    def __init__(self, description: Any) -> None:
        sink, source, held = (stream.Endpoint(description) for _ in range(3))
        self.sink, self.source = sink, source

        sink.ready.reset = 1
        self.sync += [
            sink.ready.eq(source.ready | ~source.valid),
            If(sink.ready, sink.connect(held, omit={"ready"})),
        ]
        self.comb += If(sink.ready, sink.connect(source, omit={"ready"})).Else(
            held.connect(source, omit={"ready"})
        )
