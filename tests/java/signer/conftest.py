import pytest

from tests.java.identity import make_identity
from tests.java.pki import Pki
from tests.java.signer.signing import in_software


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
