"""Measures the card's cycles for each curve and operation, beside OpenSSL on this CPU."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from gateware.contract import OPERANDS, Op, operand_chunks, operations_on
from gateware.curves import CURVES, P256, Curve
from gateware.microcode.program import compile_program
from gateware.processor.isa import CONTEXTS, Action
from gateware.processor.simulator import Simulator
from gateware.profiles import PROFILES
from userspace.reports import card

CORES = PROFILES["acorn"].cores
# The card fills and drains once in each run, and those cycles count too. Longer runs dilute them.
CYCLES_PER_RUN = 1_000_000


def floor(curve: Curve, op: Op) -> float:
    """Card cycles, if the busier lane of every core never waited. No operand changes them."""
    program = compile_program()
    slots = Simulator(program, program.entries[curve.id, op], []).run().slots
    return max(slots[Action.MULTIPLY], slots[Action.ADD]) / CORES


def measure(curve: Curve, op: Op) -> dict[str, object]:
    least = floor(curve, op)
    capacity = CORES * CONTEXTS // min(operand_chunks(curve), 2)
    count = capacity * max(round(CYCLES_PER_RUN / least / capacity), 2)
    row = card.speed(curve.name, op.name.lower(), count)
    print(
        f"{curve.name:16}{op.name.lower():7}{count:>6}{row.cycles_per_op:>9,.0f}{least:>8,.0f}"
        f"{row.projected_per_second:>13,.0f}{row.cpu_per_second:>9,.0f}"
        f"{row.projected_per_second / row.cpu_per_second:>7.1f}{row.wall_per_second:>11.1f}",
        flush=True,
    )
    return {"curve": curve.name, "op": op.name.lower(), "floor_cycles": least, **asdict(row)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output

    print("Cycles are measured on the acorn profile. The floor is from the microcode.")
    print(
        f"{'':23}{'count':>6}{'cycles':>9}{'floor':>8}{'projected/s':>13}{'CPU/s':>9}{'ratio':>7}{'simulated/s':>12}"
    )
    throughput = [measure(curve, op) for curve in CURVES for op in operations_on(curve)]

    latency = {op.name.lower(): card.speed(P256.name, op.name.lower(), 1) for op in OPERANDS}
    cycles = {op: row.cycles_per_op for op, row in latency.items()}
    print(
        "A lone P-256 request, in cycles:", ", ".join(f"{op} {n:,.0f}" for op, n in cycles.items())
    )
    output.write_text(
        json.dumps({"throughput": throughput, "lone_p256_cycles": cycles}, indent=2) + "\n"
    )


if __name__ == "__main__":
    main()
