"""Wrapped keys on working cards: making, using and moving them."""

import random

import pytest
from asn1crypto import pem
from cryptography.hazmat.primitives.asymmetric import ec

from gateware.contract import Op, header_field
from gateware.contract.curves import CURVES, ED25519, P256, X25519
from gateware.contract.wrapping import Use
from tests.library.scenarios import BLOB, numbers, run
from tests.support import jobs, wrapping
from tests.support.card import ROOT, Counts
from tests.support.client import Client
from tests.support.jobs import Job, KeyPair
from tests.support.records import operand_slices, result_slices
from tests.support.relay import Relay
from tests.support.wrapping import OTHER_WRAPPING_KEY, WRAPPING_KEY, Blob

DRAW = random.Random(0)


def pytest_generate_tests(metafunc):
    if "curve" in metafunc.fixturenames:
        curves = CURVES if metafunc.config.getoption("--soak") else (P256, X25519)
        curves = [curve for curve in curves if curve is not ED25519]  # its blob has no seed
        metafunc.parametrize("curve", curves, ids=lambda curve: curve.name)


def test_a_generated_key_is_its_public_keys_and_works(keyed_card, curve):
    before = keyed_card.counts()
    with Client(keyed_card.path, build="asan") as client:
        answer = client.make_blob("generate_wrapped", curve)
        assert (answer.status, answer.place) == ("OK", "card")
        blob = Blob.parse(answer.result)
        key = blob.unwrap()
        assert wrapping.wrap(key).der() == answer.result
        pair = KeyPair.of(key)
        work = [kind(curve, DRAW, pair, answer.result) for kind in jobs.wrapped_kinds_on(curve)]
        assert {answer.place for answer in client.run(work)} == {"card"}
    assert keyed_card.counts() - before == Counts(keygen=1, ecdh=1, sign=len(work) - 1)


def test_a_key_is_wrapped_and_rewrapped_as_openssl_does_it(keyed_card, rotated_card, curve):
    pair = KeyPair.draw(curve, DRAW)
    with Client(keyed_card.path, build="asan") as client:
        old = client.make_blob("wrap", curve, pair.private, Use.DERIVE).result
    assert old == wrapping.wrap(pair.key, Use.DERIVE).der()
    with Client(rotated_card.path, build="asan") as client:
        new = client.make_blob("rewrap", curve, old).result
    assert new == wrapping.wrap(pair.key, Use.DERIVE, OTHER_WRAPPING_KEY).der()


def test_the_first_releases_blob_still_signs_and_agrees(keyed_card):
    *_, stored = pem.unarmor((ROOT / "tests/formats/wrapped-key-1.pem").read_bytes())
    pair = KeyPair.of(Blob.parse(stored).unwrap())
    with Client(keyed_card.path) as client:
        answers = client.run(
            [kind(P256, DRAW, pair, stored) for kind in jobs.wrapped_kinds_on(P256)]
        )
    assert [answer.place for answer in answers] == ["card", "card"]


def test_the_card_refuses_a_bad_key_and_a_bad_peer(keyed_card):
    blob, off_the_curve = jobs.ecdh_wrapped(P256, DRAW).inputs[0], b"\4" + bytes(64)
    with Client(keyed_card.path) as client:
        assert client.make_blob("wrap", P256, P256.n.to_bytes(32)).status == "BAD_KEY"
        (answer,) = client.run([Job("ecdh_wrapped", P256, (blob, off_the_curve))])
    assert answer.status == "BAD_POINT"


def test_the_first_card_with_a_wrapping_key_makes_each_key(no_card, card, keyed_card, rotated_card):
    with Client(no_card.path, card.path, rotated_card.path, keyed_card.path) as client:
        made = [client.make_blob("generate_wrapped", X25519).result for _ in range(4)]
    assert {Blob.parse(der).key_id for der in made} == {wrapping.id_of(OTHER_WRAPPING_KEY)}


def test_rewrapping_finds_a_card_that_knows_the_blob(card, keyed_card, rotated_card):
    key = ec.generate_private_key(ec.SECP256R1())
    known, unknown = (
        wrapping.wrap(key, None, w).der() for w in (OTHER_WRAPPING_KEY, bytes(range(64)))
    )
    with Client(keyed_card.path, rotated_card.path, card.path) as client:
        assert client.make_blob("rewrap", P256, known).result == known
        assert client.make_blob("rewrap", P256, unknown).status == "WRONG_WRAPPING_KEY"


@pytest.mark.parametrize("result", ["label", "x"])
def test_a_blob_that_is_not_of_the_returned_public_key_is_withheld(
    keyed_card, socket_paths, result
):
    def change(completion):
        if header_field(completion, "op") == Op.GENERATE:
            completion[result_slices(completion)[result].stop - 1] ^= 1

    with (
        Relay(next(socket_paths), keyed_card, on_completion=change, reseal=True) as relay,
        Client(relay.path) as client,
    ):
        answer = client.make_blob("generate_wrapped", X25519)
    assert (answer.status, answer.result) == ("PROTOCOL", b"")


def test_a_wrapping_key_is_loaded_used_and_erased(spare_card):
    signatures = run("wrapping_key_life", "asan", spare_card, arguments=[BLOB, WRAPPING_KEY.hex()])
    assert numbers(signatures) == [0]


def test_each_forked_process_sends_its_own_fresh_bytes(keyed_card, socket_paths):
    fresh = []

    def tap(request):
        if header_field(request, "op") == Op.SIGN_WRAPPED:
            fresh.append(bytes(request[operand_slices(request)["fresh"]]))

    with Relay(next(socket_paths), keyed_card, on_request=tap) as relay:
        assert numbers(run("wrapped_fork", "plain", relay, arguments=[BLOB])) == [0] * 3
    assert len(set(fresh)) == 3


def test_a_stuck_generator_repeats_no_key_nonce_or_random_bytes(keyed_card):
    assert numbers(run("stuck_with_key_unit", "asan", keyed_card, arguments=[BLOB])) == [0] * 3


def test_no_imported_key_wrapping_key_or_random_bytes_stay_in_memory(keyed_card):
    run("key_unit_wiping", "plain", keyed_card, arguments=[DRAW.randbytes(23).hex().zfill(48)])
