"""Measures P-256 on the simulated Alveo U250, and fails if its projection misses the target."""

import argparse
import json
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from gateware.contract import Op
from gateware.contract.curves import P256
from gateware.profiles import U250
from userspace.bench.card import link
from userspace.bench.card.targets import LARGE_BOARD_VERIFICATIONS
from userspace.bench.card.tasks import Task
from userspace.bench.command import ECCP, counters

USER_QUEUES = U250.queues - 1  # the driver keeps one for the kernel

# An operation, its clients, and the requests of each. A client keeps to one queue.
RUNS = (
    (Op.VERIFY, USER_QUEUES, 3072),
    (Op.VERIFY, 1, 1024),
    (Op.SIGN, USER_QUEUES, 1536),
)


@dataclass(frozen=True)
class Row:
    op: str
    clients: int
    count: int
    cycles_per_op: float
    link_limit_per_second: float
    projected_per_second: float


def run_together(command: list[str | Path], clients: int) -> None:
    """Each client warns of the others, so its output is shown only if it fails."""
    processes = [
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        for _ in range(clients)
    ]
    for process in processes:
        output, _ = process.communicate()
        if process.returncode:
            raise SystemExit(f"eccp speed failed: {output}")


def measure(op: Op, clients: int, count: int) -> Row:
    name = op.name.lower()
    options = ["--curve", P256.name, "--op", name, "--count", str(count)]
    before = counters()
    run_together([ECCP, "speed", *options], clients)
    after = counters()
    completed = after["completed"][name] - before["completed"][name]
    cycles = (after["busy_cycles"] - before["busy_cycles"]) / completed
    limit = link.limit_per_second(Task(P256, op))
    return Row(name, clients, completed, cycles, limit, min(U250.clock_hz / cycles, limit))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output

    print(f"P-256 on the Alveo U250: {U250.cores} cores at an assumed {U250.clock_hz / 1e6:g} MHz.")
    print("Cycles are measured in simulation. Rates are projected from them.\n")
    print(f"{'op':8}{'clients':>8}{'count':>8}{'cycles/op':>11}{'link limit/s':>14}{'rate/s':>12}")
    rows = []
    for run in RUNS:
        row = measure(*run)
        rows.append(row)
        print(
            f"{row.op:8}{row.clients:8}{row.count:8}{row.cycles_per_op:11.1f}"
            f"{row.link_limit_per_second:14,.0f}{row.projected_per_second:12,.0f}",
            flush=True,
        )
    figures = {"cores": U250.cores, "assumed_clock_hz": U250.clock_hz, "rows": rows}
    output.write_text(json.dumps(figures, indent=2, default=asdict) + "\n")

    rate = max(row.projected_per_second for row in rows if row.op == "verify")
    if rate < LARGE_BOARD_VERIFICATIONS:
        sys.exit(f"Missed: the target is {LARGE_BOARD_VERIFICATIONS:,} verifications a second")


if __name__ == "__main__":
    main()
