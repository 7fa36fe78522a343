"""Reads what nextpnr left of each run."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gateware.routing.netlist import NETLIST

CELLS = {"lut": "SLICE_LUTX", "ff": "SLICE_FFX", "dsp": "DSP48E1_DSP48E1"}


@dataclass(frozen=True)
class CriticalPath:
    start: str
    end: str
    delay_ns: float
    wire_ns: float


@dataclass(frozen=True)
class Run:
    mhz: dict[str, float]  # of each clock
    critical_path: CriticalPath
    cells: dict[str, int]


def register_names(directory: Path) -> dict[str, str]:
    """For each flip-flop, the register that it is a bit of. For any other cell, its type."""
    top = json.loads((directory / NETLIST).read_text())["modules"]["top"]
    wires = {net["bits"][0]: re.sub(r"(_\d+)?\.\d+$", "", n) for n, net in top["netnames"].items()}
    return {
        name: wires[cell["connections"]["Q"][0]] if "Q" in cell["connections"] else cell["type"]
        for name, cell in top["cells"].items()
    }


def critical_path(report: dict[str, Any], clock: str, names: dict[str, str]) -> CriticalPath:
    (steps,) = (p["path"] for p in report["critical_paths"] if p["from"] == p["to"] == clock)
    start, end = (
        names.get(step["to"]["cell"].partition("/")[0], "?") for step in steps[:: len(steps) - 1]
    )
    wire = sum(step["delay"] for step in steps if step["type"] == "routing")
    return CriticalPath(start, end, round(sum(step["delay"] for step in steps), 2), round(wire, 2))


def mhz_of(report: dict[str, Any]) -> dict[str, float]:
    return {name: round(fmax["achieved"], 1) for name, fmax in report["fmax"].items()}


def read_runs(directory: Path, clock: str) -> list[Run | None]:
    """One for each seed, the slowest first. One that did not finish is None, and slower still."""
    names, runs, logs = register_names(directory), [], list(directory.glob("seed*.log"))
    for path in directory.glob("seed*.json"):
        report = json.loads(path.read_text())
        cells = {name: report["utilization"][cell]["used"] for name, cell in CELLS.items()}
        runs.append(Run(mhz_of(report), critical_path(report, f"posedge {clock}", names), cells))
    return [*[None] * (len(logs) - len(runs)), *sorted(runs, key=lambda run: run.mhz[clock])]


def progress_of(log: Path) -> str:
    """How far a run came before it was stopped."""
    text = log.read_text()
    if rounds := re.findall(r"iter=(\d+) wires=\d+ overused=(\d+)", text):
        return "placed; after {} rounds of routing, {} wires were still overused".format(
            *rounds[-1]
        )
    return "placed, but not routed" if "SA placement time" in text else "not placed"


def outcome_of(directory: Path, seed: int) -> str:
    report = directory / f"seed{seed}.json"
    if not report.exists():
        return f"out of time; {progress_of(report.with_suffix('.log'))}"
    clocks = mhz_of(json.loads(report.read_text()))
    return ", ".join(f"{mhz} MHz on {clock}" for clock, mhz in clocks.items())
