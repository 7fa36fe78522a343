"""Turns Yosys's reports into synth.json, and fails unless the design fits and meets its clock."""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path

from gateware.profiles import PROCESSOR_HZ

# What the XC7A200T has, and the share of it that leaves room to place and route.
DEVICE = {"lut": (134_600, 0.8), "ff": (269_200, 0.8), "dsp": (740, 1.0), "bram36": (365, 0.9)}
LOGIC_SHARE = 0.6  # of a clock period; routing takes the rest
MAX_HZ = 250_000_000

# An inverter takes a LUT, and so do RAMs and shift registers outside the blocks.
COSTS: dict[str, tuple[str, float]] = {
    r"LUT\d|INV|SRLC?\d+E": ("lut", 1),
    r"RAM(32|64)M": ("lut", 4),
    r"FD[RSCP]E": ("ff", 1),
    r"DSP48E1": ("dsp", 1),
    r"RAMB36E1": ("bram36", 1),
    r"RAMB18E1": ("bram36", 0.5),
}
FREE = r"CARRY4|MUXF[78]|BUFG\w*|IBUFDS\w*|PLLE2_ADV|MMCME2_ADV|pcie_s7"
CORE = "eccp_core"


def cells_of(statistics: Path) -> dict[str, int]:
    return json.loads(statistics.read_text())["design"]["num_cells_by_type"]


def area_of(cells: dict[str, int]) -> dict[str, float]:
    area: dict[str, float] = dict.fromkeys(DEVICE, 0)
    for cell, count in cells.items():
        costs = [cost for pattern, cost in COSTS.items() if re.fullmatch(pattern, cell)]
        if not costs and not re.fullmatch(FREE, cell):
            raise SystemExit(f"synth: the cost of a {cell} is unknown")
        for resource, each in costs:
            area[resource] += each * count
    return area


def logic_delay_ns(timing: str) -> float:
    if untimed := set(re.findall(r"Module '(\w+)' has no timing arcs", timing)):
        raise SystemExit(f"synth: paths through {', '.join(untimed)} are not timed")
    (picoseconds,) = re.findall(r"Latest arrival time in '\w+' is (\d+)", timing)
    return int(picoseconds) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    rest = cells_of(arguments.reports / "card.json")
    cores = rest.pop(CORE)
    core = cells_of(arguments.reports / "core.json")
    total = area_of(Counter(rest) + Counter({cell: cores * n for cell, n in core.items()}))
    delay = logic_delay_ns((arguments.reports / "timing.txt").read_text())
    estimated_hz = min(round(LOGIC_SHARE / delay * 1e9), MAX_HZ)
    figures = {
        **total,
        "logic_delay_ns": delay,
        "estimated_clock_hz": estimated_hz,
        "clock_hz": PROCESSOR_HZ,
        "cores": cores,
        "core": area_of(core),
        "rest": area_of(rest),
    }
    arguments.output.write_text(json.dumps(figures, indent=2) + "\n")

    titles = "one core", "the rest", "in all", "XC7A200T"
    print(f"{'':8}{''.join(f'{title:>10}' for title in titles)}{'used':>6}{'limit':>7}")
    for name, (available, share) in DEVICE.items():
        counts = area_of(core)[name], area_of(rest)[name], total[name], available
        row = "".join(f"{count:>10,g}" for count in counts)
        print(f"{name:8}{row}{total[name] / available:>6.0%}{share:>7.0%}")
    print(f"Logic delay, measured without routing: {delay} ns.")
    print(f"That allows an estimated {estimated_hz / 1e6:.0f} MHz.", end=" ")
    print(f"The processor's clock is {PROCESSOR_HZ / 1e6:.0f} MHz.")

    misses = [name for name, (count, share) in DEVICE.items() if total[name] > count * share]
    if misses := misses + ["clock"] * (estimated_hz < PROCESSOR_HZ):
        sys.exit(f"synth: over the limit: {', '.join(misses)}")


if __name__ == "__main__":
    main()
