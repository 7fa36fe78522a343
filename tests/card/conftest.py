import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.card.rig import Simulator


@pytest.fixture
def short_path():
    """A directory whose path leaves room for a socket's name."""
    with tempfile.TemporaryDirectory(prefix="eccp-") as directory:
        yield Path(directory)


@pytest.fixture
def start_simulator(short_path):
    with ExitStack() as cleanup:

        def start(*options):
            simulator = Simulator(short_path, *options)
            cleanup.enter_context(simulator.process)
            cleanup.callback(simulator.process.kill)
            simulator.wait_until_ready()
            return simulator

        yield start


@pytest.fixture
def simulator(start_simulator):
    return start_simulator()


@pytest.fixture
def channel(simulator):
    return simulator.connect()
