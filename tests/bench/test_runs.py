"""The benchmark's instruments, in short runs on the real card and the real baselines."""

import json
from pathlib import Path

import pytest

from gateware.contract import Op
from gateware.contract.curves import BRAINPOOL256, ED25519, P256, X25519
from gateware.contract.rsa import RSA2048
from gateware.profiles import PROFILES
from userspace.bench.card import baselines, link, queues, runs, targets
from userspace.bench.card.tasks import Task, work_of

SMALL = PROFILES["small"]
SIGN, KEYGEN = Task(P256, Op.SIGN), Task(P256, Op.KEYGEN)
NO_BASELINES = [baselines.Library("", {})] * 2


def test_a_row_accounts_for_every_cycle():
    row = runs.measure(runs.Run("small", (KEYGEN,), count=64), *NO_BASELINES)
    work = work_of(KEYGEN)
    assert (row.curve, row.op, row.cores) == ("P-256", "keygen", SMALL.cores)
    assert row.multiplier_bound_cycles == work.products / SMALL.cores
    assert row.multiplier_use + sum(row.stalls.values()) == pytest.approx(1, abs=0.001)
    assert row.adder_use == pytest.approx(row.multiplier_use * work.additions / work.products, 0.1)
    assert row.projected_per_second == pytest.approx(SMALL.clock_hz / row.cycles_per_op)


def test_a_key_seen_before_has_its_own_row_beside_the_same_software():
    task, software = Task(P256, Op.VERIFY_BY_TABLE), baselines.RECORDED_CRYPTO_MB
    row = runs.measure(runs.Run("small", (task,), count=1, depth=1), software, software)
    assert (row.curve, row.op) == task.names
    assert row.multiplier_bound_cycles == work_of(task).products / SMALL.cores
    assert row.cycles_per_op < targets.LONE_CYCLES[task]
    assert row.crypto_mb_per_second == software.rates["P-256", "verify"]


def test_a_slow_link_caps_the_projection(monkeypatch):
    """A request of 128 bytes is charged as two packets of 88."""
    monkeypatch.setattr(link, "BYTES_PER_SECOND", 2 * 88 * 1000)
    row = runs.measure(runs.Run("small", (KEYGEN,), count=1), *NO_BASELINES)
    assert row.projected_per_second == pytest.approx(1000)


def test_a_failed_run_names_its_cause():
    with pytest.raises(SystemExit, match="cannot sign"):
        runs.measure(runs.Run("small", (Task(X25519, Op.SIGN),), count=1), *NO_BASELINES)


def test_the_queues_carry_enough_empty_requests():
    """In the card's time, which is the same in every run."""
    cycles = queues.empty_request_cycles("small", count=600)
    assert SMALL.clock_hz / cycles >= targets.EMPTY_PER_SECOND


def test_a_flood_delays_another_queue_within_the_bound():
    flood = queues.measure_flood("small", SIGN)
    assert flood.delay_cycles <= flood.bound_cycles
    assert flood.alone_cycles == queues.time_last("small", (0, 1, queues.request_for(SIGN)))


def test_a_flood_of_rsa_delays_a_signature_within_the_bound_and_leaves_half_the_rate():
    flood = queues.measure_rsa_flood("small", SIGN)
    assert flood.alone_cycles < flood.delay_cycles <= flood.bound_cycles
    share = queues.measure_share("small", SIGN, rsa_first=False, count=256)
    assert targets.SHARE_BESIDE_RSA <= share.kept < 0.95


def test_aws_lc_is_timed_on_the_algorithms_that_it_has():
    found = baselines.measure_aws_lc([P256, BRAINPOOL256, ED25519, RSA2048])
    assert set(found.rates) == {
        *(("P-256", op) for op in ("sign", "verify", "keygen", "ecdh")),
        *(("Ed25519", op) for op in ("sign", "verify", "keygen")),
        ("RSA-2048", "sign"),
    }
    assert min(found.rates.values()) > 0
    assert "AWS-LC" in found.version


def test_crypto_mb_is_timed_if_the_cpu_can_run_it():
    flags = Path("/proc/cpuinfo").read_text().split()
    found = baselines.measure_crypto_mb()
    assert found.from_another_run != ({"avx512ifma", "avx512_vbmi2"} <= set(flags))
    assert found.rates.keys() >= baselines.RECORDED_CRYPTO_MB.rates.keys()
    assert min(found.rates.values()) > 0


def test_a_cpu_that_cannot_run_crypto_mb_says_so(monkeypatch, capsys):
    answer = json.dumps({"version": "crypto_mb", "rates": {}})
    monkeypatch.setattr(baselines, "output_of", lambda *_: answer)
    assert baselines.measure_crypto_mb().from_another_run
    assert "cannot run crypto_mb" in capsys.readouterr().out
