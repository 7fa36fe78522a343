"""Verification with a key seen before, and its ways back to the plain one."""

import random
from dataclasses import replace

import pytest

from gateware.contract import HEADER_BYTES, Op, Status, header_field, set_field
from gateware.contract.curves import P256
from tests.support.card import Counts
from tests.support.client import Client
from tests.support.jobs import Job, KeyPair, verify
from tests.support.relay import Relay, unchanged
from tests.support.seen_keys import products_of

PAIR = KeyPair.draw(P256, random.Random(1))
DIGEST = bytes(range(32))
GOOD = Job("verify", P256, (PAIR.public, DIGEST, PAIR.sign(DIGEST)))
FORGED = replace(GOOD, inputs=(PAIR.public, bytes(32), PAIR.sign(DIGEST)), status="BAD_SIGNATURE")
PLAIN, TABLE, SHORT = Op.VERIFY, Op.KEY_TABLE, Op.VERIFY_BY_TABLE
INTRODUCTION = [PLAIN, TABLE, PLAIN]


@pytest.fixture
def sent_for(card, socket_paths):
    """The operations that reach the card when a process does the jobs in turn, all rightly."""

    def run(jobs, on_completion=unchanged):
        sent = []

        def note(request):
            if header_field(request, "op") in (PLAIN, TABLE, SHORT):
                sent.append(header_field(request, "op"))

        with (
            Relay(next(socket_paths), card, note, on_completion, reseal=True) as relay,
            Client(relay.path, build="asan") as client,
        ):
            assert [client.run([job])[0].status for job in jobs] == [job.status for job in jobs]
        return sent

    return run


def once(op, change):
    left = [change]

    def on_completion(completion):
        if header_field(completion, "op") == op and left:
            left.pop()(completion)

    return on_completion


def test_a_corrupted_table_costs_no_verdict_and_is_made_again(sent_for):
    def flip(table):
        table[HEADER_BYTES + 700] ^= 1

    sent = sent_for([GOOD] * 5 + [FORGED], once(TABLE, flip))
    assert sent == [*INTRODUCTION, SHORT, PLAIN, *INTRODUCTION, SHORT]


@pytest.mark.parametrize(("op", "then"), [(TABLE, []), (SHORT, [SHORT])], ids=["table", "short"])
def test_a_card_that_lacks_an_operation_is_not_asked_again(sent_for, op, then):
    refuse = once(op, lambda completion: set_field(completion, "status", Status.UNSUPPORTED))
    assert sent_for([GOOD] * 4, refuse) == [*INTRODUCTION, *then, PLAIN, PLAIN]


def test_a_key_off_the_curve_gets_no_table(sent_for):
    key = PAIR.public[:-1] + bytes([PAIR.public[-1] ^ 1])
    bad = replace(GOOD, inputs=(key, *GOOD.inputs[1:]), status="BAD_POINT")
    assert sent_for([bad] * 2) == [PLAIN] * 2


def test_a_batch_makes_one_table_that_other_cards_take_too(card, spare_card, libeccp):
    before = card.counts()
    with Client(card.path, spare_card.path, build="tsan") as client:
        client.finish({client.submit(job, card=0): job for job in [GOOD, FORGED] * 4})
        client.finish({client.submit(job, card=1): job for job in [GOOD, FORGED]})
        usage = libeccp.usage(client.process.pid)
    assert usage.on_card[Op.VERIFY] == sum(usage.on_card) == 10
    assert (card.counts() - before, spare_card.counts()) == (Counts(verify=8), Counts(verify=2))
    assert spare_card.stats()["products"] == 2 * products_of(SHORT)


def test_software_takes_over_from_a_card_that_dies_with_a_table_in_hand(spare_card):
    other = verify(P256, random.Random(2))
    with Client(spare_card.path, fallback=True, build="asan") as client:
        client.run([GOOD, GOOD, other])
        spare_card.freeze()
        started = client.start([GOOD, FORGED, other])
        client.catch_up()
        spare_card.stop()
        assert [answer.place for answer in client.finish(started)] == ["software"] * 3
