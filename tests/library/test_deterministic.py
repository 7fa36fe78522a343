"""A deterministic signature is released only if it is the one that RFC 6979 prescribes."""

import random

import pytest

from gateware.contract import Op, header_field
from gateware.contract.curves import P192
from tests.support import jobs
from tests.support.card import Counts
from tests.support.client import Client
from tests.support.records import operand_slices
from tests.support.relay import Relay

JOB = jobs.sign_deterministic(P192, random.Random(0))


def test_it_costs_four_operations(card):
    before = card.counts()
    with Client(card.path, build="asan") as client:
        assert [answer.place for answer in client.run([JOB])] == ["card"]
    assert card.counts() - before == Counts(sign=1, verify=1, keygen=2)


@pytest.mark.parametrize("fallback", [False, True], ids=["error", "fallback"])
@pytest.mark.parametrize("operand", ["nonce", "key", "digest"])
def test_a_signature_whose_operand_flipped_is_withheld(card, socket_paths, operand, fallback):
    """It flips before the checksum is made. With another nonce the signature would still verify."""

    def flip(request):
        if header_field(request, "op") == Op.SIGN:
            request[operand_slices(request)[operand].stop - 1] ^= 1

    with (
        Relay(next(socket_paths), card, on_request=flip, reseal=True) as relay,
        Client(relay.path, fallback=fallback, build="asan") as client,
    ):
        (answer,) = client.run([JOB])
    if fallback:
        assert answer.place == "software"
    else:
        assert (answer.status, answer.result) == ("FAULT", b"")
