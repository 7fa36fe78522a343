"""Ed25519 keys, on the card. Their signatures must be stock OpenSSL's, byte for byte."""

import hashlib

import pytest
from asn1crypto.core import OctetString, PrintableString
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.pkcs11.application import refused
from tests.pkcs11.keys import MESSAGE, NO, YES, offer, public_key_of, spki
from tests.support import wrapping

OID, NAME = bytes.fromhex("06032b6570"), PrintableString("edwards25519").dump()
ED448_OID = bytes.fromhex("06032b6571")
TEMPLATE = {"KEY_TYPE": "CKK_EC_EDWARDS", "EC_PARAMS": OID}
GENERATION, EDDSA = "CKM_EC_EDWARDS_KEY_PAIR_GEN", "CKM_EDDSA"
LONGEST = bytes(range(256)) * 16


@pytest.fixture
def key():
    return Ed25519PrivateKey.generate()


@pytest.fixture
def private(app, key):
    return app.create(CLASS="CKO_PRIVATE_KEY", VALUE=key.private_bytes_raw(), **TEMPLATE)


@pytest.mark.parametrize("curve", [OID, NAME], ids=["OID", "name"])
def test_a_new_pair_signs_and_verifies(app, expect, curve):
    with expect(keygen=1, sign=1, verify=1):
        public, private = app.generate({"EC_PARAMS": curve}, {}, GENERATION)
        signature = app.sign(private, MESSAGE, EDDSA)
        app.verify(public, MESSAGE, signature, EDDSA)
    public_key = public_key_of(app, public)
    public_key.verify(signature, MESSAGE)
    assert app.get(public, "EC_POINT") == OctetString(public_key.public_bytes_raw()).dump()
    assert app.get(public, "EC_PARAMS") == app.get(private, "EC_PARAMS") == curve
    for name in ("LOCAL", "ALWAYS_SENSITIVE", "NEVER_EXTRACTABLE"):
        assert app.get(private, name) == YES


def test_an_imported_key_signs_up_to_the_limit_whole_or_in_parts(app, expect, key, private):
    assert public_key_of(app, private) == key.public_key()
    with expect(sign=3):
        assert app.sign(private, [], EDDSA) == key.sign(b"")
        assert app.sign(private, LONGEST, EDDSA) == key.sign(LONGEST)
        assert app.sign(private, [LONGEST[:5], b"", LONGEST[5:]], EDDSA) == key.sign(LONGEST)
        for message in (LONGEST + b"!", [LONGEST, b"!"]):
            with refused("DATA_LEN_RANGE"):
                app.sign(private, message, EDDSA)
    assert app.log() == ["this key and mechanism take 0 to 4096 bytes, not 4097"] * 2


@pytest.mark.parametrize("encode", [bytes, lambda point: OctetString(point).dump()])
def test_a_foreign_public_key_verifies_past_the_limit(app, expect, key, encode):
    point = encode(key.public_key().public_bytes_raw())
    public = app.create(CLASS="CKO_PUBLIC_KEY", EC_POINT=point, **TEMPLATE)
    assert app.get(public, "PUBLIC_KEY_INFO") == spki(key.public_key())
    signature = key.sign(LONGEST * 2)
    with expect(verify=2):
        app.verify(public, [LONGEST, LONGEST], signature, EDDSA)
        with refused("SIGNATURE_INVALID"):
            app.verify(public, LONGEST, signature, EDDSA)


def test_a_public_key_that_is_no_point_verifies_nothing(app, key):
    public = app.create(CLASS="CKO_PUBLIC_KEY", EC_POINT=(2).to_bytes(32, "little"), **TEMPLATE)
    with refused("SIGNATURE_INVALID"):
        app.verify(public, MESSAGE, key.sign(MESSAGE), EDDSA)


def test_what_the_card_lacks_is_refused(app, private):
    for prehashed, context in ((0, b"context"), (1, b"")):
        with refused("MECHANISM_PARAM_INVALID"):
            app.sign(private, MESSAGE, (EDDSA, prehashed, len(context), context))
    with refused("KEY_TYPE_INCONSISTENT"):
        app.sign(private, MESSAGE, "CKM_ECDSA")
    with refused("CURVE_NOT_SUPPORTED"):
        app.generate({"EC_PARAMS": ED448_OID}, {}, GENERATION)
    with refused("CURVE_NOT_SUPPORTED"):
        app.generate({"EC_PARAMS": OID}, {}, "CKM_EC_KEY_PAIR_GEN")
    with refused("ATTRIBUTE_VALUE_INVALID"):
        app.create(CLASS="CKO_PRIVATE_KEY", VALUE=bytes(31), **TEMPLATE)
    assert app.find() == [private]


def test_a_wrapped_keys_file_becomes_a_pair(app, expect, key):
    private = offer(app, wrapping.wrap(key).pem())
    identifier = hashlib.sha1(key.public_key().public_bytes_raw()).digest()
    assert len(app.find(ID=identifier, **TEMPLATE)) == 2
    assert (app.get(private, "DECRYPT"), app.get(private, "DERIVE")) == (NO, NO)
    with expect(sign=1):
        assert app.sign(private, MESSAGE, EDDSA) == key.sign(MESSAGE)
