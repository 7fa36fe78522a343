import shlex
import subprocess
from contextlib import contextmanager, suppress
from functools import partial

import pytest

from tests.pkcs11.application import MODULE, PIN, TYPED_PIN, TYPED_SO_PIN, launch, settings
from tests.pkcs11.cryptoki import Refusal
from tests.pkcs11.keys import MESSAGE
from tests.support.card import PATIENCE_SECONDS, Counts


@pytest.fixture
def tokens(tmp_path):
    return tmp_path / "tokens"


@pytest.fixture(scope="package")
def sanitized(keyed_card):
    with launch(keyed_card.env, "asan") as application:
        yield application
        assert not application.native("__lsan_do_recoverable_leak_check")


@pytest.fixture
def blank(sanitized, tokens):
    """An application under AddressSanitizer, with no token yet."""
    sanitized.setenv(**settings(tokens))
    sanitized.initialize()
    sanitized.log()
    yield sanitized
    with suppress(Refusal):
        sanitized.finalize()


@pytest.fixture
def app(blank):
    """The same, logged in to a new token."""
    blank.make_token()
    blank.open()
    blank.login(PIN)
    return blank


@pytest.fixture(scope="package")
def plain(keyed_card):
    with launch(keyed_card.env) as application:
        yield application


@pytest.fixture
def others(plain, tokens):
    """Each call starts another process on the same tokens."""
    plain.setenv(**settings(tokens))
    return plain.fork


@pytest.fixture
def run(keyed_card, tokens, tmp_path):
    """Runs a program on the same tokens, and gives all that it printed. Strings are split."""

    def run(*parts, **variables):
        words = [shlex.split(part) if isinstance(part, str) else [part] for part in parts]
        done = subprocess.run(
            [word for part in words for word in part],
            cwd=tmp_path,
            env=keyed_card.env | settings(tokens) | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=PATIENCE_SECONDS,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run


@pytest.fixture
def tool(run, tmp_path):
    """pkcs11-tool, logged in to a token of its own making."""
    tool = partial(run, "pkcs11-tool", "--module", MODULE, "--slot", "0")
    tool("--init-token", "--label", "test", "--so-pin", TYPED_SO_PIN)
    tool("--init-pin", "--login", "--so-pin", TYPED_SO_PIN, "--new-pin", TYPED_PIN)
    (tmp_path / "message").write_bytes(MESSAGE)
    return partial(tool, "--login", "--pin", TYPED_PIN)


@pytest.fixture
def expect(keyed_card):
    """For a block in which the card must do exactly this."""

    @contextmanager
    def expect(**counts):
        before = keyed_card.counts()
        yield
        assert keyed_card.counts() - before == Counts(**counts)

    return expect
