"""The cards and the client processes of one run, and the ways in which a card goes out."""

import re
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support import jobs, wrapping
from tests.support.card import PATIENCE_SECONDS, SimulatedCard
from tests.support.client import Client

WINDOW = 16  # of each client. A card then has 96 requests for its 64 contexts.
WATCHDOG_SECONDS = 4


def footprint(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return {
        "memory_kib": int(re.search(r"RssAnon:\s*(\d+)", status)[1]),
        "descriptors": len(list(Path(f"/proc/{process.pid}/fd").iterdir())),
    }


def despite_faults(card, action, failures):
    """A random fault may have the card away for a moment."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return action()
        except failures:
            if card.process.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def operations_counted_by(card):
    stats = despite_faults(card, card.stats, subprocess.CalledProcessError)
    return sum(stats["completed"].values())


def load_wrapping_key(card):
    """A request that the driver aborts has a status that is not the card's."""
    despite_faults(card, lambda: wrapping.load(card.path), (AssertionError, ValueError))


class Fleet:
    """The lasting card's simulator runs as long as the clients do. The other's is restarted."""

    def __init__(self, random, fault_interval, algorithms):
        self._random, self._fault_interval = random, fault_interval
        self._algorithms = algorithms
        self._counted_before_restarts = 0

    def __enter__(self):
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="eccp-")))
            self._log_path = folder / "log"
            self._log = stack.enter_context(self._log_path.open("a"))
            self.lasting = stack.enter_context(self._new_card(folder / "lasting"))
            self.restarted = stack.enter_context(self._new_card(folder / "restarted"))
            load_wrapping_key(self.lasting)
            load_wrapping_key(self.restarted)
            self.clients = [stack.enter_context(client) for client in self._new_clients()]
            self._warm_up_software()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *failure):
        self._cleanup.__exit__(*failure)

    def _new_options(self):
        seed, interval = str(self._random.getrandbits(31)), str(self._fault_interval)
        return "--random-faults", seed, "--fault-interval", interval

    def _new_card(self, path):
        return SimulatedCard(path, *self._new_options(), log=self._log)

    def _new_clients(self):
        lasting, restarted = self.lasting.path, self.restarted.path
        for devices in ([lasting], [restarted], [lasting, restarted]):
            for number in range(4):
                yield Client(
                    *devices,
                    fallback=number > 0,
                    jailed=restarted not in devices and number < 2,
                    watchdog_seconds=WATCHDOG_SECONDS,
                )

    def _warm_up_software(self):
        """A client with two cards may first need OpenSSL late, which would look like a leak."""
        work = [kind(a, self._random) for a in self._algorithms for kind in jobs.kinds_on(a)]
        for card in (self.lasting, self.restarted):
            card.inject("removed")
        for client in self.clients:
            client.run(work)
        for card in (self.lasting, self.restarted):
            card.inject("returned")

    def clients_of(self, card):
        return [client for client in self.clients if card.path in client.devices]

    def require_live_cards(self):
        for card in (self.lasting, self.restarted):
            if (status := card.process.poll()) is not None:
                raise ConnectionError(f"the {card.path.name} simulator ended with status {status}")

    @contextmanager
    def removal(self):
        self.lasting.inject("removed")
        yield self.lasting
        self.lasting.inject("returned")

    @contextmanager
    def silence(self):
        card = self._random.choice([self.lasting, self.restarted])
        card.freeze()
        yield card
        card.thaw()

    @contextmanager
    def restart(self):
        self._counted_before_restarts += operations_counted_by(self.restarted)
        self.restarted.stop()
        yield self.restarted
        self.restarted.options = self._new_options()
        self.restarted.start()
        load_wrapping_key(self.restarted)

    def operations_counted(self):
        """By the cards' own counters. A restart loses those since the reading just before it."""
        now = map(operations_counted_by, (self.lasting, self.restarted))
        return self._counted_before_restarts + sum(now)

    def faults_injected(self):
        return Counter(re.findall(r"injecting (\S+)", self._log_path.read_text()))

    def last_words(self):
        """The end of the simulators' log."""
        return self._log_path.read_text().splitlines()[-8:]

    def footprints(self):
        clients = {f"client {i}": footprint(c.process) for i, c in enumerate(self.clients)}
        return {"eccp-sim": footprint(self.lasting.process), **clients}
