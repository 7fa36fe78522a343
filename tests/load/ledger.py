"""The books: each request that was sent, and what became of it."""

from collections import Counter, defaultdict

from gateware.contract.rsa import RSA_SIZES
from tests.load.mix import is_wide
from tests.support.client import ANY_CARD

# What docs/library.md allows where software cannot stand in.
DOCUMENTED_ERRORS = {"NO_CARD", "CARD_GONE", "FAULT", "CORRUPTED"}


class Ledger:
    def __init__(self):
        self.open = defaultdict(dict)  # by client, then by id
        self.counts = Counter()
        self.mix = Counter()
        self.complaints = []
        self._nonce_points = set()

    def send(self, client, job, card=ANY_CARD):
        self.open[client][client.submit(job, card)] = job, card
        self.counts.update(["sent", *(["wide"] if is_wide(job.curve) else [])])
        if job.curve in RSA_SIZES:
            self.counts["rsa"] += 1

    def settle(self, client, answer):
        """Returns the card that the request was bound to, if that card answered it."""
        if answer.id not in self.open[client]:
            self._complain("duplicated", answer)
            return None
        job, card = self.open[client].pop(answer.id)
        falls_back = client.fallback and card == ANY_CARD and not job.is_wrapped
        lacks_key = job.is_wrapped and answer.status == "NO_WRAPPING_KEY"  # just after a restart
        if lacks_key or (answer.status in DOCUMENTED_ERRORS and not falls_back):
            self.counts["documented_errors"] += 1
        elif not job.accepts(answer) or self._repeats_nonce(job, answer):
            self._complain("wrong", job.curve.name, job, answer)
        elif answer.place == "card":
            self.counts["on_card"] += 1
            self.mix[f"{job.curve.name} {job.function}"] += 1
            return None if card == ANY_CARD else card
        elif answer.place == "software" and falls_back:
            self.counts["in_software"] += 1
        else:
            self._complain("wrong", "counted in the wrong place:", job, answer)
        return None

    def close(self):
        self.counts["lost"] += sum(map(len, self.open.values()))

    def _repeats_nonce(self, job, answer):
        if not job.function.startswith("sign"):
            return False
        r = answer.result[: len(answer.result) // 2]
        repeated = r in self._nonce_points
        self._nonce_points.add(r)
        return repeated

    def _complain(self, kind, *details):
        self.counts[kind] += 1
        self.complaints.append(f"{kind}: {' '.join(map(str, details))}")
