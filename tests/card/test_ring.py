"""The host's ring logic ends each request once, for its owner, whatever the card writes."""

import errno
import subprocess

import pytest

from gateware.contract import HEADER_BYTES, Status, header_bits
from tests.card.rig import ABORTED, ROOT

REFUSED = f"reaped {-errno.EIO}"
OP, CURVE, LENGTH, STATUS, TAG, FLAGS, SEQUENCE, CHECKSUM = (
    header_bits(name).start // 8
    for name in ("op", "curve", "length", "status", "tag", "flags", "sequence", "checksum")
)


def events(*lie):
    command = [ROOT / "build/tests/lying_card", *map(str, lie)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


@pytest.mark.parametrize("kind", ["plain", "sealed", "admin"])
def test_true_completions_reach_their_owners(kind):
    assert events("tail", 2, kind) == ["alice 11 0", "bob 22 0", "reaped 2"]


@pytest.mark.parametrize(
    "lie",
    [
        ("replay", 0),
        (TAG, 0x01),
        (TAG, 0x80),
        (TAG + 7, 0x80),
        (LENGTH, 0x40),
        (LENGTH, 0x01),
        (LENGTH + 1, 0x01),
        (STATUS, ABORTED),
        (OP, 0x01),
        (CURVE, 0x01),
    ],
    ids=str,
)
def test_a_senseless_completion_reaches_nobody(lie):
    assert events(*lie) == ["alice 11 0", REFUSED, f"bob 22 {ABORTED}"]


@pytest.mark.parametrize("place", [OP, CURVE, STATUS, FLAGS, SEQUENCE, CHECKSUM, HEADER_BYTES])
def test_a_corrupted_completion_is_withheld_and_needs_no_reset(place):
    assert events(place, 1, "sealed") == ["alice 11 0", f"bob 22 {Status.CORRUPTED}", "reaped 2"]


def test_an_administrator_is_never_told_forbidden():
    assert events(STATUS, int(Status.FORBIDDEN), "admin")[1] == REFUSED
    assert events(STATUS, int(Status.FORBIDDEN), "plain")[1] == f"bob 22 {Status.FORBIDDEN}"


@pytest.mark.parametrize("tail", [3, 0x8002, 0xFFFF])
def test_an_impossible_tail_is_not_followed(tail):
    assert events("tail", tail) == [REFUSED, f"alice 11 {ABORTED}", f"bob 22 {ABORTED}"]


@pytest.mark.parametrize("seed", range(4))
def test_random_nonsense_gives_nobody_anothers_result(seed, soak):
    steps = 500_000 if soak else 20_000
    output = subprocess.check_output([ROOT / "build/tests/ring_fuzz", str(seed), str(steps)])
    answered, aborted, resets = map(int, output.split())
    assert min(answered, aborted) > steps / 2
    assert resets > steps / 200
