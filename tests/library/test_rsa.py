"""RSA through libeccp. The simulator takes seconds for an operation, so few reach it."""

from ctypes import c_size_t

import pytest
from asn1crypto import pem
from cryptography.hazmat.primitives.asymmetric import rsa

from gateware.contract import Op, Status, header_field
from gateware.contract.curves import P192
from gateware.contract.rsa import RSA2048, RSA3072, RSA_SIZES
from tests.library.keys import key_from, new_key, numbers_of, output_of, sized, wrapped_key
from tests.library.scenarios import run
from tests.support import jobs, wrapping
from tests.support.card import ROOT, Counts
from tests.support.client import Client
from tests.support.jobs import KeyPair, rsa_pair
from tests.support.records import set_field
from tests.support.relay import Relay
from tests.support.wrapping import OTHER_WRAPPING_KEY, Blob

SLOW_SLOTS = 255


@pytest.fixture
def pair():
    return rsa_pair(RSA2048)


# ---- Keys ----


@pytest.mark.parametrize("zeros", [0, 3])
@pytest.mark.parametrize("size", RSA_SIZES, ids=lambda size: size.name)
def test_a_plain_key_works_on_the_cpu_without_fallback_or_a_count(libeccp, draw, size, zeros):
    c, pair = libeccp.c, rsa_pair(size)
    block, before = pair.draw_input(draw), bytes(libeccp.usage())
    status, key = key_from(c, numbers_of(pair.key), zeros)
    assert (status, c.eccp_key_curve(key), c.eccp_fallback_enabled()) == ("OK", size.id, 0)
    assert output_of(c.eccp_key_public, key) == ("OK", pair.public)
    assert output_of(c.eccp_key_sign, key, *sized(block)) == ("OK", pair.sign(block))
    assert bytes(libeccp.usage()) == before
    c.eccp_key_free(key)


def test_numbers_that_do_not_belong_together_are_a_bad_key(libeccp, pair):
    right = numbers_of(pair.key)
    changes = [{name: right[name] ^ bit} for name in right.keys() - {"e"} for bit in (1, 1 << 500)]
    changes += [{"p": right["q"], "q": right["p"]}, {"qinv": right["qinv"] + right["p"]}, {"dp": 0}]
    assert {key_from(libeccp.c, right | change)[0] for change in changes} == {"BAD_KEY"}


def test_other_shapes_are_told_from_bad_keys(libeccp, pair):
    right = numbers_of(pair.key)
    others = [numbers_of(rsa.generate_private_key(65537, 1024)), right | {"n": right["n"] >> 1}]
    others += [right | {"e": e} for e in (0, 3, 65537 + 2**64)]
    others += [right | {"p": right["p"] >> 1}, right | {"q": right["q"] << 1}]
    assert {key_from(libeccp.c, numbers)[0] for numbers in others} == {"RSA_SHAPE"}
    assert new_key(libeccp.c, RSA3072, public=pair.public)[0] == "RSA_SHAPE"


def test_a_block_is_as_long_as_the_modulus_and_below_it(libeccp, pair):
    c = libeccp.c
    for key in (new_key(c, RSA2048, pair.private)[1], wrapped_key(c, pair)):
        blocks = (None, bytes(255), bytes(257), pair.public)
        assert {output_of(c.eccp_key_sign, key, *sized(b))[0] for b in blocks} == {"RSA_INPUT"}
        assert output_of(c.eccp_key_ecdh, key, *sized(pair.public))[0] == "UNSUPPORTED"
        c.eccp_key_free(key)


def test_a_public_key_neither_signs_nor_is_wrapped(libeccp, pair):
    c = libeccp.c
    _, key = new_key(c, RSA2048, public=pair.public)
    assert output_of(c.eccp_key_sign, key, *sized(bytes(256)))[0] == "INVALID"
    assert output_of(c.eccp_key_wrap, key, 0)[0] == "INVALID"
    c.eccp_key_free(key)


def test_the_sizes_follow_the_curves_and_have_names(libeccp):
    c = libeccp.c
    beyond = [
        c.eccp_algorithm_at(c_size_t(i)) for i in range(64) if not c.eccp_curve_at(c_size_t(i))
    ]
    assert [number for number in beyond if number] == [size.id for size in RSA_SIZES]
    assert (c.eccp_curve_by_name(b"rsa3072"), c.eccp_curve_by_name(b"RSA")) == (RSA3072.id, 0)
    sizes = c.eccp_private_key_size, c.eccp_public_key_size, c.eccp_signature_size
    assert [size_of(RSA2048.id) for size_of in (*sizes, c.eccp_secret_size)] == [640, 256, 256, 0]


# ---- On the CPU ----


@pytest.mark.parametrize(
    ("scenario", "build"),
    [
        ("rsa_threads", "tsan"),
        ("rsa_forks", "plain"),
        ("rsa_outlives_its_key", "asan"),
        ("rsa_outlives_its_key", "tsan"),
        ("rsa_keeps_to_openssl", "asan"),
        ("rsa_out_of_memory", "asan"),
    ],
)
def test_software(no_card, pair, draw, scenario, build):
    block = pair.draw_input(draw)
    run(
        scenario,
        build,
        no_card,
        arguments=[v.hex() for v in (pair.private, block, pair.sign(block))],
    )


@pytest.mark.parametrize(
    ("setting", "status", "log"),
    [
        ("", "OK", []),
        ("cpu", "OK", []),
        ("on", "OK", ["eccp: ECCP_PLAIN_RSA is neither card nor cpu; taking it as cpu"]),
        ("Card", "NO_CARD", []),
    ],
)
def test_only_the_setting_sends_a_plain_key_to_the_card(no_card, draw, setting, status, log):
    with Client(no_card.path, plain_rsa=setting) as client:
        assert client.run([jobs.sign(RSA2048, draw)])[0].status == status
        assert [line.split(": ", 1)[1] for line in client.log()] == log


def test_binding_a_request_sends_it_regardless(no_card, draw):
    with Client(no_card.path, plain_rsa="", fallback=True) as client:
        client.submit(jobs.sign(RSA2048, draw), card=0)
        assert client.receive().status == "NO_CARD"


# ---- On the way to a card ----


def is_rsa(record):
    return header_field(record, "curve") == RSA2048.id


class Holder(list):
    """A relay's tap that keeps RSA's requests from the card, so they never end. It lists others."""

    held = 0

    def __call__(self, request):
        if is_rsa(request):
            self.held += 1
            request.clear()
        else:
            self.append(header_field(request, "op"))


def test_a_curve_passes_any_number_of_rsa_requests(card, socket_paths, draw):
    job, holder = jobs.sign(RSA2048, draw), Holder()
    with Relay(next(socket_paths), card, holder) as relay, Client(relay.path) as client:
        client.start([job] * 600)
        assert client.run([jobs.sign(P192, draw)])[0].place == "card"
    assert holder.held == SLOW_SLOTS


def test_curves_avoid_a_card_that_has_an_rsa_request(card, socket_paths, draw):
    holders = Holder(), Holder()
    with (
        Relay(next(socket_paths), card, holders[0]) as first,
        Relay(next(socket_paths), card, holders[1]) as second,
        Client(first.path, second.path) as client,
    ):
        client.submit(jobs.sign(RSA2048, draw))
        client.run([jobs.sign(P192, draw) for _ in range(6)])
    assert {(holder.held, holder.count(Op.SIGN)) for holder in holders} == {(1, 0), (0, 6)}


def refusing(op, status):
    """A relay's two taps. The card gets no such request, but refuses one of another version."""

    def spoil(request):
        if header_field(request, "op") == op:
            set_field(request, "version", 0)

    def answer(completion):
        if header_field(completion, "op") == op:
            set_field(completion, "status", status)

    return spoil, answer


def test_software_takes_over_more_than_a_channel_holds(card, socket_paths, draw):
    taps = refusing(Op.SIGN, Status.FAULT)
    job = jobs.sign(RSA2048, draw)
    with (
        Relay(next(socket_paths), card, *taps, reseal=True) as relay,
        Client(relay.path, fallback=True, build="asan") as client,
    ):
        started = client.start([job] * (SLOW_SLOTS + 5))
        answers = [client.receive() for _ in started]
    assert job.accepts(answers[0])
    assert {(answer.place, answer.result) for answer in answers} == {
        ("software", answers[0].result)
    }


def test_a_blob_that_fails_its_trial_is_withheld(keyed_card, socket_paths, pair):
    taps = refusing(Op.SIGN_WRAPPED, Status.FAULT)
    with (
        Relay(next(socket_paths), keyed_card, *taps, reseal=True) as relay,
        Client(relay.path, fallback=True, build="asan") as client,
    ):
        answer = client.make_blob("wrap", RSA2048, pair.private)
    assert (answer.status, answer.result) == ("FAULT", b"")


# ---- On a card. test_residue.py signs with a plain key, and makes a wrapped one. ----


def test_the_first_stored_blob_is_rewrapped_and_signs(rotated_card, draw):
    """The watchdog has less patience than the card needs, unless it sees the products."""
    *_, stored = pem.unarmor((ROOT / "tests/formats/wrapped-key-1-rsa.pem").read_bytes())
    pair, before = KeyPair.of(Blob.parse(stored).unwrap()), rotated_card.counts()
    with Client(rotated_card.path, build="asan", plain_rsa="", watchdog_seconds=3) as client:
        new = client.make_blob("rewrap", RSA2048, stored).result
        assert new == wrapping.wrap(pair.key, None, OTHER_WRAPPING_KEY).der()
        assert client.run([jobs.sign_wrapped(RSA2048, draw, pair, new)])[0].place == "card"
    assert rotated_card.counts() - before == Counts(sign=1)
