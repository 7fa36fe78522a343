"""Runs the nextpnr that scripts/fetch-router has unpacked."""

import os
import signal
import subprocess
from pathlib import Path

from gateware.profiles import ACORN
from gateware.routing.netlist import CONSTRAINTS, NETLIST

DEVICE = "xc7a200tfbg484-3"
CHIP_DATABASE = "chipdb.bin"
FLAGS = "--quiet", "--timing-allow-fail", "--detailed-timing-report"


def route(tools: Path, directory: Path, seed: int, minutes: float) -> None:
    """Writes a log, and a report if it finishes within so many CPU minutes."""
    system = tools.resolve() / "root/usr"
    (loader,) = system.glob("lib/*/ld-linux-*.so.*")
    command: list[str | Path] = [
        *("prlimit", f"--cpu={round(60 * minutes)}:", "--core=0"),
        loader,
        "--library-path",
        loader.parent,
        system / "bin/nextpnr-himbaechel-xilinx",
    ]
    options = {
        "device": DEVICE,
        "chipdb": tools.resolve() / CHIP_DATABASE,
        "vopt": f"xdc={CONSTRAINTS}",
        "json": NETLIST,
        "placer": "static",  # the default one gives twice the wire length
        "seed": seed,
        "freq": ACORN.clock_hz / 1e6,
        "log": f"seed{seed}.log",
        "report": f"seed{seed}.json",
    }
    (directory / str(options["report"])).unlink(missing_ok=True)
    done = subprocess.run(
        [*command, *FLAGS, *(f"--{name}={value}" for name, value in options.items())],
        cwd=directory,
        env=os.environ | {"PYTHONHOME": str(system)},
    )
    if done.returncode not in (0, -signal.SIGXCPU):
        raise SystemExit(f"route: nextpnr failed; see {directory / str(options['log'])}")
