"""libeccp's files call only downward: no folder calls a later one, and no files form a cycle."""

import re
from graphlib import TopologicalSorter

from tests.support.card import ROOT

LIBRARY = ROOT / "userspace/libeccp"
LAYERS = ["process", "algorithms", "link", "dispatch", "api"]
EXPORTED = re.compile(r"^(?!static|#)\w[^(;=\n]*?(\w+)(?:\([^;{]*\)\n\{| = \{)", re.MULTILINE)


def dependencies():
    """The files that each one needs, by the names that it uses and the headers that it includes."""
    code = {
        path.relative_to(LIBRARY): re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)
        for path in LIBRARY.glob("*/*.[ch]")
    }
    homes = {name: path for path in code for name in EXPORTED.findall(code[path])}
    assert {"eccp_submit", "channel_send", "FAMILY_MONTGOMERY"} <= homes.keys()
    needs = {}
    for path, text in code.items():
        used = re.findall(r"\w+", text) if path.suffix == ".c" else []
        headers = re.findall(r'#include "(.*)"', text)
        included = {folder / name for name in headers for folder in path.parents} & code.keys()
        needs[path] = ({homes[name] for name in used if name in homes} | included) - {path}
    return needs


def test_no_folder_needs_a_later_one():
    upward = [
        f"{path} needs {needed}"
        for path, needs in dependencies().items()
        for needed in needs
        if LAYERS.index(needed.parts[0]) > LAYERS.index(path.parts[0])
    ]
    assert upward == []


def test_no_files_form_a_cycle():
    TopologicalSorter(dependencies()).prepare()
