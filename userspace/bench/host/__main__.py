"""Measures what the card's callers pay in CPU time, at a board's pace. See docs/host-cost.md."""

import argparse
import json
import resource
import sys
import time
from itertools import groupby
from pathlib import Path

from userspace.bench.card.baselines import cpu_name, openssl_version
from userspace.bench.command import BUILD
from userspace.bench.host import fairness, tables
from userspace.bench.host.compare import compare
from userspace.bench.host.fairness import CONTESTS
from userspace.bench.host.processes import CPUS
from userspace.bench.host.results import Results
from userspace.bench.host.rows import ROWS, is_chosen
from userspace.bench.host.stage import PACE, PACED_CARD, staged
from userspace.bench.host.tree import Tree

NAMES = [row.name for row in ROWS] + [contest.name for contest in CONTESTS]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench-host", description=__doc__)
    parser.add_argument("json", type=Path)
    parser.add_argument("rows", nargs="*", help="words of rows' names, such as async.sign")
    parser.add_argument("--tree", type=Path, default=BUILD, help="the build folder to measure")
    parser.add_argument("--before", type=Path, help="earlier results, to print beside these")
    parser.add_argument("--rounds", type=int, default=16)
    arguments = parser.parse_args()
    for pattern in arguments.rows:
        if not any(is_chosen(name, [pattern]) for name in NAMES):
            parser.error(f"'{pattern}' chooses none of the rows: {' '.join(NAMES)}")
    if not (arguments.tree / "bin/eccp").exists():
        parser.error(f"{arguments.tree} is not a build folder: it has no bin/eccp")
    if arguments.before and not arguments.before.is_file():
        parser.error(f"{arguments.before} is not a file")
    if arguments.rounds < 2:
        parser.error("a spread takes two rounds or more")
    if len(CPUS) < 2:
        parser.error("the paced card needs a CPU beside its callers'")
    return arguments


def measure(tree: Tree, patterns: list[str], rounds: int, before: Results | None) -> Results:
    started = time.monotonic()

    def announce(name: str) -> None:
        print(f"[{time.monotonic() - started:3.0f} s] {name}", file=sys.stderr)

    results = Results(
        cpu_name(), len(CPUS), openssl_version(), json.loads(PACE.read_text()), [], []
    )
    chosen = (row.after(before) for row in ROWS if is_chosen(row.name, patterns))
    for group, rows in groupby(chosen, lambda row: row.group):
        announce(group)
        with staged(tree, PACED_CARD) as stage:
            results.comparisons.extend(compare(stage, list(rows), rounds))
    for contest in CONTESTS:
        if is_chosen(contest.name, patterns):
            announce(contest.name)
            results.fairness.append(fairness.measure(tree, contest))
    announce("done")
    return results


def main() -> None:
    arguments = parse_arguments()
    before = Results.load(arguments.before) if arguments.before else None
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    results = measure(Tree(arguments.tree.resolve()), arguments.rows, arguments.rounds, before)
    results.save(arguments.json)
    for name, block in tables.blocks(results, before).items():
        print(f"\n{name.capitalize()}\n\n{block}")
    print(f"\nWrote {arguments.json}; `make bench-docs` puts a whole run in the manual.")


if __name__ == "__main__":
    main()
