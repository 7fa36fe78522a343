"""One part of a run: full queues, each kind of outage once, and every client back on its cards."""

import select
import time
from collections import Counter

from tests.load import mix
from tests.load.fleet import WINDOW
from tests.load.ledger import Ledger
from tests.support.card import PATIENCE_SECONDS

REQUESTS_IN_OUTAGE = 4  # of each client; software is so quick that it could take the whole part


class Part:
    def __init__(self, fleet, random, size, rsa_interval):
        self._fleet, self._random, self._size = fleet, random, size
        self._rsa_interval = rsa_interval
        self._ledger = Ledger()
        self._answering = set()  # (client, card) whose bound request succeeded

    def run(self):
        """Returns the part's results. `finished` is false if the fleet is of no more use."""
        fleet, ledger = self._fleet, self._ledger
        counted, faults = fleet.operations_counted(), fleet.faults_injected()
        results = {"finished": False, "faults": {}}
        try:
            outages = self._load()
            results["footprints"] = fleet.footprints()
            ledger.counts["counted_by_cards"] = fleet.operations_counted() - counted
            results["faults"] = fleet.faults_injected() - faults + outages
            results["finished"] = True
        except (ConnectionError, TimeoutError) as error:
            ledger.complaints.append("\n  ".join([str(error), *fleet.last_words()]))
        ledger.close()
        return results | {
            "counts": ledger.counts,
            "mix": ledger.mix,
            "complaints": ledger.complaints,
        }

    def _load(self):
        fleet = self._fleet
        outages = self._random.sample([fleet.removal, fleet.silence, fleet.restart], 3)
        moments = sorted(self._random.sample(range(self._size), len(outages)))
        for moment, outage in zip(moments, outages, strict=True):
            self._load_until(moment)
            self._endure(outage)
        self._load_until(self._size)
        self._await_return(fleet.clients)
        return Counter(outage.__name__ for outage in outages)

    def _load_until(self, sent):
        self._step(self._fleet.clients)
        while self._ledger.counts["sent"] < sent:
            self._step(self._fleet.clients)

    def _endure(self, outage):
        """What was in flight, and what is sent meanwhile, must end while the card is still out."""
        with outage() as card:
            affected = self._fleet.clients_of(card)
            if outage == self._fleet.restart:
                self._ledger.counts["uncounted_at_most"] += WINDOW * len(affected)
            self._drain(affected)
            for client in affected * REQUESTS_IN_OUTAGE:
                self._ledger.send(client, mix.draw_job(self._random))
            self._drain(affected)
        self._await_return(affected)

    def _await_return(self, clients):
        """A bound request never falls back, so software cannot hide a card that stays away."""
        wanted = {(client, card) for client in clients for card in range(len(client.devices))}
        deadline = time.monotonic() + PATIENCE_SECONDS
        self._answering.clear()
        while wanted - self._answering:
            self._fleet.require_live_cards()
            if time.monotonic() > deadline:
                raise TimeoutError("a card did not come back")
            for client, card in wanted - self._answering:
                self._ledger.send(client, mix.cheapest_job(self._random), card)
            self._drain(clients)
            time.sleep(0.3 if wanted - self._answering else 0)

    def _drain(self, clients):
        others = [client for client in self._fleet.clients if client not in clients]
        while any(self._ledger.open[client] for client in clients):
            self._step(others)

    def _step(self, clients_to_fill):
        ledger = self._ledger
        for client in clients_to_fill:
            while len(ledger.open[client]) < WINDOW and ledger.counts["sent"] < self._size:
                ledger.send(client, mix.draw_job(self._random, self._rsa_interval))
        if not any(ledger.open.values()):
            return
        by_socket = {client.socket: client for client in self._fleet.clients}
        ready, _, _ = select.select(by_socket, [], [], PATIENCE_SECONDS)
        if not ready:
            raise TimeoutError("no request ends any more")
        for client in map(by_socket.get, ready):
            self._answering.add((client, ledger.settle(client, client.receive())))
