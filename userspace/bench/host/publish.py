"""Rewrites the marked blocks of a Markdown page from the host's results."""

import argparse
import sys
from pathlib import Path

from userspace.bench.card.publish import filled
from userspace.bench.host import tables
from userspace.bench.host.fairness import CONTESTS
from userspace.bench.host.results import Results
from userspace.bench.host.rows import ROWS


def publish(results: Results, page: Path) -> None:
    """A run of some rows alone would drop the others from the page."""
    names = {row.name for row in results.comparisons} | {row.name for row in results.fairness}
    if missing := ({row.name for row in ROWS} | {row.name for row in CONTESTS}) - names:
        sys.exit(f"the results lack {min(missing)}; run `make bench-host` without ROWS")
    page.write_text(filled(page, tables.blocks(results)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path)
    parser.add_argument("page", type=Path)
    arguments = parser.parse_args()
    publish(Results.load(arguments.json), arguments.page)


if __name__ == "__main__":
    main()
