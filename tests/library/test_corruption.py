"""No bit that flips between libeccp and the card gives a wrong result, or loses a request."""

import random

import pytest

from gateware.contract import HEADER_BYTES, USER_OPS, header_field, set_field
from gateware.contract.curves import P192, X25519
from tests.support import jobs
from tests.support.client import Client
from tests.support.libeccp import Library
from tests.support.relay import Relay

DIRECTIONS = ["on_request", "on_completion"]
ATTEMPTS = 5


class Flipper:
    """Flips one bit in each of the next `count` records of an operation."""

    def __init__(self):
        self.bit = self.count = 0

    def __call__(self, record):
        if self.count and header_field(record, "op") in USER_OPS:
            self.count -= 1
            bit = self.bit % (8 * len(record))
            record[bit // 8] ^= 1 << bit % 8


def checksum_errors(libeccp: Library, client):
    return libeccp.usage(client.process.pid).checksum_errors


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_each_flip_is_retried_and_counted(card, libeccp, socket_paths, direction, soak):
    draw, flipper = random.Random(direction), Flipper()
    kinds = [(kind, P192) for kind in (*jobs.kinds_on(P192), jobs.verify_forgery)]
    kinds += [(kind, X25519) for kind in jobs.kinds_on(X25519)]
    header, body = range(8 * HEADER_BYTES), range(8 * HEADER_BYTES, 8 * 192)
    # One in each byte of the header, or every one of its bits.
    bits = header if soak else [bit + draw.randrange(8) for bit in header[::8]]
    bits = [*bits, *draw.sample(body, 200 if soak else 12)]
    with (
        Relay(next(socket_paths), card, **{direction: flipper}) as relay,
        Client(relay.path, build="asan") as client,
    ):
        for number, bit in enumerate(bits):
            kind, curve = kinds[number % len(kinds)]
            flipper.bit, flipper.count = bit, 1
            (answer,) = client.run([kind(curve, draw)])
            assert answer.place == "card", (bit, answer)
            assert checksum_errors(libeccp, client) == number + 1


def test_a_longer_length_hides_no_request_of_the_same_write(spare_card, socket_paths):
    held = []

    def merge_the_first_two(request):
        if len(held) == 0:
            held.append(bytes(request))
            request.clear()
        elif len(held) == 1:
            held.append(bytes(request))
            request[:] = b"".join(held)
            set_field(request, "length", len(request))

    work = [jobs.public_key(P192, random.Random(seed)) for seed in range(2)]
    with (
        Relay(next(socket_paths), spare_card, on_request=merge_the_first_two) as relay,
        Client(relay.path, build="asan") as client,
    ):
        assert [answer.place for answer in client.run(work)] == ["card", "card"]


def test_an_intact_completion_of_another_request_is_not_taken(card, socket_paths):
    seen = []

    def replay_the_first(completion):
        seen.append(bytes(completion))
        if len(seen) == 2:
            tag = header_field(completion, "tag")
            completion[:] = seen[0]
            set_field(completion, "tag", tag)

    with (
        Relay(next(socket_paths), card, on_completion=replay_the_first) as relay,
        Client(relay.path) as client,
    ):
        for seed in range(2):
            assert client.run([jobs.public_key(P192, random.Random(seed))])[0].place == "card"
    assert len(seen) == 3


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("fallback", [False, True], ids=["error", "fallback"])
def test_a_bit_that_is_stuck_ends_the_retries(card, socket_paths, direction, fallback):
    flipper = Flipper()
    flipper.bit, flipper.count = 8 * 63, 2 * ATTEMPTS
    with (
        Relay(next(socket_paths), card, **{direction: flipper}) as relay,
        Client(relay.path, fallback=fallback) as client,
    ):
        (answer,) = client.run([jobs.sign(P192, random.Random(0))])
    assert (answer.status, answer.place) == (
        ("OK", "software") if fallback else ("CORRUPTED", None)
    )
    assert flipper.count == ATTEMPTS
