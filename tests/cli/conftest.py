import pytest

from tests.cli.user import User


@pytest.fixture
def user(card, tmp_path, monkeypatch):
    """Someone in a folder with a P-256 key.pem, its public.pem and a message."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "message").write_bytes(b"Pay 100 to the bearer.\n")
    user = User(card)
    user.make_key("P-256")
    return user
