"""A PKCS#11 application in a process of its own, since libeccp chooses its cards once."""

import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
from multiprocessing import Pipe
from multiprocessing.reduction import send_handle

import pytest

from tests.pkcs11.cryptoki import Refusal
from tests.support.card import BUILD, PATIENCE_SECONDS, ROOT

MODULE = BUILD / "lib/pkcs11/eccp.so"
PRELOAD = BUILD / "tests/pkcs11-preload.so"
PIN, SO_PIN = b"user pin", b"officer pin"
TYPED_PIN, TYPED_SO_PIN = "123456", "12345678"  # of the tokens that tools make


def settings(folder):
    """For any program that should find its tokens there."""
    return {
        "ECCP_TOKEN_DIR": str(folder),
        "ECCP_PIN_ITERATIONS": "1000",
        "LD_PRELOAD": str(PRELOAD),
    }


@contextmanager
def refused(name):
    with pytest.raises(Refusal, match=f"^CKR_{name}$"):
        yield


class Application:
    """Has the methods of `server.Server`. One whose process has died raises EOFError."""

    def __init__(self, connection, output):
        self._connection, self._output = connection, output

    def __getattr__(self, name):
        return partial(self._call, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._connection.close()

    def _answer(self):
        assert self._connection.poll(PATIENCE_SECONDS), "the call hangs"
        answer = self._connection.recv()
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _call(self, name, /, *arguments, **keywords):
        self._connection.send((name, arguments, keywords))
        return self._answer()

    def _branch(self, name):
        ours, theirs = Pipe()
        self._connection.send((name, (), {}))
        with theirs:
            send_handle(self._connection, theirs.fileno(), None)
        self._answer()
        return Application(ours, self._output)

    def thread(self):
        return self._branch("start_thread")

    def fork(self):
        return self._branch("start_child")

    def log(self):
        """The module's lines since the last call."""
        return re.findall("eccp: PKCS#11: (.*)", self._output.read())

    def make_token(self, slot=0, label=b"test"):
        self.init_token(slot, SO_PIN, label)
        self.open(slot)
        self.login(SO_PIN, "CKU_SO")
        self.init_pin(PIN)
        self.close()

    def enter(self, pin=PIN):
        """From nothing to a user's session with the first token."""
        self.initialize()
        self.open()
        self.login(pin)
        return self


@contextmanager
def launch(env, sanitizer=None):
    module, env = MODULE, env | {"LD_PRELOAD": str(PRELOAD)}
    if sanitizer:
        module = BUILD / "tests" / sanitizer / MODULE.relative_to(BUILD)
        runtime = subprocess.check_output(["cc", f"-print-file-name=lib{sanitizer}.so"], text=True)
        env |= {
            "LD_PRELOAD": f"{runtime.strip()} {PRELOAD}",
            "PYTHONMALLOC": "malloc",
            "ASAN_OPTIONS": "malloc_context_size=2",
            "LSAN_OPTIONS": "suppressions=tests/pkcs11/python.supp:print_suppressions=0",
        }
    ours, theirs = Pipe()
    command = [sys.executable, "-m", "tests.pkcs11.server", module, str(theirs.fileno())]
    with tempfile.NamedTemporaryFile("a") as errors, open(errors.name) as output:
        with theirs:
            process = subprocess.Popen(
                command, cwd=ROOT, env=env, stderr=errors, pass_fds=[theirs.fileno()]
            )
        try:
            yield Application(ours, output)
        finally:
            process.kill()
            process.wait()
            output.seek(0)
            printed = output.read()
            print(printed[-10_000:])
        assert "Sanitizer" not in printed
