"""Stores once each run of steps that a program repeats, and calls it from where it was.

That costs no cycles: the step before the run makes the call, and the run's last step returns.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from gateware.isa import CALL_DEPTH, Flow, Program, Step

Run = tuple[Step, ...]

LONGEST_RUN = 24
UNTARGETED = (Flow.NEXT, Flow.RETURN, Flow.END)


def call_depths(steps: list[Step], entries: list[int]) -> dict[int, int]:
    """The most calls that can be open at each step."""
    depths: dict[int, int] = {}
    pending = [(pc, 0) for pc in entries]
    while pending:
        pc, depth = pending.pop()
        if depths.get(pc, -1) < depth:
            depths[pc], step = depth, steps[pc]
            if step.flow not in (Flow.RETURN, Flow.END):
                pending.append((pc + 1, depth))
            if step.flow not in UNTARGETED:
                pending.append((step.target, depth + (step.flow == Flow.CALL)))
    return depths


def movable_steps(steps: list[Step], entries: list[int]) -> set[int]:
    """Those that are reached only from the step before, lead only to the next, and may call."""
    labels = {*entries, *(step.target for step in steps if step.flow not in UNTARGETED)}
    return {
        pc
        for pc, depth in call_depths(steps, entries).items()
        if depth < CALL_DEPTH
        and pc not in labels
        and steps[pc - 1].flow == steps[pc].flow == Flow.NEXT
    }


def repeated_runs(steps: list[Step], movable: set[int]) -> Iterator[tuple[int, list[int]]]:
    """The length of each, and where it starts."""
    groups = [sorted(movable)]
    for length in range(1, LONGEST_RUN + 1):
        longer: dict[tuple[int, Step], list[int]] = defaultdict(list)
        for group, starts in enumerate(groups):
            for start in starts:
                if (last := start + length - 1) in movable:
                    longer[group, steps[last]].append(start)
        groups = [starts for starts in longer.values() if len(starts) > 1]
        yield from ((length, starts) for starts in groups)


class Outliner:
    """Takes the runs greedily, by the steps that they save."""

    def __init__(self, steps: list[Step], entries: list[int]) -> None:
        self.subroutines: list[Step] = []
        self.calls: dict[int, int] = {}  # from a step to a place in `subroutines`
        self.removed: set[int] = set()
        self._steps = steps
        self._movable = movable_steps(steps, entries)
        self._places: dict[Run, int] = {}

        queue = [(-self._saving(*run), run) for run in repeated_runs(steps, self._movable)]
        heapq.heapify(queue)
        while queue:
            _, run = heapq.heappop(queue)
            if (saving := self._saving(*run)) <= 0:
                continue
            if queue and saving < -queue[0][0]:  # earlier runs have taken some of its steps
                heapq.heappush(queue, (-saving, run))
            else:
                self._outline(*run)

    def _sites(self, length: int, starts: list[int]) -> list[int]:
        """Where the run can still be called from, with a step between each two to make the call."""
        sites: list[int] = []
        for start in starts:
            apart = not sites or start > sites[-1] + length
            if apart and self._movable.issuperset(range(start, start + length)):
                sites.append(start)
        return sites

    def _run(self, length: int, starts: list[int]) -> Run:
        return tuple(self._steps[starts[0] : starts[0] + length])

    def _saving(self, length: int, starts: list[int]) -> int:
        is_new = self._run(length, starts) not in self._places
        return length * (len(self._sites(length, starts)) - is_new)

    def _outline(self, length: int, starts: list[int]) -> None:
        run = self._run(length, starts)
        if run not in self._places:  # a call may also enter it halfway
            self._places |= {run[i:]: len(self.subroutines) + i for i in range(length)}
            self.subroutines += [*run[:-1], replace(run[-1], flow=Flow.RETURN)]
        for start in self._sites(length, starts):
            self.calls[start - 1] = self._places[run]
            self.removed.update(range(start, start + length))
            self._movable.difference_update(range(start - 1, start + length + 1))


def outlined(program: Program) -> Program:
    entries = [entry.pc for entry in (program.refusal, *program.entries.values())]
    outliner = Outliner(program.steps, entries)
    kept = sorted(call_depths(program.steps, entries).keys() - outliner.removed)
    moved = {old: new for new, old in enumerate(kept)}

    def relocated(pc: int) -> Step:
        step = program.steps[pc]
        if pc in outliner.calls:
            return replace(step, flow=Flow.CALL, target=len(kept) + outliner.calls[pc])
        return step if step.flow in UNTARGETED else replace(step, target=moved[step.target])

    return replace(
        program,
        steps=[*map(relocated, kept), *outliner.subroutines],
        entries={key: replace(e, pc=moved[e.pc]) for key, e in program.entries.items()},
        refusal=replace(program.refusal, pc=moved[program.refusal.pc]),
    )
