"""Times the gateware with the stopwatch, and writes the cycles that the paced card keeps to."""

import argparse
import json
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from gateware import contract
from gateware.contract import Op
from gateware.contract.curves import P256, P384, X25519
from gateware.isa import CONTEXTS
from gateware.profiles import PROFILES
from userspace.bench.card import queues, runs
from userspace.bench.card.tasks import ALL_TASKS, Task, work_of

TASKS = [task for task in ALL_TASKS if task.curve in (P256, P384, X25519)]
TASKS.append(Task(P256, Op.KEY_TABLE))
# The card fills and drains once, and that counts too. So the rates come out a little low.
BATCHES = 2
# Whether one CPU keeps the card full is judged on this, so it gets a run of full length.
HEADLINE = Task(P256, Op.SIGN)


def timing(profile: str, op: Op, curve: int, request: bytes, count: int) -> dict[str, float]:
    return {
        "op": op,
        "curve": curve,
        "alone_cycles": queues.time_last(profile, (0, 1, request)),
        "full_cycles": queues.time_last(profile, (0, count, request)) / count,
    }


def timing_of(profile: str, task: Task) -> dict[str, float]:
    batch = work_of(task).per_core * PROFILES[profile].cores
    count = runs.kept_full(profile, task).count if task == HEADLINE else BATCHES * batch
    return timing(profile, task.op, task.curve.id, queues.request_for(task), count)


def measure(profile: str, tasks: list[Task]) -> dict[str, Any]:
    card = PROFILES[profile]
    empty = queues.record(Op.NOP, 0, contract.RECORD_ALIGN)
    # The card's cycles do not depend on the machine's load, so each CPU can run a simulator.
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        timings = list(pool.map(partial(timing_of, profile), tasks))
    return {
        "profile": profile,
        "clock_hz": card.clock_hz,
        "cores": card.cores,
        "contexts": CONTEXTS,
        "queues": card.queues,
        "timings": [timing(profile, Op.NOP, 0, empty, CONTEXTS * card.cores), *timings],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile", choices=PROFILES)
    parser.add_argument("json", type=Path)
    arguments = parser.parse_args()
    arguments.json.write_text(json.dumps(measure(arguments.profile, TASKS), indent=2) + "\n")


if __name__ == "__main__":
    main()
