"""Runs the eccp command against the simulated card that this program was started under."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parents[2] / "build"


def eccp(*arguments: str | Path) -> str:
    """Its output. Its progress and its errors go straight to the user."""
    done = subprocess.run([BUILD / "bin/eccp", *arguments], stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise SystemExit(f"eccp {arguments[0]} failed: {done.stdout}".rstrip(": \n"))
    return done.stdout


def counters() -> dict[str, Any]:
    (card,) = json.loads(eccp("stats", "--json"))
    return card


@dataclass(frozen=True)
class Speed:
    count: int
    cores: int
    clock_hz: int
    cycles_per_op: float
    products_per_op: float
    projected_per_second: float
    wall_per_second: float
    cpu_per_second: float


def speed(curve: str, op: str, count: int) -> Speed:
    (row,) = json.loads(
        eccp("speed", "--json", "--curve", curve, "--op", op, "--count", str(count))
    )
    return Speed(**{name: row[name] for name in Speed.__dataclass_fields__})
