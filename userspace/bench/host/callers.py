"""The programs whose CPU time is measured, each with the card or without."""

import os
import socket
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from tests.openssl.material import new_key, save_key
from userspace.bench.command import BUILD
from userspace.bench.host.processes import CALLER_CPU, Command, cpu_seconds, on_cpu, running
from userspace.bench.host.stage import Stage
from userspace.bench.host.tree import STOCK, Environment

JAVA = os.environ.get("JAVA", "java")


@dataclass(frozen=True)
class Spent:
    """The seconds that a round took."""

    cpu: float
    wall: float


@dataclass(frozen=True)
class Started:
    """A caller that is running."""

    round: Callable[[int], Spent]
    lead_in: Callable[[], int] = lambda: 0  # untimed work before a round; it returns its count


@dataclass(frozen=True, kw_only=True)
class Caller(ABC):
    count: int  # requests or handshakes in a round
    warm_up_rounds: int = 1

    @property
    @abstractmethod
    def offloads(self) -> tuple[str, ...]:
        """The operations that the card must do for each of those."""

    @abstractmethod
    def start(self, stage: Stage) -> AbstractContextManager[Started]: ...


@contextmanager
def looping(command: Command, env: Environment) -> Iterator[Started]:
    with running(command, env) as program:

        def run(count: int) -> Spent:
            before = cpu_seconds([program.process.pid])
            wall = program.round(count)
            return Spent(cpu_seconds([program.process.pid]) - before, wall)

        yield Started(run)


def new_key_file(stage: Stage, curve: str) -> Path:
    key = X25519PrivateKey.generate() if curve == "X25519" else new_key(curve)
    return save_key(stage.new_folder() / "key.pem", key)


@dataclass(frozen=True)
class Evp(Caller):
    op: str
    curve: str
    module: str | None = None  # none is stock OpenSSL
    jobs: int = 1
    falls_back: bool = False

    @property
    def offloads(self) -> tuple[str, ...]:
        return (self.op,) if self.module and not self.falls_back else ()

    def start(self, stage: Stage) -> AbstractContextManager[Started]:
        env = stage.environment(self.module) if self.module else STOCK
        if self.falls_back:
            env |= {"ECCP_DEVICE": str(stage.folder / "absent"), "ECCP_FALLBACK": "on"}
        keys = new_key_file(stage, self.curve), new_key_file(stage, self.curve)
        return looping([BUILD / "bench/evp-loop", self.op, *keys, self.jobs], env)


@dataclass(frozen=True)
class Libeccp(Caller):
    op: str
    curve: str
    depth: int
    idle_channels: int = 0  # other programs' on the card, and as many polled queues of its own

    @property
    def offloads(self) -> tuple[str, ...]:
        return (self.op,)

    def invocation(self, stage: Stage) -> tuple[Command, Environment]:
        arguments = (self.op, self.curve, self.depth, self.idle_channels)
        env = stage.environment() | {"LD_LIBRARY_PATH": str(stage.tree.path / "lib")}
        return [BUILD / "bench/libeccp-loop", *arguments], env

    @contextmanager
    def start(self, stage: Stage) -> Iterator[Started]:
        def among_idle_channels(count: int) -> Spent:
            with ExitStack() as channels:
                for _ in range(self.idle_channels):
                    channel = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
                    channels.enter_context(channel).connect(str(stage.socket))
                return loop.round(count)

        with looping(*self.invocation(stage)) as loop:
            yield Started(among_idle_channels)


@dataclass(frozen=True)
class Jca(Caller):
    op: str
    provider: str
    threads: int = 1

    @property
    def offloads(self) -> tuple[str, ...]:
        return (self.op,) if self.provider == "ECCP" else ()

    def start(self, stage: Stage) -> AbstractContextManager[Started]:
        jar = stage.tree.path / "share/java/eccp.jar"
        class_path = f"{BUILD}/bench/classes:{jar}:{BUILD}/java/tests/jars/*"
        command: Command = [
            JAVA,
            "-cp",
            class_path,
            "JcaLoop",
            self.op,
            self.provider,
            self.threads,
        ]
        return looping(command, stage.environment())


@dataclass(frozen=True)
class Digest(Caller):
    """Whole runs of a program that loads OpenSSL's configuration, and does no curve work."""

    module: str | None = None

    @property
    def offloads(self) -> tuple[str, ...]:
        return ()

    @contextmanager
    def start(self, stage: Stage) -> Iterator[Started]:
        env = stage.environment(self.module) if self.module else STOCK
        command = ["openssl", "dgst", "-sha256", "-out", str(stage.folder / "digest"), os.devnull]

        def once() -> float:
            _, status, usage = os.wait4(os.posix_spawnp(command[0], command, env), 0)
            if status:
                raise SystemExit("openssl dgst failed")
            return usage.ru_utime + usage.ru_stime

        def run(count: int) -> Spent:
            started = time.monotonic()
            with on_cpu(CALLER_CPU):
                return Spent(sum(once() for _ in range(count)), time.monotonic() - started)

        yield Started(run)
