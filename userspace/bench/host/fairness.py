"""How evenly a full card serves many processes that ask alike."""

import signal
import time
from contextlib import ExitStack
from dataclasses import dataclass

from userspace.bench.host.callers import Libeccp
from userspace.bench.host.processes import Command, running
from userspace.bench.host.results import Fairness
from userspace.bench.host.stage import PACED_CARD, Stage, staged
from userspace.bench.host.tree import Tree

WORKERS = 64
DEPTH = 4
ENDLESS = 10**12
SETTLING_SECONDS = 0.2
POLLING_SECONDS = 0.5


@dataclass(frozen=True)
class Contest:
    name: str
    on_gateware: bool  # with the driver's queues, which the paced card leaves out
    op: str
    curve: str
    requests: int  # for each worker, on average

    def card(self, tree: Tree) -> Command:
        return [tree.path / "bin/eccp-sim"] if self.on_gateware else PACED_CARD


# On the paced card only so slow an operation leaves the workers' one CPU time to spare.
CONTESTS = (
    Contest("fairness.paced", False, "verify", "P-384", requests=1000),
    Contest("fairness.gateware", True, "sign", "P-256", requests=100),
)


def served(stage: Stage, op: str, pids: list[int]) -> list[int]:
    """The card stands still meanwhile, so that all counts are of one moment."""
    stage.card.process.send_signal(signal.SIGSTOP)
    time.sleep(SETTLING_SECONDS)
    usage = {entry["pid"]: entry for entry in stage.tree.eccp(stage.socket, "usage")}
    stage.card.process.send_signal(signal.SIGCONT)
    return [usage[pid]["on_card"][op] for pid in pids]


def wait_for(stage: Stage, op: str, count: int) -> None:
    """Until the card has done so many more."""
    first = done = stage.completed()[op]
    while done < first + count:
        time.sleep(POLLING_SECONDS)
        if not (stats := stage.stats())["pending"] and stats["completed"][op] == done:
            raise SystemExit("the workers have stopped")
        done = stats["completed"][op]


def measure(tree: Tree, contest: Contest) -> Fairness:
    caller = Libeccp(contest.op, contest.curve, DEPTH, count=ENDLESS)
    with staged(tree, contest.card(tree)) as stage, ExitStack() as stack:
        workers = [stack.enter_context(running(*caller.invocation(stage))) for _ in range(WORKERS)]
        for worker in workers:
            worker.tell(1)
        for worker in workers:
            worker.answer()
        for worker in workers:
            worker.tell(caller.count)
        wait_for(stage, contest.op, WORKERS * DEPTH)
        pids = [worker.process.pid for worker in workers]
        before = served(stage, contest.op, pids)
        wait_for(stage, contest.op, WORKERS * contest.requests)
        after = served(stage, contest.op, pids)
    card = "Simulated card" if contest.on_gateware else "Paced card"
    requests = [late - early for early, late in zip(before, after, strict=True)]
    return Fairness(contest.name, [card, f"{contest.curve} {contest.op}"], requests)
