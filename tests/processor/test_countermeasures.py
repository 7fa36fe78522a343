"""The manual and the source name the same countermeasures."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_each_countermeasure_in_the_manual_is_marked_where_it_is_built():
    section = (ROOT / "docs/processor.md").read_text().split("## Countermeasures")[1]
    listed = set(re.findall(r"^\| `([A-Z_]+)` \|", section, re.MULTILINE))
    packages = (ROOT / "gateware" / name for name in ("compiler", "microcode", "processor"))
    source = "".join(path.read_text() for package in packages for path in package.rglob("*.py"))
    assert listed == set(re.findall(r"Countermeasure ([A-Z_]+):", source)) != set()
