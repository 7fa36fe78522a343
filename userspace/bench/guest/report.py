"""Boots a guest, and writes what a request costs there and how workers share the card, as JSON."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tests.vm.guest import Guest
from userspace.bench.guest.costs import costs_of
from userspace.bench.guest.observer import LOAD, observe

# Requests, how many of them are in flight (0 for blocking calls), and idle channels beside them.
LOADS = {
    "blocking": (16, 0, 10),
    "batched": (256, 64, 10),
    "batched_with_1000_channels": (256, 64, 1000),
}
WORKERS, SHARED_REQUESTS = 64, 1024


def per_request(guest: Guest, count: int, in_flight: int, channels: int) -> dict[str, float]:
    before = guest.counts()
    costs = costs_of(guest.call(observe, count, in_flight, channels))
    if (guest.counts() - before).sign < count:
        raise RuntimeError("the card did not make the signatures")
    return {name: round(total / count, 3) for name, total in asdict(costs).items()}


def fairness(guest: Guest) -> dict[str, float]:
    output = guest.run(f"{LOAD} {SHARED_REQUESTS} 0 {WORKERS}").stdout
    shares = [int(share) for share in output.split()]
    jain_index = sum(shares) ** 2 / (len(shares) * sum(share**2 for share in shares))
    return {"fewest": min(shares), "most": max(shares), "jain_index": round(jain_index, 4)}


def main(kernel: str, output: str) -> None:
    report: dict[str, Any] = {"kernel": kernel, "per_request": {}}
    with Guest(kernel) as guest:
        guest.load_driver()
        for name, load in LOADS.items():
            report["per_request"][name] = per_request(guest, *load)
            print(f"{name}: {report['per_request'][name]}")
        report["fairness"] = fairness(guest)
        print(f"{WORKERS} blocking workers: {report['fairness']}")
    Path(output).write_text(json.dumps(report, indent=2) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
