"""A token's files, read as docs/formats.md describes them."""

import hashlib
import struct

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from tests.support.wrapping import Blob

CKA_ECCP_BLOB = 0x80ECC001
SO_PIN_AT, USER_PIN_AT = 40, 124


def contents(path):
    data = path.read_bytes()
    heading, _, rest = data[:-32].partition(b"\n")
    assert heading in (b"eccp token 1", b"eccp object 1")
    assert hashlib.sha256(data[:-32]).digest() == data[-32:]
    return rest


def rewrite(path, new_contents, version=1):
    kind = "token" if path.name == "token" else "object"
    data = f"eccp {kind} {version}\n".encode() + new_contents
    path.write_bytes(data + hashlib.sha256(data).digest())


def unseal(key, sealed):
    return AESGCM(key).decrypt(sealed[:12], sealed[12:], None)


def token_key(slot, pin, at=USER_PIN_AT):
    iterations, salt, sealed = struct.unpack_from(">Q16s60s", contents(slot / "token"), at)
    return unseal(hashlib.pbkdf2_hmac("sha256", pin, salt, iterations), sealed)


def objects_folder(slot):
    return slot / contents(slot / "token")[:8].hex()


def attributes(data):
    found = {}
    while data:
        kind, size = struct.unpack_from(">QQ", data)
        found[kind], data = data[16 : 16 + size], data[16 + size :]
    return found


def private_objects(slot, pin):
    key = token_key(slot, pin)
    files = objects_folder(slot).glob("*.private")
    return [attributes(unseal(key, contents(path))) for path in files]


def blobs(slot, pin):
    objects = private_objects(slot, pin)
    return [Blob.parse(each[CKA_ECCP_BLOB]) for each in objects if CKA_ECCP_BLOB in each]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
