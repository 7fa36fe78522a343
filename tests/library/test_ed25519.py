"""Ed25519 through libeccp: on the card, in software, and with wrapped keys."""

import itertools

import pytest
from asn1crypto import pem
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from gateware.contract import Op, Status, header_field
from gateware.contract.curves import ED25519
from tests.library.keys import new_key, output_of, sized, wrapped_key
from tests.library.scenarios import run
from tests.library.test_fallback import ABSENT, with_fallback
from tests.support import jobs, wrapping
from tests.support.card import ROOT, Counts
from tests.support.client import Client
from tests.support.jobs import Job, KeyPair, giving
from tests.support.libeccp import Call, Library, Outcome
from tests.support.records import operand_slices, result_slices, set_field
from tests.support.relay import Relay
from tests.support.wrapping import OTHER_WRAPPING_KEY, Blob

P, ORDER = ED25519.p, ED25519.n
SIGN_BIT = 1 << 255
NO_POINT = 2  # as a y
WRAPPED_LIMIT = 4096


@pytest.fixture(params=["card", "software"])
def run_calls(request):
    if request.param == "card":
        return request.getfixturevalue("libeccp").run
    return lambda calls: with_fallback(Library.run, ABSENT, calls)


def string(number):
    return number.to_bytes(32, "little")


def openssl_accepts(public, message, signature):
    try:
        Ed25519PublicKey.from_public_bytes(public).verify(signature, message)
    except InvalidSignature:
        return False
    return True


def test_each_call_takes_one_operation_of_the_card(card, draw):
    before = card.counts()
    with Client(card.path, build="asan") as client:
        answers = client.run([kind(ED25519, draw) for kind in jobs.kinds_on(ED25519)])
    assert {answer.place for answer in answers} == {"card"}
    assert card.counts() - before == Counts(sign=2, verify=2, keygen=2)


def test_each_call_falls_back(no_card, draw):
    with Client(no_card.path, fallback=True, build="asan") as client:
        answers = client.run([kind(ED25519, draw) for kind in jobs.kinds_on(ED25519)])
    assert {answer.place for answer in answers} == {"software"}


def test_messages_have_any_length(run_calls, draw):
    pair, calls, expected = KeyPair.draw(ED25519, draw), [], []
    for message in map(draw.randbytes, (0, 1, 3_000_000)):
        calls += [Call("sign", ED25519, (pair.private, message))]
        calls += [Call("verify", ED25519, (pair.public, message, pair.sign(message)))]
        expected += [Outcome("OK", pair.sign(message)), Outcome("OK")]
    assert run_calls(calls) == expected


def test_verification_gives_openssls_verdict_and_names_a_key_that_is_no_point(run_calls, draw):
    pair, message = KeyPair.draw(ED25519, draw), b"a message"
    r, s = pair.sign(message)[:32], int.from_bytes(pair.sign(message)[32:], "little")
    # The neutral point in three encodings, and points of order 2 and 4.
    small = [string(y) for y in (1, 1 | SIGN_BIT, P + 1, P - 1, P)]
    claims = [(key, point + string(0)) for key, point in itertools.product(small, small[:3:2])]
    claims += [(pair.public, r + string(s + ORDER)), (pair.public, string(NO_POINT) + string(s))]
    verdicts = [openssl_accepts(key, message, signature) for key, signature in claims]
    assert set(verdicts) == {True, False}
    claims += [(string(NO_POINT), r + string(s)), (pair.public, r), (pair.public[1:], r + r)]
    outcomes = run_calls([Call("verify", ED25519, (key, message, sig)) for key, sig in claims])
    assert [outcome.status for outcome in outcomes] == [
        *("OK" if verdict else "BAD_SIGNATURE" for verdict in verdicts),
        *("BAD_POINT", "BAD_SIGNATURE", "POINT_FORMAT"),
    ]


def test_a_callers_public_key_does_not_reach_the_signature(libeccp, draw):
    pair, other = KeyPair.draw(ED25519, draw), KeyPair.draw(ED25519, draw)
    _, key = new_key(libeccp.c, ED25519, pair.private, other.public)
    assert output_of(libeccp.c.eccp_key_sign, key, *sized(None)) == ("OK", pair.sign(b""))
    libeccp.c.eccp_key_free(key)


def corrupt_r(completion):
    completion[result_slices(completion)["r"].start] ^= 1


@pytest.mark.parametrize(
    ("fail", "reseal", "place"),
    [
        (corrupt_r, False, "card"),
        (lambda completion: set_field(completion, "status", Status.BAD_RANDOM), True, "card"),
        (lambda completion: set_field(completion, "status", Status.FAULT), True, "software"),
    ],
    ids=["corrupted", "bad blind", "fault"],
)
def test_a_second_attempt_gives_the_same_signature(card, socket_paths, draw, fail, reseal, place):
    blinds = []

    def tap(request):
        if header_field(request, "op") == Op.SIGN:
            blinds.append(bytes(request[operand_slices(request)["blind"]]))

    def fail_once(completion):
        if header_field(completion, "op") == Op.SIGN and len(blinds) == 1:
            fail(completion)

    with (
        Relay(next(socket_paths), card, tap, fail_once, reseal) as relay,
        Client(relay.path, fallback=True, build="asan") as client,
    ):
        assert client.run([jobs.sign(ED25519, draw)])[0].place == place
    assert len(set(blinds)) == (2 if place == "card" else 1)


def test_a_lack_of_memory_is_not_blamed_on_the_signature(no_card):
    run("ed25519_out_of_memory", "asan", no_card)


def signing_with(blob, message):
    public = Blob.parse(blob).public_key.public_bytes_raw()
    return Job(
        "sign_wrapped",
        ED25519,
        (blob, message),
        is_right=lambda answer: openssl_accepts(public, message, answer.result),
    )


def test_a_generated_key_and_the_first_stored_one_sign(keyed_card):
    *_, stored = pem.unarmor((ROOT / "tests/formats/wrapped-key-1-ed25519.pem").read_bytes())
    before = keyed_card.counts()
    with Client(keyed_card.path, build="asan") as client:
        made = client.make_blob("generate_wrapped", ED25519).result
        answers = client.run([signing_with(blob, b"a message") for blob in (made, stored)])
    assert [answer.place for answer in answers] == ["card", "card"]
    assert keyed_card.counts() - before == Counts(keygen=1, sign=2)


def test_a_key_is_wrapped_and_rewrapped_and_signs_as_before(keyed_card, rotated_card, draw):
    pair = KeyPair.draw(ED25519, draw)
    with Client(keyed_card.path, build="asan") as client:
        old = client.make_blob("wrap", ED25519, pair.private).result
    assert old == wrapping.wrap(pair.key).der()
    with Client(rotated_card.path, build="asan") as client:
        new = client.make_blob("rewrap", ED25519, old).result
        assert new == wrapping.wrap(pair.key, None, OTHER_WRAPPING_KEY).der()
        work = [
            Job("sign_wrapped", ED25519, (new, message), is_right=giving(pair.sign(message)))
            for message in (b"", draw.randbytes(WRAPPED_LIMIT))
        ]
        assert [answer.place for answer in client.run(work)] == ["card", "card"]


def test_a_wrapped_key_refuses_a_longer_message(libeccp, draw):
    key = wrapped_key(libeccp.c, KeyPair.draw(ED25519, draw))
    status, _ = output_of(libeccp.c.eccp_key_sign, key, *sized(bytes(WRAPPED_LIMIT + 1)))
    libeccp.c.eccp_key_free(key)
    assert status == "MESSAGE_TOO_LONG"
