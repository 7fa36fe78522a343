"""HAProxy and nginx under bursts of full TLS 1.3 handshakes."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.openssl.installation import OpenSSL
from tests.openssl.material import Pki
from tests.openssl.servers import running as servers
from userspace.bench.command import BUILD
from userspace.bench.host.callers import Caller, Spent, Started
from userspace.bench.host.processes import CALLER_CPU, CLIENT_CPU, cpu_seconds, on_cpu, running
from userspace.bench.host.stage import Stage
from userspace.bench.host.tree import STOCK

TLS_LOOP = BUILD / "bench/tls-loop"
AT_ONCE = 64
# A server has been idle during the others' turns, and makes keys ahead only when it is busy.
LEAD_IN_PER_WORKER = 48
WORKERS = re.compile(r"^worker_processes (\w+);", re.MULTILINE)


class Nginx(servers.Nginx):
    FILE = "nginx.conf"
    configuration: str

    @staticmethod
    def plain(configuration: str) -> str:
        return WORKERS.sub("worker_processes 1;", configuration)

    def prepare(self) -> list[str | Path]:
        command = super().prepare()
        (self.folder / self.FILE).write_text(self.configuration)
        (workers,) = WORKERS.findall(self.configuration)
        self.WORKERS = int(workers)
        return command


class Haproxy(servers.Haproxy):
    FILE = "haproxy.cfg"
    configuration: str

    @staticmethod
    def plain(configuration: str) -> str:
        return re.sub(r"^ *ssl-mode-async$", "", configuration, flags=re.MULTILINE)

    def prepare(self) -> list[str | Path]:
        own = self.folder / self.FILE
        own.write_text(self.configuration)
        return [own if Path(word).name == self.FILE else word for word in super().prepare()]


@dataclass(frozen=True)
class Handshakes(Caller):
    server: type[Nginx] | type[Haproxy]
    group: str
    certificate: str  # its curve
    module: str | None = None  # none is stock OpenSSL
    plain: bool = False  # without what the shipped configuration does for the card's sake

    @property
    def offloads(self) -> tuple[str, ...]:
        return ("keygen", "ecdh", "sign") if self.module else ()

    @contextmanager
    def start(self, stage: Stage) -> Iterator[Started]:
        pki = Pki(stage.new_folder(), self.certificate)
        server = self.server(OpenSSL(stage.environment(self.module) if self.module else STOCK), pki)
        shipped = stage.tree.shipped(server.FILE).read_text()
        server.configuration = server.plain(shipped) if self.plain else shipped
        arguments = (server.port, self.group, pki.server.certificate, AT_ONCE)

        def run(count: int) -> Spent:
            before = cpu_seconds(server.workers())
            wall = client.round(count)
            return Spent(cpu_seconds(server.workers()) - before, wall)

        def lead_in() -> int:
            count = LEAD_IN_PER_WORKER * (len(server.workers()) if self.module else 1)
            greeter.round(count)
            return count

        with ExitStack() as stack:
            with on_cpu(CALLER_CPU):
                stack.enter_context(server)
            client, greeter = (
                stack.enter_context(running([TLS_LOOP, manner, *arguments], STOCK, CLIENT_CPU))
                for manner in ("full", "hello")
            )
            yield Started(run, lead_in)
