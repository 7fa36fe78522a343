"""Simulated cards for all tests, and the --soak switch."""

import itertools
import random
import tempfile
from functools import partial
from pathlib import Path

import pytest

from tests.support import wrapping
from tests.support.card import SimulatedCard
from tests.support.libeccp import Library
from tests.vectors import wycheproof

pytest_plugins = ["tests.support.files_read"]


def pytest_addoption(parser):
    parser.addoption("--soak", action="store_true", help="run everything, not a seeded sample")


def pytest_configure(config):
    config.addinivalue_line("markers", "soak_only: too costly to run without --soak")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Folders run side by side, each in one process, because its tests share costly fixtures."""
    if not config.getoption("--soak"):
        items[:] = [item for item in items if not item.get_closest_marker("soak_only")]
    for item in items:
        folder = item.path.relative_to(Path(__file__).parent).parts[0]
        item.add_marker(pytest.mark.xdist_group(folder))


def pytest_report_header():
    return f"Wycheproof: {wycheproof.FOLDER or 'not run; set WYCHEPROOF to a folder of its files'}"


def pytest_terminal_summary(terminalreporter):
    results = terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
    lines = [line for each in results for name, line in each.user_properties if name == "figures"]
    if lines:
        terminalreporter.section("figures")
        terminalreporter.line("\n".join(lines))


@pytest.fixture
def report(record_property):
    """Takes a line of figures, which the run prints at its end."""
    return partial(record_property, "figures")


@pytest.fixture
def draw(request):
    """Seeded by the test's name, so a failure comes again."""
    return random.Random(request.node.name)


@pytest.fixture(scope="session")
def soak(request):
    return request.config.getoption("--soak")


@pytest.fixture(scope="session")
def socket_paths():
    """Endless unused paths. Those under tmp_path can be too long for a socket."""
    with tempfile.TemporaryDirectory(prefix="eccp-") as folder:
        yield (Path(folder) / f"card{number}" for number in itertools.count())


@pytest.fixture(scope="session")
def card(socket_paths):
    """The card that tests share. Leave it running and idle."""
    with SimulatedCard(next(socket_paths)) as shared:
        yield shared


@pytest.fixture(scope="session")
def keyed_card(socket_paths):
    """A shared card that has `wrapping.WRAPPING_KEY`. Leave it so."""
    with SimulatedCard(next(socket_paths)) as shared:
        wrapping.load(shared.path)
        yield shared


@pytest.fixture
def spare_card(socket_paths):
    """A card of the test's own, which it may stop or kill."""
    with SimulatedCard(next(socket_paths)) as own:
        yield own


@pytest.fixture(scope="session")
def libeccp(card):
    """The library, loaded into this process, on the shared card."""
    return Library(card.path)
