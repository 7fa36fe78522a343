"""The shell blocks of the manual work.

Each `sh` block runs, unless a comment on the line above it says otherwise:

    <!-- tested by: tests/vm/test_tls.py::test_name -->    another test or script runs it
    <!-- not run: needs a board -->                        nothing can, for this reason
    <!-- file: example.c -->                               it is saved, whatever its language
    <!-- given: mkdir documents -->                        this line of shell runs before it
"""

import pytest

from tests.docs.pages import Page, manual
from tests.docs.reader import follow, runs_here
from tests.support.card import ROOT

PAGES = [Page(path) for path in manual()]
UNCHECKED_SHELLS = {"bash", "console", "shell"}


def name(page):
    return page.path.name


@pytest.mark.parametrize("page", [p for p in PAGES if any(map(runs_here, p.blocks))], ids=name)
def test_the_commands_work(page, tmp_path, spare_card):
    status, output = follow(page, tmp_path, spare_card)
    assert status == 0, output


@pytest.mark.parametrize("page", [page for page in PAGES if page.blocks], ids=name)
def test_the_other_blocks_are_accounted_for(page):
    for block in page.blocks:
        assert block.language not in UNCHECKED_SHELLS, f"line {block.line}: use sh, or text"
        if "tested by" in block.marks:
            file, _, function = block.marks["tested by"].partition("::")
            tester = (ROOT / file).read_text()
            assert not function or f"def {function}(" in tester, f"line {block.line}"


@pytest.mark.parametrize(
    ("markdown", "works"),
    [
        ("```sh\neccp list\n```", True),
        ("```sh\neccp lost\neccp list\n```", False),
        ("1. A step:\n\n   ```sh\n   eccp lost | cat\n   ```", False),
        ("```sh\nsudo true || true\n```", False),
        ("<!-- not run: a reason -->\n```sh\nfalse\n```", True),
        ("<!-- not run: too far above -->\n\n```sh\nfalse\n```", False),
        ("<!-- file: a -->\n```c\nit's\n```\n<!-- given: mv a b -->\n```sh\ngrep it b\n```", True),
    ],
)
def test_the_reader_notices_a_broken_page(markdown, works, tmp_path, card):
    (tmp_path / "page.md").write_text(markdown)
    status, output = follow(Page(tmp_path / "page.md"), tmp_path, card)
    assert (status == 0) == works, output
