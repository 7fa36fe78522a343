"""Runs the parts that have no results yet. Results belong to one build and one plan."""

import hashlib
import json
import random
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from gateware.contract.curves import CURVES
from gateware.contract.rsa import RSA2048
from tests.load.fleet import Fleet
from tests.load.part import Part
from tests.support.card import BUILD, ROOT

UNDER_TEST = (
    BUILD / "bin/eccp-sim",
    BUILD / "libexec/eccp-sim/small",
    BUILD / "tests/plain/lib",
    BUILD / "tests/plain/bin/client",
    ROOT / "tests/support",
    Path(__file__).parent,
)


@dataclass(frozen=True)
class Plan:
    parts: int = 20
    part_size: int = 5000
    fault_interval: int = 800  # DMA reads, of which a request takes about one
    rsa_interval: int = 1000  # requests; 0 for no RSA
    seed: int = 1


def fingerprint(plan, paths):
    """More parts extend a run, so their number is left out."""
    digest = hashlib.sha256(repr(replace(plan, parts=0)).encode())
    for path in paths:
        for file in sorted(path.glob("*")) if path.is_dir() else [path]:
            if file.is_file():
                digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def open_results(store, name):
    """Drops the results of every other build."""
    for other in store.glob("*"):
        if other.name != name:
            shutil.rmtree(other)
    (store / name).mkdir(parents=True, exist_ok=True)
    return store / name


def run(plan, store, on_part=lambda number, results: None):
    """Returns each part's results. One that failed is kept too, so a rerun cannot wash it out."""
    folder = open_results(store, fingerprint(plan, UNDER_TEST))
    files = [folder / f"part-{number}.json" for number in range(plan.parts)]
    missing = [number for number, file in enumerate(files) if not file.exists()]
    if missing:
        algorithms = (*CURVES, RSA2048) if plan.rsa_interval else CURVES
        chance = random.Random(f"{plan.seed} fleet {missing[0]}")
        with Fleet(chance, plan.fault_interval, algorithms) as fleet:
            for age, number in enumerate(missing, 1):
                chance = random.Random(f"{plan.seed} {number}")
                results = Part(fleet, chance, plan.part_size, plan.rsa_interval).run()
                results |= {"first_part": missing[0], "age": age * plan.part_size}
                draft = folder / "draft"
                draft.write_text(json.dumps(results))
                draft.replace(files[number])
                on_part(number, results)
                if not results["finished"]:
                    break
    return [json.loads(file.read_text()) for file in files if file.exists()]
