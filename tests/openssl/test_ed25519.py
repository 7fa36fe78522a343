"""Ed25519 through the provider and the engine. Expected values are `cryptography`'s."""

from dataclasses import replace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization

from tests.openssl.installation import (
    MODULES,
    RELEASE,
    STOCK,
    assert_refused,
    overlapped,
    with_eccp,
)
from tests.openssl.material import Pki, new_key, save_key, save_wrapped_key
from tests.openssl.test_s_server import exchange
from tests.support import wrapping
from tests.support.card import Counts

GENERATE = ("genpkey", "-algorithm", "ED25519")
KEY = new_key("Ed25519")
LIMIT = 4096  # of a wrapped key's message


@pytest.fixture
def card(keyed_card):
    return keyed_card


@pytest.fixture
def provider(card):
    return with_eccp("provider", card.path).sanitized()


@pytest.fixture
def pki(tmp_path):
    return Pki(tmp_path, "Ed25519")


def sign(openssl, key_file, message, *options):
    file = key_file.with_name(f"message-{len(message)}")
    file.write_bytes(message)
    return openssl.attempt("pkeyutl", "-sign", "-rawin", "-in", file, "-inkey", key_file, *options)


def verifies(openssl, key_file, message, signature, *options):
    files = key_file.with_name("signed"), key_file.with_name("signature")
    files[0].write_bytes(message)
    files[1].write_bytes(signature)
    command = ("pkeyutl", "-verify", "-rawin", "-in", files[0], "-sigfile", files[1])
    return openssl.attempt(*command, "-inkey", key_file, *options).returncode == 0


def check_all_operations(openssl, folder):
    text, message = openssl(*GENERATE, "-text"), bytes(100_000)
    assert STOCK("pkey", "-text", stdin=text) == text  # which computes the public key anew
    key = serialization.load_pem_private_key(text, None)
    file = save_key(folder / "key", key)
    assert sign(openssl, file, message).stdout == key.sign(message)
    assert verifies(openssl, file, message, key.sign(message))


def test_generation_signing_and_verification(openssl, card, tmp_path):
    before = card.counts()
    check_all_operations(openssl.sanitized(), tmp_path)
    assert card.counts() - before == Counts(keygen=1, sign=1, verify=1)


def test_raw_keys_and_calls_at_the_edges_of_the_api(openssl, card):
    before = card.counts()
    assert openssl.sanitized().client("ed25519") == STOCK.client("ed25519")
    done = card.counts() - before
    assert done.sign == (2 if RELEASE else 1) and done.verify >= 2


def test_files_read_and_write_as_before(openssl, card, pki):
    key, certificate = pki.server.key_file, pki.server.certificate
    before = card.counts()
    for command in (
        ("pkey", "-in", key, "-text", "-check"),
        ("pkcs8", "-in", key, "-topk8", "-nocrypt", "-outform", "DER"),
        ("x509", "-in", certificate, "-text", "-pubkey"),
    ):
        assert openssl(*command) == STOCK(*command), command
    assert card.counts() - before == Counts()
    for form in (("-outform", "DER"), ("-aes128", "-pass", "pass:word")):
        assert STOCK("pkey", "-passin", "pass:word", "-check", stdin=openssl(*GENERATE, *form))


def test_the_settings_apply(openssl, card, tmp_path):
    before = card.counts()
    for lines in (["curves = P-256, X25519"], ["curves = ed25519", "operations = sign"]):
        check_all_operations(openssl.with_settings(tmp_path / "cnf", *lines), tmp_path)
    assert card.counts() - before == Counts(sign=1)


def test_without_a_card_fallback_decides(module, tmp_path):
    strict, file = with_eccp(module, tmp_path / "absent"), save_key(tmp_path / "key", KEY)
    for done in (strict.attempt(*GENERATE), sign(strict, file, b"a")):
        assert_refused(done, "no card can be reached")
    assert not verifies(strict, file, b"a", KEY.sign(b"a"))

    lenient = strict.with_env(ECCP_FALLBACK="on").sanitized()
    check_all_operations(lenient, tmp_path)
    assert lenient.client("ed25519") == STOCK.client("ed25519")


@pytest.mark.parametrize("is_wrapped", [False, True], ids=["plain", "wrapped"])
def test_requests_certificates_and_cms(provider, card, pki, is_wrapped):
    def cms(openssl):
        signer = ("-signer", pki.server.certificate, "-inkey", pki.server.key_file)
        return openssl.attempt("cms", "-sign", "-md", "sha512", *signer, stdin=b"a")

    has_cms = cms(STOCK).returncode == 0  # only later releases do
    if is_wrapped:
        pki.ca.wrap()
        pki.server.wrap()
    before = card.counts()
    request = provider("req", "-new", "-key", pki.server.key_file, "-subj", "/CN=leaf")
    assert x509.load_pem_x509_csr(request).is_signature_valid
    issuer = ("-CA", pki.ca.certificate, "-CAkey", pki.ca.key_file)
    certificate = x509.load_pem_x509_certificate(provider("x509", "-req", *issuer, stdin=request))
    certificate.verify_directly_issued_by(
        x509.load_pem_x509_certificate(pki.ca.certificate.read_bytes())
    )
    signed = cms(provider)
    assert (signed.returncode == 0) == has_cms
    assert (card.counts() - before).sign == 2 + has_cms
    for verifier in (STOCK, provider) if has_cms else ():
        assert verifier("cms", "-verify", "-CAfile", pki.ca.certificate, stdin=signed.stdout)


def test_tls_with_certificates_on_both_sides(openssl, card, pki):
    before = card.counts()
    exchange(openssl, STOCK, pki, "1.3", "X25519", ["-async"])
    assert card.counts() - before == Counts(sign=1, verify=2, keygen=1, ecdh=1)


def test_a_wrapped_key_signs_up_to_its_limit(provider, card, tmp_path):
    file = save_wrapped_key(tmp_path / "key", KEY)
    unwilling = provider.with_settings(tmp_path / "cnf", "operations = none")
    messages = [b"a", bytes(LIMIT), bytes(LIMIT + 1)]
    before = card.counts()
    *signed, refused = overlapped(lambda message: sign(unwilling, file, message), messages)
    assert [done.stdout for done in signed] == [KEY.sign(message) for message in messages[:2]]
    assert_refused(refused, "it signs at most 4096 bytes, and this message has 4097")
    assert verifies(provider, file, b"a", KEY.sign(b"a"))
    assert card.counts() - before == Counts(sign=2, verify=1)


def test_a_wrapped_key_never_falls_back(provider, tmp_path):
    file, lenient = tmp_path / "key", provider.with_env(ECCP_FALLBACK="on")
    good = wrapping.wrap(KEY)
    file.write_bytes(good.pem())
    assert_refused(sign(lenient.with_env(ECCP_DEVICE=tmp_path / "absent"), file, b"a"), "absent")
    file.write_bytes(replace(good, siv=bytes(len(good.siv))).pem())
    assert_refused(sign(lenient, file, b"a"), "damaged")


def test_genpkey_makes_a_wrapped_key_with_the_provider_only(provider, card, tmp_path):
    file, command = tmp_path / "key", (*GENERATE, "-pkeyopt", "wrapped:1")
    before = card.counts()
    provider(*command, "-out", file)
    blob = wrapping.Blob.parse(file.read_bytes())
    blob.public_key.verify(sign(provider, file, b"a").stdout, b"a")
    assert card.counts() - before == Counts(keygen=1, sign=1)
    if "engine" in MODULES:
        assert_refused(with_eccp("engine", card.path).attempt(*command), "wrapped:1")


if RELEASE:  # OpenSSL 3.0 has only the pure form.

    @pytest.mark.parametrize(
        "settings", ["instance:Ed25519ph", "instance:Ed25519ctx hexcontext-string:01"]
    )
    def test_other_instances_are_openssls(openssl, provider, card, tmp_path, settings):
        options = [word for setting in settings.split() for word in ("-pkeyopt", setting)]
        file, wrapped = save_key(tmp_path / "key", KEY), save_wrapped_key(tmp_path / "blob", KEY)
        before = card.counts()
        signature = sign(STOCK, file, b"a", *options).stdout
        assert sign(openssl, file, b"a", *options).stdout == signature != KEY.sign(b"a")
        assert verifies(openssl, file, b"a", signature, *options)
        assert verifies(provider, wrapped, b"a", signature, *options)
        assert_refused(sign(provider, wrapped, b"a", *options), "only by pure Ed25519")
        assert card.counts() - before == Counts()
        pure = sign(provider, wrapped, b"a", "-pkeyopt", "instance:ed25519")
        assert pure.stdout == KEY.sign(b"a")
