"""Templates for keys, and stock OpenSSL's verdict on what they do."""

from asn1crypto import keys
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

MESSAGE = b"a message for the token to sign"
YES, NO = b"\1", b"\0"
X25519_OID = bytes.fromhex("06032b656e")


def spki(public_key):
    return public_key.public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )


def parameters(curve):
    info = keys.PublicKeyInfo.load(spki(ec.generate_private_key(curve).public_key()))
    return info["algorithm"]["parameters"].dump()


def point(public_key, form=serialization.PublicFormat.UncompressedPoint):
    return public_key.public_bytes(serialization.Encoding.X962, form)


P256 = parameters(ec.SECP256R1())


def generate(app, curve=P256, **private):
    """The handles of a pair on the token."""
    return app.generate({"EC_PARAMS": curve, "TOKEN": True}, {"TOKEN": True} | private)


def store(app, private_key, **attributes):
    scalar = private_key.private_numbers().private_value
    template = {
        "CLASS": "CKO_PRIVATE_KEY",
        "KEY_TYPE": "CKK_EC",
        "TOKEN": True,
        "EC_PARAMS": parameters(private_key.curve),
        "VALUE": scalar.to_bytes(-(-scalar.bit_length() // 8)),
    }
    return app.create(**template | attributes)


def note(app, label, **attributes):
    """A stored object that needs no card."""
    template = {"CLASS": "CKO_DATA", "TOKEN": True, "PRIVATE": True, "LABEL": label}
    return app.create(**template | attributes)


def offer(app, pem):
    """A wrapped key's file. Gives the private key that it becomes."""
    return note(app, b"from a file", APPLICATION=b"ECCP WRAPPED KEY", VALUE=pem)


def labels(app, **template):
    return sorted(app.get(handle, "LABEL") for handle in app.find(**template))


def public_key_of(app, handle):
    return serialization.load_der_public_key(app.get(handle, "PUBLIC_KEY_INFO"))


def check(public_key, signature, message=MESSAGE, digest=hashes.SHA256):
    half = len(signature) // 2
    der = utils.encode_dss_signature(*map(int.from_bytes, (signature[:half], signature[half:])))
    public_key.verify(der, message, ec.ECDSA(digest()))


def check_signs(app, key):
    check(public_key_of(app, key), app.sign(key, MESSAGE))
