"""One divstep unit. `gateware/isa/divsteps.py` says what it computes.

Doubling f in place of halving g makes (f, g) obey the same recurrence as (u, q) and (v, r), in
which bits only move upwards. So each of the three pairs is cut into short segments, and each
segment runs a cycle behind the one below. A copy of the segment of (f, g) that holds their lowest
remaining bits makes the decisions.
"""

from migen import Array, Cat, Constant, If, Module, Mux, Record, Replicate, Signal

from gateware.isa.divsteps import DELTA_BITS, DIVSTEPS, ENTRY_BITS, FEEDS, Operands
from gateware.processor.pipeline import Value, data_register, registered, replica

SEGMENT_BITS = 30
SEGMENTS = DIVSTEPS // SEGMENT_BITS
assert SEGMENTS * SEGMENT_BITS == DIVSTEPS
# A batch loads the copy, decides a segment's worth of divsteps, and waits for the top segment.
BATCH_CYCLES = 1 + SEGMENT_BITS + SEGMENTS
JUMP_CYCLES = SEGMENTS * BATCH_CYCLES

COMMAND = [("step", 1), ("odd", 1), ("swap", 1), ("wipe", 1)]
FEED_DELTA, FEED_G, FEED_F = (Operands._fields.index(name) for name in ("delta", "g", "f"))


def decoded(module: Module, bits: Value) -> Record:
    command = Record(COMMAND, name="divstep_command")
    module.comb += command.raw_bits().eq(bits)
    return command


class Pair(Module):
    """(f, g) becomes (2g, g - f) on a swap. Otherwise f doubles, and joins g if that is odd."""

    def __init__(
        self, commands: Value, bits: int, wiped: tuple[int, int], feed: tuple[Value, Value] | None
    ) -> None:
        """`feed` is a word, and the strobes that come a cycle before it."""
        self.f, self.g = [], []
        spilled, carry = Constant(0, 1), None
        for start in range(0, DIVSTEPS, SEGMENT_BITS):
            width = SEGMENT_BITS if start + SEGMENT_BITS < DIVSTEPS else bits - start
            upcoming, commands = commands, replica(self, commands, "divstep_command")
            command = decoded(self, commands)
            # The top bit of each is for the next segment.
            spilling, carrying = (data_register(width + 1, f"divstep_{name}") for name in "fg")
            f, g = spilling[:width], carrying[:width]

            doubled = Cat(spilled, Mux(command.swap, g, f))
            addend = Mux(command.odd, f ^ Replicate(command.swap, width), 0)
            enable = command.step
            if feed:
                word, strobes = feed[0][start : start + width], feed[1]
                takes = replica(self, strobes, "divstep_takes")
                doubled = Mux(takes[FEED_F], word | int(start == 0), doubled)
                addend = Mux(takes[FEED_G], word, addend)  # g is zero until then
                moves = decoded(self, upcoming).step | strobes[FEED_F] | strobes[FEED_G]
                enable = replica(self, moves, "divstep_enable")
            total = g + addend + (command.swap if carry is None else carry)
            self.sync += If(
                command.wipe, spilling.eq(wiped[0] >> start), carrying.eq(wiped[1] >> start)
            ).Elif(enable, spilling.eq(doubled), carrying.eq(total))
            spilled, carry = spilling[width], carrying[width]
            self.f.append(f)
            self.g.append(g)


class Datapath(Module):
    """It has no shadows. A fault here gives a wrong inverse, which the program's check catches."""

    def __init__(self, fed: Value, strobes: Value, wipe: Value) -> None:
        self.deciding, self.loading = Signal(), Signal()  # a load counts as deciding too
        self.segment = Signal(max=SEGMENTS)

        f, g = (data_register(SEGMENT_BITS, f"divstep_lowest_{name}") for name in "fg")
        delta = data_register(DELTA_BITS, "divstep_delta")
        command, swap = Record(COMMAND, name="divstep_decision"), g[0] & ~delta[-1]
        self.comb += [
            command.step.eq(self.deciding & ~self.loading),
            command.odd.eq(command.step & g[0]),
            command.swap.eq(command.step & swap),
            command.wipe.eq(wipe),
        ]
        whole = Pair(command.raw_bits(), DIVSTEPS, (0, 0), (fed, strobes))
        left, right = (Pair(command.raw_bits(), ENTRY_BITS, one, None) for one in ((1, 0), (0, 1)))
        self.submodules += whole, left, right
        self.results = [delta, *(Cat(*each) for each in (left.f, right.f, left.g, right.g))]

        # f is odd, so the lowest bit of g + f or g - f needs no adder: both carry 1.
        upper = Mux(g[0], f[1:] ^ Replicate(~delta[-1], SEGMENT_BITS - 1), 0)
        wiping = replica(self, wipe, "divstep_wipe")
        takes_delta = registered(self, strobes[FEED_DELTA], "divstep_takes_delta")
        self.sync += [
            If(wiping, f.eq(0), g.eq(0)).Elif(
                self.deciding,
                f.eq(Mux(self.loading, Array(whole.f)[self.segment], Mux(swap, g, f))),
                g.eq(Mux(self.loading, Array(whole.g)[self.segment], g[1:] + upper + g[0])),
            ),
            If(wiping, delta.eq(0))
            .Elif(takes_delta, delta.eq(fed))
            .Elif(command.step, delta.eq((delta ^ Replicate(swap, DELTA_BITS)) + 1)),
        ]


class DivstepUnit(Module):
    """Countermeasure CONSTANT_TIME_CONTROL: only counters time a unit."""

    def __init__(self, fed: Value, notice_cycles: int) -> None:
        self.strobes = Signal(FEEDS)  # which operand `fed` holds in the next cycle
        self.wipe = Signal()  # the results can be read for one more cycle
        self.finishing = Signal()  # the results are ready `notice_cycles` later

        self.submodules.datapath = datapath = Datapath(fed, self.strobes, self.wipe)
        self.results = datapath.results

        starting, running = Signal(), Signal()
        cycle = Signal(max=BATCH_CYCLES, name="divstep_cycle")
        is_last, ends = datapath.segment == SEGMENTS - 1, cycle == BATCH_CYCLES - 1
        loads = starting | ends & ~is_last
        self.sync += [
            starting.eq(self.strobes[FEED_F]),
            datapath.loading.eq(loads),
            If(loads, datapath.deciding.eq(1)).Elif(cycle == SEGMENT_BITS, datapath.deciding.eq(0)),
            If(starting, running.eq(1)).Elif(ends & is_last, running.eq(0)),
            If(ends, cycle.eq(0), datapath.segment.eq(Mux(is_last, 0, datapath.segment + 1))).Elif(
                running, cycle.eq(cycle + 1)
            ),
            self.finishing.eq(is_last & (cycle == BATCH_CYCLES - notice_cycles - 1)),
        ]
