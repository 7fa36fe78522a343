import pytest

from tests.java.identity import make_identity
from tests.java.signer.signing import in_software


@pytest.fixture
def software(tmp_path):
    return in_software(tmp_path)


@pytest.fixture(scope="session")
def clerk(tmp_path_factory):
    """An identity that tests share, and do not change."""
    return make_identity(tmp_path_factory.mktemp("clerk"))
