"""Turns Yosys's reports into JSON, and fails unless the design fits and meets its clock."""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from gateware.boards.catalogue import BOARDS
from gateware.profiles import PROFILES, Family
from gateware.synthesis.passes import HARD_BLOCK

# The share of an FPGA that leaves room to place and route.
USABLE = {"lut": 0.8, "ff": 0.8, "dsp": 1.0, "bram36": 0.9}
LOGIC_SHARE = 0.6  # of a clock period; routing takes the rest
MAX_HZ = 250_000_000

# An inverter takes a LUT, and so do RAMs and shift registers outside the blocks.
COSTS: dict[str, tuple[str, float]] = {
    r"LUT\d|INV|SRLC?\d+E|RAM64X1S": ("lut", 1),
    r"RAM(32|64)M": ("lut", 4),
    r"RAM32M16|RAM64M8": ("lut", 8),
    r"FD[RSCP]E": ("ff", 1),
    r"DSP48E[12]": ("dsp", 1),
    r"RAMB36E[12]": ("bram36", 1),
    r"RAMB18E[12]": ("bram36", 0.5),
}
FREE = (
    rf"CARRY[48]|MUXF[789]|BUFG\w*|IBUFDS\w*|PLLE2_ADV|MMCME[24]_ADV|{HARD_BLOCK}"
    "|XADC|SYSMONE4|STARTUPE2|USR_ACCESSE2"
)
CORE = "eccp_core"


def cells_of(statistics: Path) -> dict[str, int]:
    return json.loads(statistics.read_text())["design"]["num_cells_by_type"]


def area_of(cells: dict[str, int]) -> dict[str, float]:
    area: dict[str, float] = dict.fromkeys(USABLE, 0)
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


def areas(reports: Path) -> dict[str, Any]:
    rest, core = cells_of(reports / "card.json"), cells_of(reports / "core.json")
    cores = rest.pop(CORE)
    total = area_of(Counter(rest) + Counter({cell: cores * n for cell, n in core.items()}))
    return {**total, "cores": cores, "core": area_of(core), "rest": area_of(rest)}


def print_areas(board: str, figures: dict[str, Any]) -> None:
    titles = "one core", "the rest", "in all", "the FPGA"
    print(f"{board:8}{''.join(f'{title:>12}' for title in titles)}{'used':>6}{'limit':>7}")
    for name, available in BOARDS[board].resources.items():
        counts = figures["core"][name], figures["rest"][name], figures[name], available
        row = "".join(f"{count:>12,.8g}" for count in counts)
        print(f"{name:8}{row}{figures[name] / available:>6.0%}{USABLE[name]:>7.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("board", choices=BOARDS)
    parser.add_argument("reports", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    profile, resources = PROFILES[arguments.board], BOARDS[arguments.board].resources

    figures = areas(arguments.reports) | {"clock_hz": profile.clock_hz}
    print_areas(arguments.board, figures)
    allowed_hz = MAX_HZ
    if profile.family is Family.SERIES_7:
        delay = logic_delay_ns((arguments.reports / "timing.txt").read_text())
        allowed_hz = min(round(LOGIC_SHARE / delay * 1e9), MAX_HZ)
        figures |= {"logic_delay_ns": delay, "estimated_clock_hz": allowed_hz}
        print(f"Logic delay, measured without routing: {delay} ns.")
        print(f"That allows an estimated {allowed_hz / 1e6:.0f} MHz.", end=" ")
        print(f"The processor's clock is {profile.clock_hz / 1e6:.0f} MHz.")
    else:
        print("The LUTs and flip-flops include the adders and registers of the DSP slices.")
        print(f"Yosys cannot time this FPGA, so its {profile.clock_hz / 1e6:.0f} MHz is assumed.")
    arguments.output.write_text(json.dumps(figures, indent=2) + "\n")

    misses = [name for name, count in resources.items() if figures[name] > count * USABLE[name]]
    if misses := misses + ["clock"] * (allowed_hz < profile.clock_hz):
        sys.exit(f"synth: over the limit: {', '.join(misses)}")


if __name__ == "__main__":
    main()
