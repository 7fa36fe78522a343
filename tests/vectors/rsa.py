"""NIST's and Wycheproof's vectors for RSA's private operation."""

from dataclasses import dataclass
from functools import cache

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.vectors import cavp, wycheproof
from tests.vectors.cases import Expect, digest_of


@dataclass(frozen=True)
class Vector:
    """With a digest, `data` is still to be padded by PKCS #1 v1.5."""

    name: str
    key: rsa.RSAPrivateKey
    data: bytes
    expect: Expect
    digest: str | None = None
    oaep: tuple[str, str, bytes] | None = None  # both hashes, and the label


@cache
def key_of(n, e, d):
    p, q = rsa.rsa_recover_prime_factors(n, e, d)
    crt = rsa.rsa_crt_dmp1(d, p), rsa.rsa_crt_dmq1(d, q), rsa.rsa_crt_iqmp(p, q)
    numbers = rsa.RSAPrivateNumbers(p, q, d, *crt, rsa.RSAPublicNumbers(e, n))
    return numbers.private_key(unsafe_skip_rsa_key_validation=True)


def read_nist(file):
    """(name, key, fields). A key comes in paragraphs of its own, ahead of its signatures."""
    fields = {}
    for number, paragraph in enumerate(cavp.paragraphs_of(f"RSA/FIPS_186-2/{file}")):
        fields = fields | (own := cavp.fields_of(paragraph))
        if "S" in own:
            yield (
                f"{file}, paragraph {number}",
                key_of(*(int(fields[k], 16) for k in "ned")),
                fields,
            )


def signature(name, key, hash_name, message, expected):
    digest = digest_of(hash_name, bytes.fromhex(message))
    return Vector(name, key, digest, Expect(result=bytes.fromhex(expected)), digest=hash_name)


def nist_pkcs1():
    for name, key, fields in read_nist("SigGen15_186-2.txt"):
        yield signature(name, key, fields["SHAAlg"], fields["Msg"], fields["S"])


def nist_pss():
    """libeccp takes no salt from its caller, so the padded block comes from the public key."""
    for name, key, fields in read_nist("SigGenPSS_186-2.txt"):
        public, expected = key.public_key().public_numbers(), bytes.fromhex(fields["S"])
        block = pow(int.from_bytes(expected), public.e, public.n).to_bytes(len(expected))
        yield Vector(name, key, block, Expect(result=expected))


def read_wycheproof(schema):
    for file, group in wycheproof.groups(schema):
        der = bytes.fromhex(group["privateKeyPkcs8"])
        key = serialization.load_der_private_key(der, None, unsafe_skip_rsa_key_validation=True)
        for test in group["tests"]:
            yield f"{file}, tcId {test['tcId']}", key, group, test


def wycheproof_pkcs1():
    for name, key, group, test in read_wycheproof("rsassa_pkcs1_generate"):
        yield signature(name, key, group["sha"], test["msg"], test["sig"])


def wycheproof_oaep():
    for name, key, group, test in read_wycheproof("rsaes_oaep_decrypt"):
        ciphertext, message, label = (bytes.fromhex(test[k]) for k in ("ct", "msg", "label"))
        expect = wycheproof.expectation(test, ("PADDING", "RSA_INPUT"), message)
        yield Vector(name, key, ciphertext, expect, oaep=(group["sha"], group["mgfSha"], label))
