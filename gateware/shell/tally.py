"""Many wide counts in LUT RAM, with one adder. As registers they would be too dense to route."""

from collections.abc import Sequence
from typing import Any

from litex.gen import LiteXModule
from migen import If, Memory, Signal, log2_int

from gateware.processor.pipeline import data_register, registered

COUNT_BITS = 64
ROUND_CYCLES = 32  # one LUT deep


class Tally(LiteXModule):
    """Sums each increment, through every reset. `latch` has all sums copied as of one cycle.

    `copy` is the copy of sum `index`, once `copying` has fallen. Each round collects a small
    sum of every increment, and the next round adds those to their counts, one in each cycle.
    """

    def __init__(self, increments: Sequence[Any]) -> None:
        self.latch, self.copying = Signal(), Signal()
        self.index, self.copy = Signal(max=ROUND_CYCLES), Signal(COUNT_BITS)
        if len(increments) >= ROUND_CYCLES:
            raise ValueError("a round is too short for so many counters")

        turn = data_register(log2_int(ROUND_CYCLES), "tally_turn")
        ends_round = registered(self, turn == ROUND_CYCLES - 2, "tally_ends_round")
        self.sync += turn.eq(turn + 1)
        addend = self._collect(increments, ends_round)

        counts, copies = (
            Memory(COUNT_BITS, ROUND_CYCLES, init=[0] * ROUND_CYCLES, name=name)
            for name in ("counts", "latched_counts")
        )
        self.specials += counts, copies
        count = registered(self, (self._read(counts, turn) + addend)[:COUNT_BITS], "tally_count")
        place = registered(self, turn, "tally_place")
        wanted, copies_round = Signal(), Signal()
        for memory, enable in (counts, 1), (copies, copies_round):
            port = memory.get_port(write_capable=True, async_read=True)
            self.specials += port
            self.comb += port.adr.eq(place), port.dat_w.eq(count), port.we.eq(enable)
        self.comb += [
            self.copy.eq(self._read(copies, self.index)),
            self.copying.eq(wanted | copies_round),
        ]
        self.sync += [
            If(ends_round, copies_round.eq(wanted), wanted.eq(0)),
            If(self.latch, wanted.eq(1)),
        ]

    def _collect(self, increments: Sequence[Any], ends_round: Signal) -> Any:
        """The sums of the last round, which shift out from the first on."""
        behind: Any = 0
        bits = 0
        for increment in reversed(increments):
            step = Signal(len(increment))
            collected = data_register(len(step) + log2_int(ROUND_CYCLES), "tally_collected")
            bits = max(bits, len(collected))
            waiting = data_register(bits, "tally_waiting")
            self.sync += step.eq(increment)
            self.sync += If(ends_round, collected.eq(step), waiting.eq(collected)).Else(
                collected.eq(collected + step), waiting.eq(behind)
            )
            behind = waiting
        return behind

    def _read(self, memory: Memory, address: Signal) -> Any:
        port = memory.get_port(async_read=True)
        self.specials += port
        self.comb += port.adr.eq(address)
        return port.dat_r
