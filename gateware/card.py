"""The card: everything behind the PCIe PHY, the same on a board and in the simulator."""

from collections.abc import Iterable
from typing import Any

from litepcie.frontend.wishbone import LitePCIeWishboneMaster
from litex.gen import LiteXModule
from litex.soc.interconnect import csr_bus, wishbone
from migen import ClockDomainsRenamer, ResetInserter, ResetSignal, Signal
from migen.genlib.cdc import MultiReg

from gateware.contract import CONTRACT_VERSION, Engine, for_the_host, formats_of
from gateware.key_unit import turnout
from gateware.key_unit.entropy import Noise
from gateware.key_unit.microcode.program import assemble_program
from gateware.key_unit.unit import KeyUnit
from gateware.microcode.program import compile_program
from gateware.phy.endpoint import Endpoint
from gateware.processor.array import ProcessorArray
from gateware.processor.pipeline import high_fanout
from gateware.profiles import PCIE_HZ, Profile
from gateware.queues.pairs import QueuePairs
from gateware.router.router import EnginePort, Router
from gateware.shell.counters import Counters
from gateware.shell.crossing import RecordCrossing
from gateware.shell.flash import FlashPort
from gateware.shell.fpga import Fpga
from gateware.shell.heat import Thermostat, Throttle
from gateware.shell.interrupts import InterruptCoalescer
from gateware.shell.registers import (
    MAGIC,
    PAGE_BYTES,
    Block,
    ControlRegisters,
    FlashRegisters,
    IdentityRegisters,
    InterruptRegisters,
    QueueRegisters,
    SensorRegisters,
)
from gateware.shell.supervisor import Supervisor
from gateware.streams.records import HeaderTap


class Card(LiteXModule):
    """Needs the clock and reset of "sys", and the clock of "proc", whose reset it drives.

    PHY <-> endpoint <-> queue pairs <-> router <-> turnout <-> clock crossings <-> processor
                                            ^-> key unit <-^
    """

    def __init__(
        self, phy: Any, bus_master: Any, noise: Noise, fpga: Fpga, profile: Profile
    ) -> None:
        identity, control, interrupt = IdentityRegisters(), ControlRegisters(), InterruptRegisters()
        queues = [QueueRegisters() for _ in range(profile.queues)]
        self._clear = Signal()

        self.endpoint = Endpoint(phy)
        self.queue_pairs = pairs = self._resettable(
            QueuePairs(self.endpoint, queues, interrupt, control.read_timeout)
        )
        engines = self._add_key_unit(profile, noise, self._add_processor(profile))
        self.router = router = self._resettable(Router(engines))
        self.comb += pairs.source.connect(router.sink), router.source.connect(pairs.sink)

        self._supervise(control, bus_master)
        written = pairs.writer.written
        self.interrupts = self._resettable(
            InterruptCoalescer(interrupt, queues, pairs.writer, pairs.halted)
        )
        self.comb += self.interrupts.source.connect(pairs.interrupts)
        self.completion = self._resettable(HeaderTap(pairs.sink, ["op", "status"]))
        self.counters = Counters(self.processor, self.completion, written, pairs.reads.unsolicited)
        self._describe(identity, fpga, profile)
        blocks = [identity, control, self._shed_load(fpga, profile)]
        if fpga.flash is not None:
            blocks.append(flash := FlashRegisters())
            self.flash_port = FlashPort(flash, fpga.flash)
        self._serve_registers(
            [
                *map(register_bank, blocks),
                self._resettable(register_bank(interrupt)),
                *(self._resettable(register_bank(queue, i)) for i, queue in enumerate(queues)),
            ]
        )

    def _add_processor(self, profile: Profile) -> EnginePort:
        self.requests = requests = self._resettable(RecordCrossing("sys", "proc"))
        self.processor = processor = ClockDomainsRenamer("proc")(
            ProcessorArray(compile_program(profile.algorithms), profile)
        )
        self.completions = completions = self._resettable(RecordCrossing("proc", "sys"))
        self.comb += [
            requests.source.connect(processor.sink),
            processor.source.connect(completions.sink),
        ]
        formats = for_the_host(formats_of(profile.algorithms))
        return EnginePort(requests.sink, completions.source, formats)

    def _add_key_unit(
        self, profile: Profile, noise: Noise, processor: EnginePort
    ) -> list[EnginePort]:
        """It stands before the processor, so returns the ports of both."""
        if profile.queues > turnout.MAX_QUEUES:
            raise ValueError(f"the key unit leaves numbers for only {turnout.MAX_QUEUES} queues")
        algorithms = profile.engines[Engine.KEY_UNIT]
        self.key_unit = unit = self._resettable(KeyUnit(assemble_program(algorithms), noise))
        self.turnout = shared = self._resettable(
            turnout.Turnout(unit, processor.sink, processor.source)
        )
        self.specials += MultiReg(unit.busy, self.processor.awaited, "proc")
        return [
            EnginePort(shared.sink, shared.source, processor.formats),
            EnginePort(unit.sink, unit.source, formats_of(algorithms, Engine.KEY_UNIT)),
        ]

    def _resettable(self, module: Any) -> Any:
        """Lets the host's reset reach a module's "sys" side. It reaches all of "proc" anyway."""
        module = ResetInserter(["sys"])(module)
        self.comb += module.reset_sys.eq(self._clear)
        return module

    def _supervise(self, control: ControlRegisters, bus_master: Any) -> None:
        pairs, faulted = self.queue_pairs, Signal()
        errors = {
            "read_failed": pairs.reads.failed,
            "read_poisoned": pairs.reads.poisoned,
            "read_malformed": pairs.reads.malformed,
            "read_timeout": pairs.reads.timed_out,
            "processor_fault": faulted,
            "key_unit_fault": self.key_unit.faulted,
        }
        self.supervisor = Supervisor(control, errors, pairs.quiet, pairs.framer.scrubbing)
        self.comb += [
            self._clear.eq(self.supervisor.clear),
            pairs.halted.eq(self.supervisor.halted),
            pairs.may_dma.eq(self.supervisor.running & bus_master),
        ]
        # Vivado never repeats a synchroniser, so another register takes the reset across the FPGA.
        clear_seen, reset = Signal(), high_fanout(Signal(reset=1, reset_less=True))
        self.specials += [
            MultiReg(self.supervisor.clear, clear_seen, "proc", reset=1),
            MultiReg(self.processor.faulted, faulted),
        ]
        self.sync.proc += reset.eq(clear_seen)
        self.comb += ResetSignal("proc").eq(reset)

    def _shed_load(self, fpga: Fpga, profile: Profile) -> SensorRegisters:
        registers, pairs = SensorRegisters(), self.queue_pairs
        self.thermostat = thermostat = Thermostat(registers, fpga)
        self.throttle = self._resettable(
            Throttle(thermostat.hot, profile.cores, pairs.framer.admitted, pairs.writer.written)
        )
        self.comb += pairs.framer.room.eq(self.throttle.room)
        return registers

    def _describe(self, identity: IdentityRegisters, fpga: Fpga, profile: Profile) -> None:
        formats = self.router.formats
        self.comb += [
            identity.magic.eq(MAGIC),
            identity.contract_version.eq(CONTRACT_VERSION),
            identity.cores.eq(profile.cores),
            identity.contexts.eq(self.processor.contexts),
            identity.queues.eq(profile.queues),
            identity.clock_hz.eq(profile.clock_hz),
            identity.link_hz.eq(PCIE_HZ),
            identity.operations.eq(mask_of(each.op for each in formats)),
            identity.algorithms.eq(mask_of(e.algorithm.id for e in formats if e.algorithm.id)),
            identity.engines.eq(mask_of(profile.engines)),
            identity.idcode.eq(fpga.idcode),
        ]
        self.sync += identity.image.eq(fpga.user_access)

    def _serve_registers(self, banks: list[Any]) -> None:
        # LitePCIe would obey a poisoned write. It drops a request that no decoder claims.
        poisoned = self.endpoint.request_header.ep
        self.mmio = LitePCIeWishboneMaster(self.endpoint, address_decoder=lambda _: ~poisoned)
        self.endpoint.buffer_register_port()
        self.bridge = bridge = wishbone.Wishbone2CSR(bus_csr=csr_bus.Interface(data_width=32))
        self.comb += [
            self.mmio.wishbone.connect(bridge.wishbone, omit={"stb"}),
            bridge.wishbone.stb.eq(self.mmio.wishbone.stb & ~self.counters.busy),
        ]
        buses = [each.bus for each in (*banks, self.counters)]
        self.interconnect = csr_bus.Interconnect(bridge.csr, buses)
        self.submodules += banks


def mask_of(numbers: Iterable[int]) -> int:
    return sum({1 << number for number in numbers})


def register_bank(block: Block, index: int = 0) -> Any:
    bus = csr_bus.Interface(data_width=32)
    return csr_bus.CSRBank(block.csrs, block.page + index, bus, PAGE_BYTES, ordering="little")
