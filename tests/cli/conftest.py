from pathlib import Path

import pytest

from gateware.contract.rsa import RSA2048
from tests.cli.keys import A, B, save_key, write_key_files
from tests.cli.user import User
from tests.support import wrapping
from tests.support.card import SimulatedCard
from tests.support.jobs import rsa_pair


@pytest.fixture
def user(card, tmp_path, monkeypatch):
    """Someone in a folder with a P-256 key.pem, its public.pem and a message."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "message").write_bytes(b"Pay 100 to the bearer.\n")
    user = User(card)
    user.make_key("P-256")
    return user


@pytest.fixture
def admin(user):
    """The same, with the files of `write_key_files`."""
    write_key_files(user)
    return user


@pytest.fixture(scope="session")
def rsa_key():
    return rsa_pair(RSA2048).key


@pytest.fixture
def rsa_user(user, rsa_key):
    """The same as `user`, with an RSA-2048 key, and that key in wrapped.pem too."""
    save_key(rsa_key)
    Path("wrapped.pem").write_bytes(wrapping.wrap(rsa_key).pem())
    return user


@pytest.fixture
def second_card(socket_paths):
    with SimulatedCard(next(socket_paths)) as own:
        yield own


@pytest.fixture(scope="module")
def rotating_card(socket_paths):
    """In the middle of a rotation from A to B."""
    with SimulatedCard(next(socket_paths)) as own:
        wrapping.load(own.path, B, A)
        yield own
