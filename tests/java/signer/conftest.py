import pytest

from tests.java.identity import make_identity
from tests.java.pki import Pki
from tests.java.signer.signing import in_software


def pytest_configure(config):
    config.addinivalue_line("markers", "soak_only: left to --soak, since each Java run is costly")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--soak"):
        items[:] = [item for item in items if not item.get_closest_marker("soak_only")]


@pytest.fixture
def software(tmp_path):
    return in_software(tmp_path)


@pytest.fixture(scope="session")
def clerk(tmp_path_factory):
    """An identity that tests share, and do not change."""
    return make_identity(tmp_path_factory.mktemp("clerk"))


@pytest.fixture(scope="session")
def pki(tmp_path_factory):
    with Pki(tmp_path_factory.mktemp("pki")) as running:
        yield running


@pytest.fixture(scope="session")
def notary(pki, tmp_path_factory):
    """The same, with a certificate from `pki`."""
    return pki.identity(tmp_path_factory.mktemp("notary"))
