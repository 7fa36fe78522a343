"""A short run of the load, and proof that its books notice what they are kept for."""

import random
from dataclasses import replace
from itertools import count

import pytest

from gateware.contract.curves import P192
from tests.load import report
from tests.load.ledger import Ledger
from tests.load.run import Plan, fingerprint, open_results, run
from tests.support import jobs
from tests.support.client import Answer


def test_a_short_run_keeps_every_promise_and_is_not_repeated(tmp_path):
    plan = Plan(parts=1, part_size=600, fault_interval=150, rsa_interval=0)
    parts = run(plan, tmp_path)
    assert list(report.broken_promises(parts)) == []
    counts = report.total(parts, "counts")
    assert counts["on_card"] + counts["in_software"] + counts["documented_errors"] == counts["sent"]
    assert min(counts["on_card"], counts["in_software"], counts["documented_errors"]) > 0
    assert any(name.endswith("_wrapped") for name in report.total(parts, "mix"))
    assert any(name.startswith("Ed25519") for name in report.total(parts, "mix"))
    assert run(plan, tmp_path, on_part=lambda *_: pytest.fail("it ran again")) == parts


def test_results_are_dropped_when_the_build_changes(tmp_path):
    program, store = tmp_path / "program", tmp_path / "store"
    program.write_text("one build")
    result = open_results(store, fingerprint(Plan(), [program])) / "part"
    result.touch()
    open_results(store, fingerprint(Plan(parts=40), [program]))
    assert result.exists()
    program.write_text("another")
    open_results(store, fingerprint(Plan(), [program]))
    assert not result.exists()


class Addressee:
    fallback = True

    def __init__(self):
        self._ids = count()

    def submit(self, *_):
        return next(self._ids)


def test_the_books_notice_lost_duplicated_and_wrong_results():
    ledger, client = Ledger(), Addressee()
    job = jobs.public_key(P192, random.Random(0))
    right = Answer(0, "OK", "card", jobs.KeyPair(P192, job.inputs[0]).public, b"")
    for _ in range(4):
        ledger.send(client, job)
    wrong = replace(right, id=1, result=right.result[::-1])
    error_despite_fallback = Answer(2, "CARD_GONE", None, b"", b"")
    for answer in (right, right, wrong, error_despite_fallback):
        ledger.settle(client, answer)
    ledger.close()
    assert ledger.counts == {"sent": 4, "on_card": 1, "duplicated": 1, "wrong": 2, "lost": 1}


def part(age, memory_kib, descriptors, first_part=0, **counts):
    footprints = {"client": {"memory_kib": memory_kib, "descriptors": descriptors}}
    fields = {"finished": True, "complaints": [], "mix": {}, "footprints": footprints}
    return fields | {"age": age, "first_part": first_part, "counts": counts}


def test_growth_is_judged_within_one_life_of_the_processes():
    early = part(10_000, 1000, 8)
    assert len(list(report.broken_promises([early, part(100_000, 2000, 9)]))) == 2
    assert list(report.broken_promises([early, part(20_000, 2000, 9, first_part=2)])) == []


def test_software_cannot_hide_a_dead_card():
    assert list(report.thin_coverage([part(100, 0, 0, sent=100, in_software=100)]))
    assert list(report.broken_promises([part(100, 0, 0, sent=100, on_card=100)]))
