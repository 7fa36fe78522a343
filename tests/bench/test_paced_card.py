"""The paced card answers rightly, and never early. Its pace here is invented."""

import json
import random
import select
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils, x25519

from gateware.contract import Op, header_field
from gateware.contract.curves import ED25519, P256, P384, P521, X25519
from gateware.profiles import PROFILES
from tests.processor.reference import key_table
from tests.support.card import BUILD, PATIENCE_SECONDS, environment
from tests.support.records import MESSAGE_BYTES, Record, connect, run_records, split
from tests.support.waiting import wait_until
from userspace.bench.card import queues
from userspace.bench.card.tasks import Task, work_of
from userspace.bench.paced import pace

PROGRAM = BUILD / "tests/paced-card"
CURVES = {P256: ec.SECP256R1(), P384: ec.SECP384R1()}
ECDSA = ec.ECDSA(utils.Prehashed(hashes.SHA256()))
CLOCK_HZ = 1_000_000
KEYGEN = Record(Op.KEYGEN, P256, {"key": 2})
SIGN = Record(Op.SIGN, P256, {"key": 2, "nonce": 2, "digest": 2})


def write_pace(path, alone_seconds=1e-4, full_seconds=1e-5):
    cycles = {"alone_cycles": alone_seconds * CLOCK_HZ, "full_cycles": full_seconds * CLOCK_HZ}
    timings = [{"op": task.op, "curve": task.curve.id, **cycles} for task in pace.TASKS]
    card = {"clock_hz": CLOCK_HZ, "cores": 1, "contexts": 1, "queues": 2, "timings": timings}
    path.write_text(json.dumps(card))
    return path


@contextmanager
def paced_card(path, *seconds):
    options = ["--pace", write_pace(path.with_suffix(".json"), *seconds), "--socket", path]
    with subprocess.Popen([PROGRAM, *options]) as process:
        try:
            wait_until(lambda: path.exists() or process.poll() is not None)
            yield path
        finally:
            process.kill()


@pytest.fixture(scope="module")
def quick(socket_paths):
    with paced_card(next(socket_paths)) as path:
        yield path


def keys(curve, count):
    chance = random.Random(curve.id)
    secrets = [1, curve.n - 1, *(chance.randrange(1, curve.n) for _ in range(count - 2))]
    return [ec.derive_private_key(secret, CURVES[curve]) for secret in secrets]


def secret_of(key):
    return {"key": key.private_numbers().private_value}


def point_of(key):
    numbers = key.public_key().public_numbers()
    return {"x": numbers.x, "y": numbers.y}


def halves(result):
    return int.from_bytes(result[: len(result) // 2]), int.from_bytes(result[len(result) // 2 :])


@pytest.mark.parametrize("curve", CURVES, ids=lambda curve: curve.name)
def test_keys_and_secrets_are_openssls(quick, curve):
    """Enough of them that the peer gets a table, and each twice, so that some are recalled."""
    *ours, first, second = keys(curve, 24)
    made = run_records(quick, [Record(Op.KEYGEN, curve, secret_of(key)) for key in ours])
    assert [halves(each.result) for each in made] == [(*point_of(key).values(),) for key in ours]
    pairs = [(key, peer) for peer in (first, second, first) for key in ours]
    records = [Record(Op.ECDH, curve, secret_of(key) | point_of(peer)) for key, peer in pairs]
    assert [each.result for each in run_records(quick, records)] == [
        key.exchange(ec.ECDH(), peer.public_key()) for key, peer in pairs
    ]


@pytest.mark.parametrize("curve", CURVES, ids=lambda curve: curve.name)
def test_openssl_accepts_its_signatures(quick, curve):
    digests = [bytes([byte]) * 32 for byte in (0, 1, 0xFF)]
    cases = [(key, digest) for key in keys(curve, 3) for digest in digests]
    records = [
        Record(Op.SIGN, curve, secret_of(key) | {"nonce": 5, "digest": int.from_bytes(digest)})
        for key, digest in cases
    ]
    for (key, digest), outcome in zip(cases, run_records(quick, records), strict=True):
        key.public_key().verify(utils.encode_dss_signature(*halves(outcome.result)), digest, ECDSA)


@pytest.mark.parametrize("curve", CURVES, ids=lambda curve: curve.name)
def test_a_recalled_verdict_fits_no_other_request(quick, curve):
    *_, key, other = keys(curve, 4)
    r, s = utils.decode_dss_signature(key.sign((7).to_bytes(32), ECDSA))
    good = point_of(key) | {"r": r, "s": s, "digest": 7}
    cases = [
        ({}, "OK"),
        ({"digest": 8}, "BAD_SIGNATURE"),
        ({"r": r ^ 1}, "BAD_SIGNATURE"),
        ({"s": 0}, "BAD_SIGNATURE"),
        (point_of(other), "BAD_SIGNATURE"),
        ({"y": good["y"] ^ 1}, "BAD_POINT"),
    ] * 2
    outcomes = run_records(quick, [Record(Op.VERIFY, curve, good | change) for change, _ in cases])
    assert [each.status for each in outcomes] == [status for _, status in cases]


def test_its_key_tables_are_the_gatewares(quick):
    *_, key = keys(P256, 3)
    r, s = utils.decode_dss_signature(key.sign((7).to_bytes(32), ECDSA))
    (made,) = run_records(quick, [Record(Op.KEY_TABLE, P256, point_of(key))])
    table = int.from_bytes(made.result)
    assert table == key_table(P256, secret_of(key)["key"])
    good = {"table": table, "r": r, "s": s, "digest": 7}
    changes = {}, {"digest": 8}, {"table": table ^ 1}
    outcomes = run_records(quick, [Record(Op.VERIFY_BY_TABLE, P256, good | c) for c in changes])
    assert [each.status for each in outcomes] == ["OK", "BAD_SIGNATURE", "BAD_POINT"]


def test_x25519_is_openssls(quick):
    key, peer = (
        x25519.X25519PrivateKey.from_private_bytes(bytes(range(n, n + 32))) for n in (1, 9)
    )
    secret = {"key": int.from_bytes(key.private_bytes_raw(), "little")}
    u = int.from_bytes(peer.public_key().public_bytes_raw(), "little")
    points = [{"x": u, "y": 0}, {"x": 0, "y": 0}]
    agreements = [Record(Op.ECDH, X25519, secret | point) for point in points]
    made, agreed, zero = run_records(quick, [Record(Op.KEYGEN, X25519, secret), *agreements])
    assert made.result == key.public_key().public_bytes_raw()[::-1] + bytes(32)
    assert agreed.result == key.exchange(peer.public_key())[::-1]
    assert zero.status == "BAD_POINT"


def test_it_refuses_bad_keys_unmeasured_curves_and_broken_records(quick):
    records = [Record(Op.KEYGEN, curve, {"key": P256.n}) for curve in (P256, P521, ED25519)]
    statuses = [each.status for each in run_records(quick, records)]
    assert statuses == ["BAD_KEY", "UNSUPPORTED", "UNSUPPORTED"]
    with connect(quick) as channel:
        for message in (b"", KEYGEN.encode(0)[:-1]):
            channel.send(message)
            assert KEYGEN.decode(channel.recv(MESSAGE_BYTES)).status == "BAD_RECORD"


@pytest.mark.parametrize("record", [KEYGEN, SIGN], ids=lambda record: record.op.name)
def test_no_answer_comes_sooner_than_the_pace_allows(socket_paths, record):
    """Two channels share the rate. Batches of keys take a path of their own."""
    alone, full, count = 0.1, 0.02, 5
    with (
        paced_card(next(socket_paths), alone, full) as path,
        connect(path) as first,
        connect(path) as second,
    ):
        sent, seconds = time.time(), []
        for channel in (first, second):
            channel.send(b"".join(record.encode(tag) for tag in range(count)))
        while len(seconds) < 2 * count:
            for channel in select.select([first, second], [], [], PATIENCE_SECONDS)[0]:
                seconds += [time.time() - sent for _ in split(channel.recv(MESSAGE_BYTES))]
    assert all(taken >= alone + place * full for place, taken in enumerate(seconds))


def test_a_batch_of_keys_delays_no_other_request(quick):
    keys = [Record(Op.KEYGEN, P384, {"key": P384.n - 1}).encode(tag) for tag in range(16)]
    with connect(quick) as channel:
        channel.send(b"".join([*keys, SIGN.encode(16)]))
        assert header_field(channel.recv(MESSAGE_BYTES), "tag") == 16


def test_completions_gather_while_the_client_does_not_read(socket_paths):
    with paced_card(next(socket_paths), 1e-3, 1e-3) as path, connect(path) as channel:
        channel.send(b"".join(SIGN.encode(tag) for tag in range(50)))
        channel.recv(1, socket.MSG_PEEK)
        run_records(path, [SIGN])  # which finishes after those
        tags, messages = [], 0
        while len(tags) < 50:
            tags += [header_field(each, "tag") for each in split(channel.recv(MESSAGE_BYTES))]
            messages += 1
    assert tags == list(range(50))
    assert messages <= 2


def test_a_command_reaches_it_through_libeccp_and_moves_its_counters(tmp_path):
    eccp = BUILD / "bin/eccp"
    script = '"$0" speed --curve P-256 --op sign --count 600 >&2 && "$0" stats --json; exit 7'
    command = [PROGRAM, "--pace", write_pace(tmp_path / "pace"), "--", "sh", "-c", script, eccp]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True)
    assert done.returncode == 7
    assert json.loads(done.stdout)[0]["completed"]["sign"] == 600
    report = json.loads(done.stderr.rpartition("paced-card: ")[2])
    assert report["board_ns"] >= 0.9e5 * report["answers"] >= 0.9e5 * 600


@pytest.mark.parametrize("text", ["", "{}", '{"clock_hz": 1, "timings": [{"op": 1}]}'])
def test_it_has_no_pace_of_its_own(tmp_path, text):
    (tmp_path / "pace").write_text(text)
    command = [PROGRAM, "--pace", tmp_path / "pace", "--", "true"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "the pace" in done.stderr


@pytest.mark.parametrize("op", [Op.KEY_TABLE, Op.VERIFY_BY_TABLE], ids=lambda op: op.name)
def test_the_stopwatch_takes_records_that_hold_a_table(op):
    task = Task(P256, op)
    assert task in pace.TASKS
    assert queues.cycles_alone("small", task) > work_of(task).products


def test_the_pace_is_measured_on_the_gateware():
    task = Task(P256, Op.KEYGEN)
    _, timing = pace.measure("small", [task])["timings"]
    least = work_of(task).products / PROFILES["small"].cores
    assert least <= timing["full_cycles"] < timing["alone_cycles"]
    assert timing["alone_cycles"] == queues.cycles_alone("small", task)
