"""The counters' sums, in Migen's simulator."""

import random
from itertools import accumulate

from migen import Signal
from migen.sim import run_simulation

from gateware.shell.tally import ROUND_CYCLES, Tally

WIDTHS = [13, 1, 9, *[1] * (ROUND_CYCLES - 4)]
LATCHES = 5, 130, 255, 384


def test_a_latch_copies_every_sum_as_of_one_later_cycle():
    rng = random.Random(7)
    increments = [Signal(width) for width in WIDTHS]
    tally, copies = Tally(increments), []
    # The first is as large as can be, and so also tells the cycle.
    steps = [[2 ** WIDTHS[0] - 1, *map(rng.getrandbits, WIDTHS[1:])] for _ in range(520)]

    def count():
        for cycle, step in enumerate(steps):
            yield [each.eq(value) for each, value in zip(increments, step, strict=True)]
            yield tally.latch.eq(cycle in LATCHES)
            yield

    def read():
        for _ in LATCHES:
            for awaited in 1, 0:
                while (yield tally.copying) != awaited:
                    yield
            copies.append([])
            for index in range(len(WIDTHS)):
                yield tally.index.eq(index)
                yield
                copies[-1].append((yield tally.copy))

    run_simulation(tally, [count(), read()])
    sums = list(accumulate(steps, lambda a, b: [x + y for x, y in zip(a, b, strict=True)]))
    for latched, copy in zip(LATCHES, copies, strict=True):
        assert copy in sums[latched - 1 : latched + ROUND_CYCLES]
