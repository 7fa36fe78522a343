"""`make bench`: what the host still pays when the card does the work. docs/openssl.md has more."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.openssl.installation import MODULES, STOCK, with_eccp
from tests.openssl.material import Pki
from tests.openssl.processes import cpu_seconds
from tests.openssl.servers.handshake import Handshake, client_context
from tests.openssl.servers.running import PAGE, Haproxy, Nginx
from tests.support.card import Counts, SimulatedCard

LIMITS = {"sign": 0.40, "verify": 0.10}
COUNTED = 8
JOBS = 64
HANDSHAKES = 64


def instructions(openssl, key, operation, folder):
    """For one blocking operation, over all the process's threads."""
    output = folder / "callgrind"
    callgrind = ["valgrind", "--quiet", "--tool=callgrind", f"--callgrind-out-file={output}"]
    client = openssl.client_command("measure", key, operation, COUNTED, 1)
    subprocess.run([*callgrind, *client], env=openssl.env, stdout=subprocess.DEVNULL, check=True)
    (total,) = re.findall(r"^totals: (\d+)", Path(f"{output}.1").read_text(), re.MULTILINE)
    return int(total) / COUNTED


def microseconds(openssl, key, operation, count, jobs):
    (seconds,) = openssl.client("measure", key, operation, count, jobs)
    return 1e6 * float(seconds) / count


def report_operations(card, key, folder):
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


def handshake_microseconds(kind, openssl, pki):
    """The workers' CPU time for a connection, with HANDSHAKES of them at once."""
    context = client_context(pki)

    def serve(server):
        handshakes = [Handshake(context, server.port) for _ in range(HANDSHAKES)]
        assert all(handshake.fetch() == PAGE for handshake in handshakes)
        return sum(map(cpu_seconds, server.workers()))

    with kind(openssl, pki) as server:
        warm = serve(server)
        return 1e6 * (serve(server) - warm) / HANDSHAKES


def report_servers(card, pki):
    print("\nCPU us for a TLS 1.3 connection, P-256 throughout")
    print(f"{'':10}{'software':>10}" + "".join(f"{module:>10}" for module in MODULES))
    for kind in (Haproxy, Nginx):
        before = card.counts()
        setups = [STOCK, *(with_eccp(module, card.path) for module in MODULES)]
        times = [handshake_microseconds(kind, openssl, pki) for openssl in setups]
        each = 2 * HANDSHAKES * len(MODULES)
        assert card.counts() - before == Counts(sign=each, keygen=each, ecdh=each)
        print(f"{kind.__name__.lower():10}" + "".join(f"{time:10.0f}" for time in times))


def main(folder):
    pki = Pki(folder)
    with SimulatedCard(folder / "card") as card:
        within = report_operations(card, pki.server.key_file, folder)
        report_servers(card, pki)
    if not within:
        sys.exit("An instruction count is over its limit.")


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory(prefix="eccp-") as scratch:
        main(Path(scratch))
