"""RSA's paddings, judged by python-cryptography. None of it needs a card."""

import ctypes
import hashlib
from ctypes import byref, c_size_t

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding

from gateware.contract.rsa import RSA2048, RSA4096
from tests.library.keys import Bytes, new_key, output_of
from tests.support.jobs import rsa_pair
from tests.support.libeccp import status_names

MESSAGE = b"a message"
HASHES = {
    "SHA1": hashes.SHA1(),
    "SHA2-256": hashes.SHA256(),
    "sha384": hashes.SHA384(),
    "SHA512": hashes.SHA512(),
    "SHA3-256": hashes.SHA3_256(),
}
AS_DIGEST, MAX = -1, -2


def digest_by(name):
    return hashlib.new(HASHES[name].name, MESSAGE).digest()


def encoded(name):
    return name and name.encode()


class Padder:
    def __init__(self, c, size):
        self.c, self.pair = c, rsa_pair(size)
        self.public = self.pair.key.public_key()
        _, self.key = new_key(c, size, public=self.pair.public)

    def pkcs1(self, name, digest):
        return output_of(self.c.eccp_rsa_pad_pkcs1, self.key, encoded(name), Bytes.of(digest))

    def pss(self, name, mgf1, salt, digest):
        names = encoded(name), encoded(mgf1)
        return output_of(self.c.eccp_rsa_pad_pss, self.key, *names, salt, Bytes.of(digest))

    def oaep(self, name, mgf1, label, block, room=512):
        arguments = encoded(name), encoded(mgf1), Bytes.of(label), Bytes.of(block)
        return output_of(self.c.eccp_rsa_unpad_oaep, *arguments, room=room)

    def oaep_block(self, name, mgf1, label, message):
        scheme = padding.OAEP(padding.MGF1(HASHES[mgf1 or name]), HASHES[name], label or None)
        return self.pair.sign(self.public.encrypt(message, scheme))


@pytest.fixture
def rsa(libeccp, soak):
    padder = Padder(libeccp.c, RSA4096 if soak else RSA2048)
    yield padder
    libeccp.c.eccp_key_free(padder.key)


@pytest.mark.parametrize("name", HASHES)
def test_pkcs1_gives_the_usual_signature(rsa, name):
    _, block = rsa.pkcs1(name, digest_by(name))
    assert rsa.pair.sign(block) == rsa.pair.key.sign(MESSAGE, padding.PKCS1v15(), HASHES[name])


@pytest.mark.parametrize("name", [None, "MD5-SHA1"])
def test_pkcs1_may_have_no_digest_info(rsa, name):
    signature = rsa.pair.sign(rsa.pkcs1(name, bytes(range(36)))[1])
    recovered = rsa.public.recover_data_from_signature(signature, padding.PKCS1v15(), None)
    assert recovered == bytes(range(36))


@pytest.mark.parametrize("salt", [0, 20, AS_DIGEST, MAX])
@pytest.mark.parametrize(("name", "mgf1"), [("SHA2-256", None), ("sha384", "SHA1")])
def test_pss_has_the_salt_and_the_mask_that_were_asked_for(rsa, name, mgf1, salt):
    digest = digest_by(name)
    size = {AS_DIGEST: len(digest), MAX: len(rsa.pair.public) - len(digest) - 2}.get(salt, salt)
    blocks = {rsa.pss(name, mgf1, salt, digest)[1] for _ in range(2)}
    assert len(blocks) == (2 if size else 1)
    scheme = padding.PSS(padding.MGF1(HASHES[mgf1 or name]), size)
    rsa.public.verify(rsa.pair.sign(blocks.pop()), MESSAGE, scheme, HASHES[name])


def test_what_does_not_fit_is_refused(rsa):
    size, digest = len(rsa.pair.public), bytes(32)
    assert rsa.pkcs1(None, bytes(size - 11))[0] == "OK"
    outcomes = [
        rsa.pkcs1(None, bytes(size - 10)),
        *(rsa.pkcs1(name, digest) for name in ("SHA1", "SHAKE256", "NULL", "no such hash")),
        *(rsa.pss(name, None, 0, digest) for name in ("SHA1", None, "no such hash")),
        rsa.pss("SHA256", "no such hash", 0, digest),
        *(rsa.pss("SHA256", None, salt, digest) for salt in (size - 33, -3)),
    ]
    assert set(outcomes) == {("PADDING", b"")}


@pytest.mark.parametrize("message", [b"", MESSAGE])
@pytest.mark.parametrize("scheme", [("SHA1", None, b""), ("SHA2-256", "SHA1", b"a label")])
def test_oaep_gives_the_message(rsa, scheme, message):
    assert rsa.oaep(*scheme, rsa.oaep_block(*scheme, message)) == ("OK", message)


@pytest.mark.parametrize("room", [1, 512])
def test_oaep_has_one_answer_to_every_wrong_block(rsa, room):
    scheme = "SHA2-256", None, b""
    block = rsa.oaep_block(*scheme, MESSAGE)
    flipped = [(int.from_bytes(block) ^ 1 << 8 * i).to_bytes(len(block)) for i in range(len(block))]
    others = [rsa.oaep_block("SHA2-256", None, b"a label", MESSAGE), b"", block[:65], bytes(513)]
    for wrong in flipped + others:
        output, size = ctypes.create_string_buffer(room), c_size_t(room)
        arguments = b"SHA256", None, Bytes.of(b""), Bytes.of(wrong), output, byref(size)
        status = status_names()[rsa.c.eccp_rsa_unpad_oaep(*arguments)]
        assert (status, size.value, output.raw) == ("PADDING", room, bytes(room))
    assert rsa.oaep(*scheme, block, room)[0] == ("BUFFER" if room == 1 else "OK")
