"""The gateware's imports run one way."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

from tests.support.card import ROOT

MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "gateware").rglob("*.py")
}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def package_of(module):
    return ".".join(module.split(".")[:2])


def dependencies(unit_of):
    graph = defaultdict(set)
    for module, path in MODULES.items():
        imported = {unit_of(name) for name in imports_of(path) if name in MODULES}
        graph[unit_of(module)] |= imported - {unit_of(module)}
    return graph


@pytest.mark.parametrize("unit_of", [package_of, str], ids=["packages", "modules"])
def test_there_is_no_cycle(unit_of):
    graph = dependencies(unit_of)
    assert any(graph.values())
    TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("leaf", ["gateware.contract", "gateware.isa"])
def test_a_leaf_imports_nothing_else_of_the_gateware(leaf):
    assert leaf in MODULES
    assert dependencies(package_of)[leaf] == set()
