"""The benchmark's results as blocks of Markdown, for the terminal and for the manual."""

from collections.abc import Iterator
from itertools import groupby

from userspace.bench.card import targets
from userspace.bench.card.markdown import ABSENT, paragraph, percent, rounded, table, whole
from userspace.bench.card.results import Results, Row, rows_of
from userspace.bench.card.tasks import MIX_HANDSHAKES, TLS_MIX, Task

MARK = "\N{DAGGER}"
Parts = Iterator[str]


def clock(results: Results) -> str:
    return f"{results.clock_hz / 1e6:g} MHz"


def marked(results: Results, row: Row, rate: float | None) -> str:
    """A library's rate in that row, with a mark if it is not from this run."""
    recorded = results.crypto_mb_from_another_run and rate and rate == row.crypto_mb_per_second
    return rounded(rate) + MARK * bool(recorded)


def footnote(results: Results) -> str:
    note = (
        f"{MARK} That CPU cannot run crypto_mb, so this is from another run: {results.crypto_mb}."
    )
    return note * results.crypto_mb_from_another_run


def throughput(results: Results) -> Parts:
    wanted = {task.names: rate for task, rate in targets.PER_SECOND.items()}
    ran = [results.openssl, *[results.crypto_mb] * (not results.crypto_mb_from_another_run)]
    yield paragraph(
        f"The card states its target clock of {clock(results)}. One core of the {results.cpu} ran "
        f"{', '.join(ran)}, and {results.aws_lc}. {footnote(results)}"
    )
    rates = ["Projected", "Target", "OpenSSL", "AWS-LC", "crypto_mb"]
    yield table(
        ["Curve", "Operation", "Cycles", *rates, "CPU cores", "Simulator"],
        (
            [
                row.curve,
                row.op,
                whole(row.cycles_per_op),
                rounded(row.projected_per_second),
                whole(wanted.get((row.curve, row.op))),
                rounded(row.openssl_per_second),
                rounded(row.aws_lc_per_second),
                marked(results, row, row.crypto_mb_per_second),
                f"{row.projected_per_second / row.cpu_per_second:.1f}",
                rounded(row.simulated_per_second),
            ]
            for row in results.throughput
        ),
        labels=2,
    )


def utilisation(results: Results) -> Parts:
    causes = [cause.capitalize() for cause in results.mix.stalls]
    yield table(
        ["Curve", "Operation", "Minimum", "Multiplying", *causes, "Add lane in use"],
        (
            [
                row.curve,
                row.op,
                whole(row.multiplier_bound_cycles),
                *map(percent, (row.multiplier_use, *row.stalls.values(), row.adder_use)),
            ]
            for row in (*results.throughput, results.mix)
        ),
        labels=2,
    )


def mix(results: Results) -> Parts:
    apart = [results.full(task) for task in TLS_MIX]
    handshakes = len(MIX_HANDSHAKES)
    each = len(TLS_MIX) / handshakes
    card = results.mix.projected_per_second / each
    cpu = handshakes / sum(1 / row.cpu_per_second for row in apart)
    mark = MARK * results.crypto_mb_from_another_run
    yield table(
        ["", "Handshake"],
        [
            ["Cycles, mixed", whole(results.mix.cycles_per_op * each)],
            ["Cycles, by the rows above", whole(sum(r.cycles_per_op for r in apart) / handshakes)],
            ["Projected a second", rounded(card)],
            ["OpenSSL a second", rounded(results.mix.openssl_per_second / each)],
            ["The fastest library for each operation, a second", rounded(cpu) + mark],
            ["CPU cores", f"{card / cpu:.1f}"],
        ],
    )


def latency(results: Results) -> Parts:
    def line(task: Task) -> list[str]:
        (row,) = rows_of(results.lone, task)
        return [
            row.op,
            whole(row.cycles_per_op),
            whole(targets.LONE_CYCLES[task]),
            rounded(results.microseconds(row.cycles_per_op)),
            rounded(1e6 / results.full(task).one_at_a_time_per_second),
        ]

    heading = ["Operation", "Cycles", "Limit, cycles", "Projected, µs", "CPU, µs"]
    yield table(heading, map(line, targets.LONE_CYCLES))


def wrapped(results: Results) -> Parts:
    yield table(
        ["Curve", "Operation", "Plain", "Wrapped", "More"],
        (
            [
                row.curve,
                f"{row.op}, alone" if row.count == 1 else row.op,
                whole(results.plain(row).cycles_per_op),
                whole(row.cycles_per_op),
                f"{results.wrapping_cost(row):.1%}",
            ]
            for row in results.wrapped
        ),
        labels=2,
    )


def sweeps(results: Results) -> dict[str, list[Row]]:
    return {op: list(rows) for op, rows in groupby(results.depths, lambda row: row.op)}


def depth(results: Results) -> Parts:
    def cells(row: Row) -> list[str]:
        return [rounded(row.projected_per_second), whole(results.microseconds(row.latency_cycles))]

    by_op = sweeps(results)
    yield table(
        ["In flight", *(f"{op.capitalize()}, {unit}" for op in by_op for unit in ("/s", "µs"))],
        (
            [str(rows[0].depth), *(cell for row in rows for cell in cells(row))]
            for rows in zip(*by_op.values(), strict=True)
        ),
        labels=0,
    )


def scaling(results: Results) -> Parts:
    yield table(
        ["Operation", "Profile", "Cores", "Cycles", "Efficiency"],
        (
            [
                r.op,
                r.profile,
                str(r.cores),
                whole(r.cycles_per_op),
                percent(results.scaling_efficiency(r)),
            ]
            for r in results.scaling
        ),
        labels=2,
    )


def queues(results: Results) -> Parts:
    yield paragraph(
        f"One queue carries **{rounded(results.empty_per_second)}** empty requests in a second of "
        f"the card's time. The target is {targets.EMPTY_PER_SECOND:,}."
    )


def flood(results: Results) -> Parts:
    def cycles_and_time(cycles: int) -> str:
        return f"{cycles:,} ({results.microseconds(cycles) / 1000:.1f} ms)"

    yield table(
        ["Flood", "Operation", "Alone, in cycles", "Measured delay", "Bound on the delay"],
        (
            [f.of, f.op, *map(cycles_and_time, (f.alone_cycles, f.delay_cycles, f.bound_cycles))]
            for f in results.floods
        ),
        labels=2,
    )


def share(results: Results) -> Parts:
    yield table(
        ["First on the card", "Operation", "Rate kept", "Target"],
        (
            [
                "RSA" if load.rsa_first else "P-256",
                load.op,
                percent(load.kept),
                ABSENT if load.rsa_first else percent(targets.SHARE_BESIDE_RSA),
            ]
            for load in results.shares
        ),
        labels=2,
    )


def verdict(results: Results) -> Parts:
    missed = [paragraph(f"**Missed:** {line}.") for line in targets.misses(results)]
    yield from missed
    yield f"Every {'other ' * bool(missed)}target and limit on this page is met."


def simulator(results: Results) -> Parts:
    yield table(
        ["Profile", "Load", "Cycles in a CPU second", "Times slower than a board"],
        (
            [
                row.profile,
                "one request at a time" if row.depth == 1 else "full",
                rounded(row.simulated_cycles_per_cpu_second),
                rounded(results.clock_hz / row.simulated_cycles_per_cpu_second),
            ]
            for row in results.simulator
        ),
        labels=2,
    )


def blocks(results: Results) -> dict[str, str]:
    """By the name that marks each one's place in a page."""
    writers = (
        throughput,
        utilisation,
        mix,
        latency,
        wrapped,
        depth,
        scaling,
        queues,
        flood,
        share,
        simulator,
        verdict,
    )
    return {writer.__name__: "\n\n".join(writer(results)) for writer in writers}
