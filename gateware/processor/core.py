"""One core. It holds no program, so one Verilog module serves every copy of it."""

from litex.soc.interconnect import stream
from migen import If, Module, Mux, Signal

from gateware.processor.activity import Activity
from gateware.processor.add_lane import AddLane
from gateware.processor.divstep_lane import DivstepLane
from gateware.processor.job import JOB_STREAM
from gateware.processor.job_fifo import JobFifo
from gateware.processor.multiply_lane import MultiplyLane
from gateware.processor.parity import ParityChecks
from gateware.processor.pipeline import RegisterSlice, enable_only_while
from gateware.processor.port import Port
from gateware.processor.roms import rom_ports
from gateware.processor.sequencer import Sequencer
from gateware.processor.shadows import Registers, Shadows
from gateware.processor.storage import RegisterFile, Zeroizer
from gateware.streams.records import RECORD_LAYOUT

MODULE_NAME = "eccp_core"


class CoreInterface(Module):
    def __init__(self) -> None:
        self.sink = stream.Endpoint(JOB_STREAM)
        self.source = stream.Endpoint(RECORD_LAYOUT)
        self.roms = rom_ports()
        self.room = Signal(2)  # for a narrow request, and for a wide one
        self.activity = Signal(max=len(Activity))
        self.adding = Signal()
        self.faulted = Signal()

    def inputs(self) -> dict[str, Signal]:
        return {
            "job_valid": self.sink.valid,
            "job_last": self.sink.last,
            "job_data": self.sink.data,
            "done_ready": self.source.ready,
            **{f"{name}_word": port.word for name, port in self.roms.items()},
        }

    def outputs(self) -> dict[str, Signal]:
        return {
            "job_ready": self.sink.ready,
            "done_valid": self.source.valid,
            "done_last": self.source.last,
            "done_data": self.source.data,
            "done_queue": self.source.queue,
            "room": self.room,
            "activity": self.activity,
            "adding": self.adding,
            "faulted": self.faulted,
            **{f"{name}_address": port.address for name, port in self.roms.items()},
        }


class Core(CoreInterface):
    """With `resting`, idle arithmetic stops, which only makes a simulator faster."""

    def __init__(self, resting: bool = False) -> None:
        super().__init__()
        self.submodules.checks = checks = ParityChecks()
        self.submodules.zeroizer = zeroizer = Zeroizer()
        self.submodules.registers = registers = RegisterFile(zeroizer, checks)
        self.submodules.sequencer = sequencer = Sequencer(self.roms["steps"], zeroizer, checks)
        self.submodules.multiply_lane = multiply_lane = MultiplyLane(
            sequencer.multiply, self.roms["multiplies"], registers, zeroizer, checks
        )
        self.submodules.add_lane = AddLane(sequencer.add, self.roms, registers, zeroizer, checks)
        self.submodules.divstep_lane = divstep_lane = DivstepLane(
            sequencer.divsteps, sequencer.add, self.add_lane, zeroizer
        )
        # A fault in these corrupts one result, which the program's own checks catch.
        self.arithmetic = *multiply_lane.arithmetic, self.add_lane.adder, *divstep_lane.arithmetic
        self.submodules.port = port = Port(self.add_lane, sequencer, zeroizer, checks)
        self.submodules.jobs = jobs = RegisterSlice(JOB_STREAM)
        self.submodules.fifo = fifo = JobFifo(zeroizer, checks)
        self.submodules.completions = completions = RegisterSlice(RECORD_LAYOUT)

        self.comb += [
            self.sink.connect(jobs.sink),
            jobs.source.connect(fifo.sink),
            fifo.source.connect(port.loader.sink),
            port.unloader.source.connect(completions.sink),
            completions.source.connect(self.source),
            sequencer.multiplied.valid.eq(multiply_lane.done),
            sequencer.multiplied.context.eq(multiply_lane.done_context),
        ]
        self.sync += [
            If(sequencer.multiply.issuing, self.activity.eq(Activity.PRODUCT))
            .Elif(sequencer.add.queue.waiting, self.activity.eq(Activity.ADDER))
            .Elif(sequencer.running != 0, self.activity.eq(Activity.LATENCY))
            .Elif(port.contexts.occupied, self.activity.eq(Activity.PORT))
            .Else(self.activity.eq(Activity.EMPTY)),
            self.adding.eq(sequencer.add.issuing),
            # A job that waited here for a context would keep the next from a core that has one.
            self.room.eq(Mux(zeroizer.active | fifo.occupied, 0, port.contexts.room)),
        ]
        if resting:
            for part, reasons in (*multiply_lane.busy, *self.add_lane.busy):
                enable_only_while(self, part, [zeroizer.active, *reasons])
        self._guard()

    def _guard(self) -> None:
        """A bad bit may have spread, so nothing of this core counts until it is reset."""
        self.shadows = shadows = Shadows()
        shadows(self)
        shadows.exempt |= self.checks.watched
        # A flip in a beat, or in a checksum, only makes the two differ, and the host sends again.
        shadows.exempt |= {
            self.jobs.source.data,
            *self.fifo.checksummed,
            self.completions.source.data,
        }
        checksums = self.port.loader.checksum, self.port.unloader.checksum
        for part in (*self.arithmetic, self.checks, *checksums):
            Registers(shadows.exempt)(part)
        bad_parity = self.checks.error & ~self.zeroizer.active
        self.sync += If(bad_parity | shadows.error, self.faulted.eq(1))
