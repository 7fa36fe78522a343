"""Keys and what they do, on the card, as stock OpenSSL judges it."""

import hashlib
from functools import partial

import pytest
from asn1crypto.core import OctetString, PrintableString
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils, x25519
from cryptography.hazmat.primitives.kdf.x963kdf import X963KDF

from gateware.contract.wrapping import Use
from tests.pkcs11 import folder
from tests.pkcs11.application import PIN, refused
from tests.pkcs11.keys import (
    MESSAGE,
    NO,
    P256,
    X25519_OID,
    YES,
    check,
    check_signs,
    generate,
    offer,
    parameters,
    point,
    public_key_of,
    spki,
    store,
)
from tests.support import wrapping
from tests.support.card import Counts

QUICK_CURVES = [ec.SECP256R1, ec.SECP224R1]
OTHER_CURVES = [
    *(ec.SECP192R1, ec.SECP384R1, ec.SECP521R1, ec.SECP256K1),
    *(ec.BrainpoolP256R1, ec.BrainpoolP384R1, ec.BrainpoolP512R1),
]


def pytest_generate_tests(metafunc):
    if "curve" in metafunc.fixturenames:
        curves = QUICK_CURVES + OTHER_CURVES * metafunc.config.getoption("--soak")
        metafunc.parametrize("curve", [curve() for curve in curves], ids=lambda curve: curve.name)


@pytest.fixture
def key():
    return ec.generate_private_key(ec.SECP256R1())


def test_a_new_pair_signs_verifies_and_agrees(app, keyed_card, curve):
    before = keyed_card.counts()
    public, private = generate(app, parameters(curve), SIGN=True, DERIVE=True)
    public_key, peer = public_key_of(app, public), ec.generate_private_key(curve)
    assert app.get(public, "EC_POINT") == OctetString(point(public_key)).dump()
    assert app.get(private, "EC_PARAMS") == parameters(curve)
    for name in ("SENSITIVE", "ALWAYS_SENSITIVE", "NEVER_EXTRACTABLE", "LOCAL", "PRIVATE"):
        assert app.get(private, name) == YES

    signature = app.sign(private, MESSAGE)
    check(public_key, signature)
    app.verify(public, MESSAGE, signature)
    secret = app.derive(private, point(peer.public_key()))
    assert app.get(secret, "VALUE") == peer.exchange(ec.ECDH(), public_key)
    assert keyed_card.counts() - before == Counts(keygen=1, sign=1, verify=1, ecdh=1)


@pytest.mark.parametrize("name", [X25519_OID, PrintableString("curve25519").dump()], ids=len)
def test_x25519(app, keyed_card, name):
    own, peer = x25519.X25519PrivateKey.generate(), x25519.X25519PrivateKey.generate()
    template = {"CLASS": "CKO_PRIVATE_KEY", "KEY_TYPE": "CKK_EC_MONTGOMERY", "EC_PARAMS": name}
    imported = app.create(**template, VALUE=own.private_bytes_raw())
    assert public_key_of(app, imported) == own.public_key()
    before = keyed_card.counts()
    templates = {"EC_PARAMS": name}, {"SIGN": True}  # as programs ask for any key
    public, generated = app.generate(*templates, "CKM_EC_MONTGOMERY_KEY_PAIR_GEN")
    assert app.get(public, "EC_POINT") == public_key_of(app, public).public_bytes_raw()
    for private in (imported, generated):
        secret = app.derive(private, peer.public_key().public_bytes_raw())
        assert app.get(secret, "VALUE") == peer.exchange(public_key_of(app, private))
    assert keyed_card.counts() - before == Counts(keygen=1, ecdh=2)
    with refused("MECHANISM_PARAM_INVALID"):
        app.derive(imported, bytes(32))
    with refused("KEY_TYPE_INCONSISTENT"):
        app.sign(imported, MESSAGE)
    with refused("ATTRIBUTE_VALUE_INVALID"):
        app.create(**template, VALUE=bytes(31))


def test_each_hash_whole_and_in_parts(app, keyed_card, key):
    private = store(app, key)
    before = keyed_card.counts()
    names = ["SHA1", "SHA224", "SHA256", "SHA384", "SHA512", "SHA3_256"]
    for number, name in enumerate(names):
        message = [MESSAGE[:5], b"", MESSAGE[5:]] if number % 2 else MESSAGE
        signature = app.sign(private, message, f"CKM_ECDSA_{name}")
        check(key.public_key(), signature, digest=getattr(hashes, name))
    signature = app.sign(private, hashlib.sha512(MESSAGE).digest(), "CKM_ECDSA")
    check(key.public_key(), signature, digest=hashes.SHA512)
    assert keyed_card.counts() - before == Counts(sign=len(names) + 1)


def test_a_foreign_public_key_verifies(app, keyed_card, key):
    template = {"CLASS": "CKO_PUBLIC_KEY", "KEY_TYPE": "CKK_EC", "EC_PARAMS": P256}
    compressed = point(key.public_key(), serialization.PublicFormat.CompressedPoint)
    public = app.create(**template, EC_POINT=OctetString(compressed).dump())
    assert app.get(public, "PUBLIC_KEY_INFO") == spki(key.public_key())
    pair = utils.decode_dss_signature(key.sign(MESSAGE, ec.ECDSA(hashes.SHA256())))
    signature = b"".join(half.to_bytes(32) for half in pair)

    before = keyed_card.counts()
    app.verify(public, [MESSAGE[:5], MESSAGE[5:]], signature)
    with refused("SIGNATURE_INVALID"):
        app.verify(public, b"another message", signature)
    with refused("SIGNATURE_LEN_RANGE"):
        app.verify(public, MESSAGE, signature[1:])
    assert keyed_card.counts() - before == Counts(verify=2)
    with refused("ATTRIBUTE_VALUE_INVALID"):
        app.create(**template, EC_POINT=OctetString(b"\4" + b"\1" * 64).dump())


def test_secrets_are_cut_or_expanded_and_can_be_concealed(app, key):
    private, peer = store(app, key, DERIVE=True), ec.generate_private_key(key.curve).public_key()
    derive, secret = partial(app.derive, private, point(peer)), key.exchange(ec.ECDH(), peer)
    assert app.get(derive(KEY_TYPE="CKK_AES", VALUE_LEN=16), "VALUE") == secret[-16:]
    expanded = derive("CKD_SHA384_KDF", b"shared", VALUE_LEN=80)
    assert app.get(expanded, "VALUE") == X963KDF(hashes.SHA384(), 80, b"shared").derive(secret)
    concealed = derive(SENSITIVE=True)
    with refused("ATTRIBUTE_SENSITIVE"):
        app.get(concealed, "VALUE")
    assert app.find(VALUE=secret) == []
    with refused("TEMPLATE_INCONSISTENT"):
        derive(VALUE_LEN=33)
    with refused("MECHANISM_PARAM_INVALID"):
        app.derive(private, b"\4" + b"\1" * 64)


def test_a_private_key_never_comes_out(app, key):
    private = store(app, key)
    assert (app.get(private, "LOCAL"), app.get(private, "ALWAYS_SENSITIVE")) == (NO, NO)
    with refused("ATTRIBUTE_SENSITIVE"):
        app.get(private, "VALUE")
    with refused("ATTRIBUTE_TYPE_INVALID"):
        app.get(private, folder.CKA_ECCP_BLOB)
    for weakening in ({"SENSITIVE": False}, {"EXTRACTABLE": True}, {"PRIVATE": False}):
        for change in (app.set, app.copy):
            with refused("ATTRIBUTE_READ_ONLY"):
                change(private, **weakening)


@pytest.mark.parametrize(
    ("template", "error"),
    [
        ({"SENSITIVE": False}, "ATTRIBUTE_VALUE_INVALID"),
        ({"EXTRACTABLE": True}, "ATTRIBUTE_VALUE_INVALID"),
        ({"ALWAYS_AUTHENTICATE": True}, "ATTRIBUTE_VALUE_INVALID"),
        ({"PRIVATE": False}, "TEMPLATE_INCONSISTENT"),
        ({"SIGN": False}, "TEMPLATE_INCONSISTENT"),
        ({"SIGN": b"yes"}, "ATTRIBUTE_VALUE_INVALID"),
        ({"LOCAL": True}, "ATTRIBUTE_READ_ONLY"),
        ({"MODULUS": b"\1"}, "ATTRIBUTE_TYPE_INVALID"),
        ({"VALUE": bytes(32)}, "ATTRIBUTE_VALUE_INVALID"),
        ({"VALUE": b"\xff" * 33}, "ATTRIBUTE_VALUE_INVALID"),
        ({"PUBLIC_KEY_INFO": b"another key's"}, "ATTRIBUTE_VALUE_INVALID"),
        ({"EC_PARAMS": P256[:-1]}, "DOMAIN_PARAMS_INVALID"),
        ({"EC_PARAMS": X25519_OID}, "CURVE_NOT_SUPPORTED"),
        ({"KEY_TYPE": "CKK_DSA"}, "ATTRIBUTE_VALUE_INVALID"),
    ],
    ids=str,
)
def test_a_bad_template_leaves_nothing(app, key, template, error):
    with refused(error):
        store(app, key, **template)
    assert app.find() == []


def test_the_uses_go_into_the_blob_and_cannot_grow(app, key, tokens):
    signer, agreer = store(app, key), store(app, key, DERIVE=True)
    assert {blob.uses for blob in folder.blobs(tokens / "0", PIN)} == {Use.SIGN, Use.DERIVE}
    with refused("KEY_FUNCTION_NOT_PERMITTED"):
        app.sign(agreer, MESSAGE)
    with refused("KEY_FUNCTION_NOT_PERMITTED"):
        app.derive(signer, point(key.public_key()))
    for change in (app.set, app.copy):
        with refused("ATTRIBUTE_READ_ONLY"):
            change(agreer, SIGN=True)


def test_allowed_mechanisms_bind_other_processes_too(app, key, others):
    store(app, key, ALLOWED_MECHANISMS=["CKM_ECDSA_SHA384", "CKM_ECDSA_SHA256"])
    with others().enter() as other:
        (private,) = other.find()
        check_signs(other, private)
        with refused("MECHANISM_INVALID"):
            other.sign(private, bytes(32), "CKM_ECDSA")


def test_logging_out_ends_a_signature_that_has_begun(app, key):
    private = store(app, key)
    app.start("Sign", "CKM_ECDSA_SHA256", private)
    with refused("OPERATION_ACTIVE"):
        app.start("Sign", "CKM_ECDSA_SHA256", private)
    app.logout()
    with refused("OPERATION_NOT_INITIALIZED"):
        app.output("C_Sign", MESSAGE)


def test_session_keys_touch_no_file_and_end_with_their_session(app, key, tokens):
    before = folder.snapshot(tokens)
    app.open()
    private = store(app, key, TOKEN=False, LABEL=b"kept")
    assert folder.snapshot(tokens) == before
    app.copy(private, TOKEN=True)
    app.close()
    app.open()
    (copy,) = app.find(LABEL=b"kept")
    check(key.public_key(), app.sign(copy, MESSAGE))


SAVED_AS = {
    "plain": lambda pem: pem,
    "windows": lambda pem: b"\xef\xbb\xbf" + pem.replace(b"\n", b"\r\n"),
    "among text": lambda pem: b"my key\n-----BEGIN X-----\nAA==\n-----END X-----\n" + pem + b"end",
    "no last newline": lambda pem: pem.rstrip(),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_a_wrapped_keys_file_becomes_a_pair(app, key, saved_as):
    pem = SAVED_AS[saved_as](wrapping.wrap(key, Use.SIGN).pem())
    private = offer(app, pem)
    identifier = hashlib.sha1(point(key.public_key())).digest()
    assert len(app.find(LABEL=b"from a file", ID=identifier)) == len(app.find()) == 2
    assert app.get(private, "DERIVE") == NO
    check(key.public_key(), app.sign(private, MESSAGE))


def test_a_file_that_the_card_cannot_use_is_refused(app, key):
    with refused("FUNCTION_FAILED"):
        offer(app, wrapping.wrap(key, wrapping_key=wrapping.OTHER_WRAPPING_KEY).pem())
    with refused("ATTRIBUTE_VALUE_INVALID"):
        offer(app, wrapping.wrap(key).pem()[:-40])
    foreign, cut = app.log()
    assert "another wrapping key" in foreign and "no readable PEM block" in cut
    assert app.find() == []


def test_digests(app):
    for name in ("sha1", *(f"sha{kind}{n}" for kind in ("", "3_") for n in (224, 256, 384, 512))):
        kind = f"CKM_{name.upper()}".replace("SHA1", "SHA_1")
        assert app.digest([MESSAGE[:5], MESSAGE[5:]], kind) == hashlib.new(name, MESSAGE).digest()


def test_random_bytes_come_from_the_card(app, keyed_card):
    before = keyed_card.stats()["key_unit"]["random"]
    assert len({app.random(33) for _ in range(3)}) == 3
    assert keyed_card.stats()["key_unit"]["random"] >= before + 3
