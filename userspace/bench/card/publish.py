"""Rewrites the plot, and the marked blocks of Markdown pages, from the benchmark's results."""

import argparse
import os
import re
import sys
from pathlib import Path

from userspace.bench.card import headline, plot, tables
from userspace.bench.card.headline import RoutedClock
from userspace.bench.card.results import Results

OPENING = "<!-- bench:"
BLOCK = re.compile(rf"^{OPENING}(\w+) -->\n(?:(?!{OPENING}).*\n)*?<!-- /bench -->$", re.MULTILINE)


def filled(page: Path, blocks: dict[str, str]) -> str:
    def fill(match: re.Match[str]) -> str:
        if match[1] not in blocks:
            sys.exit(f"{page}: the benchmark has no block named '{match[1]}'")
        return f"{OPENING}{match[1]} -->\n{blocks[match[1]]}\n<!-- /bench -->"

    text, count = BLOCK.subn(fill, page.read_text())
    if count == 0 or count != text.count(OPENING):
        sys.exit(f"{page}: each block needs a line {OPENING}NAME --> and a line <!-- /bench -->")
    return text


def image(plot_path: Path, page: Path) -> str:
    link = os.path.relpath(plot_path, page.parent)
    return f"![Operations a second beside one CPU core, and against queue depth]({link})"


def publish(results: Results, routed: RoutedClock, plot_path: Path, pages: list[Path]) -> None:
    """Changes nothing unless every page is in order."""
    blocks = tables.blocks(results) | {"headline": headline.block(results, routed)}
    texts = {page: filled(page, blocks | {"plot": image(plot_path, page)}) for page in pages}
    plot.draw(results, plot_path)
    for page, text in texts.items():
        page.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path)
    parser.add_argument("route", type=Path)
    parser.add_argument("plot", type=Path)
    parser.add_argument("pages", type=Path, nargs="+")
    arguments = parser.parse_args()
    if not arguments.json.exists():
        sys.exit(f"{arguments.json} is missing; `make bench` writes it")
    if not arguments.route.exists():
        sys.exit(f"{arguments.route} is missing; run `make route` first, for the routed clock")
    routed = RoutedClock.load(arguments.route)
    publish(Results.load(arguments.json), routed, arguments.plot, arguments.pages)


if __name__ == "__main__":
    main()
