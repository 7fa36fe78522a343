"""libeccp is a guest in its host's process: its descriptors, its sandbox and its memory."""

import os
from types import SimpleNamespace

import pytest

from tests.library.scenarios import numbers, run
from tests.support.card import Counts

STRANGERS = ["socket", "file", "eventfd"]


@pytest.mark.parametrize("stranger", STRANGERS)
def test_a_daemon_that_closes_everything_goes_on_with_the_card(card, stranger, monkeypatch):
    monkeypatch.chdir(card.path.parent)
    by_relative_path = SimpleNamespace(path=os.path.relpath(card.path))
    before = card.counts()
    signatures = run("closed_while_idle", "plain", by_relative_path, arguments=[stranger])
    assert numbers(signatures) == [0, 1, 1]
    assert card.counts() - before == Counts(sign=3)


@pytest.mark.parametrize("stranger", STRANGERS)
def test_the_idle_thread_leaves_a_reused_descriptor_alone(card, stranger):
    assert numbers(run("closed_and_left_alone", "plain", card, arguments=[stranger])) == [0, 1]


@pytest.mark.parametrize("stranger", STRANGERS)
def test_requests_in_flight_survive_the_closing(spare_card, stranger):
    arguments = [stranger, spare_card.process.pid]
    signatures = run("closed_in_flight", "plain", spare_card, arguments=arguments)
    assert numbers(signatures) == list(range(9))
    assert spare_card.counts().sign >= 9


def test_a_lost_descriptor_is_not_confused_with_a_later_one_of_ours(card):
    run("closed_and_taken_by_another_queue", "asan", card)


def test_a_card_that_cannot_be_opened_again_is_an_outage(spare_card):
    assert numbers(run("closed_for_good", "plain", spare_card, arguments=["socket"])) == [0, 1]


@pytest.mark.parametrize(
    ("scenario", "on_card"), [("sandboxed_child", 1), ("sandboxed_after_use", 2)]
)
def test_a_sandbox_that_kills_for_unknown_calls_kills_nobody(card, scenario, on_card):
    before = card.counts()
    assert numbers(run(scenario, "plain", card)) == [0, 1]
    assert card.counts() - before == Counts(sign=on_card)


def test_a_lack_of_memory_is_never_blamed_on_the_operands(spare_card):
    spare_card.stop()
    run("out_of_memory", "plain", spare_card)
