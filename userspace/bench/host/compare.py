"""Runs a group's callers in turns, and checks that the card did the work."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack

from userspace.bench.host.callers import Started
from userspace.bench.host.results import Comparison, Series
from userspace.bench.host.rows import Row
from userspace.bench.host.stage import Stage

MADE_AHEAD = "keygen"


def check_counters(counted: Counter[str], wanted: Counter[str]) -> None:
    """Keys may be made ahead, so there may be more of those."""
    done = Counter(counted)
    done[MADE_AHEAD] = min(counted[MADE_AHEAD], wanted[MADE_AHEAD])
    if done != wanted:
        raise SystemExit(f"the card counted {dict(+counted)}, and not {dict(+wanted)}")


def add_round(series: Series, stage: Stage, started: Started) -> None:
    before = stage.punctuality()
    spent = started.round(series.count)
    card = stage.punctuality() - before
    series.cpu_us.append(1e6 * spent.cpu / series.count)
    series.wall_us.append(1e6 * spent.wall / series.count)
    if card["answers"]:
        series.lateness.append(card["late_ns"] / card["board_ns"])
    if card["batches"]:
        series.keys_late_us.append(card["batches_late_ns"] / card["batches"] / 1e3)


def compare(stage: Stage, rows: Sequence[Row], rounds: int) -> list[Comparison]:
    callers = list(dict.fromkeys(c for row in rows for c in (row.candidate, row.baseline)))
    series = {caller: Series(caller.count) for caller in callers}
    with ExitStack() as stack:
        started = {caller: stack.enter_context(caller.start(stage)) for caller in callers}
        for caller in callers:
            for _ in range(caller.warm_up_rounds):
                started[caller].round(caller.count)
        warm = stage.completed()
        # Keys that were made in the warm-up may be used after it, so those count from the start.
        del warm[MADE_AHEAD]
        early = (c.warm_up_rounds * c.count for c in callers if MADE_AHEAD in c.offloads)
        wanted = Counter({MADE_AHEAD: sum(early)})
        for _ in range(rounds):
            for caller in callers:
                count = started[caller].lead_in() + caller.count
                wanted.update(dict.fromkeys(caller.offloads, count))
                add_round(series[caller], stage, started[caller])
            callers.reverse()  # so that a drift in the machine's speed favours none
        check_counters(stage.completed() - warm, wanted)
    return [
        Comparison(r.name, r.table, [*r.labels], series[r.candidate], series[r.baseline], r.target)
        for r in rows
    ]
