"""A process of its own that uses libeccp, as tests/support/client.c describes."""

import itertools
import re
import socket
import struct
import subprocess
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from tests.support.card import BUILD, PATIENCE_SECONDS, environment
from tests.support.libeccp import constants, status_names

ORDER = struct.Struct("=IHBB3H")  # and then the values of those sizes
ANSWER = struct.Struct("=IhHH")
MAX_MESSAGE_BYTES = 1 << 16
OPERATIONS = ("sign", "sign_deterministic", "verify", "public_key", "generate_key", "ecdh")
WRAPPED = ("sign_wrapped", "ecdh_wrapped", "generate_wrapped", "wrap", "rewrap")
FUNCTIONS = (*OPERATIONS, *WRAPPED, "cancel", "echo", "spill", "explain")
PLACES = (None, "card", "software")
ANY_CARD = 0xFF
WINDOW = 64  # orders and answers that surely fit the socket's buffers


@dataclass(frozen=True)
class Answer:
    id: int
    status: str
    place: str | None  # where libeccp counted it; errors are not counted
    result: bytes
    private_key: bytes


class Client:
    """Runs for the length of a `with` block. `jailed` is a chroot with no right to new threads."""

    def __init__(
        self,
        *devices,
        fallback=False,
        jailed=False,
        build="plain",
        watchdog_seconds="",
        plain_rsa="card",
    ):
        self.devices, self.fallback, self.jailed = devices, fallback, jailed
        self._program = BUILD / "tests" / build / "bin/client"
        self._env = environment(*devices) | {
            "ECCP_FALLBACK": "on" if fallback else "off",
            "ECCP_WATCHDOG_SECONDS": str(watchdog_seconds),
            "ECCP_PLAIN_RSA": plain_rsa,
            "TSAN_OPTIONS": "halt_on_error=1",
            # The leak checker needs /proc and a thread.
            "ASAN_OPTIONS": f"detect_leaks={int(not jailed)}",
        }
        self._ids = itertools.count(1)

    def __enter__(self):
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            self._log = folder / "log"
            jail = folder / "jail"
            jail.mkdir()
            self.socket, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            stack.enter_context(self.socket).settimeout(PATIENCE_SECONDS)
            with theirs, self._log.open("w") as log:
                command = [self._program, jail] if self.jailed else [self._program]
                self.process = subprocess.Popen(command, stdin=theirs, stderr=log, env=self._env)
            stack.enter_context(self.process)
            stack.callback(self.process.kill)
            self.receive()  # it has loaded the library
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, failure, *_):
        with self._cleanup:
            if not failure:
                self.socket.close()
                assert self.process.wait(PATIENCE_SECONDS) == 0, self._log.read_text()

    def _order(self, function, curve_id=0, inputs=(), card=ANY_CARD):
        number = next(self._ids)
        values = (*inputs, b"", b"", b"")[:3]
        head = ORDER.pack(number, curve_id, FUNCTIONS.index(function), card, *map(len, values))
        self.socket.send(head + b"".join(values))
        return number

    def submit(self, job, card=ANY_CARD):
        """Returns the id that the answer will have."""
        return self._order(job.function, job.curve.id, job.inputs, card)

    def make_blob(self, function, curve, source=b"", uses=0):
        """`source` is the private key or the old blob. No other answer may be due."""
        self._order(function, curve.id, (source, bytes([uses])))
        return self.receive()

    def explain(self, status):
        """No other answer may be due."""
        self._order("explain", -constants()[f"ERR_{status}"])
        return self.receive().result.decode()

    def cancel_latest(self):
        """Returns the status of eccp_cancel(). No other answer may be due."""
        self._order("cancel")
        return self.receive().status

    def catch_up(self):
        """Returns once the client has acted on every order. No other answer may be due."""
        self._order("echo")
        self.receive()

    def spill_registers(self):
        """Has each thread save its registers on its stack. No other answer may be due."""
        self._order("spill")
        self.receive()

    def receive(self):
        message = self.socket.recv(MAX_MESSAGE_BYTES)
        if not message:
            raise ConnectionError(f"the client has died: {self._log.read_text()}")
        number, status, place, result_size = ANSWER.unpack_from(message)
        values = message[ANSWER.size :]
        return Answer(
            number,
            status_names()[status],
            PLACES[place],
            values[:result_size],
            values[result_size:],
        )

    def start(self, jobs):
        return {self.submit(job): job for job in jobs}

    def finish(self, started):
        """One answer for each job, in their order. Whatever is not an error must be right."""
        answers = {answer.id: answer for answer in (self.receive() for _ in started)}
        assert answers.keys() == started.keys()
        for number, job in started.items():
            assert answers[number].place is None or job.accepts(answers[number]), job
        return [answers[number] for number in started]

    def run(self, jobs):
        batches = (jobs[start : start + WINDOW] for start in range(0, len(jobs), WINDOW))
        return [answer for batch in batches for answer in self.finish(self.start(batch))]

    def log(self):
        """Syslog's lines, without priority and process id, and anything else that it printed."""
        return re.sub(r"(?m)^<12>(\w+)\[\d+\]", r"\1", self._log.read_text()).splitlines()
