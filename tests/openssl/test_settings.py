"""The keys of openssl.cnf, and what happens without a card."""

import functools
from pathlib import Path

import pytest

from tests.openssl.installation import STOCK, overlapped, with_eccp
from tests.openssl.material import new_key, save_key, verified_messages
from tests.support.card import Counts

GENERATE = ("genpkey", "-algorithm", "EC", "-pkeyopt", "group:P-192")


@pytest.fixture
def configured(module, tmp_path):
    """The shipped file with more lines, and no variables to overrule it."""

    openssl = with_eccp(module).with_env(ECCP_DEVICE=None, ECCP_FALLBACK=None)
    return functools.partial(openssl.with_settings, tmp_path / "openssl.cnf")


def sign_and_verify(openssl, folder, curve):
    key, signature = save_key(folder / curve, new_key(curve)), folder / f"{curve}.signature"
    openssl("dgst", "-sign", key, "-out", signature)
    for verifier in (STOCK, openssl):
        verifier("dgst", "-prverify", key, "-signature", signature)


def test_the_file_chooses_device_operations_and_curves(configured, card, tmp_path):
    lines = (f"devices = {card.path}", "operations = Sign, ECDH", "curves = p192 , secp384r1")
    openssl = configured(*lines, "fallback = OFF", newline="\r\n")
    before = card.counts()
    overlapped(lambda curve: sign_and_verify(openssl, tmp_path, curve), ["P-192", "P-256"])
    openssl(*GENERATE)
    assert card.counts() - before == Counts(sign=1)


def test_variables_overrule_the_file(configured, card, tmp_path):
    openssl = configured(f"devices = {tmp_path}/absent", "fallback = on")
    assert openssl.with_env(ECCP_FALLBACK="off").attempt(*GENERATE).returncode == 1
    before = card.counts()
    openssl.with_env(ECCP_DEVICE=card.path)(*GENERATE)
    assert card.counts() - before == Counts(keygen=1)


def test_two_cards_share_the_load(configured, card, spare_card, tmp_path):
    openssl = configured(f"devices = {card.path} , {spare_card.path}", "fallback = off")
    before = card.counts()
    openssl.client("batch", save_key(tmp_path / "key", new_key("P-192")), 16)
    shares = [(card.counts() - before).sign, spare_card.counts().sign]
    assert sum(shares) == 16
    assert min(shares) >= 4


def test_a_setting_at_the_very_end_of_the_file_takes_effect(openssl, tmp_path):
    path = tmp_path / "openssl.cnf"
    path.write_text(Path(openssl.env["OPENSSL_CONF"]).read_text() + "connect_early = on\n")
    assert openssl.client("threads") == ["1"]
    assert openssl.with_env(OPENSSL_CONF=path).client("threads") == ["2"]


def test_included_by_the_system_file_it_keeps_that_files_defaults(openssl, card, tmp_path):
    system = Path(STOCK("version", "-d").decode().split('"')[1]) / "openssl.cnf"
    path = tmp_path / "openssl.cnf"
    path.write_text(f".include {system}\n.include {openssl.env['OPENSSL_CONF']}\n")
    key = save_key(tmp_path / "key", new_key("P-192"))
    before = card.counts()
    certificate = openssl.with_env(OPENSSL_CONF=path)("req", "-x509", "-subj", "/CN=a", "-key", key)
    assert card.counts() - before == Counts(sign=1)
    assert b"CA:TRUE" in STOCK("x509", "-noout", "-ext", "basicConstraints", stdin=certificate)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("fallback = maybe", "fallback must be on or off, not 'maybe'"),
        ("operations = sign, encrypt", "operations has the unknown name 'encrypt'"),
        ("plain_rsa = on", "plain_rsa must be card or cpu, not 'on'"),
        ("curves = RSA-2048", "curves has the unknown name 'RSA-2048'"),
        ("curves = P-256 P-384", "curves has the unknown name 'P-256 P-384'"),
    ],
)
def test_a_bad_value_is_named(configured, line, complaint):
    for command in (GENERATE, ["ciphers"]):
        done = configured(line).attempt(*command)
        assert done.returncode != 0
        assert complaint in done.stderr.decode()


@pytest.mark.parametrize("key", ["fallbak", "Fallback"])
def test_a_misspelt_key_is_named(configured, key):
    done = configured(f"{key} = off").sanitized().attempt(*GENERATE)
    assert done.returncode == 1
    assert key in done.stderr.decode()


def test_without_a_card_the_same_calls_succeed_in_software(configured, tmp_path):
    openssl = configured(f"devices = {tmp_path}/absent").sanitized()
    sign_and_verify(openssl, tmp_path, "P-521")
    assert STOCK("pkey", "-check", "-noout", stdin=openssl(*GENERATE)) == b"Key is valid\n"
    key = new_key("P-192")
    keys = save_key(tmp_path / "key", key), tmp_path / "P-521"
    assert openssl.client("odd_calls", *keys) == STOCK.client("odd_calls", *keys)
    assert len(verified_messages(openssl.client("forks", keys[0]), lambda _: key)) == 6


def test_with_fallback_off_the_error_stack_names_the_cause(configured, pki, tmp_path):
    openssl = configured(f"devices = {tmp_path}/absent", "fallback = off")
    peer = tmp_path / "peer"
    STOCK("pkey", "-in", pki.client.key_file, "-pubout", "-out", peer)
    for command in (
        GENERATE,
        ("dgst", "-sign", pki.server.key_file),
        ("verify", "-CAfile", pki.ca.certificate, pki.server.certificate),
        ("pkeyutl", "-derive", "-inkey", pki.server.key_file, "-peerkey", peer),
    ):
        done = openssl.attempt(*command)
        assert done.returncode > 0
        assert f"no card can be reached: {tmp_path}/absent: No such file" in done.stderr.decode()
