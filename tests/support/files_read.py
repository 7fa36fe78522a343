"""Tells scripts/run-once which pages of the manual and which test modules a run has read."""

import os
import sys
from pathlib import Path

from tests.support.card import BUILD, ROOT

LIST = os.environ.get("FILES_READ")
pages = set()


def note_page(event, details):
    if event == "open" and str(details[0]).endswith(".md"):
        pages.add(Path(details[0]).resolve())


def pytest_configure():
    if LIST:
        sys.addaudithook(note_page)


def pytest_unconfigure():
    if LIST:
        modules = [each for name, each in sys.modules.items() if name.startswith("tests.")]
        sources = {Path(each.__file__) for each in modules if getattr(each, "__file__", None)}
        ours = {page for page in pages if page.is_relative_to(ROOT)}
        with open(LIST, "a") as names:
            for path in sources | ours:
                if path.is_file() and not path.is_relative_to(BUILD):
                    print(path, file=names)
