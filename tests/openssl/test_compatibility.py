"""Loading eccp changes nothing but where the arithmetic runs."""

import pytest

from tests.openssl.installation import RELEASE, STOCK, overlapped, with_eccp
from tests.openssl.material import new_key, save_key
from tests.support.card import Counts

MESSAGE = b"none of the card's business"

OTHER_KEYS = {
    "rsa": ["RSA", "-pkeyopt", "bits:2048"],
    "prime": ["EC", "-pkeyopt", "group:prime239v1"],
    "binary": ["EC", "-pkeyopt", "group:sect283k1"],
    "explicit": ["EC", "-pkeyopt", "group:P-256", "-pkeyopt", "encoding:explicit"],
    "ed448": ["ED448"],
}
KEY_FORMS = [[], ["-conv_form", "compressed"], ["-param_enc", "explicit"], ["-no_public"]]
CONVERSIONS = [
    ["pkey", "-text"],
    ["pkey", "-pubout"],
    ["pkey", "-traditional"],
    ["pkey", "-ec_conv_form", "compressed"],
    ["ec", "-outform", "DER"],
    ["ec", "-param_out"],
    ["pkcs8", "-topk8", "-nocrypt"],
]


@pytest.mark.parametrize("kind", OTHER_KEYS)
def test_other_keys_work_and_never_reach_the_card(openssl, card, tmp_path, kind):
    key, signature = tmp_path / "key", tmp_path / "signature"
    message = tmp_path / "message"
    message.write_bytes(MESSAGE)
    openssl = openssl.sanitized()
    before = card.counts()
    openssl("genpkey", "-algorithm", *OTHER_KEYS[kind], "-out", key)
    assert (b"Generator" in STOCK("pkey", "-in", key, "-text")) == (kind == "explicit")
    common = ("pkeyutl", "-rawin", "-in", message, "-inkey", key)
    openssl(*common, "-sign", "-out", signature)
    for verifier in (STOCK, openssl):
        verifier(*common, "-verify", "-sigfile", signature)
    if OTHER_KEYS[kind][0] == "EC":
        peer = tmp_path / "peer"
        STOCK("pkey", "-in", key, "-pubout", "-out", peer)
        derive = ("pkeyutl", "-derive", "-inkey", key, "-peerkey", peer)
        assert openssl(*derive) == STOCK(*derive)
    assert card.counts() - before == Counts()


@pytest.mark.parametrize("form", KEY_FORMS, ids=lambda form: "".join(form) or "plain")
def test_key_files_convert_to_the_same_bytes(openssl, tmp_path, form):
    key = tmp_path / "key"
    STOCK("ec", "-in", save_key(tmp_path / "original", new_key("P-256")), *form, "-out", key)
    for conversion in CONVERSIONS:
        assert openssl(*conversion, "-in", key) == STOCK(*conversion, "-in", key), conversion


@pytest.mark.parametrize(
    "command",
    [
        "ecparam -name prime256v1 -text",
        "ecparam -name secp384r1 -param_enc explicit -conv_form compressed",
        "genpkey -genparam -algorithm EC -pkeyopt group:P-521",
    ],
)
def test_parameters_are_the_same_bytes(openssl, command):
    assert openssl(*command.split()) == STOCK(*command.split())


def test_generated_keys_have_the_same_shape(openssl, tmp_path):
    parameters = tmp_path / "parameters"
    STOCK("ecparam", "-name", "prime192v1", "-out", parameters)
    commands = [
        "ecparam -name prime192v1 -genkey",
        "ecparam -name prime192v1 -genkey -conv_form compressed",
        "genpkey -algorithm EC -pkeyopt group:P-192 -pkeyopt point-format:compressed",
        f"genpkey -paramfile {parameters}",
    ]

    def size(maker, command):
        return len(maker(*command.split(), "-outform", "DER"))

    ours = overlapped(lambda command: size(openssl, command), commands)
    assert ours == [size(STOCK, command) for command in commands]


@pytest.mark.parametrize("form", [[], ["-outform", "DER"], ["-aes128", "-pass", "pass:word"]])
def test_an_ec_key_on_the_sm2_curve_can_be_written(openssl, form):
    command = ("genpkey", "-algorithm", "EC", "-pkeyopt", "ec_paramgen_curve:SM2", *form)
    keys = [maker(*command) for maker in (openssl.sanitized(), STOCK)]
    assert len(keys[0]) == len(keys[1])
    text = STOCK("pkey", "-passin", "pass:word", "-check", "-text", stdin=keys[0])
    assert b"ASN1 OID: SM2" in text


def test_key_checks(openssl, module, tmp_path):
    """OpenSSL has no private check for an EC_KEY whose method is an engine's."""
    key = save_key(tmp_path / "key", new_key("P-256"))
    assert STOCK.client("key_checks", key) == ["1 1", "1 1"]
    assert openssl.client("key_checks", key) == ["1 1", "1 -2" if module == "engine" else "1 1"]


@pytest.mark.parametrize("kind", ["P-256", "RSA-2048"])
def test_a_context_starts_again_without_its_key(module, kind, tmp_path):
    settings = {"ECCP_FALLBACK": "on", "ECCP_PLAIN_RSA": "card"}
    openssl = with_eccp(module, tmp_path / "absent").with_env(**settings).sanitized()
    key = save_key(tmp_path / "key", new_key(kind))
    assert openssl.client("restarts", key) == STOCK.client("restarts", key)


def test_calls_at_the_edges_of_the_api_give_the_same_results(openssl, card, tmp_path):
    keys = [save_key(tmp_path / curve, new_key(curve)) for curve in ("P-192", "P-224")]
    before = card.counts()
    assert openssl.sanitized().client("odd_calls", *keys) == STOCK.client("odd_calls", *keys)
    done = card.counts() - before
    assert (done.sign, done.ecdh) == (1, 2)
    assert done.verify >= 2


def test_generated_keys_answer_every_call_as_openssls_own_do(openssl, card, tmp_path):
    key = save_key(tmp_path / "key", new_key("P-192"))
    before = card.counts()
    assert openssl.sanitized().client("new_keys", key) == STOCK.client("new_keys", key)
    assert card.counts() - before == Counts(sign=1, verify=1, keygen=2, ecdh=4)


if RELEASE:  # OpenSSL 3.0 has no such option.

    def test_a_deterministic_signature_is_openssls_own(openssl, tmp_path):
        key = save_key(tmp_path / "key", new_key("P-256"))
        command = ("dgst", "-sha256", "-sign", key, "-sigopt", "nonce-type:1")
        assert openssl(*command, stdin=MESSAGE) == STOCK(*command, stdin=MESSAGE)
