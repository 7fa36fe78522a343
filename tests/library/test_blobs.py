"""A wrapped key's stored form, and the sealing of wrapping keys. None of it needs a card."""

import ctypes
import json
import random
from ctypes import byref, c_size_t, c_void_p
from dataclasses import replace
from types import SimpleNamespace
from unittest import mock

import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from cryptography_vectors import open_vector_file

from gateware.contract import PUBLIC_KEY_ALGORITHMS
from gateware.contract import wrapping as contract
from gateware.contract.curves import ED25519, P256, P521, X25519
from gateware.contract.rsa import RSA2048
from gateware.contract.wrapping import Use
from tests.library.keys import output_of
from tests.library.scenarios import BLOB, KEY, run
from tests.support import wrapping
from tests.support.card import BUILD
from tests.support.jobs import KeyPair
from tests.support.libeccp import status_names
from tests.support.wrapping import OTHER_WRAPPING_KEY, WRAPPING_KEY

DRAW = random.Random(0)
SAMPLES = (P256, P521, X25519, ED25519, RSA2048)


def blob_on(curve):
    return wrapping.wrap(KeyPair.draw(curve, DRAW).key)


def status_of(libeccp, der):
    key = c_void_p()
    status = libeccp.c.eccp_key_new_wrapped(byref(key), der, c_size_t(len(der)))
    libeccp.c.eccp_key_free(key)
    return status_names()[status]


@pytest.mark.parametrize("curve", PUBLIC_KEY_ALGORITHMS, ids=lambda curve: curve.name)
def test_a_blob_opens_and_is_written_again(libeccp, curve):
    pair, key, c = KeyPair.draw(curve, DRAW), c_void_p(), libeccp.c
    use = wrapping.possible_uses(curve) & Use.DERIVE or Use.SIGN
    der, key_id = wrapping.wrap(pair.key, use).der(), ctypes.create_string_buffer(8)
    assert c.eccp_key_new_wrapped(byref(key), der, c_size_t(len(der))) == 0
    assert (c.eccp_key_curve(key), c.eccp_key_wrapped_uses(key)) == (curve.id, use)
    assert (c.eccp_key_wrapping_key_id(key, key_id), key_id.raw) == (
        0,
        wrapping.id_of(WRAPPING_KEY),
    )
    assert output_of(c.eccp_key_public, key) == ("OK", pair.public)
    assert output_of(c.eccp_key_blob, key) == ("OK", der)
    c.eccp_key_free(key)


def test_a_public_key_may_end_in_zeros(libeccp):
    ending_in_zeros = X25519PublicKey.from_public_bytes(b"\x09" + bytes(31))
    assert status_of(libeccp, replace(blob_on(X25519), public_key=ending_in_zeros).der()) == "OK"


@pytest.mark.parametrize("curve", SAMPLES, ids=lambda curve: curve.name)
def test_each_flipped_bit_and_each_other_length_is_damage(libeccp, curve):
    der = blob_on(curve).der()
    flipped = [(int.from_bytes(der) ^ 1 << bit).to_bytes(len(der)) for bit in range(8 * len(der))]
    resized = [der + b"\0", *(der[:size] for size in range(len(der)))]
    assert {status_of(libeccp, damaged) for damaged in flipped + resized} == {"BAD_BLOB"}


@pytest.mark.parametrize(
    ("curve", "uses"), [(P256, 0), (P256, 5), (X25519, 3), (ED25519, 3), (RSA2048, 2)]
)
def test_uses_that_no_card_gives_are_refused(libeccp, curve, uses):
    assert status_of(libeccp, replace(blob_on(curve), uses=uses).der()) == "BAD_BLOB"


def test_a_later_version_is_not_called_damaged(libeccp):
    with mock.patch.object(contract, "BLOB_VERSION", 2):
        same_fields = blob_on(P256).der()
    other_fields = bytes.fromhex("3008 020102 0c03") + b"new"
    assert status_of(libeccp, same_fields) == status_of(libeccp, other_fields) == "BLOB_VERSION"


def test_the_parser_survives_mutations(no_card, soak):
    blobs = [blob_on(curve).der().hex() for curve in SAMPLES]
    run("blob_fuzz", "asan", no_card, arguments=[300_000 if soak else 5000, *blobs])


@pytest.mark.parametrize("curve", [P256, RSA2048], ids=lambda curve: curve.name)
def test_a_lack_of_memory_is_not_blamed_on_the_blob(no_card, curve):
    run("blob_out_of_memory", "asan", no_card, arguments=[blob_on(curve).der().hex()])


def test_a_blob_opens_in_a_sandbox(no_card):
    run("blob_in_sandbox", "plain", no_card, arguments=[BLOB])


def test_the_public_half_needs_no_card(no_card):
    for_deriving = wrapping.wrap(KEY, Use.DERIVE).der().hex()
    run("wrapped_key_objects", "asan", no_card, arguments=[for_deriving])


def test_mistakes_are_refused_and_nothing_falls_back(no_card):
    run("wrapped_misuse", "asan", no_card, arguments=[BLOB])


@pytest.fixture(scope="module")
def rfc9180():
    """The RFC's vector for our suite, with its export for the empty context."""
    with open_vector_file("HPKE/test-vectors.json", "r") as file:
        vectors = json.load(file)
    suite = (0, contract.HPKE_KEM, contract.HPKE_KDF, contract.HPKE_AEAD)
    (vector,) = (v for v in vectors if (v["mode"], v["kem_id"], v["kdf_id"], v["aead_id"]) == suite)
    (export,) = (each for each in vector["exports"] if not each["exporter_context"])
    fields = {name: vector[name] for name in ("info", "skEm", "pkRm", "enc")}
    fields["exported"] = export["exported_value"]
    return SimpleNamespace(**{name: bytes.fromhex(value) for name, value in fields.items()})


def test_our_hpke_is_the_rfcs(rfc9180):
    enc, exported = ctypes.create_string_buffer(32), ctypes.create_string_buffer(32)
    send_export = ctypes.CDLL(BUILD / "tests/algorithms.so").hpke_send_export
    assert send_export(rfc9180.pkRm, rfc9180.skEm, rfc9180.info, enc, exported, c_size_t(32)) == 0
    assert (enc.raw, exported.raw) == (rfc9180.enc, rfc9180.exported)


def test_the_tests_own_hpke_is_the_rfcs(rfc9180):
    receiver = X25519PublicKey.from_public_bytes(rfc9180.pkRm)
    ephemeral = X25519PrivateKey.from_private_bytes(rfc9180.skEm)
    assert wrapping.hpke_export(receiver, ephemeral, 32, rfc9180.info) == rfc9180.exported


def unseal(receiver, sealed):
    enc = X25519PublicKey.from_public_bytes(sealed[:32])
    sender = SimpleNamespace(public_key=lambda: enc, exchange=lambda _: receiver.exchange(enc))
    key = wrapping.hpke_export(receiver.public_key(), sender, contract.WRAPPING_KEY_BYTES)
    return AESSIV(key).decrypt(sealed[32:], [contract.SEAL_CONTEXT])


def test_wrapping_keys_are_sealed_to_the_offer_under_a_new_key_each_time(libeccp):
    receiver = X25519PrivateKey.generate()
    offer, encs = receiver.public_key().public_bytes_raw(), set()
    for previous in (None, OTHER_WRAPPING_KEY):
        sealed = ctypes.create_string_buffer(176)
        assert libeccp.c.eccp_seal_wrapping_key(offer, WRAPPING_KEY, previous, sealed) == 0
        assert unseal(receiver, sealed.raw) == WRAPPING_KEY + (previous or WRAPPING_KEY)
        encs.add(sealed.raw[:32])
    assert len(encs) == 2


def test_a_wrapping_keys_id_is_as_documented(libeccp):
    key_id = ctypes.create_string_buffer(8)
    assert libeccp.c.eccp_wrapping_key_id(WRAPPING_KEY, key_id) == 0
    assert key_id.raw == wrapping.id_of(WRAPPING_KEY)
