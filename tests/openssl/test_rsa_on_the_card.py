"""Wrapped RSA keys, and plain ones with the setting."""

import pytest
from cryptography.hazmat.primitives.asymmetric import padding

from tests.openssl.installation import MODULES, STOCK, assert_refused, overlapped, with_eccp
from tests.openssl.material import Identity, save_key, save_wrapped_key
from tests.openssl.test_rsa import (
    ENCRYPTIONS,
    KEY,
    MESSAGE,
    OAEP,
    PSS,
    SIGNATURES,
    check_decryption,
    check_signature,
    pkeyopts,
)
from tests.support.card import Counts


@pytest.fixture
def card(keyed_card):
    return keyed_card


@pytest.fixture
def openssl(card):
    """With fallback on, which must make no difference."""
    return with_eccp("provider", card.path).sanitized().with_env(ECCP_FALLBACK="on")


@pytest.fixture
def wrapped(tmp_path):
    return save_wrapped_key(tmp_path / "wrapped", KEY)


def self_signed(openssl, key_file, *options):
    file = key_file.with_name(f"certificate-{len(options)}")
    openssl("req", "-x509", "-key", key_file, "-subj", "/CN=a", *options, "-out", file)
    STOCK("verify", "-check_ss_sig", "-CAfile", file, file)


def cms_signs(openssl, key_file, certificate, *options):
    signer = ("-signer", certificate, "-inkey", key_file, *options)
    signed = openssl("cms", "-sign", *signer, stdin=MESSAGE)
    assert STOCK("cms", "-verify", "-noverify", stdin=signed) == MESSAGE


def cms_decrypts(openssl, key_file, certificate):
    recipient = ("-recip", certificate, "-keyopt", OAEP)
    sealed = STOCK("cms", "-encrypt", "-binary", "-aes256", *recipient, stdin=MESSAGE)
    assert openssl("cms", "-decrypt", "-inkey", key_file, stdin=sealed) == MESSAGE


def refuses_wrong_padding(openssl, key_file):
    done = openssl.attempt("pkeyutl", "-decrypt", "-inkey", key_file, *pkeyopts(OAEP), stdin=b"ab")
    assert_refused(done, "oaep decoding error")


def test_private_operations(openssl, card, wrapped, tmp_path, soak):
    """Each check takes one. nginx's tests have two more signatures by a wrapped key."""
    plain = save_key(tmp_path / "plain", KEY)
    sending = [with_eccp(m, card.path).with_env(ECCP_PLAIN_RSA="card") for m in MODULES]
    checks = [
        (check_decryption, openssl, wrapped, *ENCRYPTIONS[1]),
        (check_signature, sending[0], plain, *SIGNATURES[0]),
    ]
    if soak:
        certificate = Identity(tmp_path, "rsa", KEY).certificate
        checks += [(check_signature, openssl, wrapped, *each) for each in SIGNATURES]
        checks += [(check_signature, each, plain, *SIGNATURES[-1]) for each in sending]
        checks += [(check_decryption, each, plain, *ENCRYPTIONS[0]) for each in sending]
        checks += [
            (self_signed, openssl, wrapped),
            (self_signed, openssl, wrapped, "-sigopt", PSS),
            (cms_signs, openssl, wrapped, certificate),
            (cms_signs, openssl, wrapped, certificate, "-keyopt", PSS),
            (cms_decrypts, openssl, wrapped, certificate),
            (refuses_wrong_padding, openssl, wrapped),
        ]
    before = card.counts()
    overlapped(lambda check: check[0](*check[1:]), checks)
    assert card.counts() - before == Counts(sign=len(checks))


def test_public_operations_need_no_card(openssl, wrapped, tmp_path):
    openssl = openssl.with_env(ECCP_DEVICE=tmp_path / "absent", ECCP_FALLBACK="off")
    signature = tmp_path / "signature"
    for options, scheme, hash_function in (SIGNATURES[0], SIGNATURES[-1]):
        signature.write_bytes(KEY.sign(MESSAGE, scheme, hash_function))
        command = ("dgst", "-prverify", wrapped, "-signature", signature, *options.split())
        openssl(*command, stdin=MESSAGE)
        assert openssl.attempt(*command, stdin=MESSAGE + b"!").returncode == 1
    ciphertext = openssl("pkeyutl", "-encrypt", "-inkey", wrapped, stdin=MESSAGE)
    assert KEY.decrypt(ciphertext, padding.PKCS1v15()) == MESSAGE
    modulus = openssl("rsa", "-in", wrapped, "-noout", "-modulus")
    assert modulus == b"Modulus=%X\n" % KEY.public_key().public_numbers().n


def test_each_refusal_names_its_cause(openssl, card, wrapped, tmp_path):
    before = card.counts()
    for options, data, cause in (
        ("-decrypt", KEY.public_key().encrypt(MESSAGE, padding.PKCS1v15()), "Bleichenbacher"),
        ("-decrypt -pkeyopt rsa_padding_mode:none", bytes(256), "only OAEP"),
        (f"-decrypt -pkeyopt {OAEP}", bytes(257), "longer than the modulus"),
        (f"-decrypt -pkeyopt {OAEP}", b"\xff" * 256, "modulus"),
        ("-sign -pkeyopt rsa_padding_mode:none", bytes(32), "PKCS #1 v1.5 or PSS"),
        ("-sign -pkeyopt digest:sha256", bytes(31), "padding"),
    ):
        done = openssl.attempt("pkeyutl", "-inkey", wrapped, *options.split(), stdin=data)
        assert_refused(done, cause)
    absent = openssl.with_env(ECCP_DEVICE=tmp_path / "absent")
    assert_refused(absent.attempt("dgst", "-sign", wrapped), "absent: No such file")
    assert openssl("pkey", "-check", "-noout", "-in", wrapped) == b"Key is valid\n"
    assert (card.counts() - before).sign == 0
