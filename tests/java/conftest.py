import pytest
from cryptography.hazmat.primitives.asymmetric import rsa


def pytest_configure(config):
    config.addinivalue_line("markers", "soak_only: left to --soak, since each Java run is costly")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--soak"):
        items[:] = [item for item in items if not item.get_closest_marker("soak_only")]


@pytest.fixture(scope="session")
def rsa_key():
    return rsa.generate_private_key(65537, 2048)
