"""The host's ring logic ends each request once, for its owner, whatever the card writes."""

import errno
import subprocess

import pytest

from gateware.contract import header_bits
from tests.card.rig import ABORTED, ROOT

REFUSED = f"reaped {-errno.EIO}"
LENGTH, STATUS, TAG = (header_bits(name).start // 8 for name in ("length", "status", "tag"))


def events(*lie):
    command = [ROOT / "build/tests/lying_card", *map(str, lie)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def test_true_completions_reach_their_owners():
    assert events("tail", 2) == ["alice 11 0", "bob 22 0", "reaped 2"]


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
    ],
    ids=str,
)
def test_a_senseless_completion_reaches_nobody(lie):
    assert events(*lie) == ["alice 11 0", REFUSED, f"bob 22 {ABORTED}"]


@pytest.mark.parametrize("tail", [3, 0xFFFF, 0x10002, 0xFFFFFFFF])
def test_an_impossible_tail_is_not_followed(tail):
    assert events("tail", tail) == [REFUSED, f"alice 11 {ABORTED}", f"bob 22 {ABORTED}"]
