"""Measures P-256 on the simulated Alveo U250, and fails if its projection misses a target."""

import argparse
import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from gateware.contract import Op
from gateware.contract.curves import P256
from gateware.profiles import U250
from userspace.bench.card import link
from userspace.bench.card.targets import LARGE_BOARD
from userspace.bench.card.tasks import Task
from userspace.bench.command import speed

COUNT = 8192  # so that filling and draining the card count for little


@dataclass(frozen=True)
class Row:
    op: str
    count: int
    cycles_per_op: float
    link_limit_per_second: float
    projected_per_second: float
    target_per_second: int


def measure(op: Op, target: int) -> Row:
    row = speed(P256.name, op.name.lower(), COUNT)
    cycles, limit = row.cycles_per_op, link.limit_per_second(Task(P256, op))
    return Row(row.op, COUNT, cycles, limit, min(U250.clock_hz / cycles, limit), target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output

    print(f"P-256 on the Alveo U250: {U250.cores} cores at an assumed {U250.clock_hz / 1e6:g} MHz.")
    print("Cycles are measured in simulation. Rates are projected from them.\n")
    print(f"{'op':8}{'count':>8}{'cycles/op':>11}{'link limit/s':>14}{'rate/s':>12}")
    rows = []
    for op, target in LARGE_BOARD.items():
        row = measure(op, target)
        rows.append(row)
        print(
            f"{row.op:8}{row.count:8}{row.cycles_per_op:11.1f}"
            f"{row.link_limit_per_second:14,.0f}{row.projected_per_second:12,.0f}",
            flush=True,
        )
    figures = {"cores": U250.cores, "assumed_clock_hz": U250.clock_hz, "rows": rows}
    output.write_text(json.dumps(figures, indent=2, default=asdict) + "\n")

    for row in rows:
        if row.projected_per_second < row.target_per_second:
            sys.exit(f"Missed: the target for {row.op} is {row.target_per_second:,} a second")


if __name__ == "__main__":
    main()
