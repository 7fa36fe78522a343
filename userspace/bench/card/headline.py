"""The README's table: the card at its target clock and at its routed one, beside a CPU core."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gateware.contract import Op
from gateware.contract.curves import BRAINPOOL256, ED25519, P256, P384, P521, X25519
from gateware.contract.rsa import RSA2048
from userspace.bench.card import tables
from userspace.bench.card.markdown import paragraph, rounded, table
from userspace.bench.card.results import Results
from userspace.bench.card.tasks import Task

TASKS = (
    *(Task(P256, op) for op in (Op.SIGN, Op.VERIFY, Op.VERIFY_BY_TABLE, Op.ECDH)),
    Task(X25519, Op.ECDH),
    *(Task(curve, op) for curve in (ED25519, P384, P521) for op in (Op.SIGN, Op.VERIFY)),
    Task(BRAINPOOL256, Op.VERIFY),
    Task(RSA2048, Op.SIGN),
)


@dataclass(frozen=True)
class RoutedClock:
    mhz: float
    of: str

    @classmethod
    def load(cls, path: Path) -> Self:
        """From the report of `make route`."""
        report = json.loads(path.read_text())
        if report["core_mhz"] is not None:
            return cls(report["core_mhz"], "a whole core")
        return cls(min(report["pieces"].values()), "the slowest piece of the design")


def block(results: Results, routed: RoutedClock) -> str:
    """Whole megahertz, rounded down, so that the rates follow from the clock as it is printed."""
    routed_mhz = int(routed.mhz)
    used_hz = min(routed_mhz * 1e6, results.clock_hz)

    def line(task: Task) -> list[str]:
        row = results.full(task)
        target = row.projected_per_second
        rates = target, min(used_hz / row.cycles_per_op, target)
        software = tables.marked(results, row, row.cpu_per_second)
        cores = " / ".join(f"{rate / row.cpu_per_second:.1f}" for rate in rates)
        return [str(task), *map(rounded, rates), f"{software} ({row.fastest_library})", cores]

    clocks = f"At the {tables.clock(results)} target", f"At the routed {used_hz / 1e6:g} MHz"
    capped = f", {routed_mhz} MHz, capped at the target" * (routed_mhz * 1e6 > used_hz)
    return "\n\n".join(
        [
            "Projected operations a second for the SQRL Acorn CLE-215+ (XC7A200T):",
            table(["", *clocks, "Fastest software, one core", "Worth in cores"], map(line, TASKS)),
            paragraph(
                "The target clock is what the design is built for. The routed clock is what "
                f"nextpnr reaches for {routed.of}{capped}. The software is the fastest of "
                f"crypto_mb, AWS-LC and OpenSSL on the {results.cpu}, timed by "
                f"`make bench`. {tables.footnote(results)}"
            ),
        ]
    )
