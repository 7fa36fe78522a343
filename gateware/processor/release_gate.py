"""Countermeasure RELEASE_GATE: after an alarm, no completion is finished until a reset."""

from litex.soc.interconnect import stream
from migen import If, Module, Signal

from gateware.processor.parity import ParityChecks
from gateware.processor.pipeline import RegisterSlice, Value
from gateware.processor.shadows import Shadows
from gateware.streams.records import RECORD_LAYOUT

# An alarm passes the core's own register and the array's on its way here.
HOLD_CYCLES = max(ParityChecks.LATENCY, Shadows.LATENCY) + 2


class ReleaseGate(Module):
    """Holds each record's last beat until any alarm about the record would have arrived.

    It stands outside the cores, so that it also covers their last registers. The host never
    sees a record that has not ended.
    """

    def __init__(self, faulted: Value) -> None:
        self.submodules.held = held = RegisterSlice(RECORD_LAYOUT)
        self.sink, self.source = held.sink, stream.Endpoint(RECORD_LAYOUT)

        waited, cleared = Signal(max=HOLD_CYCLES + 1), Signal()
        self.sync += If(held.source.valid & held.source.last, waited.eq(waited + 1)).Else(
            waited.eq(0)
        )
        self.sync += If(~held.source.valid, cleared.eq(0)).Elif(
            waited == HOLD_CYCLES, cleared.eq(1)
        )
        passes = ~faulted & (~held.source.last | cleared)
        self.comb += [
            held.source.connect(self.source, omit={"valid", "ready"}),
            self.source.valid.eq(held.source.valid & passes),
            held.source.ready.eq(self.source.ready & passes),
        ]
