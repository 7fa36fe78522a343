"""Runs eccp and stock openssl from command lines as a user types them."""

import os
import resource
import shlex
import signal
import subprocess
from pathlib import Path

from tests.support.card import BUILD, PATIENCE_SECONDS

ECCP = BUILD / "bin/eccp"
SANITIZED_ECCP = BUILD / "tests/asan/bin/eccp"


def folder_contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_dumps_no_core(process):
    """Aborts it."""
    _, most = resource.getrlimit(resource.RLIMIT_CORE)
    resource.prlimit(process.pid, resource.RLIMIT_CORE, (most, most))
    process.send_signal(signal.SIGABRT)
    end = os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    assert (end.si_code, end.si_status) == (os.CLD_KILLED, signal.SIGABRT)


class User:
    def __init__(self, card):
        # A sanitizer's own exit status would pass for an invalid signature.
        self.env = {**card.env, "ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}

    def run(self, line, stdin=b"", program=SANITIZED_ECCP, **options):
        """In a new session, so that there is no terminal to ask on."""
        return subprocess.run(
            [program, *shlex.split(line)],
            input=stdin,
            env=self.env,
            capture_output=True,
            start_new_session=True,
            timeout=PATIENCE_SECONDS,
            **options,
        )

    def eccp(self, line, **options):
        done = self.run(line, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def openssl(self, line):
        return self.eccp(line, program="openssl")

    def fails(self, line, cause, status=2, **options):
        """One line names the cause, and no file is made or changed."""
        before = folder_contents()
        done = self.run(line, **options)
        assert (done.returncode, done.stdout) == (status, b""), done.stderr
        (message,) = done.stderr.decode().splitlines()
        assert message.startswith("eccp: ")
        assert cause in message
        assert folder_contents() == before

    def make_key(self, curve, private="key.pem", public="public.pem"):
        self.generate(f"EC -pkeyopt ec_paramgen_curve:{curve}", private, public)

    def generate(self, algorithm, private="key.pem", public="public.pem"):
        self.openssl(f"genpkey -algorithm {algorithm} -out {private}")
        self.openssl(f"pkey -in {private} -pubout -out {public}")

    def openssl_accepts(self, signature="sig", hash_name="sha256", options=""):
        line = f"dgst -{hash_name} {options} -verify public.pem -signature {signature} message"
        return self.run(line, program="openssl").returncode == 0
