"""The benchmark's processes: the CPUs that they run on, and the CPU time that they take."""

import ctypes
import os
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from userspace.bench.host.tree import Environment

Command = Sequence[str | int | Path]

CPUS = sorted(os.sched_getaffinity(0))
CALLER_CPU, CARD_CPU = CPUS[0], CPUS[-1]
CLIENT_CPU = CPUS[1] if len(CPUS) > 2 else CALLER_CPU
LIBC = ctypes.CDLL(None)


@contextmanager
def on_cpu(cpu: int) -> Iterator[None]:
    """Processes that start meanwhile stay there."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {cpu})
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def cpu_seconds(pids: Iterable[int]) -> float:
    """User and system time of all their threads, those that have ended too."""
    total, clock = 0.0, ctypes.c_int()
    for pid in pids:
        if LIBC.clock_getcpuclockid(pid, ctypes.byref(clock)):
            raise SystemExit(f"process {pid} ended while it was being measured")
        total += time.clock_gettime(clock.value)
    return total


@dataclass(frozen=True)
class Program:
    """One that is spoken to in lines."""

    name: str
    process: subprocess.Popen[str]

    def tell(self, line: object) -> None:
        print(line, file=self.process.stdin, flush=True)

    def answer(self) -> str:
        assert self.process.stdout
        if line := self.process.stdout.readline():
            return line
        raise SystemExit(f"{self.name} ended with status {self.process.wait()}")

    def round(self, count: int) -> float:
        """As rounds.h describes."""
        self.tell(count)
        return float(self.answer())


@contextmanager
def running(command: Command, env: Environment, cpu: int = CALLER_CPU) -> Iterator[Program]:
    words, pipe = list(map(str, command)), subprocess.PIPE
    with on_cpu(cpu):
        process = subprocess.Popen(words, env=env, stdin=pipe, stdout=pipe, text=True)
    with process:
        try:
            yield Program(Path(words[0]).name, process)
        finally:
            process.kill()
