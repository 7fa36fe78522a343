"""The host's results as Markdown, for the terminal and for the manual."""

from collections.abc import Sequence
from statistics import fmean, median

from userspace.bench.card.markdown import ABSENT, paragraph, percent, rounded, table, whole
from userspace.bench.host.results import LEAST_FAIR_SHARE, Comparison, Fairness, Results

Earlier = dict[str, Comparison]
LABELS = {
    "requests": ("Caller", "Operation"),
    "handshakes": ("Server", "Group, certificate"),
    "overheads": ("Caller", "Work"),
}


def verdict(target: float | None, met: bool | None) -> str:
    return ABSENT if target is None else f"{target:.0%}, {'met' if met else 'missed'}"


def pace(row: Comparison) -> str:
    if row.lateness is None:
        return ABSENT
    answers = "board's" if row.at_board_pace else f"{row.lateness:.0%} late"
    keys = row.candidate.keys_late_us
    return f"{answers}; keys {median(keys) / 1e3:.1f} ms late" if keys else answers


def costs(name: str, rows: Sequence[Comparison], earlier: Earlier) -> str:
    def cells(row: Comparison) -> list[str]:
        before = percent(earlier[row.name].share) if row.name in earlier else ABSENT
        return [
            *row.labels,
            rounded(median(row.baseline.cpu_us)),
            rounded(median(row.candidate.cpu_us)),
            percent(row.share),
            " to ".join(map(percent, row.quartiles)),
            *[before] * bool(earlier),
            verdict(row.target, row.met),
            *[rounded(row.candidate.per_second)] * (name == "requests"),
            pace(row),
        ]

    heading = [*LABELS[name], "Baseline, µs", "eccp, µs", "Share", "Quartiles"]
    heading += [*["Before"] * bool(earlier), "Target", *["A second"] * (name == "requests"), "Pace"]
    return table(heading, map(cells, rows), labels=2)


def worker(rows: Sequence[Comparison], earlier: Earlier) -> str:
    def cells(row: Comparison) -> list[str]:
        before = earlier[row.name].candidate.per_second if row.name in earlier else None
        rates = [row.baseline.per_second, row.candidate.per_second, *[before] * bool(earlier)]
        return [*row.labels, *map(rounded, rates), pace(row)]

    heading = [*LABELS["handshakes"], "Software, /s", "eccp, /s", *["Before"] * bool(earlier)]
    return table([*heading, "Pace"], map(cells, rows), labels=2)


def fairness(rows: Sequence[Fairness]) -> str:
    def cells(row: Fairness) -> list[str]:
        shares = percent(row.least), percent(row.most), verdict(LEAST_FAIR_SHARE, row.met)
        return [*row.labels, whole(len(row.requests)), whole(fmean(row.requests)), *shares]

    heading = ["Card", "Operation", "Workers", "Mean requests", "Least", "Most", "Target"]
    return table(heading, map(cells, rows), labels=2)


def machine(results: Results) -> str:
    return paragraph(
        f"Measured on {results.cpus} CPUs of {results.cpu} with {results.openssl}, against the "
        f"paced card as `{results.pace['profile']}` at {results.pace['clock_hz'] / 1e6:g} MHz."
    )


def blocks(results: Results, before: Results | None = None) -> dict[str, str]:
    """Only the tables that have rows."""
    earlier = {row.name: row for row in before.comparisons} if before else {}
    found = {"machine": machine(results)}
    for name in dict.fromkeys(row.table for row in results.comparisons):
        rows = [row for row in results.comparisons if row.table == name]
        found[name] = worker(rows, earlier) if name == "worker" else costs(name, rows, earlier)
    return found | ({"fairness": fairness(results.fairness)} if results.fairness else {})
