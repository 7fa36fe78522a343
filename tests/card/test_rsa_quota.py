"""RSA leaves room for curves, and its long requests are not taken for stuck ones."""

import subprocess
from collections import Counter

import pytest

from gateware.contract import Op, Status
from gateware.contract.curves import P256
from gateware.contract.rsa import RSA4096, RSA_SIZES
from tests.card.rig import ABORTED, PATIENCE, ROOT

# As docs/driver.md states them, for a card of two cores.
MOST, LEAST, CROWD = 2 * 8, 2 * 2, 2 * 8
TIMEOUT_US, RSA_TIMEOUT_US, STALL_CYCLES = 100_000, 1_000_000, 100_000

RSA, CURVE = (Op.SIGN, RSA4096), (Op.SIGN, P256)
FLOOD = 100


class Card:
    """As obedient_card.c describes it. Channels are letters."""

    def __init__(self, process):
        self._process = process

    def __call__(self, *words):
        print(*words, file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        assert answer, "it has crashed"
        return answer.strip()

    def write(self, channel, kind, count):
        self("write", channel, int(kind[0]), kind[1].id, count)

    def finish(self, kind, count=1):
        self("finish", int(kind[0]), kind[1].id, count)

    def held(self, kind):
        return self("held", int(kind[0]), kind[1].id)

    def read(self, channel):
        return Counter(map(int, self("read", channel).split()))

    def hangs_after(self, cycles, products=1):
        return self("pass", cycles, products) == "1"

    def renew_rsa(self, times):
        for _ in range(times):
            self.finish(RSA)


@pytest.fixture
def card():
    """It runs under ASan, so a request or a channel that leaks fails the test."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([ROOT / "build/tests/obedient_card"], text=True, **pipes) as process:
        yield Card(process)
        process.stdin.close()
        assert process.wait(PATIENCE) == 0


def test_all_sizes_forms_and_channels_share_one_quota(card):
    kinds = [(op, size) for op in (Op.SIGN, Op.SIGN_WRAPPED) for size in RSA_SIZES]
    for _ in range(MOST):
        for channel, kind in zip("abcdef", kinds, strict=True):
            card.write(channel, kind, 1)
    assert sum(len(card.held(kind)) for kind in kinds) == MOST
    assert card("pending") == str(MOST * len(kinds))


@pytest.mark.parametrize("kind", [CURVE, (Op.REWRAP, RSA4096)], ids=["curve", "rewrap"])
def test_other_requests_pass_the_rsa_that_waits_in_their_channel(card, kind):
    card.write("a", RSA, FLOOD)
    card.write("a", kind, 3)
    assert card.held(kind) == "aaa"
    card.finish(kind, 3)
    assert card.read("a") == {Status.BAD_KEY: 3}


def test_channels_take_turns(card):
    card.write("a", RSA, FLOOD)
    card.write("b", RSA, FLOOD)
    card.write("c", RSA, 2)
    card.renew_rsa(10)
    assert card.held(RSA) == "a" * (MOST - 10) + "abcabcabab"


@pytest.mark.parametrize(
    ("curves", "quota"),
    [(0, MOST), (2, MOST - 1), (CROWD // 2, (MOST + LEAST) // 2), (CROWD, LEAST), (400, LEAST)],
)
def test_the_quota_shrinks_with_other_requests_but_never_to_nothing(card, curves, quota):
    card.write("a", RSA, FLOOD)
    card.write("b", CURVE, curves)
    card.renew_rsa(2 * MOST)
    assert len(card.held(RSA)) == quota


def test_the_quota_outlasts_a_gap_between_batches_and_returns_after_the_last(card):
    card.write("b", CURVE, 4 * CROWD)
    card.write("a", RSA, FLOOD)
    for _ in range(10):
        card.finish(CURVE, 4 * CROWD)
        card.read("b")
        card.write("b", CURVE, 4 * CROWD)
    card.finish(CURVE, 4 * CROWD)
    card.renew_rsa(2)
    assert len(card.held(RSA)) == LEAST
    card.renew_rsa(40)
    assert len(card.held(RSA)) == MOST


def test_a_closed_channel_gives_its_quota_back_as_the_card_finishes(card):
    card.write("a", RSA, FLOOD)
    card.write("b", RSA, FLOOD)
    card("close", "a")
    assert card.held(RSA) == "a" * MOST
    card.finish(RSA, MOST)
    assert card.held(RSA) == "b" * MOST
    assert card("pending") == str(FLOOD)


def test_a_channel_that_is_closed_behind_a_full_ring_gives_its_quota_back(card):
    card.write("a", CURVE, 400)
    card.write("a", RSA, FLOOD)
    assert card.held(RSA) == ""
    card("close", "a")
    card.finish(CURVE, len(card.held(CURVE)))
    card.write("b", RSA, FLOOD)
    assert card.held(RSA) == "b" * MOST


def test_a_reset_aborts_the_rsa_in_the_card_and_keeps_the_rest(card):
    card.write("a", RSA, FLOOD)
    card("reset")
    assert card.read("a") == {ABORTED: MOST}
    assert len(card.held(RSA)) == MOST
    card.renew_rsa(FLOOD - MOST)
    assert card.read("a") == {Status.BAD_KEY: FLOOD - MOST}
    assert card("pending") == "0"


def test_a_card_that_stops_aborts_the_rsa_that_waits(card):
    card.write("a", RSA, FLOOD)
    card("stop")
    assert card.read("a") == {ABORTED: FLOOD}
    card.write("a", RSA, FLOOD)
    assert card.read("a") == {ABORTED: FLOOD}
    assert card("pending") == "0"


@pytest.mark.parametrize(("kind", "timeout"), [(CURVE, TIMEOUT_US), (RSA, RSA_TIMEOUT_US)])
def test_a_request_is_stuck_once_its_time_is_over(card, kind, timeout):
    card.write("a", kind, 1)
    assert [card.hangs_after(cycles) for cycles in (1, timeout, 1)] == [False, False, True]


def test_only_a_request_that_met_rsa_gets_its_time(card):
    card.write("a", CURVE, 2)
    card.write("b", RSA, 1)
    assert not card.hangs_after(1)
    card.finish(RSA)
    assert not card.hangs_after(RSA_TIMEOUT_US)
    card.finish(CURVE)
    assert [card.hangs_after(cycles) for cycles in (1, TIMEOUT_US + 1)] == [False, True]


def test_rsa_that_makes_no_products_is_stuck_as_soon_as_any_request(card):
    card.write("a", RSA, 1)
    assert not card.hangs_after(1)
    assert card.hangs_after(STALL_CYCLES + 1, products=0)
