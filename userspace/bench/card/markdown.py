"""Numbers, tables and paragraphs that read well both rendered and on a terminal."""

import textwrap
from collections.abc import Iterable, Sequence

PAGE_WIDTH = 100
ABSENT = "\N{EN DASH}"


def rounded(value: float | None) -> str:
    """To three digits, for what is projected or timed on a CPU."""
    if value is None:
        return ABSENT
    value = float(f"{value:.3g}")
    return f"{value:.1f}" if value < 100 else whole(value)


def whole(value: float | None) -> str:
    return ABSENT if value is None else f"{value:,.0f}"


def percent(share: float) -> str:
    return f"{share:.1%}"


def paragraph(text: str) -> str:
    return textwrap.fill(text, PAGE_WIDTH, break_on_hyphens=False)


def table(heading: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> str:
    """The first `labels` columns stand on the left, and the others on the right."""
    lines = [heading, *rows]
    widths = [max(4, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * (w - 1) + ("-" if i < labels else ":") for i, w in enumerate(widths)])

    def padded(cells: Sequence[str]) -> Iterable[str]:
        for i, (cell, width) in enumerate(zip(cells, widths, strict=True)):
            yield cell.ljust(width) if i < labels else cell.rjust(width)

    return "\n".join(f"| {' | '.join(padded(cells))} |" for cells in lines)
