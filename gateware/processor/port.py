"""A core's port: jobs come in and completions go out, through slots of the add lane."""

from migen import Module, Mux

from gateware.processor.add_lane import AddLane
from gateware.processor.contexts import Contexts
from gateware.processor.loader import Loader
from gateware.processor.parity import ParityChecks
from gateware.processor.sequencer import Sequencer
from gateware.processor.storage import Zeroizer
from gateware.processor.unloader import Unloader


class Port(Module):
    def __init__(
        self, lane: AddLane, sequencer: Sequencer, zeroizer: Zeroizer, checks: ParityChecks
    ) -> None:
        self.submodules.contexts = contexts = Contexts(zeroizer, checks)
        self.submodules.loader = loader = Loader(contexts, lane, sequencer.start, zeroizer, checks)
        self.submodules.unloader = unloader = Unloader(contexts, lane, sequencer.ended, zeroizer)
        self.comb += loader.granted.eq(~unloader.access.valid)
        self.sync += lane.access.raw_bits().eq(
            Mux(loader.granted, loader.access.raw_bits(), unloader.access.raw_bits())
        )
