"""The card: everything behind the PCIe PHY, the same on a board and in the simulator."""

from typing import Any

from litepcie.frontend.wishbone import LitePCIeWishboneMaster
from litex.gen import LiteXModule
from litex.soc.interconnect import csr_bus, wishbone
from migen import ClockDomainsRenamer, ResetInserter, ResetSignal, Signal
from migen.genlib.cdc import MultiReg

from gateware.contract import CONTRACT_VERSION, Op
from gateware.contract.curves import CURVES
from gateware.microcode.program import compile_program
from gateware.phy.endpoint import Endpoint
from gateware.processor.array import ProcessorArray
from gateware.processor.pipeline import high_fanout
from gateware.profiles import PCIE_HZ, Profile
from gateware.queues.engine import QueueEngine
from gateware.shell.counters import CompletionSnooper, Counters
from gateware.shell.crossing import RecordCrossing
from gateware.shell.interrupts import InterruptCoalescer
from gateware.shell.registers import (
    MAGIC,
    PAGE_BYTES,
    ActivityRegisters,
    Block,
    ControlRegisters,
    CounterRegisters,
    IdentityRegisters,
    InterruptRegisters,
    QueueRegisters,
)
from gateware.shell.supervisor import Supervisor


class Card(LiteXModule):
    """Needs the clock and reset of "sys", and the clock of "proc", whose reset it drives.

    PHY <-> endpoint <-> queue engine <-> clock crossings <-> processor
    """

    def __init__(self, phy: Any, bus_master: Any, profile: Profile) -> None:
        identity, control, counts = IdentityRegisters(), ControlRegisters(), CounterRegisters()
        interrupt, activity = InterruptRegisters(), ActivityRegisters()
        queues = [QueueRegisters() for _ in range(profile.queues)]
        self._clear = Signal()

        self.endpoint = Endpoint(phy)
        self.engine = engine = self._resettable(
            QueueEngine(self.endpoint, queues, control.read_timeout)
        )
        self.requests = self._resettable(RecordCrossing("sys", "proc"))
        self.processor = processor = ClockDomainsRenamer("proc")(
            ProcessorArray(compile_program(), profile.cores, profile.hops)
        )
        self.completions = self._resettable(RecordCrossing("proc", "sys"))
        self.comb += [
            engine.source.connect(self.requests.sink),
            self.requests.source.connect(processor.sink),
            processor.source.connect(self.completions.sink),
            self.completions.source.connect(engine.sink),
        ]

        self._supervise(control, bus_master)
        self.interrupts = self._resettable(
            InterruptCoalescer(interrupt, phy.msi, engine.writer.written, engine.halted)
        )
        self.snooper = self._resettable(CompletionSnooper(engine.sink, engine.writer.written))
        self.counters = Counters(
            counts, activity, processor, self.snooper, engine.reads.unsolicited
        )
        self._describe(identity, profile)
        self._serve_registers(
            [
                *map(register_bank, (identity, control, counts, activity)),
                self._resettable(register_bank(interrupt)),
                *(self._resettable(register_bank(queue, i)) for i, queue in enumerate(queues)),
            ]
        )

    def _resettable(self, module: Any) -> Any:
        """Lets the host's reset reach a module's "sys" side. It reaches all of "proc" anyway."""
        module = ResetInserter(["sys"])(module)
        self.comb += module.reset_sys.eq(self._clear)
        return module

    def _supervise(self, control: ControlRegisters, bus_master: Any) -> None:
        engine, faulted = self.engine, Signal()
        errors = {
            "read_failed": engine.reads.failed,
            "read_poisoned": engine.reads.poisoned,
            "read_malformed": engine.reads.malformed,
            "read_timeout": engine.reads.timed_out,
            "processor_fault": faulted,
        }
        self.supervisor = Supervisor(control, errors, engine.quiet, engine.framer.scrubbing)
        self.comb += [
            self._clear.eq(self.supervisor.clear),
            engine.halted.eq(self.supervisor.halted),
            engine.may_dma.eq(self.supervisor.running & bus_master),
        ]
        # Vivado never repeats a synchroniser, so another register takes the reset across the FPGA.
        clear_seen, reset = Signal(), high_fanout(Signal(reset=1, reset_less=True))
        self.specials += [
            MultiReg(self.supervisor.clear, clear_seen, "proc", reset=1),
            MultiReg(self.processor.faulted, faulted),
        ]
        self.sync.proc += reset.eq(clear_seen)
        self.comb += ResetSignal("proc").eq(reset)

    def _describe(self, identity: IdentityRegisters, profile: Profile) -> None:
        self.comb += [
            identity.magic.eq(MAGIC),
            identity.contract_version.eq(CONTRACT_VERSION),
            identity.cores.eq(profile.cores),
            identity.contexts.eq(self.processor.contexts),
            identity.queues.eq(profile.queues),
            identity.clock_hz.eq(profile.clock_hz),
            identity.link_hz.eq(PCIE_HZ),
            identity.operations.eq(sum(1 << op for op in Op)),
            identity.curves.eq(sum(1 << curve.id for curve in CURVES)),
        ]

    def _serve_registers(self, banks: list[Any]) -> None:
        # LitePCIe would obey a poisoned write. It drops a request that no decoder claims.
        poisoned = self.endpoint.request_header.ep
        self.mmio = LitePCIeWishboneMaster(self.endpoint, address_decoder=lambda _: ~poisoned)
        self.bridge = wishbone.Wishbone2CSR(self.mmio.wishbone, csr_bus.Interface(data_width=32))
        self.interconnect = csr_bus.Interconnect(self.bridge.csr, [bank.bus for bank in banks])
        self.submodules += banks


def register_bank(block: Block, index: int = 0) -> Any:
    bus = csr_bus.Interface(data_width=32)
    return csr_bus.CSRBank(block.csrs, block.page + index, bus, PAGE_BYTES, ordering="little")
