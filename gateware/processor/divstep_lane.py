"""Lends a core's divstep units to the contexts that wait for one, first come, first served.

A unit has no port on the registers. It is fed and drained by two short bursts of the add lane,
which go ahead of that lane's queue, so that a unit is seldom idle. Stages are the add lane's.
"""

from functools import reduce
from operator import or_

from migen import Cat, Constant, If, Module, Mux, Signal

from gateware import isa
from gateware.isa import AddOp
from gateware.isa.divsteps import DELTA_BITS, DIVSTEPS, DRAINS, ENTRY_BITS, ENTRY_SHIFT, FEEDS
from gateware.processor.add_lane import MERGE, AddLane
from gateware.processor.divstep_unit import DivstepUnit
from gateware.processor.pipeline import Value, extended, registered
from gateware.processor.sequencer import DECODE, READ, UrgentIssuer
from gateware.processor.storage import ContextQueue, Zeroizer

# From a unit's notice to its first read: `finished`, the urgent burst, the issuer, and the lane.
NOTICE_CYCLES = 3 + READ


class DivstepLane(Module):
    def __init__(
        self, queue: ContextQueue, issuer: UrgentIssuer, lane: AddLane, zeroizer: Zeroizer
    ) -> None:
        self.submodules.wiring = Module()
        feeding = registered(self, lane.runs(MERGE - 1, AddOp.FEED), "feeding")
        fed = registered(self.wiring, lane.register_word[:DIVSTEPS], "divstep_fed", feeding)
        self.units = [DivstepUnit(fed, NOTICE_CYCLES) for _ in range(isa.DIVSTEP_UNITS)]
        self.submodules += self.units
        self.arithmetic = self.wiring, *(unit.datapath for unit in self.units)

        self._lend(queue, issuer)
        self._feed(lane)
        self._drain(lane, zeroizer)

    def _lend(self, queue: ContextQueue, issuer: UrgentIssuer) -> None:
        """A unit is free once its drain is ordered, because the next feed cannot overtake that."""
        urgent, drains, feeds, free = issuer.urgent, [], [], []

        def order(unit: int, context: Value, start: Value, length: int) -> list[Value]:
            fields = {"valid": 1, "unit": unit, "context": context, "start": start}
            fields |= {"extra": length - 1, "interim": length == FEEDS}
            return [getattr(urgent, name).eq(value) for name, value in fields.items()]

        wanted: list[Value] = []
        for number, unit in enumerate(self.units):
            lent, finished = Signal(name="unit_lent"), Signal(name="unit_finished")
            context, start = Signal.like(queue.head.context), Signal.like(queue.head.start)
            self.sync += If(unit.finishing, finished.eq(1))
            drain = [*order(number, context, start, DRAINS), lent.eq(0), finished.eq(0)]
            feed = order(number, queue.head.context, queue.head.start, FEEDS)
            feed += [lent.eq(1), context.eq(queue.head.context), start.eq(queue.head.start + FEEDS)]
            drains.append((finished, drain))
            feeds.append((queue.waiting & ~lent, feed))
            wanted.append(finished)
            free.append(~lent)

        choice = If(urgent.valid, If(issuer.accepting, urgent.valid.eq(0)))
        for condition, statements in (*drains, *feeds):
            choice = choice.Elif(condition, *statements)
        self.sync += choice
        self.comb += queue.pop.eq(~urgent.valid & (Cat(*wanted) == 0) & (Cat(*free) != 0))

    def _feed(self, lane: AddLane) -> None:
        stage = MERGE - 1
        for number, unit in enumerate(self.units):
            mine = lane.runs(stage, AddOp.FEED) & (lane.slots[stage].unit == number)
            self.sync += unit.strobes.eq(one_hot(mine, lane.code[stage].address, FEEDS))

    def _drain(self, lane: AddLane, zeroizer: Zeroizer) -> None:
        """Countermeasure SECURE_WIPE: a unit forgets its operands as its last result leaves."""
        slot, code = lane.slots[DECODE], lane.code[DECODE]
        deltas, entries = [], []
        for number, unit in enumerate(self.units):
            mine = slot.from_rom & (code.op == AddOp.DRAIN) & (slot.unit == number)
            reads = registered(self, one_hot(mine, code.address, DRAINS), "unit_reads")
            self.comb += unit.wipe.eq(reads[-1] | zeroizer.active)
            delta, *matrix = (Mux(reads[i], result, 0) for i, result in enumerate(unit.results))
            deltas.append(delta)
            entries += matrix
        delta = registered(self.wiring, reduce(or_, deltas)[:DELTA_BITS], "divstep_drained_delta")
        entry = registered(self.wiring, reduce(or_, entries)[:ENTRY_BITS], "divstep_drained")
        word = Cat(delta, Constant(0, ENTRY_SHIFT - DELTA_BITS), entry)
        self.comb += lane.drained.eq(extended(word, isa.WORD_BITS, signed=True))


def one_hot(valid: Value, address: Value, count: int) -> Value:
    number = address[: (count - 1).bit_length()]
    return Cat(*(valid & (number == i) for i in range(count)))
