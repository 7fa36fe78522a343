import pytest

from tests.openssl.installation import MODULES, with_eccp
from tests.openssl.material import Pki


@pytest.fixture(params=MODULES)
def module(request):
    return request.param


@pytest.fixture
def openssl(module, card):
    return with_eccp(module, card.path)


@pytest.fixture
def pki(tmp_path):
    return Pki(tmp_path)
