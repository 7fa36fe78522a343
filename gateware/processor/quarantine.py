"""Countermeasure: once a core has caught a fault, no completion is finished until a reset."""

from litex.soc.interconnect import stream
from migen import If, Module, Signal

from gateware.processor.job import Relay
from gateware.processor.parity import ParityChecks
from gateware.processor.pipeline import Value
from gateware.processor.shadows import Shadows
from gateware.queues.geometry import RECORD_LAYOUT

# An alarm passes the core's own register and the array's on its way here.
HOLD_CYCLES = max(ParityChecks.LATENCY, Shadows.LATENCY) + 2


class Quarantine(Module):
    """Holds each record's last dword until any alarm about the record would have arrived.

    It stands outside the cores, so that it also covers their last registers. The host never
    sees a record that has not ended.
    """

    def __init__(self, faulted: Value) -> None:
        self.submodules.relay = relay = Relay(RECORD_LAYOUT)
        self.sink, self.source = relay.sink, stream.Endpoint(RECORD_LAYOUT)

        waited, cleared = Signal(max=HOLD_CYCLES + 1), Signal()
        self.sync += If(relay.source.valid & relay.source.last, waited.eq(waited + 1)).Else(
            waited.eq(0)
        )
        self.sync += If(~relay.source.valid, cleared.eq(0)).Elif(
            waited == HOLD_CYCLES, cleared.eq(1)
        )
        passes = ~faulted & (~relay.source.last | cleared)
        self.comb += [
            relay.source.connect(self.source, omit={"valid", "ready"}),
            self.source.valid.eq(relay.source.valid & passes),
            relay.source.ready.eq(self.source.ready & passes),
        ]
