"""Random requests for libeccp. Their answers are judged by python-cryptography alone."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa, utils, x25519

from gateware.contract import Family
from gateware.contract.algorithms import Algorithm
from gateware.contract.rsa import KEY_NUMBERS, PUBLIC_EXPONENT
from tests.support import wrapping

PREHASHED = utils.Prehashed(hashes.SHA256())
ECDSA = ec.ECDSA(PREHASHED)
DETERMINISTIC_ECDSA = ec.ECDSA(PREHASHED, deterministic_signing=True)
GROUPS = {group.name: group() for group in ec.EllipticCurve.__subclasses__()}


@dataclass(frozen=True)
class Job:
    function: str
    curve: Algorithm = field(repr=False)
    inputs: tuple[bytes, ...]
    status: str = "OK"
    is_right: Callable = field(default=lambda answer: answer.result == b"", repr=False)

    @property
    def is_wrapped(self):
        return self.function.endswith("_wrapped")

    def accepts(self, answer):
        return answer.status == self.status and self.is_right(answer)


def width(curve):
    return -(-curve.bits // 8)


def group_of(curve):
    return GROUPS[wrapping.SEC_NAMES.get(curve.openssl_name, curve.openssl_name)]


class KeyPair:
    """`private` and `public` are in libeccp's forms. `key` is python-cryptography's."""

    def __new__(cls, curve, _private):
        return super().__new__(PAIRS[curve.family])

    def __init__(self, curve, private):
        self.curve, self.private = curve, private
        self.key = self._load()
        self.public = self._encode_public(self.key.public_key())

    @classmethod
    def draw(cls, curve, random):
        if curve.family == Family.RSA:
            return rsa_pair(curve)
        return cls(curve, random.randrange(1, curve.n).to_bytes(width(curve)))

    @classmethod
    def of(cls, key):
        curve = wrapping.curve_of(key)
        return cls(curve, PAIRS[curve.family].encode_private(curve, key))

    @staticmethod
    def encode_private(_curve, key):
        return key.private_bytes_raw()

    def _encode_public(self, key):
        return key.public_bytes_raw()

    def draw_input(self, random):
        """What libeccp signs: a digest, a message or a block."""
        return random.randbytes(32)

    def has_signed(self, digest, signature):
        return signature == self.sign(digest)


class WeierstrassPair(KeyPair):
    def _load(self):
        return ec.derive_private_key(int.from_bytes(self.private), group_of(self.curve))

    @staticmethod
    def encode_private(curve, key):
        return wrapping.scalar_of(key).to_bytes(width(curve))

    def _encode_public(self, key):
        return key.public_bytes(
            serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        )

    def sign(self, digest):
        pair = utils.decode_dss_signature(self.key.sign(digest, DETERMINISTIC_ECDSA))
        return b"".join(number.to_bytes(width(self.curve)) for number in pair)

    def has_signed(self, digest, signature):
        der = utils.encode_dss_signature(*split_signature(self.curve, signature))
        try:
            self.key.public_key().verify(der, digest, ECDSA)
        except InvalidSignature:
            return False
        return True

    def agree(self, peer):
        return self.key.exchange(ec.ECDH(), peer.key.public_key())


class MontgomeryPair(KeyPair):
    def _load(self):
        return x25519.X25519PrivateKey.from_private_bytes(self.private)

    def agree(self, peer):
        return self.key.exchange(peer.key.public_key())


class EdwardsPair(KeyPair):
    def _load(self):
        return ed25519.Ed25519PrivateKey.from_private_bytes(self.private)

    def draw_input(self, random):
        return random.randbytes(random.randrange(1, 300))

    def sign(self, message):
        return self.key.sign(message)


class RsaPair(KeyPair):
    def _load(self):
        size = len(self.private) // len(KEY_NUMBERS)
        starts = range(0, len(self.private), size)
        p, q, *crt = (int.from_bytes(self.private[i : i + size]) for i in starts)
        d = rsa.rsa_recover_private_exponent(PUBLIC_EXPONENT, p, q)
        self.numbers = rsa.RSAPrivateNumbers(
            p, q, d, *crt, rsa.RSAPublicNumbers(PUBLIC_EXPONENT, p * q)
        )
        return self.numbers.private_key(unsafe_skip_rsa_key_validation=True)

    @staticmethod
    def encode_private(_curve, key):
        return wrapping.plaintext_of(key)

    def _encode_public(self, key):
        return wrapping.public_operands_of(key)

    def draw_input(self, random):
        return random.randrange(int.from_bytes(self.public)).to_bytes(len(self.public))

    def sign(self, block):
        result = pow(int.from_bytes(block), self.numbers.d, int.from_bytes(self.public))
        return result.to_bytes(len(block))


PAIRS = {
    Family.WEIERSTRASS: WeierstrassPair,
    Family.MONTGOMERY: MontgomeryPair,
    Family.EDWARDS: EdwardsPair,
    Family.RSA: RsaPair,
}


@functools.cache
def rsa_pair(size):
    """One of each size for a whole run, since making one takes up to seconds."""
    return KeyPair.of(rsa.generate_private_key(PUBLIC_EXPONENT, size.bits))


def split_signature(curve, signature):
    return int.from_bytes(signature[: width(curve)]), int.from_bytes(signature[width(curve) :])


def nonce_of(job, answer):
    """The nonce behind an ECDSA signature."""
    key, digest = map(int.from_bytes, job.inputs)
    digest >>= max(0, 8 * len(job.inputs[1]) - job.curve.order_bits)
    r, s = split_signature(job.curve, answer.result)
    return (digest + r * key) * pow(s, -1, job.curve.n) % job.curve.n


def giving(result):
    return lambda answer: answer.result == result


def sign(curve, random):
    pair = KeyPair.draw(curve, random)
    digest = pair.draw_input(random)
    inputs = pair.private, digest
    return Job("sign", curve, inputs, is_right=lambda a: pair.has_signed(digest, a.result))


def sign_deterministic(curve, random):
    pair = KeyPair.draw(curve, random)
    digest = pair.draw_input(random)
    inputs = pair.private, digest
    return Job("sign_deterministic", curve, inputs, is_right=giving(pair.sign(digest)))


def verify(curve, random):
    pair = KeyPair.draw(curve, random)
    digest = pair.draw_input(random)
    return Job("verify", curve, (pair.public, digest, pair.sign(digest)))


def verify_forgery(curve, random):
    public, _, signature = verify(curve, random).inputs
    return Job("verify", curve, (public, random.randbytes(32), signature), "BAD_SIGNATURE")


def public_key(curve, random):
    pair = KeyPair.draw(curve, random)
    return Job("public_key", curve, (pair.private,), is_right=giving(pair.public))


def generate_key(curve, _random):
    def is_right(answer):
        try:
            return KeyPair(curve, answer.private_key).public == answer.result
        except ValueError:
            return False

    return Job("generate_key", curve, (), is_right=is_right)


def ecdh(curve, random):
    ours, peer = KeyPair.draw(curve, random), KeyPair.draw(curve, random)
    return Job("ecdh", curve, (ours.private, peer.public), is_right=giving(ours.agree(peer)))


def sign_wrapped(curve, random, pair=None, blob=None):
    pair = pair or KeyPair.draw(curve, random)
    digest = pair.draw_input(random)
    inputs = blob or wrapping.wrap(pair.key).der(), digest
    return Job("sign_wrapped", curve, inputs, is_right=lambda a: pair.has_signed(digest, a.result))


def ecdh_wrapped(curve, random, pair=None, blob=None):
    ours, peer = pair or KeyPair.draw(curve, random), KeyPair.draw(curve, random)
    inputs = blob or wrapping.wrap(ours.key).der(), peer.public
    return Job("ecdh_wrapped", curve, inputs, is_right=giving(ours.agree(peer)))


SIGNATURES = (sign, sign_deterministic, verify, verify_forgery)
KINDS = {
    Family.WEIERSTRASS: (public_key, generate_key, ecdh, *SIGNATURES),
    Family.MONTGOMERY: (public_key, generate_key, ecdh),
    Family.EDWARDS: (public_key, generate_key, *SIGNATURES),
    Family.RSA: (sign,),
}


def kinds_on(curve):
    """The functions above that make a job with a plain key on this curve, or of this RSA size."""
    return KINDS[curve.family]


def wrapped_kinds_on(curve):
    forms = {ecdh: ecdh_wrapped, sign: sign_wrapped}
    return tuple(wrapped for plain, wrapped in forms.items() if plain in kinds_on(curve))
