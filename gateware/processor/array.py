"""The whole processor: request records in, completion records out, in any order."""

from litex.soc.interconnect import packet
from migen import Cat, Module, Mux, Signal

from gateware import isa
from gateware.contract.curves import CURVES
from gateware.processor.activity import Activity
from gateware.processor.dispatcher import Dispatcher
from gateware.processor.instance import CoreInstance
from gateware.processor.pipeline import RegisterSlice
from gateware.processor.release_gate import ReleaseGate
from gateware.processor.roms import CORES_PER_ROM, Roms
from gateware.streams.records import RECORD_LAYOUT


class ProcessorArray(Module):
    """Needs the Verilog of `export.write_verilog` beside it."""

    contexts = isa.CONTEXTS

    def __init__(self, program: isa.Program, cores: int, hops: int = 0) -> None:
        self.busy = Signal()  # some request is between sink and source
        # How many cores do each thing in a busy cycle.
        self.activities = {activity: Signal(max=cores + 1) for activity in Activity}
        self.additions = Signal(max=cores + 1)
        self.faulted = Signal()

        units = [CoreInstance(hops) for _ in range(cores)]
        self.submodules += units
        for first in range(0, cores, CORES_PER_ROM):
            self.submodules += Roms(program, [u.roms for u in units[first : first + CORES_PER_ROM]])

        self.submodules.requests = requests = RegisterSlice(RECORD_LAYOUT)
        self.submodules.dispatcher = dispatcher = Dispatcher(units, program, CURVES)
        self.submodules.completions = completions = ReleaseGate(self.faulted)
        self.submodules += packet.Arbiter(
            [dispatcher.source, *(u.source for u in units)], completions.sink
        )
        self.sink, self.source = requests.sink, completions.source
        self.comb += requests.source.connect(dispatcher.sink)

        self.submodules.arriving = arriving = packet.Status(self.sink)
        self.submodules.leaving = leaving = packet.Status(self.source)
        in_flight = Signal(max=2 * cores * isa.CONTEXTS)
        arrived, left = Signal(), Signal()
        self.sync += [
            arrived.eq(arriving.first & self.sink.valid & self.sink.ready),
            left.eq(leaving.last),
            in_flight.eq(in_flight + arrived - left),
            self.busy.eq(in_flight != 0),
            *(
                count.eq(Mux(in_flight != 0, sum(unit.activity == activity for unit in units), 0))
                for activity, count in self.activities.items()
            ),
            self.additions.eq(sum(unit.adding for unit in units)),
            self.faulted.eq(Cat(*(unit.faulted for unit in units)) != 0),
        ]
