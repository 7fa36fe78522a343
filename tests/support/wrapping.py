"""Wrapped keys by OpenSSL's AES-SIV and HKDF: what the card's answers are compared with."""

import hashlib
import secrets
from dataclasses import dataclass, replace
from typing import ClassVar

from asn1crypto import core, keys, pem
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa, x25519
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from cryptography.hazmat.primitives.kdf.hkdf import HKDF, HKDFExpand

from gateware.contract import Family, Op, Size, wrapping
from gateware.contract.curves import CURVES, ED25519, X25519
from gateware.contract.rsa import RSA_SIZES
from gateware.contract.wrapping import BLOCK_BYTES, Use
from tests.support.records import Record, operand_bytes, run_records

SEC_NAMES = {"prime192v1": "secp192r1", "prime256v1": "secp256r1"}
WRAPPING_KEY = hashlib.sha512(b"a wrapping key for the tests only").digest()
OTHER_WRAPPING_KEY = hashlib.sha512(b"another wrapping key for the tests only").digest()


def id_of(wrapping_key):
    sealed = AESSIV(wrapping_key).encrypt(bytes(BLOCK_BYTES), [wrapping.ID_CONTEXT])
    return sealed[BLOCK_BYTES:][: wrapping.ID_BYTES]


def curve_of(key):
    if isinstance(key, (rsa.RSAPrivateKey, rsa.RSAPublicKey)):
        return next(each for each in RSA_SIZES if each.bits == key.key_size)
    if isinstance(key, (ed25519.Ed25519PrivateKey, ed25519.Ed25519PublicKey)):
        return ED25519
    name = getattr(key, "curve", X25519).name
    return next(c for c in CURVES if SEC_NAMES.get(c.openssl_name, c.openssl_name) == name)


def scalar_of(private_key):
    """As a record holds it."""
    if isinstance(private_key, x25519.X25519PrivateKey):
        return int.from_bytes(private_key.private_bytes_raw(), "little")
    if isinstance(private_key, rsa.RSAPrivateKey):
        n, size = private_key.private_numbers(), private_key.key_size // 16
        return int.from_bytes(
            b"".join(x.to_bytes(size) for x in (n.p, n.q, n.dmp1, n.dmq1, n.iqmp))
        )
    return private_key.private_numbers().private_value


def plaintext_of(private_key):
    """As a blob holds it."""
    curve = curve_of(private_key)
    if curve is not ED25519:
        return scalar_of(private_key).to_bytes(curve.operand_bits(Size.CIPHERTEXT) // 8)
    digest = hashlib.sha512(private_key.private_bytes_raw()).digest()
    scalar = bytes([digest[0] & 0xF8, *digest[1:31], digest[31] & 0x3F | 0x40])
    return scalar + digest[32:] + private_key.public_key().public_bytes_raw()


def point_of(public_key):
    if isinstance(public_key, x25519.X25519PublicKey):
        return int.from_bytes(public_key.public_bytes_raw(), "little"), 0
    return public_key.public_numbers().x, public_key.public_numbers().y


def public_operands_of(public_key):
    """As a record holds them."""
    curve = curve_of(public_key)
    if curve in RSA_SIZES:
        return public_key.public_numbers().n.to_bytes(curve.bits // 8)
    if curve is ED25519:
        return public_key.public_bytes_raw()[::-1]
    return b"".join(axis.to_bytes(operand_bytes(curve)) for axis in point_of(public_key))


def possible_uses(curve):
    return {Family.WEIERSTRASS: Use.SIGN | Use.DERIVE, Family.MONTGOMERY: Use.DERIVE}.get(
        curve.family, Use.SIGN
    )


def label_of(public_key, uses, key_id):
    curve, point = curve_of(public_key), public_operands_of(public_key)
    numbers = wrapping.BLOB_VERSION.to_bytes(2) + curve.id.to_bytes(2) + uses.to_bytes(4)
    return numbers + key_id + hashlib.sha256(point).digest()[:16]


class WrappedKeyDer(core.Sequence):
    _fields: ClassVar = [
        ("version", core.Integer),
        ("public_key", core.Any),
        ("uses", core.Integer),
        ("wrapping_key_id", core.OctetString),
        ("siv", core.OctetString),
        ("encrypted_key", core.OctetString),
        ("checksum", core.OctetString),
    ]


@dataclass(frozen=True)
class Blob:
    public_key: object
    uses: int
    key_id: bytes
    siv: bytes
    encrypted_key: bytes

    @property
    def curve(self):
        return curve_of(self.public_key)

    @property
    def label(self):
        return label_of(self.public_key, self.uses, self.key_id)

    @property
    def operands(self):
        return {n: int.from_bytes(getattr(self, n)) for n in ("label", "siv", "encrypted_key")}

    def der(self):
        spki = self.public_key.public_bytes(
            serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        )
        checksum = hashlib.sha256(self.label + self.siv + self.encrypted_key).digest()[:8]
        values = (wrapping.BLOB_VERSION, keys.PublicKeyInfo.load(spki), self.uses, self.key_id)
        names = [name for name, *_ in WrappedKeyDer._fields]
        fields = zip(names, (*values, self.siv, self.encrypted_key, checksum), strict=True)
        return WrappedKeyDer(dict(fields)).dump()

    def pem(self):
        return pem.armor("ECCP WRAPPED KEY", self.der())

    @classmethod
    def parse(cls, data):
        """Takes PEM or DER."""
        fields = WrappedKeyDer.load(pem.unarmor(data)[2] if pem.detect(data) else data)
        public_key = serialization.load_der_public_key(fields["public_key"].dump())
        rest = (fields[n].native for n in ("uses", "wrapping_key_id", "siv", "encrypted_key"))
        return cls(public_key, *rest)

    def plaintext(self, wrapping_key=WRAPPING_KEY):
        """What only a test that knows the wrapping key can have."""
        return AESSIV(wrapping_key).decrypt(self.siv + self.encrypted_key, [self.label])

    def unwrap(self, wrapping_key=WRAPPING_KEY):
        """The private key. An Ed25519 blob has no seed, and so only its `plaintext`."""
        plain = self.plaintext(wrapping_key)
        if self.curve in RSA_SIZES:
            size, public = self.curve.prime_bits // 8, self.public_key.public_numbers()
            p, q, *crt = (int.from_bytes(plain[i : i + size]) for i in range(0, len(plain), size))
            d = rsa.rsa_recover_private_exponent(public.e, p, q)
            return rsa.RSAPrivateNumbers(p, q, d, *crt, public).private_key()
        if self.curve is X25519:
            return x25519.X25519PrivateKey.from_private_bytes(plain[::-1])
        return ec.derive_private_key(int.from_bytes(plain), self.public_key.curve)


def wrap(private_key, uses=None, wrapping_key=WRAPPING_KEY):
    uses = uses or possible_uses(curve_of(private_key))
    blob = Blob(private_key.public_key(), int(uses), id_of(wrapping_key), b"", b"")
    sealed = AESSIV(wrapping_key).encrypt(plaintext_of(private_key), [blob.label])
    return replace(blob, siv=sealed[:BLOCK_BYTES], encrypted_key=sealed[BLOCK_BYTES:])


def hpke_export(receiver, ephemeral, length, info=wrapping.HPKE_INFO, context=b""):
    """RFC 9180's SetupBaseS and Export. With the length None, the exporter secret itself."""
    kem, kdf, aead = (
        n.to_bytes(2) for n in (wrapping.HPKE_KEM, wrapping.HPKE_KDF, wrapping.HPKE_AEAD)
    )
    of_kem, of_suite = b"HPKE-v1KEM" + kem, b"HPKE-v1HPKE" + kem + kdf + aead

    def extract(salt, labelled):
        return HKDF.extract(hashes.SHA256(), salt, labelled)

    def expand(key, labelled, size=32):
        return HKDFExpand(hashes.SHA256(), size, size.to_bytes(2) + labelled).derive(key)

    both = ephemeral.public_key().public_bytes_raw() + receiver.public_bytes_raw()
    eae_prk = extract(None, of_kem + b"eae_prk" + ephemeral.exchange(receiver))
    shared_secret = expand(eae_prk, of_kem + b"shared_secret" + both)
    schedule = b"\0" + extract(None, of_suite + b"psk_id_hash")
    schedule += extract(None, of_suite + b"info_hash" + info)
    exporter = expand(extract(shared_secret, of_suite + b"secret"), of_suite + b"exp" + schedule)
    return expand(exporter, of_suite + b"sec" + context, length) if length else exporter


def seal(offer, current, previous=None, ephemeral=None):
    """The operands of LOAD, for the x that OFFER gave."""
    receiver = x25519.X25519PublicKey.from_public_bytes(offer[::-1])
    ephemeral = ephemeral or x25519.X25519PrivateKey.generate()
    key = hpke_export(receiver, ephemeral, wrapping.WRAPPING_KEY_BYTES)
    sealed = AESSIV(key).encrypt(current + (previous or current), [wrapping.SEAL_CONTEXT])
    return {
        "x": point_of(ephemeral.public_key())[0],
        "siv": int.from_bytes(sealed[:BLOCK_BYTES]),
        "sealed": int.from_bytes(sealed[BLOCK_BYTES:]),
        "entropy": secrets.randbits(256),
    }


def load(path, current=WRAPPING_KEY, previous=None):
    """Gives the card at this socket its wrapping keys, in raw records."""
    (offer,) = run_records(path, [Record(Op.OFFER, X25519, {"entropy": secrets.randbits(256)})])
    assert offer.status == "OK"
    (loaded,) = run_records(path, [Record(Op.LOAD, X25519, seal(offer.result, current, previous))])
    assert loaded.status == "OK"
