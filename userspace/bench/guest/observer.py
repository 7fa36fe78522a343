"""Runs in the guest. Traces the kernel, and reads the simulator's counts, while a load runs."""

import os
import resource
import struct
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

LOAD = "build/bench/guest-load"
CARD = Path("/sys/class/misc/eccp0/device")
HEALTH_CHECKS = Path("/sys/module/eccp/parameters/health_checks")
TRACING = Path("/sys/kernel/tracing")
INTERRUPT_EVENTS = ("irq/irq_handler_entry", "irq/irq_handler_exit")
OTHER_EVENTS = ("sched/sched_waking", "sched/sched_switch", "raw_syscalls/sys_enter")

# From userspace/sim/config_space.cpp.
ACCESS_COUNTS_AT, ACCESS_COUNTS = 0x54, struct.Struct("<3I")


@dataclass(frozen=True)
class Observation:
    caller: int
    threads: frozenset[int]  # of the load
    interrupt_threads: frozenset[int]
    trace: str
    register_reads: int
    register_writes: int
    counter_readings: int


def access_counts() -> tuple[int, ...]:
    with (CARD / "config").open("rb", buffering=0) as config:
        return ACCESS_COUNTS.unpack(os.pread(config.fileno(), ACCESS_COUNTS.size, ACCESS_COUNTS_AT))


def interrupt_threads(irq: str) -> frozenset[int]:
    found = set()
    for process in filter(str.isdigit, os.listdir("/proc")):
        with suppress(FileNotFoundError, ProcessLookupError):
            if Path(f"/proc/{process}/comm").read_text().startswith(f"irq/{irq}-"):
                found.add(int(process))
    return frozenset(found)


@contextmanager
def tracer(irq: str) -> Iterator[Path]:
    if not (TRACING / "instances").exists():
        subprocess.run(["mount", "-t", "tracefs", "tracefs", TRACING], check=True)
    instance = TRACING / "instances/eccp"
    instance.mkdir()
    try:
        (instance / "tracing_on").write_text("0")
        for event in INTERRUPT_EVENTS:
            (instance / "events" / event / "filter").write_text(f"irq == {irq}")
        for event in (*INTERRUPT_EVENTS, *OTHER_EVENTS):
            (instance / "events" / event / "enable").write_text("1")
        yield instance
    finally:
        instance.rmdir()


def open_channels(count: int, cleanup: ExitStack) -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    for _ in range(count):
        cleanup.callback(os.close, os.open("/dev/eccp0", os.O_RDWR))


def observe(count: int, in_flight: int, idle_channels: int = 0) -> Observation:
    """The periodic check is off meanwhile: on so slow a card, it would come with every request."""
    irq = (CARD / "irq").read_text().strip()
    command = [LOAD, str(count), str(in_flight)]
    with ExitStack() as cleanup:
        open_channels(idle_channels, cleanup)
        HEALTH_CHECKS.write_text("N")
        cleanup.callback(HEALTH_CHECKS.write_text, "Y")
        instance = cleanup.enter_context(tracer(irq))
        load = cleanup.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        )
        assert load.stdin and load.stdout and load.stdout.readline()

        before = access_counts()
        (instance / "tracing_on").write_text("1")
        load.stdin.write(b"\n")
        assert load.stdout.readline()
        (instance / "tracing_on").write_text("0")
        accesses = [now - then for now, then in zip(access_counts(), before, strict=True)]

        threads = frozenset(map(int, os.listdir(f"/proc/{load.pid}/task")))
        load.stdin.write(b"\n")
        assert load.wait() == 0
        trace = (instance / "trace").read_text()
        return Observation(load.pid, threads, interrupt_threads(irq), trace, *accesses)
