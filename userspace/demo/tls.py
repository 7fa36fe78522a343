"""`make demo-tls`: HAProxy serves a page, with its handshakes on the simulated card."""

import tempfile
from pathlib import Path

from tests.openssl.installation import SHIPPED, with_eccp
from tests.openssl.material import HOST, Pki
from tests.openssl.processes import usage
from tests.openssl.servers.running import Haproxy
from tests.support.card import ROOT, Counts, SimulatedCard


def describe(counts: Counts) -> str:
    return f"keygen {counts.keygen}, ecdh {counts.ecdh}, sign {counts.sign}, verify {counts.verify}"


def main(folder: Path) -> None:
    with (
        SimulatedCard(folder / "card") as card,
        Haproxy(with_eccp("provider", card.path), Pki(folder)) as haproxy,
    ):
        print(f"Debian's HAProxy is running in async mode, in a chroot, on {HOST}:{haproxy.port},")
        print(f"with haproxy.cfg and provider.cnf from {SHIPPED.relative_to(ROOT)}/.")
        print("The card is the gateware under Verilator. Fallback is off.")
        for version, groups in [("1.3", "P-256"), ("1.2", "P-256"), ("1.3", "X25519")]:
            before = card.counts()
            print(f"\ncurl, TLS {version}, key exchange {groups}")
            print(f"  page:             {haproxy.curl(version, groups).strip()}")
            print(f"  card's counters:  {describe(card.counts() - before)}")
        (worker,) = usage(haproxy.workers())
        print("\n`eccp usage`, for HAProxy's worker")
        print(f"  on the card:      {describe(Counts(**worker['on_card']))}")
        print(f"  in software:      {describe(Counts(**worker['in_software']))}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="eccp-") as scratch:
        main(Path(scratch))
