"""Calls, queues, forks, cards and secrets, through the C scenarios."""

import hashlib

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

from gateware.contract.curves import CURVES, P192, Weierstrass
from tests.library.scenarios import KEY, WIDTH, numbers, run
from tests.support import jobs
from tests.support.card import Counts
from tests.support.relay import Relay, Tap

DEPTH = 511


def nonce_of(key, digest, r, s):
    scalar = key.private_numbers().private_value
    return (int.from_bytes(digest[:WIDTH]) + r * scalar) * pow(s, -1, P192.n) % P192.n


def test_blocking_calls_agree_with_each_other(card):
    before = card.counts()
    run("round_trip", "asan", card)
    assert card.counts() - before == Counts(sign=1, verify=2, keygen=2, ecdh=2)


def test_the_longest_record_goes_there_and_back(card):
    run("echo", "asan", card)


def test_a_key_object_serves_each_operation(card):
    before = card.counts()
    assert numbers(run("key_objects", "asan", card)) == [0]
    assert card.counts() - before == Counts(sign=1, verify=1, keygen=1)


def test_a_key_runs_only_where_it_may(card, spare_card):
    spare_card.stop()
    before = card.counts()
    run("key_placement", "asan", spare_card, card)
    run("key_without_fallback", "asan", spare_card)
    assert card.counts() - before == Counts(sign=1)


def test_mistakes_are_refused_and_reach_no_card(card):
    before = card.counts()
    run("misuse", "asan", card)
    assert card.counts() - before == Counts(keygen=1)


@pytest.mark.parametrize("build", ["asan", "tsan"])
@pytest.mark.parametrize(
    ("scenario", "expected"),
    [("threads", [0] * 48), ("shared_queue", sorted([*range(12)] * 4)), ("polling", [0, 1, 2])],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_request_ends_once(card, build, scenario, expected):
    before = card.counts()
    assert numbers(run(scenario, build, card)) == expected
    assert card.counts() - before == Counts(sign=len(expected))


def test_a_full_channel_holds_requests_back_and_loses_none(spare_card):
    signatures = run("back_pressure", "tsan", spare_card, arguments=[spare_card.process.pid])
    assert numbers(signatures) == list(range(DEPTH + 40))
    assert spare_card.counts() == Counts(sign=DEPTH + 40)


@pytest.mark.parametrize("build", ["asan", "tsan"])
def test_cancelled_requests_never_come_back(spare_card, build):
    signatures = run("cancellation", build, spare_card, arguments=[spare_card.process.pid])
    assert numbers(signatures) == [0]
    # Those that were still held back were never sent.
    assert spare_card.counts().sign <= DEPTH + 2


# The sanitizers' own run-time libraries do not survive a fork among threads.
@pytest.mark.parametrize(("scenario", "processes"), [("fork_depth", 5), ("fork_mid_call", 16)])
def test_each_forked_process_signs_with_its_own_nonce(card, scenario, processes):
    assert numbers(run(scenario, "plain", card)) == [0] * processes


def test_a_child_that_is_forked_while_threads_fall_back_can_fall_back(spare_card):
    spare_card.stop()
    for _ in range(20):  # one run in three would hang
        assert numbers(run("fork_mid_fallback", "plain", spare_card)) == [0] * 16


def test_a_worker_needs_no_path_privilege_or_environment(card, tmp_path):
    tmp_path.chmod(0o755)
    assert numbers(run("jailed_worker", "plain", card, arguments=[tmp_path])) == [0, 0]


@pytest.mark.parametrize("build", ["asan", "tsan"])
def test_a_dead_card_ends_every_request(spare_card, build):
    assert run("card_death", build, spare_card, arguments=[spare_card.process.pid]) == []


@pytest.mark.parametrize("build", ["asan", "tsan"])
def test_another_card_takes_over(card, spare_card, build):
    signatures = run("failover", build, spare_card, card, arguments=[spare_card.process.pid])
    assert numbers(signatures) == list(range(17))


def test_cards_share_the_load(card, spare_card):
    before = card.counts()
    assert numbers(run("shared_load", "tsan", card, spare_card)) == list(range(16))
    shares = [(card.counts() - before).sign, spare_card.counts().sign]
    assert sum(shares) == 16
    assert min(shares) > 0


def test_no_key_nonce_or_secret_stays_in_memory(card):
    key = ec.generate_private_key(ec.SECP192R1())
    algorithm = ec.ECDSA(utils.Prehashed(hashes.SHA256()), deterministic_signing=True)
    nonce = nonce_of(key, bytes(32), *utils.decode_dss_signature(key.sign(bytes(32), algorithm)))
    secret = int.from_bytes(key.exchange(ec.ECDH(), key.public_key()))
    values = (key.private_numbers().private_value, nonce, secret)
    assert run("wiping", "plain", card, arguments=[f"{value:048x}" for value in values]) == []


def hedged_nonce(curve, digest):
    """As the manual defines it, with the bytes that the stuck generator gives."""
    width = jobs.width(curve)
    numbers = KEY.private_numbers().private_value, int.from_bytes(digest)
    seed = curve.id.to_bytes(2) + b"".join(n.to_bytes(width) for n in numbers) + b"\x5a" * 32
    blocks = (hashlib.sha512(b"eccp nonce" + bytes([i]) + seed).digest() for i in range(2))
    return int.from_bytes(b"".join(blocks)[: width + 8], "little") * pow(2, -96, curve.n) % curve.n


def test_a_stuck_generator_still_gives_each_message_its_own_nonce(card):
    signatures = run("stuck_generator", "asan", card)
    assert numbers(signatures) == list(range(8))
    for number, r, s in signatures:
        digest = b"%024d" % number
        assert nonce_of(KEY, digest, r, s) == hedged_nonce(P192, digest)


def test_each_curve_gets_the_nonce_that_the_manual_defines(card, socket_paths):
    tap = Tap()
    with Relay(next(socket_paths), card, on_request=tap) as relay:
        run("stuck_on_each_curve", "asan", relay)
    nonces = [int.from_bytes(value) for name, value in tap.secrets.items() if "nonce" in name]
    signing = [curve for curve in CURVES if isinstance(curve, Weierstrass)]
    assert nonces == [hedged_nonce(curve, b"digest") for curve in signing]


def test_nothing_is_signed_without_randomness(card):
    before = card.counts()
    run("failing_generator", "asan", card)
    assert card.counts() == before


def test_software_withholds_a_faulty_deterministic_signature(spare_card):
    spare_card.stop()
    run("faulty_software", "asan", spare_card)
