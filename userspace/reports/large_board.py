"""Measures P-256 on the simulated Alveo U250, and projects its rate."""

import argparse
import json
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from gateware.contract import OPERANDS, RECORD_ALIGN, RESULTS, Op, record_bytes
from gateware.curves import P256
from gateware.profiles import U250
from userspace.reports.card import BUILD, counters

LINK_BYTES_PER_SECOND = 2_000_000_000  # PCIe Gen2 x4, each way
PACKET_OVERHEAD_BYTES = 24  # the longer header, framing, sequence number and CRC

# An operation, its clients, and the requests of each. A client keeps to one queue.
RUNS = (
    (Op.VERIFY, U250.queues, 2048),
    (Op.VERIFY, 1, 1024),
    (Op.SIGN, U250.queues, 1024),
)


@dataclass(frozen=True)
class Row:
    op: str
    clients: int
    count: int
    cycles_per_op: float
    link_limit_per_second: float
    projected_per_second: float


def link_limit(op: Op) -> float:
    """As if the busier direction moved every 64 bytes in a packet of their own."""
    record = max(record_bytes(P256, fields[op]) for fields in (OPERANDS, RESULTS))
    return LINK_BYTES_PER_SECOND / (record * (1 + PACKET_OVERHEAD_BYTES / RECORD_ALIGN))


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
    run_together([BUILD / "bin/eccp", "speed", *options], clients)
    after = counters()
    completed = after["completed"][name] - before["completed"][name]
    cycles = (after["busy_cycles"] - before["busy_cycles"]) / completed
    limit = link_limit(op)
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
        rows.append(asdict(row))
        print(
            f"{row.op:8}{row.clients:8}{row.count:8}{row.cycles_per_op:11.1f}"
            f"{row.link_limit_per_second:14,.0f}{row.projected_per_second:12,.0f}",
            flush=True,
        )
    figures = {"cores": U250.cores, "assumed_clock_hz": U250.clock_hz, "rows": rows}
    output.write_text(json.dumps(figures, indent=2) + "\n")


if __name__ == "__main__":
    main()
