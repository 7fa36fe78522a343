"""The key unit as one engine. It asks the processor for all arithmetic on curves.

requests -> intake -> cipher lane <-> hash lane <-> port lane -> completions
replies  ->    |         (AES-SIV)    (SHA, noise)      |     -> jobs
               +--------------- pages, vault -----------+-> janitor
"""

from collections.abc import Sequence
from typing import Any

from litex.gen import LiteXModule
from migen import Cat, If, Record, Signal

from gateware.key_unit.entropy import Noise
from gateware.key_unit.fifo import CheckedFifo
from gateware.key_unit.hashes import Hashes
from gateware.key_unit.instructions import CONTEXTS, LANES, PAGE_BITS, Program, Station
from gateware.key_unit.intake import Intake
from gateware.key_unit.interfaces import SivCommand, Slot
from gateware.key_unit.janitor import Janitor
from gateware.key_unit.lane import HAND_OVER, Lane
from gateware.key_unit.outlet import Outlet
from gateware.key_unit.siv import Siv
from gateware.key_unit.store import Store
from gateware.processor.parity import ParityChecks, with_parity
from gateware.processor.pipeline import data_register, is_any_of
from gateware.processor.shadows import Registers, Shadows

ALL_PAGES = (1 << CONTEXTS) - 1


class KeyUnit(LiteXModule):
    """A reset keeps the wrapping keys and the generator, unless the unit has `faulted`.

    Countermeasure FAULT_ERASURE: a flipped bit may have changed them, or steered a write to them.
    """

    def __init__(self, program: Program, noise: Noise) -> None:
        self.busy = Signal(name="key_unit_busy")  # monitoring alone leaves it low
        self.faulted = Signal(name="key_unit_faulted")

        self.checks = checks = ParityChecks()
        tainted = data_register(1, "key_unit_tainted")
        free, parked = (Signal(CONTEXTS, name=f"pages_{n}") for n in ("free", "parked"))
        self.intake = intake = Intake(program, free, parked, checks)
        self.janitor = janitor = Janitor(tainted)
        lanes = {s: Lane(program.code[s], s.name.lower(), checks) for s in LANES}
        self.submodules += list(lanes.values())
        # The hash lane has the least time to spare.
        in_order = [lanes[station] for station in (Station.HASH, Station.CIPHER, Station.PORT)]
        writers = [intake.write, *(lane.write for lane in in_order[:-1]), janitor.write]
        assert not any(each.store for each in program.code[Station.PORT])
        self.store = Store(program.constants, [e.read for e in in_order], writers, intake.parity)
        for lane in lanes.values():
            self.comb += lane.word.eq(self.store.word), lane.awake.eq(free != ALL_PAGES)

        self.siv, self.hashes = Siv(), Hashes(noise)
        self.outlet = Outlet(intake.queues, self.faulted)
        self._attach_devices(lanes)
        self.comb += self.siv.erase_on_reset.eq(tainted)
        checks.forbid(self.siv.error)
        checks.watch(self.hashes.sha2.constant)
        self.sink, self.replies = intake.requests, intake.replies
        self.source, self.jobs = self.outlet.completions, self.outlet.jobs

        parts: tuple[Any, ...] = (
            intake,
            self.store,
            *lanes.values(),
            self.siv,
            self.hashes,
            self.outlet,
        )
        self._datapath = set[Signal]().union(*(part.datapath for part in parts))
        sinks = {station: lane.sink for station, lane in lanes.items()} | {
            Station.JANITOR: janitor.sink
        }
        passed = self._hand_over([intake.source, *(lane.source for lane in in_order)], sinks)
        self._track_pages(free, parked, passed)
        self._guard()
        self._taint(tainted, lanes[Station.CIPHER].source)

    def _attach_devices(self, lanes: dict[Station, Lane]) -> None:
        cipher, hashing, siv = lanes[Station.CIPHER], lanes[Station.HASH], self.siv
        self.comb += [
            cipher.feeding.connect(siv.sink, keep={"valid", "ready", "data"}),
            Cat(siv.sink.command, siv.sink.slot, siv.sink.last).eq(cipher.feeding.command),
            siv.source.connect(cipher.draining),
            hashing.feeding.connect(self.hashes.sink),
            self.hashes.wanted.eq(hashing.wanted),
            self.hashes.source.connect(hashing.draining),
            lanes[Station.PORT].feeding.connect(self.outlet.sink),
        ]

    def _hand_over(self, sources: Sequence[Any], sinks: dict[Station, Any]) -> dict[Station, Any]:
        """Queues one request a cycle at its next station. Returns when each gets one."""
        self._turn = turn = Record(HAND_OVER, name="handed")
        valid = Signal(name="handed_valid")
        self.sync += valid.eq(Cat(*(source.valid for source in sources)) != 0)
        for i, source in reversed(list(enumerate(sources))):
            self.comb += source.ready.eq(Cat(0, *(other.valid for other in sources[:i])) == 0)
            self.sync += If(source.valid, turn.raw_bits().eq(source.payload.raw_bits()))

        passed = {station: valid & (turn.station == station) for station in Station}
        queued = with_parity(self, Cat(turn.context, turn.address))
        for station, sink in sinks.items():
            self.submodules += (fifo := CheckedFifo([queued], 1 << PAGE_BITS, self.checks))
            self._datapath |= set(fifo.head)
            self.comb += [
                fifo.push.eq(passed[station]),
                fifo.pop.eq(sink.ready),
                sink.valid.eq(fifo.waiting),
                sink.payload.raw_bits().eq(fifo.head[0]),
            ]
        return passed

    def _track_pages(self, free: Signal, parked: Signal, passed: dict[Station, Any]) -> None:
        intake, janitor = self.intake, self.janitor
        working = Signal(CONTEXTS, name="pages_working")
        self._datapath |= {working, self.busy}  # they only count cycles
        for page in range(CONTEXTS):
            is_passed, is_taken = self._turn.context == page, intake.source.context == page
            self.sync += [
                If(janitor.freed & (janitor.page == page), free[page].eq(1)),
                If(passed[Station.PARKED] & is_passed, parked[page].eq(1)),
                If(intake.claim & is_taken, free[page].eq(0), parked[page].eq(0)),
                If(intake.is_work & is_taken, working[page].eq(1)),
                If(passed[Station.JANITOR] & is_passed, working[page].eq(0)),
            ]
        self.sync += self.busy.eq(working != 0)

    def _guard(self) -> None:
        """Words have parity or a checksum, or are computed twice. All else has a shadow."""
        self._shadows = shadows = Shadows(inverted=False)
        shadows(self)
        shadows.exempt |= {*self._datapath, self.faulted}
        Registers(shadows.exempt)(self.checks)
        self.sync += If(shadows.error | self.checks.error, self.faulted.eq(1))

    def _taint(self, tainted: Signal, cipher_turns: Any) -> None:
        """After an alarm, or a reset that cut short a burst that was changing the wrapping keys."""
        word, janitor = self.siv.sink, self.janitor
        rekeying = data_register(1, "key_unit_rekeying")
        self._shadows.exempt |= {tainted, rekeying}
        rekeys = is_any_of(word.command, (SivCommand.KEY, SivCommand.ERASE))
        self.sync += [
            If(cipher_turns.valid, rekeying.eq(0)),
            If(word.valid & rekeys & (word.slot != Slot.TRANSPORT), rekeying.eq(1)),
            If(self.faulted | (rekeying & janitor.at_vault), tainted.eq(1)),
            If(janitor.freed & janitor.at_vault, tainted.eq(0), rekeying.eq(0)),
        ]
