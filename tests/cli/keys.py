"""Wrapping keys and wrapped keys for the command's tests, made without the command."""

import json
from pathlib import Path

from cryptography.hazmat.primitives import serialization

from tests.support import wrapping, wrapping_key_file

PASSPHRASE = "correct horse"
LOCKED = "--passphrase-env PASSPHRASE"
A, B = wrapping.WRAPPING_KEY, wrapping.OTHER_WRAPPING_KEY
ID_A, ID_B = wrapping.id_of(A).hex(), wrapping.id_of(B).hex()


def write_key_files(user):
    """a.pem, b.pem, b-after-a.pem, and wrapped.pem, which is key.pem under A."""
    user.env["PASSPHRASE"] = PASSPHRASE
    for name, keys in {"a.pem": [A], "b.pem": [B], "b-after-a.pem": [B, A]}.items():
        Path(name).write_bytes(wrapping_key_file.write(PASSPHRASE, *keys))
    Path("wrapped.pem").write_bytes(wrapping.wrap(plain_key()).pem())


def plain_key(path="key.pem"):
    return serialization.load_pem_private_key(Path(path).read_bytes(), None)


def save_key(key):
    """As key.pem and public.pem."""
    pem, public = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    private = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    Path("key.pem").write_bytes(key.private_bytes(pem, *private))
    Path("public.pem").write_bytes(key.public_key().public_bytes(pem, public))


def blob_in(path):
    return wrapping.Blob.parse(Path(path).read_bytes())


def load(user, arguments):
    return user.eccp(f"wrapping-key load {LOCKED} {arguments}").decode()


def loaded(user):
    """Each card's current and previous id."""
    cards = json.loads(user.eccp("wrapping-key status --json"))
    assert all(card["loaded"] == bool(card["wrapping_key"]) for card in cards)
    return [(card["wrapping_key"], card["previous_key"]) for card in cards]


def assert_signs(user, card, key="wrapped.pem"):
    before = card.counts()
    user.eccp(f"sign --key {key} --out sig message")
    assert user.openssl_accepts()
    assert (card.counts() - before).sign == 1


def use_cards(user, *cards):
    user.env["ECCP_DEVICE"] = ",".join(str(card.path) for card in cards)
