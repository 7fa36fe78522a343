"""Runs a group's callers in turns, and checks that the card did the work."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack

from userspace.bench.host.callers import Caller, Round
from userspace.bench.host.results import Comparison, Series
from userspace.bench.host.rows import Row
from userspace.bench.host.stage import Stage

MADE_AHEAD = "keygen"


def work_in(rounds: dict[Caller, int]) -> Counter[str]:
    return Counter(op for c, n in rounds.items() for op in c.offloads * (n * c.count))


def check_counters(warm: Counter[str], end: Counter[str], timed: dict[Caller, int]) -> None:
    """A key may be made long before its handshake, so keys are counted from the start."""
    done, wanted = end - warm, work_in(timed)
    keys = wanted[MADE_AHEAD] + work_in({c: c.warm_up_rounds for c in timed})[MADE_AHEAD]
    done[MADE_AHEAD], wanted[MADE_AHEAD] = min(end[MADE_AHEAD], keys), keys
    if done != wanted:
        raise SystemExit(f"the card counted {dict(+done)}, and not {dict(+wanted)}")


def add_round(series: Series, stage: Stage, run: Round) -> None:
    before = stage.punctuality()
    spent = run(series.count)
    card = stage.punctuality() - before
    series.cpu_us.append(1e6 * spent.cpu / series.count)
    series.wall_us.append(1e6 * spent.wall / series.count)
    series.lateness.append(card["late_ns"] / card["board_ns"] if card["board_ns"] else None)


def compare(stage: Stage, rows: Sequence[Row], rounds: int) -> list[Comparison]:
    callers = list(dict.fromkeys(c for row in rows for c in (row.candidate, row.baseline)))
    series = {caller: Series(caller.count) for caller in callers}
    with ExitStack() as stack:
        runs = {}
        for caller in callers:
            runs[caller] = stack.enter_context(caller.start(stage))
            for _ in range(caller.warm_up_rounds):
                runs[caller](caller.count)
        warm = stage.completed()
        for _ in range(rounds):
            for caller in callers:
                add_round(series[caller], stage, runs[caller])
            callers.reverse()  # so that a drift in the machine's speed favours none
        check_counters(warm, stage.completed(), dict.fromkeys(callers, rounds))
    return [
        Comparison(r.name, r.table, [*r.labels], series[r.candidate], series[r.baseline], r.target)
        for r in rows
    ]
