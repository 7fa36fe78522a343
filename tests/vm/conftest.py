"""One guest for each kernel, which all the tests in this folder share."""

import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from tests.vm import inside
from tests.vm.guest import CI_KERNELS, SOAK_KERNELS, Guest

CALLER_KEY = "a-private-key-of-24bytes"


def pytest_ignore_collect(collection_path, config):
    return (collection_path.name == "test_nginx.py" and not config.getoption("--soak")) or None


def pytest_generate_tests(metafunc):
    """A module may leave the later kernels to the soak, by naming its own CI_KERNELS."""
    if "kernel" in metafunc.fixturenames:
        usual = getattr(metafunc.module, "CI_KERNELS", CI_KERNELS)
        kernels = SOAK_KERNELS if metafunc.config.getoption("--soak") else usual
        metafunc.parametrize("kernel", kernels, scope="session")


@pytest.fixture(scope="session")
def booted(kernel):
    with Guest(kernel) as guest:
        # What the driver needs is loaded as on any machine, with the kernel's own self-tests.
        guest.run("modprobe --all $(modinfo --field depends eccp | tr , ' ')")
        guest.boot_log += guest.take_log()
        yield guest


@pytest.fixture
def guest(booted):
    """A guest with a working /dev/eccp0. A warning that the test leaves in the log fails it."""
    if not booted.call(inside.DRIVER.exists):
        booted.load_driver()
    yield booted
    assert booted.take_warnings() == []


@pytest.fixture
def caller(guest):
    """A kernel module that holds an ECDH transform. Yields its public key."""
    guest.run(f"modprobe eccp_caller key={CALLER_KEY}")
    assert guest.read("/sys/module/eccp_caller/parameters/driver") == "ecdh-nist-p192-eccp"
    key = ec.derive_private_key(int.from_bytes(CALLER_KEY.encode()), ec.SECP192R1())
    point = key.public_key().public_numbers()
    yield point.x.to_bytes(24) + point.y.to_bytes(24)
    guest.run("rmmod eccp_caller")
