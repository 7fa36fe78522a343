"""Plain RSA keys, and the setting that sends them to the card.

The simulated card takes seconds for one operation, so most of this runs on libeccp's fallback.
"""

import hashlib

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding

from tests.openssl.installation import MODULES, STOCK, assert_refused, including, with_eccp
from tests.openssl.material import Identity, new_key, save_key
from tests.openssl.test_s_server import VERSIONS, exchange

KEY = new_key("RSA-2048")
MESSAGE = b"a message for the card"
NO_CARD = "no card can be reached"

PSS = "rsa_padding_mode:pss"
OAEP = "rsa_padding_mode:oaep"
# Each is the options of `dgst`, and the padding and hash that `cryptography` verifies with.
SIGNATURES = [
    ("-sha256", padding.PKCS1v15(), hashes.SHA256()),
    ("-sha1", padding.PKCS1v15(), hashes.SHA1()),
    ("-sha3-384", padding.PKCS1v15(), hashes.SHA3_384()),
    (
        f"-sha256 -sigopt {PSS} -sigopt rsa_pss_saltlen:digest",
        padding.PSS(padding.MGF1(hashes.SHA256()), 32),
        hashes.SHA256(),
    ),
    (
        f"-sha512 -sigopt {PSS} -sigopt rsa_pss_saltlen:max",
        padding.PSS(padding.MGF1(hashes.SHA512()), 256 - 64 - 2),
        hashes.SHA512(),
    ),
    (
        f"-sha384 -sigopt {PSS} -sigopt rsa_pss_saltlen:7 -sigopt rsa_mgf1_md:sha1",
        padding.PSS(padding.MGF1(hashes.SHA1()), 7),
        hashes.SHA384(),
    ),
]
# Each is the settings of `pkeyutl`, and the padding that `cryptography` encrypts with.
ENCRYPTIONS = [
    (OAEP, padding.OAEP(padding.MGF1(hashes.SHA1()), hashes.SHA1(), None)),
    (
        f"{OAEP} rsa_oaep_md:sha256 rsa_mgf1_md:sha384 rsa_oaep_label:0102",
        padding.OAEP(padding.MGF1(hashes.SHA384()), hashes.SHA256(), b"\1\2"),
    ),
]


def pkeyopts(settings):
    return [word for setting in settings.split() for word in ("-pkeyopt", setting)]


def check_signature(openssl, key_file, options, scheme, hash_function):
    signature = openssl("dgst", "-sign", key_file, *options.split(), stdin=MESSAGE)
    KEY.public_key().verify(signature, MESSAGE, scheme, hash_function)


def check_decryption(openssl, key_file, settings, scheme):
    command = ("pkeyutl", "-decrypt", "-inkey", key_file, *pkeyopts(settings))
    assert openssl(*command, stdin=KEY.public_key().encrypt(MESSAGE, scheme)) == MESSAGE


@pytest.fixture
def key_file(tmp_path):
    return save_key(tmp_path / "key", KEY)


@pytest.fixture
def unset(module, tmp_path):
    """With no card and no fallback: whatever is sent to the card fails."""
    return with_eccp(module, tmp_path / "absent")


@pytest.fixture
def strict(unset, tmp_path):
    return unset.with_settings(tmp_path / "cnf", "plain_rsa = card")


@pytest.fixture
def lenient(strict):
    return strict.with_env(ECCP_FALLBACK="on").sanitized()


def test_only_the_setting_brings_plain_keys_to_our_code(unset, strict, module, key_file, tmp_path):
    ours = "eccp" if module == "provider" else "eccp-engine"
    after_system = including(unset, tmp_path / "both", ".include /etc/ssl/openssl.cnf")
    for openssl in (unset, after_system, strict.with_env(ECCP_PLAIN_RSA="cpu")):
        assert openssl.client("rsa_providers", key_file) == ["default"] * 3
    for openssl in (strict, unset.with_env(ECCP_PLAIN_RSA="card")):
        assert openssl.client("rsa_providers", key_file) == ["default", ours, ours]


def test_plain_keys_need_no_wrapped_ones(strict, key_file, tmp_path):
    openssl = strict.with_settings(tmp_path / "more", "read_wrapped_keys = off")
    assert_refused(openssl.attempt("dgst", "-sign", key_file), NO_CARD)


def test_operations_applies_and_curves_does_not(strict, key_file, tmp_path):
    sign = ("dgst", "-sign", key_file)
    strict.with_settings(tmp_path / "one", "operations = verify")(*sign)
    assert_refused(strict.with_settings(tmp_path / "two", "curves = none").attempt(*sign), NO_CARD)


def test_signatures_and_oaep_go_by_libeccp(strict, lenient, key_file):
    for options, *rest in SIGNATURES:
        assert_refused(strict.attempt("dgst", "-sign", key_file, *options.split()), NO_CARD)
        check_signature(lenient, key_file, options, *rest)
    for settings, scheme in ENCRYPTIONS:
        command = ("pkeyutl", "-decrypt", "-inkey", key_file, *pkeyopts(settings))
        assert_refused(strict.attempt(*command, stdin=bytes(256)), NO_CARD)
        check_decryption(lenient, key_file, settings, scheme)


def test_pss_has_openssls_salt_by_default(lenient, key_file):
    """It differs between releases, and the certificate states it."""
    file = key_file.with_name("certificate")
    lenient("req", "-x509", "-key", key_file, "-subj", "/CN=a", "-sigopt", PSS, "-out", file)
    STOCK("verify", "-check_ss_sig", "-CAfile", file, file)


def test_calls_at_the_edges_of_the_api(lenient, key_file):
    assert lenient.client("rsa", key_file) == STOCK.client("rsa", key_file)


def test_other_operations_stay_with_openssl(strict, key_file, tmp_path):
    digest = hashlib.sha256(MESSAGE).digest()
    signature = KEY.sign(MESSAGE, padding.PKCS1v15(), hashes.SHA256())
    (tmp_path / "signature").write_bytes(signature)
    block = bytes(1) + bytes(range(255))
    for options, data in (
        (("-sign", *pkeyopts("rsa_padding_mode:x931 digest:sha256")), digest),
        (("-sign", *pkeyopts("digest:sha256")), digest[1:]),
        (("-verify", "-sigfile", tmp_path / "signature", *pkeyopts("digest:sha256")), digest),
        (("-verifyrecover",), signature),
        (("-encrypt", *pkeyopts("rsa_padding_mode:none")), block),
        (("-decrypt", *pkeyopts("rsa_padding_mode:none")), block),
        (("-decrypt",), KEY.public_key().encrypt(MESSAGE, padding.PKCS1v15())),
        (("-decrypt", *pkeyopts(OAEP)), b"\xff" * 256),
    ):
        command = ("pkeyutl", "-inkey", key_file, *options)
        ours, theirs = (each.attempt(*command, stdin=data) for each in (strict, STOCK))
        assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout), options
        assert NO_CARD.encode() not in ours.stderr


def test_a_wrong_padding_is_refused_in_openssls_words(lenient, key_file):
    done = lenient.attempt("pkeyutl", "-decrypt", "-inkey", key_file, *pkeyopts(OAEP), stdin=b"ab")
    assert_refused(done, "oaep decoding error")


@pytest.mark.parametrize(
    "kind",
    [
        "RSA -pkeyopt bits:1024",
        "RSA -pkeyopt bits:2048 -pkeyopt primes:3",
        "RSA -pkeyopt bits:2048 -pkeyopt e:3",
        "RSA-PSS -pkeyopt bits:2048",
    ],
)
def test_other_keys_stay_with_openssl(tmp_path, kind):
    file, signature = tmp_path / "key", tmp_path / "signature"
    each = [with_eccp(m, tmp_path / "absent").with_env(ECCP_PLAIN_RSA="card") for m in MODULES]
    each[0]("genpkey", "-algorithm", *kind.split(), "-out", file)
    for openssl in each:
        openssl("dgst", "-sign", file, "-out", signature)
        for verifier in (STOCK, openssl):
            verifier("dgst", "-prverify", file, "-signature", signature)


def test_the_hashes_of_the_legacy_provider_work(strict, key_file):
    command = ("dgst", "-provider", "legacy", "-provider", "default", "-md4", "-sign", key_file)
    assert strict(*command) == STOCK(*command)


def test_keys_work_even_if_openssl_takes_our_key_management(key_file, tmp_path):
    """As it does if eccp is loaded before the default provider."""
    openssl = with_eccp("provider", tmp_path / "absent").with_env(OPENSSL_CONF="/dev/null")
    first = ("-provider", "eccp", "-provider", "default", "-propquery", "?provider=eccp-rsa")
    for form in ((), ("-outform", "DER"), ("-text",)):
        new = ("-algorithm", "RSA", "-pkeyopt", "bits:1024", *form)
        assert STOCK("pkey", "-check", stdin=openssl.sanitized()("genpkey", *first, *new))
    assert openssl("dgst", *first, "-sign", key_file) == STOCK("dgst", "-sign", key_file)


def test_tls_also_with_rsa_key_exchange(lenient, pki, tmp_path):
    pki.server = Identity(tmp_path, "rsa", KEY, pki.ca)
    for version in VERSIONS:
        exchange(lenient, STOCK, pki, version, "P-256")
    exchange(lenient, STOCK, pki, "1.2", "P-256", ["-cipher", "kRSA"])
