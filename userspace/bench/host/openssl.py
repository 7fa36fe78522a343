"""What OpenSSL and its servers cost the host, with the card and without. See docs/openssl.md."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tests.openssl.installation import MODULES, PROGRAM, STOCK, OpenSSL, with_eccp
from tests.openssl.material import HOST, Pki
from tests.openssl.processes import cpu_seconds, free_port, wait_until_listening
from tests.openssl.servers.handshake import Handshake, client_context
from tests.openssl.servers.running import PAGE, Haproxy, Nginx, Server
from tests.support.card import BUILD, PATIENCE_SECONDS, Counts, SimulatedCard

EVP_LOOP = BUILD / "bench/evp-loop"
LIMITS = {"sign": 0.40, "verify": 0.10}
COUNTED = 8
JOBS = 64
HANDSHAKES = 64


def callgrind(folder: Path) -> list[str]:
    output = f"--callgrind-out-file={folder}/callgrind"
    return ["valgrind", "--quiet", "--tool=callgrind", output]


def total_of_dump(folder: Path, number: int) -> int:
    """Instructions, over all the process's threads."""
    text = (folder / f"callgrind.{number}").read_text()
    (total,) = re.findall(r"^totals: (\d+)", text, re.MULTILINE)
    return int(total)


def instructions(openssl: OpenSSL, key: Path, operation: str, folder: Path) -> float:
    command = [*callgrind(folder), str(EVP_LOOP), str(key), operation, str(COUNTED), "1"]
    subprocess.run(command, env=openssl.env, stdout=subprocess.DEVNULL, check=True)
    return total_of_dump(folder, 1) / COUNTED


def microseconds(openssl: OpenSSL, key: Path, operation: str, count: int, jobs: int) -> float:
    command = [str(EVP_LOOP), str(key), operation, str(count), str(jobs)]
    seconds = subprocess.check_output(command, env=openssl.env, timeout=PATIENCE_SECONDS)
    return 1e6 * float(seconds) / count


def report_operations(card: SimulatedCard, key: Path, folder: Path) -> bool:
    """Returns whether all are within their limits."""
    within = True
    print("P-256 through EVP   instructions    share    limit  CPU us, blocking  CPU us, batched")
    for operation, limit in LIMITS.items():
        software = instructions(STOCK, key, operation, folder)
        time = microseconds(STOCK, key, operation, 5000, 1)
        print(f"{operation:7}{'software':10}{software:15,.0f}{time:36.1f}")
        for module in MODULES:
            openssl = with_eccp(module, card.path)
            before = card.counts()
            count = instructions(openssl, key, operation, folder)
            blocking = microseconds(openssl, key, operation, COUNTED, 1)
            batched = microseconds(openssl, key, operation, 2 * JOBS, JOBS)
            assert getattr(card.counts() - before, operation) >= 2 * COUNTED + 2 * JOBS
            share = count / software
            within &= share <= limit
            print(
                f"{operation:7}{module:10}{count:15,.0f}{share:9.1%}{limit:9.0%}"
                f"{blocking:18.1f}{batched:17.1f}"
            )
    return within


def handshake_microseconds(kind: type[Server], openssl: OpenSSL, pki: Pki) -> float:
    """The workers' CPU time for a connection, with HANDSHAKES of them at once."""
    context = client_context(pki)

    def serve(server: Server) -> float:
        handshakes = [Handshake(context, server.port) for _ in range(HANDSHAKES)]
        assert all(handshake.fetch() == PAGE for handshake in handshakes)
        return sum(map(cpu_seconds, server.workers()))

    with kind(openssl, pki) as server:
        warm = serve(server)
        return 1e6 * (serve(server) - warm) / HANDSHAKES


def handshake_instructions(openssl: OpenSSL, pki: Pki, folder: Path) -> int:
    """For `s_server`'s third connection. The first is a probe, and the second warms it up."""
    port = free_port()
    command = [*callgrind(folder), "--zero-before=SSL_new", "--dump-before=SSL_free", PROGRAM]
    command += ["s_server", "-quiet", "-www", "-naccept", "3", "-accept", f"{HOST}:{port}"]
    command += ["-cert", pki.server.certificate, "-key", pki.server.key_file]
    with subprocess.Popen(command, env=openssl.env, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until_listening(server, port)
            for _ in range(2):
                Handshake(client_context(pki), port).fetch()
            server.wait(PATIENCE_SECONDS)
        finally:
            server.kill()
    return total_of_dump(folder, 3)


def report_servers(card: SimulatedCard, pki: Pki, folder: Path) -> None:
    setups = [STOCK, *(with_eccp(module, card.path) for module in MODULES)]

    def report(title: str, measure: Callable[[OpenSSL], float], connections: int) -> None:
        before = card.counts()
        figures = [measure(openssl) for openssl in setups]
        each = connections * len(MODULES)
        assert card.counts() - before == Counts(sign=each, keygen=each, ecdh=each)
        print(f"{title:28}" + "".join(f"{figure:12,.0f}" for figure in figures))

    print(
        "\nA TLS 1.3 connection, P-256 " + "".join(f"{name:>12}" for name in ["software", *MODULES])
    )
    report("s_server, instructions", partial(handshake_instructions, pki=pki, folder=folder), 2)
    for kind in (Haproxy, Nginx):
        measure = partial(handshake_microseconds, kind, pki=pki)
        report(f"{kind.__name__.lower()}, CPU us", measure, 2 * HANDSHAKES)


def main(folder: Path) -> None:
    pki = Pki(folder)
    with SimulatedCard(folder / "card") as card:
        within = report_operations(card, pki.server.key_file, folder)
        report_servers(card, pki, folder)
    if not within:
        sys.exit("An instruction count is over its limit.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="eccp-") as scratch:
        main(Path(scratch))
