"""Measures the simulated card beside this CPU, and fails if the card misses a target."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from gateware.contract import PUBLIC_KEY_ALGORITHMS, Op
from gateware.contract.curves import ED25519, P256
from gateware.contract.rsa import RSA3072, RSA4096
from userspace.bench.card import baselines, plot, queues, runs, tables, targets
from userspace.bench.card.journal import Journal
from userspace.bench.card.results import Flood, Results, Row, Share
from userspace.bench.card.runs import Run, at_depth, kept_full
from userspace.bench.card.tasks import ALL_TASKS, TLS_MIX, Task
from userspace.bench.command import BUILD

BOARD = "acorn"
BY_CORES = ("single", "small", BOARD)
DEPTHS = [2**power for power in range(9)]
SIGN, VERIFY = Task(P256, Op.SIGN), Task(P256, Op.VERIFY)
PLAIN_ONLY = (RSA3072, RSA4096)  # slow to simulate, and unwrapping counts for less than in RSA-2048
WRAPPED_ED25519_COUNT = 512  # each is so much slower that these fill a run

JOURNAL = BUILD / "bench/journal"
PROGRAMS = ("bin/eccp", "bin/eccp-sim", "lib/libeccp.so.1", "bench/stopwatch")


def wrapped(run: Run) -> Run:
    hashes = run.tasks[0].curve == ED25519
    return replace(run, wrapped=True, count=WRAPPED_ED25519_COUNT if hashes else run.count)


def plan() -> dict[str, list[Run]]:
    """The runs behind each list of rows. One that is named twice is made once."""
    full = [kept_full(BOARD, task) for task in ALL_TASKS]
    lone = [Run(BOARD, (task,), count=1, depth=1) for task in targets.LONE_CYCLES]
    private = (run for run in full + lone if run.tasks[0].op in (Op.SIGN, Op.ECDH))
    return {
        "mix": [kept_full(BOARD, *TLS_MIX)],
        "throughput": full,
        "wrapped": [wrapped(run) for run in private if run.tasks[0].curve not in PLAIN_ONLY],
        "scaling": [kept_full(profile, task) for task in (SIGN, VERIFY) for profile in BY_CORES],
        "depths": [at_depth(BOARD, task, depth) for task in (SIGN, VERIFY) for depth in DEPTHS],
        "lone": lone,
        "simulator": [
            run
            for profile in ("small", BOARD)
            for run in (at_depth(profile, VERIFY, 1), kept_full(profile, VERIFY))
        ],
    }


def open_journal() -> Journal:
    models = (BUILD / "libexec/eccp-sim" / profile for profile in BY_CORES)
    sources = Path(__file__).parents[1]
    instruments = [
        *(path for model in models for path in model.iterdir()),  # with their ROMs
        *(BUILD / program for program in PROGRAMS),
        *(path for kind in ("py", "java", "c") for path in sources.glob(f"card/**/*.{kind}")),
        sources / "command.py",
    ]
    return Journal(JOURNAL, instruments, f"{baselines.cpu_name()} {baselines.openssl_version()}")


def measure_all(journal: Journal) -> Results:
    print(f"Finished runs are kept in {JOURNAL}; delete it to measure them again.")
    print("Timing AWS-LC, crypto_mb, empty requests and floods")
    aws_lc = journal.recall("AWS-LC", partial(baselines.measure_aws_lc, PUBLIC_KEY_ALGORITHMS))
    crypto_mb = journal.recall("crypto_mb", baselines.measure_crypto_mb)
    empty_cycles = journal.recall("empty", partial(queues.empty_request_cycles, BOARD))
    planned = plan()
    distinct = list(dict.fromkeys(run for section in planned.values() for run in section))

    def flood(of: Task, task: Task) -> Flood:
        measure = queues.measure_flood if of == queues.FLOOD else queues.measure_rsa_flood
        return journal.recall(f"{task} behind {of}", partial(measure, BOARD, task))

    def share(rsa_first: bool, task: Task) -> Share:
        name = f"{task} {'after' if rsa_first else 'before'} RSA"
        return journal.recall(name, partial(queues.measure_share, BOARD, task, rsa_first))

    def row_of(run: Run) -> Row:
        return journal.recall(str(run), partial(runs.measure, run, aws_lc, crypto_mb))

    # The card's cycles do not depend on the machine's load, so each CPU can run a simulator.
    rows: dict[Run, Row] = {}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        tasks = SIGN, VERIFY
        floods = [
            f
            for of in (queues.FLOOD, queues.RSA_FLOOD)
            for f in pool.map(partial(flood, of), tasks)
        ]
        shares = [s for first in (False, True) for s in pool.map(partial(share, first), tasks)]
        for run, row in zip(distinct, pool.map(row_of, distinct), strict=True):
            rows[run] = row
            print(f"[{len(rows)}/{len(distinct)}] {run}: {row.cycles_per_op:,.0f} cycles each")

    sections = {name: [rows[run] for run in section] for name, section in planned.items()}
    (mix,) = sections.pop("mix")
    return Results(
        cpu=baselines.cpu_name(),
        openssl=baselines.openssl_version(),
        aws_lc=aws_lc.version,
        crypto_mb=crypto_mb.version,
        crypto_mb_from_another_run=crypto_mb.from_another_run,
        empty_per_second=mix.clock_hz / empty_cycles,
        floods=floods,
        shares=shares,
        mix=mix,
        **sections,
    )


def report(results: Results, json_path: Path, plot_path: Path) -> None:
    results.save(json_path)
    for name, block in tables.blocks(results).items():
        print(f"\n{name.capitalize()}\n\n{block}")
    plot.draw(results, plot_path)
    print(f"\nWrote {json_path} and {plot_path}; `make bench-docs` puts them in the manual.")
    if missed := list(targets.misses(results)):
        sys.exit("\n".join(f"Missed: {line}" for line in missed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path)
    parser.add_argument("plot", type=Path)
    arguments = parser.parse_args()
    report(measure_all(open_journal()), arguments.json, arguments.plot)


if __name__ == "__main__":
    main()
