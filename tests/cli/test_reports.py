"""list, stats, speed, selftest, the help and the progress line."""

import json
import os
import pty
import re
import subprocess
import time

import pytest

from gateware.contract.curves import CURVES, ED25519, X25519
from gateware.contract.hashes import HASHES
from gateware.contract.rsa import RSA_SIZES
from gateware.profiles import PROCESSOR_HZ, PROFILES
from tests.cli.user import ECCP
from tests.support.card import Counts
from tests.support.seen_keys import expect_one_key

COMMANDS = ["list", "keygen", "sign", "verify", "decrypt", "derive", "speed", "stats", "selftest"]
OPERATIONS = ["sign", "verify", "keygen", "ecdh"]


def test_help_needs_no_card(user):
    user.env["ECCP_DEVICE"] = "absent.sock"
    listed = re.findall(r"^  ([a-z-]+) ", user.eccp("--help").decode(), re.MULTILINE)
    assert set(listed) >= set(COMMANDS)
    for command in listed:
        assert user.eccp(f"{command} --help").startswith(f"Usage: eccp {command}".encode())
    assert re.fullmatch(rb"eccp \d+\.\d+\.\d+\n", user.eccp("--version"))
    assert f"Operations: {', '.join(OPERATIONS)}\n".encode() in user.eccp("speed --help")


def test_list_shows_what_the_gateware_was_built_with(user, card):
    (listed,) = json.loads(user.eccp("list --json"))
    expected = {
        "path": str(card.path),
        "simulated": True,
        "engines": ["processor", "key_unit"],
        "cores": PROFILES["small"].cores,
        "queues": PROFILES["small"].queues,
        "clock_hz": PROCESSOR_HZ,
        "curves": [curve.name for curve in CURVES],
        "rsa": [size.name for size in RSA_SIZES],
        "operations": OPERATIONS,
    }
    assert {key: listed[key] for key in expected} == expected


def test_a_missing_card_hides_no_other(user, card):
    user.env["ECCP_DEVICE"] = f"absent.sock,{card.path}"
    done = user.run("stats")
    assert done.returncode == 2
    assert b"absent.sock" in done.stderr
    assert f"sign {card.counts().sign}, verify".encode() in done.stdout
    user.eccp("sign --key key.pem --out sig message")
    assert user.openssl_accepts()


def test_speed_reports_the_cards_own_counters(user, card):
    before, counts = card.stats(), card.counts()
    rows = json.loads(user.eccp("speed --curve P-192 --count 20 --json"))
    after = card.stats()

    assert card.counts() - counts == Counts(sign=20, verify=20, keygen=20, ecdh=20)
    assert [(row["curve"], row["op"], row["count"]) for row in rows] == [
        ("P-192", op, 20) for op in OPERATIONS
    ]
    columns = {"busy_cycles": "cycles", "products": "products", "additions": "additions"}
    for counter, column in columns.items():
        total = sum(20 * row[f"{column}_per_op"] for row in rows)
        assert total == pytest.approx(after[counter] - before[counter])
    for cause, stalls in after["stalls"].items():
        total = sum(20 * row["stalls_per_op"][cause] for row in rows)
        assert total == pytest.approx(stalls - before["stalls"][cause])
    for row in rows:
        assert row["projected_per_second"] == pytest.approx(row["clock_hz"] / row["cycles_per_op"])
        assert min(row["wall_per_second"], row["cpu_per_second"], row["cores"]) > 0


def test_speed_calls_a_simulated_cards_rate_projected(user):
    table = user.eccp("speed --curve p192 --op SIGN --count 1").decode()
    assert "(simulated)" in table
    assert re.search(r"projected/s.*\nP-192 +sign +1 ", table)


def test_speed_keeps_to_its_depth(user):
    def cycles(options):
        (row,) = json.loads(user.eccp(f"speed --curve P-192 --op keygen --json {options}"))
        return row["cycles_per_op"]

    assert cycles("--depth 1") == pytest.approx(cycles("--count 1"), rel=0.02)


def test_speed_goes_deeper_than_one_queue(user, card):
    before = card.counts()
    (row,) = json.loads(
        user.eccp("speed --curve X25519 --op keygen --depth 520 --count 530 --json")
    )
    assert row["depth"] == 520
    assert card.counts() - before == Counts(keygen=530)


def test_speed_measures_a_key_seen_before(user, card):
    command = "speed --curve P-256 --op verify --count 16 --json"
    (distinct,) = json.loads(user.eccp(command))
    with expect_one_key(card, verifications=3 + 16):
        (seen,) = json.loads(user.eccp(f"{command} --one-key"))
    assert (distinct["one_key"], seen["one_key"], seen["op"]) == (False, True, "verify")
    assert 2 * seen["products_per_op"] < distinct["products_per_op"]
    assert seen["cycles_per_op"] < distinct["cycles_per_op"]


def test_speed_takes_a_mix_in_turn(user, card):
    before = card.counts()
    (row,) = json.loads(user.eccp("speed --mix p192:sign,X25519:ECDH,p192:sign --count 7 --json"))
    assert (row["curve"], row["op"], row["count"]) == ("mix", "mix", 7)
    assert card.counts() - before == Counts(sign=5, ecdh=2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--mix p256", "CURVE:OP, not 'p256'"),
        ("--mix p256:sign,", "CURVE:OP, not ''"),
        ("--mix p255:sign", "unknown curve 'p255'"),
        ("--mix p256:seal", "unknown operation 'seal'"),
        ("--mix p256:sign,x25519:sign", "cannot sign"),
        ("--mix p256:sign --op sign", "neither --curve nor --op"),
        pytest.param("--mix " + ",".join(["p256:sign"] * 65), "at most 64", id="long mix"),
        ("--depth 0", "--depth must be a whole number from 1"),
        ("--depth 100000", "--depth must be a whole number from 1"),
    ],
)
def test_speed_refuses_a_wrong_mix_or_depth(user, options, cause):
    user.fails(f"speed {options}", cause)


def test_selftest_runs_every_operation_on_every_curve(user, keyed_card):
    user.env["ECCP_DEVICE"] = f"absent.sock,{keyed_card.path}"
    before, each = keyed_card.counts(), len(CURVES)
    signing, agreeing = len(set(CURVES) - {X25519}), len(set(CURVES) - {ED25519})
    others = ["link", "generator", "source", "wrap", "wrapped ECDSA", "wrapped Ed25519", "and ECDH"]
    checks = each + 3 * signing + 2 * agreeing + len(HASHES) + len(others)
    done = user.run("selftest")
    assert done.returncode == 2
    assert b"card 0 cannot be reached: absent.sock" in done.stderr
    assert b"card 1: RSA is slow to simulate, and runs only with --curve" in done.stderr
    assert (
        done.stdout.decode() == f"card 1 ({keyed_card.path}): {checks} of {checks} checks passed\n"
    )
    assert keyed_card.counts() - before == Counts(
        sign=signing + 2, verify=2 * signing, keygen=each, ecdh=agreeing + 1, refused=agreeing
    )


def test_a_slow_input_shows_progress_on_a_terminal(user):
    screen, terminal = pty.openpty()
    command = [ECCP, "sign", "--key=key.pem", "--out=sig", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=terminal, env=user.env) as process:
        os.close(terminal)
        process.stdin.write(bytes(1 << 20))
        time.sleep(1)
    assert process.returncode == 0
    assert b"Hashing: 1 MiB" in os.read(screen, 1024)
    os.close(screen)
