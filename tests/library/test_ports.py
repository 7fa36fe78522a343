"""A caller reads its own completions, and the library's thread reads those that it cannot."""

import subprocess

import pytest

from tests.library.scenarios import numbers, run
from tests.support.card import BUILD, PATIENCE_SECONDS, Counts, environment

REQUESTS = 12


def thread_sleeps(card, manner):
    done = subprocess.run(
        [BUILD / "tests/plain/bin/scenarios", "thread_sleeps", manner, str(REQUESTS)],
        env=environment(card.path),
        capture_output=True,
        check=True,
        timeout=PATIENCE_SECONDS,
    )
    return int(done.stderr)


@pytest.mark.parametrize("manner", ["blocking", "reaping", "direct"])
def test_no_other_thread_wakes_for_a_completion(card, manner):
    assert thread_sleeps(card, manner) < REQUESTS / 2


def test_the_thread_does_wake_for_an_exact_descriptor(card):
    assert thread_sleeps(card, "exact") >= REQUESTS / 2


def test_a_port_that_its_holder_leaves_unread_is_read_all_the_same(card):
    before = card.counts()
    assert numbers(run("left_unread", "tsan", card)) == [0, 1]
    assert card.counts() - before == Counts(sign=2)


def test_queues_share_a_port_when_the_process_can_afford_no_more(spare_card):
    signatures = run("ports_run_out", "tsan", spare_card, arguments=[spare_card.process.pid])
    assert numbers(signatures) == list(range(12))
    assert spare_card.counts() == Counts(sign=12)


def test_a_program_that_runs_short_of_descriptors_gets_the_spare_ones_back(spare_card):
    arguments = [spare_card.process.pid]
    assert numbers(run("descriptors_run_short", "asan", spare_card, arguments=arguments)) == [
        *range(12)
    ]


def test_a_lost_card_leaves_no_descriptor_readable_for_good(spare_card):
    run("idle_queue_loses_its_card", "asan", spare_card, arguments=[spare_card.process.pid])


def test_hundreds_of_queues_can_be_readable_at_once(spare_card):
    spare_card.stop()
    run("many_readable_queues", "asan", spare_card)
