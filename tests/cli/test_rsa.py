"""RSA as far as it needs no card: plain keys on the CPU, verification, and mistakes."""

import hashlib
import json
import stat
from pathlib import Path

import pytest
from asn1crypto import keys

from tests.cli.keys import plain_key

SIGN = "sign --key key.pem --out sig"
VERIFY = "verify --key public.pem --signature sig"
DECRYPT = "decrypt --key key.pem --out plaintext"
PSS = "-sigopt rsa_padding_mode:pss"
ENCRYPT = "pkeyutl -encrypt -pubin -inkey public.pem -in message -out ciphertext"
OAEP = f"{ENCRYPT} -pkeyopt rsa_padding_mode:oaep"
SMALL = "-pkeyopt rsa_keygen_bits:1024"


@pytest.fixture
def user(rsa_user):
    rsa_user.env["ECCP_DEVICE"] = "absent.sock"
    return rsa_user


def test_a_new_key_is_one_that_the_card_takes(user):
    user.eccp("keygen --curve RSA-2048 --out new.pem --pubout new.pub")
    assert user.openssl("pkey -in new.pem -check -pubout").endswith(Path("new.pub").read_bytes())
    numbers = plain_key("new.pem").private_numbers()
    assert numbers.public_numbers.e == 65537
    assert numbers.p.bit_length() == numbers.q.bit_length() == 1024
    assert stat.S_IMODE(Path("new.pem").stat().st_mode) == 0o600


@pytest.mark.parametrize("hash_name", ["sha256", "sha3-384"])
def test_pkcs1_signatures_equal_openssls(user, hash_name):
    option = "" if hash_name == "sha256" else f"--hash {hash_name}"
    digest = hashlib.new(hash_name, Path("message").read_bytes()).digest()
    expected = user.openssl(f"dgst -{hash_name} -sign key.pem message")
    user.eccp(f"{SIGN} {option} --deterministic message")
    assert Path("sig").read_bytes() == expected
    assert user.eccp(f"sign --key key.pem {option} --prehashed --out - -", stdin=digest) == expected
    user.eccp(f"{VERIFY} {option} message")
    user.fails(f"{VERIFY} {option} -", "not valid for this file", 1, stdin=b"Pay 900")


def test_pss_has_a_salt_as_long_as_its_hash_and_takes_any(user):
    user.eccp(f"{SIGN} --pss --hash sha384 message")
    assert user.openssl_accepts("sig", "sha384", f"{PSS} -sigopt rsa_pss_saltlen:digest")
    user.openssl(f"dgst {PSS} -sigopt rsa_pss_saltlen:max -sign key.pem -out sig message")
    user.eccp(f"{VERIFY} --pss message")
    user.fails(f"{VERIFY} message", "for a PSS signature, add --pss", 1)


@pytest.mark.parametrize("size", [255, 257])
def test_a_signature_of_another_size_exits_with_1(user, size):
    Path("sig").write_bytes(user.openssl("dgst -sign key.pem message").ljust(size, b"\0")[:size])
    user.fails(f"{VERIFY} message", "by an RSA-2048 key is 256 raw bytes", 1)


def test_a_wrapped_key_shows_its_public_key_and_verifies(user):
    assert user.eccp("pubkey --key wrapped.pem") == Path("public.pem").read_bytes()
    user.openssl("dgst -sign key.pem -out sig message")
    user.eccp("verify --key wrapped.pem --signature sig message")
    (shown,) = json.loads(user.eccp("wrapping-key show --json wrapped.pem"))
    assert (shown["curve"], shown["uses"]) == ("RSA-2048", ["sign", "decrypt"])


@pytest.mark.parametrize("shape", ["keygen_bits:1031", "keygen_pubexp:3", "keygen_primes:3"])
def test_a_key_that_the_card_does_not_take_works_on_the_cpu(user, shape):
    user.generate(f"RSA -pkeyopt rsa_{shape}")
    user.env["ECCP_PLAIN_RSA"] = "card"
    user.eccp(f"{SIGN} message")
    assert user.openssl_accepts()
    user.openssl(OAEP)
    user.eccp(f"{DECRYPT} --hash sha1 ciphertext")
    assert Path("plaintext").read_bytes() == Path("message").read_bytes()
    user.fails("wrap --key key.pem --out new.pem", "cannot be wrapped: the card needs RSA-2048")


@pytest.mark.parametrize(
    ("limits", "hash_name"),
    [
        ("", "sha256"),
        ("-pkeyopt rsa_pss_keygen_md:sha384 -pkeyopt rsa_pss_keygen_saltlen:60", "sha384"),
    ],
    ids=["free", "limited"],
)
def test_an_rsa_pss_key_only_signs_with_pss_on_the_cpu(user, limits, hash_name):
    user.generate(f"RSA-PSS {limits}")
    user.env["ECCP_PLAIN_RSA"] = "card"
    assert user.eccp("pubkey --key key.pem") == Path("public.pem").read_bytes()
    user.eccp(f"{SIGN} message")
    assert user.openssl_accepts(hash_name=hash_name)
    user.openssl(f"dgst -{hash_name} -sign key.pem -out sig message")
    user.eccp(f"{VERIFY} message")
    user.fails("wrap --key key.pem --out new.pem", "an RSA-PSS key cannot be wrapped")
    user.fails(f"{DECRYPT} message", "only for signatures")
    if limits:
        user.fails(f"{SIGN} --hash sha256 message", "allows only SHA2-384")


def test_a_key_too_short_for_its_hash_is_named(user):
    user.generate(f"RSA {SMALL}")
    user.fails(f"{SIGN} --pss --hash sha512 message", "RSA-1024 key cannot sign with SHA2-512")


def test_a_damaged_key_signs_nothing(user):
    key = keys.RSAPrivateKey.load(user.openssl("rsa -in key.pem -traditional -outform DER"))
    for name in ("private_exponent", "exponent1"):
        key[name] = key[name].native ^ 2
    Path("key.pem").write_bytes(key.dump(force=True))
    user.fails(f"{SIGN} message", "key.pem: the key is damaged")
    user.env["ECCP_PLAIN_RSA"] = "card"
    user.fails(f"{SIGN} message", "key.pem: ")


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("", "--hash SHA-1"),
        ("-pkeyopt rsa_oaep_md:sha256", ""),
        ("-pkeyopt rsa_oaep_md:sha256 -pkeyopt rsa_mgf1_md:sha1", "--mgf1-hash sha1"),
        ("-pkeyopt rsa_oaep_md:sha384 -pkeyopt rsa_oaep_label:00ff", "--hash sha384 --label 00FF"),
    ],
)
def test_oaep_agrees_with_openssl(user, theirs, ours):
    user.openssl(f"{OAEP} {theirs}")
    user.eccp(f"{DECRYPT} {ours} ciphertext", umask=0)
    assert Path("plaintext").read_bytes() == Path("message").read_bytes()
    assert stat.S_IMODE(Path("plaintext").stat().st_mode) == 0o600
    user.fails(f"{DECRYPT} --label 01 ciphertext", "is not an OAEP ciphertext for this key")


def test_pkcs1_encryption_is_refused(user):
    user.openssl(ENCRYPT)
    user.fails(f"{DECRYPT} ciphertext", "PKCS#1 v1.5 encryption is not supported")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{SIGN} --pss --deterministic message", "has a random salt"),
        (f"{SIGN} --hash blake2b512 message", "cannot use BLAKE2B-512"),
        (f"{SIGN} --prehashed message", "32 raw bytes; see --hash"),
        (f"{DECRYPT} message", "is not a ciphertext for an RSA-2048 key, which is 256 raw bytes"),
        (f"{DECRYPT} --label xyz message", "--label takes bytes in hexadecimal"),
        ("decrypt --key public.pem --out plaintext message", "a private key is needed"),
        ("derive --key key.pem --peer public.pem --out secret", "cannot derive a secret (ECDH)"),
        ("wrap --key key.pem --use sign --out new.pem", "cannot tell signing from decryption"),
        ("sign --key wrapped.pem --out sig message", "works only on a card"),
        ("decrypt --key wrapped.pem --out plaintext message", "works only on a card"),
        ("keygen --curve RSA-2048 --wrapped --out new.pem", "absent.sock"),
    ],
)
def test_mistakes(user, line, cause):
    user.fails(line, cause)


def test_a_key_that_is_sent_to_the_card_does_not_fall_back(user):
    user.env |= {"ECCP_PLAIN_RSA": "card", "ECCP_FALLBACK": "on"}
    user.fails(f"{SIGN} message", "absent.sock: No such file")
