"""No secret stays in a process that uses libeccp, however its request ends."""

import hashlib
import random
from contextlib import ExitStack

import pytest

from gateware.contract.curves import CURVES, ED25519, P256, P384, X25519
from gateware.contract.rsa import RSA2048, RSA_SIZES
from tests.support import jobs, wrapping
from tests.support.card import Counts
from tests.support.client import Client
from tests.support.memory import read_memory, search
from tests.support.relay import Relay, Tap
from tests.support.waiting import wait_until

SECRET_KINDS = (jobs.sign, jobs.sign_deterministic, jobs.public_key, jobs.generate_key, jobs.ecdh)


@pytest.fixture
def tapped(socket_paths):
    with ExitStack() as stack:

        def start(card, **options):
            tap = Tap()
            relay = stack.enter_context(Relay(next(socket_paths), card, on_request=tap))
            return stack.enter_context(Client(relay.path, **options)), tap

        yield start


@pytest.fixture(params=["", "-AVX512F,-AVX512VL,-AVX512BW", "-AVX512F,-AVX512VL,-AVX2,-AVX"])
def any_processor(request, monkeypatch):
    """The C library copies through other registers on each generation."""
    monkeypatch.setenv("GLIBC_TUNABLES", f"glibc.cpu.hwcaps={request.param}")


def ed25519_secrets(seed, message=None):
    expanded = wrapping.plaintext_of(jobs.KeyPair(ED25519, seed).key)
    secrets = {"seed": seed, "scalar": expanded[:32], "prefix": expanded[32:64]}
    if message is not None:
        secrets["nonce"] = hashlib.sha512(secrets["prefix"] + message).digest()
        secrets["reduced"] = (int.from_bytes(secrets["nonce"], "little") % ED25519.n).to_bytes(32)
    return secrets


def rsa_secrets(pair):
    return {"key": pair.private, "d": pair.numbers.d.to_bytes(len(pair.public))}


def secrets_of(job, answer):
    secrets = {"key": job.inputs[0] if job.inputs else answer.private_key}
    if job.curve is ED25519:
        return ed25519_secrets(secrets["key"], *job.inputs[1:])
    if job.curve in RSA_SIZES:
        return rsa_secrets(jobs.rsa_pair(job.curve)) | {"plaintext": answer.result}
    if job.function == "ecdh":
        secrets["shared secret"] = answer.result
    if job.function.startswith("sign"):
        secrets["nonce"] = jobs.nonce_of(job, answer).to_bytes(jobs.width(job.curve))
    return secrets


def find(client, secrets):
    client.catch_up()
    memory = read_memory(client.process)
    client.spill_registers()
    return search(memory + read_memory(client.process), secrets)


def run_and_search(client, kind, curves, place, tap=None):
    for curve in curves:
        if kind in jobs.kinds_on(curve):
            job = kind(curve, random.Random(curve.name))
            (answer,) = client.run([job])
            assert answer.place == place
            known = secrets_of(job, answer) | (tap.secrets if tap else {})
            assert find(client, known) == set(), curve.name


@pytest.mark.parametrize("kind", SECRET_KINDS)
def test_nothing_stays_after_the_card_has_answered(card, tapped, kind, soak, any_processor):
    client, tap = tapped(card)
    run_and_search(client, kind, CURVES if soak else (P256, X25519, ED25519), "card", tap)


def test_nothing_stays_of_a_plain_or_a_new_rsa_key(keyed_card, tapped, soak):
    client, tap = tapped(keyed_card)
    for size in RSA_SIZES if soak else [RSA2048]:
        before = keyed_card.counts()
        run_and_search(client, jobs.sign, [size], "card", tap)
        made = client.make_blob("generate_wrapped", size).result
        key = wrapping.Blob.parse(made).unwrap()
        assert (key.key_size, wrapping.wrap(key).der()) == (size.bits, made)
        assert find(client, rsa_secrets(jobs.KeyPair.of(key))) == set()
        assert keyed_card.counts() - before == Counts(sign=2)  # the second tried the blob


def test_nothing_stays_of_a_seed_that_has_been_wrapped(keyed_card, draw):
    seed = draw.randbytes(32)
    with Client(keyed_card.path) as client:
        assert client.make_blob("wrap", ED25519, seed).status == "OK"
        assert find(client, ed25519_secrets(seed)) == set()


@pytest.mark.parametrize("kind", SECRET_KINDS)
def test_nothing_stays_after_software_has_answered(kind, soak):
    sizes = RSA_SIZES if soak else [RSA2048]
    with Client("/nonexistent/card", fallback=True) as client:
        run_and_search(client, kind, (*CURVES, *sizes), "software")


@pytest.mark.parametrize("fallback", [False, True], ids=["error", "fallback"])
def test_nothing_stays_after_the_card_has_dropped_a_request(spare_card, tapped, fallback):
    client, tap = tapped(spare_card, fallback=fallback)
    for kind in SECRET_KINDS:
        spare_card.inject("removed")
        (answer,) = client.run([kind(P384, random.Random(0))])
        assert (answer.status, answer.place) == (
            ("OK", "software") if fallback else ("CARD_GONE", None)
        )
        assert tap.secrets
        assert find(client, tap.secrets) == set()


def test_a_key_in_flight_is_found_and_nothing_stays_after_a_cancel(spare_card, tapped):
    client, tap = tapped(spare_card)
    for kind in SECRET_KINDS:
        tap.secrets.clear()
        spare_card.freeze()
        client.submit(kind(P256, random.Random(kind.__name__)))
        wait_until(lambda: tap.secrets)
        assert ("key 0", "big-endian") in find(client, tap.secrets)
        assert client.cancel_latest() == "OK"
        spare_card.thaw()
        wait_until(lambda: not find(client, tap.secrets))
