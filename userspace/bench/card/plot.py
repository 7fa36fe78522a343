"""Draws the benchmark's results: the card beside a CPU core, and against queue depth."""

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullLocator, StrMethodFormatter

from userspace.bench.card import tables, targets
from userspace.bench.card.results import Results

CARD, SECOND, CRYPTO_MB, ONE_AT_A_TIME = "#0072b2", "#009e73", "#e69f00", "#999999"
BAR_HEIGHT = 0.27
STYLE: dict[Any, Any] = {
    "font.size": 10,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.1,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "svg.hashsalt": "eccp",  # the same results give the same file
}


def draw_rates(axes: Axes, results: Results) -> None:
    rows = [results.full(task) for task in targets.PER_SECOND]
    crypto_mb = "crypto_mb, one core" + ", from another run" * results.crypto_mb_from_another_run
    others = "OpenSSL or AWS-LC, one core"
    series = (
        ("Card, projected", CARD, [row.projected_per_second for row in rows]),
        (crypto_mb, CRYPTO_MB, [row.crypto_mb_per_second or 0 for row in rows]),
        (others, ONE_AT_A_TIME, [row.one_at_a_time_per_second for row in rows]),
    )
    for offset, (label, color, rates) in enumerate(series, -1):
        places = [place + offset * BAR_HEIGHT for place in range(len(rows))]
        axes.barh(places, rates, BAR_HEIGHT, color=color, label=label)
    for place, row in enumerate(rows):
        rate = row.projected_per_second
        gain = f" {rate / row.cpu_per_second:.1f}\N{MULTIPLICATION SIGN}"
        axes.text(rate, place - BAR_HEIGHT, gain, color=CARD, va="center")
    axes.set_yticks(range(len(rows)), [str(task) for task in targets.PER_SECOND])
    axes.margins(x=0.12, y=0.02)
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set(title="Operations a second, and the gain over the fastest software")
    axes.grid(axis="x")
    axes.legend(loc="lower right")


def draw_depths(rates: Axes, delays: Axes, results: Results) -> None:
    for (op, rows), color in zip(tables.sweeps(results).items(), (CARD, SECOND), strict=True):
        depths = [row.depth for row in rows]
        rates.plot(depths, [r.projected_per_second for r in rows], "o-", color=color, label=op)
        microseconds = [results.microseconds(row.latency_cycles) for row in rows]
        delays.plot(depths, microseconds, "o-", color=color)
        (full,) = (r for r in results.throughput if (r.curve, r.op) == (rows[0].curve, op))
        rates.axhline(full.cpu_per_second, color=color, linestyle=":", label=f"{op}, one CPU core")
    for axes in (rates, delays):
        axes.set_xscale("log", base=2)
        axes.set_xticks(depths, map(str, depths))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set_ylim(bottom=0)
        axes.grid()
    rates.yaxis.set_major_formatter(EngFormatter(sep=""))
    rates.set(title="P-256 operations a second, projected")
    rates.legend(loc="upper left")
    delays.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    delays.set(title="P-256 latency in µs, projected", xlabel="Requests in flight")


def draw(results: Results, path: Path) -> None:
    """On opaque white, so that a dark page does not swallow the text."""
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(11, 7), layout="constrained", facecolor="white")
        axes = figure.subplot_mosaic("AB;AC", width_ratios=(5, 4))
        draw_rates(axes["A"], results)
        draw_depths(axes["B"], axes["C"], results)
        figure.supxlabel(
            "Projected from simulated cycles, for an XC7A200T at its target clock of "
            f"{tables.clock(results)}. Nothing has run on a board.",
            fontsize=9,
            color="#555555",
        )
        figure.savefig(path, metadata={"Date": None})
