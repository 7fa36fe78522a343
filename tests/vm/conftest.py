"""One guest for each kernel, which all the tests in this folder share."""

import pytest

from tests.vm import inside
from tests.vm.guest import CI_KERNELS, SOAK_KERNELS, Guest


def pytest_generate_tests(metafunc):
    if "kernel" in metafunc.fixturenames:
        kernels = SOAK_KERNELS if metafunc.config.getoption("--soak") else CI_KERNELS
        metafunc.parametrize("kernel", kernels, scope="session")


@pytest.fixture(scope="session")
def booted(kernel):
    with Guest(kernel) as guest:
        yield guest


@pytest.fixture
def guest(booted):
    """A guest with a working /dev/eccp0. A warning that the test leaves in the log fails it."""
    if not booted.call(inside.DRIVER.exists):
        booted.load_driver()
    yield booted
    assert booted.take_warnings() == []
