"""A key file under the size limit is read or refused without much work."""

import base64
import resource
from pathlib import Path

import pytest

from tests.cli.user import ECCP

MEBIBYTE = 1 << 20
# Not a measure of speed: each file takes milliseconds, and would take minutes or years.
CPU_SECONDS = 10

INTEGER, OCTETS, NULL, OID, SEQUENCE = 0x02, 0x04, 0x05, 0x06, 0x30
EXPLICIT, IMPLICIT = 0xA0, 0x80


def der(tag, *parts):
    contents = b"".join(parts)
    if len(contents) < 128:
        return bytes([tag, len(contents)]) + contents
    length = len(contents).to_bytes((len(contents).bit_length() + 7) // 8)
    return bytes([tag, 0x80 + len(length)]) + length + contents


def number(value):
    return der(INTEGER, value.to_bytes(value.bit_length() // 8 + 1))


def named(oid, *parts):
    return der(SEQUENCE, der(OID, bytes.fromhex(oid)), *parts)


def pem(label, contents):
    text = base64.encodebytes(contents).decode()
    return f"-----BEGIN {label}-----\n{text}-----END {label}-----\n".encode()


def filled_with(piece):
    return piece * (MEBIBYTE // len(piece))


PKCS = "2a864886f70d01"
SALT = der(OCTETS, bytes(16))
CIPHERTEXT = bytes(64)


def pbes2(function):
    aes_256_cbc = named("60864801650304012a", der(OCTETS, bytes(16)))
    return named(PKCS + "050d", der(SEQUENCE, function, aes_256_cbc))


def pbkdf2(iterations):
    return pbes2(named(PKCS + "050c", der(SEQUENCE, SALT, number(iterations))))


def scrypt(*costs):
    return pbes2(named("2b06010401da47040b", der(SEQUENCE, SALT, *map(number, costs))))


def triple_des(iterations):
    return named(PKCS + "0c0103", der(SEQUENCE, SALT, number(iterations)))


def encrypted_key(scheme):
    return der(SEQUENCE, scheme, der(OCTETS, CIPHERTEXT))


def data(*parts):
    return named(PKCS + "0701", der(EXPLICIT, der(OCTETS, der(SEQUENCE, *parts))))


def encrypted_safe(scheme):
    contents = named(PKCS + "0701", scheme, der(IMPLICIT, CIPHERTEXT))
    return named(PKCS + "0706", der(EXPLICIT, der(SEQUENCE, number(0), contents)))


def key_safe(scheme):
    return data(named(PKCS + "0c0a0102", der(EXPLICIT, encrypted_key(scheme))))


def pkcs12(*safes, mac=b""):
    return der(SEQUENCE, number(3), data(*safes), mac)


def sha256_mac(iterations):
    digest = der(SEQUENCE, named("608648016503040201"), der(OCTETS, bytes(32)))
    return der(SEQUENCE, digest, SALT, number(iterations))


def private_key(algorithm, contents):
    return der(SEQUENCE, number(0), algorithm, der(OCTETS, contents))


def rsa_key(modulus, others):
    return private_key(RSA, der(SEQUENCE, number(0), modulus, number(65537), *[others] * 6))


ABSURD = 2**31 - 1
HUGE = number(2**400_000 - 1)
DSA = named("2a8648ce380401", der(SEQUENCE, HUGE, HUGE, number(3)))
P256 = named("2a8648ce3d0201", der(OID, bytes.fromhex("2a8648ce3d030107")))
RSA = named(PKCS + "0101", der(NULL))
TOO_COSTLY = "more work to decrypt than the limit"

FILES = {
    "first lines": (filled_with(b"-----BEGIN X-----\n"), "holds no valid"),
    "one line": (filled_with(b"-----BEGIN "), "holds no valid"),
    "blocks": (filled_with(pem("X", b"x")), "holds no valid"),
    "damaged keys": (filled_with(pem("PRIVATE KEY", private_key(P256, b""))), "first 100 objects"),
    "empty sequences": (filled_with(der(SEQUENCE)), "first 100 objects"),
    "encrypted keys": (
        filled_with(pem("ENCRYPTED PRIVATE KEY", encrypted_key(pbkdf2(600_000)))),
        "passphrase is wrong",
    ),
    "DSA": (private_key(DSA, HUGE), "type is DSA"),
    "RSA's modulus": (rsa_key(HUGE, HUGE), "512 to 16384 bits"),
    "RSA's primes": (rsa_key(number(2**2048 - 1), HUGE), "longer than its modulus"),
    "PBKDF2": (encrypted_key(pbkdf2(ABSURD)), TOO_COSTLY),
    "PBKDF2 just past the limit": (encrypted_key(pbkdf2(10_000_001)), TOO_COSTLY),
    "PBKDF2 past 64 bits": (encrypted_key(pbkdf2(2**64 + 1)), TOO_COSTLY),
    "PBES1": (encrypted_key(triple_des(ABSURD)), TOO_COSTLY),
    "scrypt's time": (encrypted_key(scrypt(2**14, 8, 10_000)), TOO_COSTLY),
    "scrypt's memory": (encrypted_key(scrypt(2**17, 8, 1)), TOO_COSTLY),
    "PKCS#12 MAC": (pkcs12(mac=sha256_mac(ABSURD)), TOO_COSTLY),
    "PKCS#12 safe": (pkcs12(encrypted_safe(pbkdf2(ABSURD))), TOO_COSTLY),
    "PKCS#12 key": (pkcs12(key_safe(pbkdf2(ABSURD))), TOO_COSTLY),
    "PKCS#12 in all": (pkcs12(encrypted_safe(pbkdf2(2)), key_safe(pbkdf2(9_999_999))), TOO_COSTLY),
}


def limit_cpu_time():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


@pytest.mark.parametrize("name", FILES)
def test_refused(user, name):
    contents, cause = FILES[name]
    Path("costly").write_bytes(contents)
    user.env["WORDS"] = "wrong"
    line = "sign --key costly --passphrase-env WORDS --out sig message"
    user.fails(line, cause, preexec_fn=limit_cpu_time)


@pytest.mark.parametrize(("name", "status"), [("first lines", 0), ("DSA", 2), ("PKCS#12 MAC", 2)])
def test_an_output_is_searched_for_a_private_key_as_quickly(user, name, status):
    Path("costly").write_bytes(FILES[name][0])
    line = "sign --key key.pem --out costly message"
    assert user.run(line, program=ECCP, preexec_fn=limit_cpu_time).returncode == status
