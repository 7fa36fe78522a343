"""Reading and writing wrapped keys, which needs no card. Under ASan."""

import codecs
import functools
import itertools

import pytest
from asn1crypto import pem

from gateware.contract.curves import CURVES
from gateware.contract.wrapping import Use
from tests.openssl.installation import STOCK, with_eccp
from tests.openssl.material import new_key, private_bytes, save_public_key, save_wrapped_key
from tests.support import wrapping

KINDS = ["P-256", "X25519", "Ed25519", "RSA-2048"]
DAMAGED = b"the wrapped key is damaged"

any_key = functools.cache(new_key)


@pytest.fixture
def openssl(tmp_path):
    return with_eccp("provider", tmp_path / "no card").sanitized()


def public_pem(key, folder):
    return save_public_key(folder / "public", key).read_bytes()


def test_the_public_key_on_every_curve(openssl, tmp_path):
    for curve in CURVES:
        key = new_key(curve.name)
        file = save_wrapped_key(tmp_path / "key", key)
        assert openssl("pkey", "-in", file, "-pubout") == public_pem(key, tmp_path), curve.name


def commented_out(text):
    return b"".join(b"# " + line for line in text.splitlines(keepends=True))


def test_files_as_users_save_them(openssl, pki, tmp_path):
    """`pkey` reads through OSSL_STORE, and the client with PEM_read_bio_PrivateKey()."""
    key, other = pki.server.key, pki.client.key
    ours, chain = wrapping.wrap(key).pem(), pki.server.certificate.read_bytes()
    files = {
        "CRLF": ours.replace(b"\n", b"\r\n"),
        "BOM": codecs.BOM_UTF8 + ours,
        "no last newline": ours.rstrip(),
        "text around": b"Our key\n\n" + ours + b"\nThe end\n",
        "after certificates": chain + pki.ca.certificate.read_bytes() + ours,
        "before a certificate": ours + chain,
        "after parameters": STOCK("ecparam", "-name", "prime256v1") + ours,
        "after an unknown block": pem.armor("ECCP SOMETHING", bytes(99)) + ours,
        "after a comment with an old key": commented_out(private_bytes(other)) + ours,
        "before another wrapped key": ours + wrapping.wrap(other).pem(),
        "before a plain key": ours + private_bytes(other),
        "plain, before a wrapped key": private_bytes(key) + wrapping.wrap(other).pem(),
        "plain, after a comment": commented_out(wrapping.wrap(other).pem()) + private_bytes(key),
    }
    expected, file = public_pem(key, tmp_path), tmp_path / "key"
    for name, text in files.items():
        file.write_bytes(text)
        assert openssl("pkey", "-in", file, "-pubout") == expected, name
        assert openssl.client("public_key", file) == expected.decode().splitlines(), name
    assert openssl("pkey", "-pubout", stdin=chain + ours) == expected
    assert openssl("x509", stdin=ours + chain) == chain


@pytest.mark.parametrize("curve", KINDS)
def test_der(openssl, curve, tmp_path):
    key, file = any_key(curve), tmp_path / "key"
    file.write_bytes(wrapping.wrap(key).der())
    assert openssl("pkey", "-inform", "DER", "-in", file, "-pubout") == public_pem(key, tmp_path)


@pytest.mark.parametrize("curve", ["Ed25519", "RSA-2048"])
def test_a_program_cannot_take_the_private_half(openssl, curve, tmp_path):
    file, key = tmp_path / "key", any_key(curve)
    expected = public_pem(key, tmp_path).decode().splitlines()
    assert openssl.client("wrapped_signer", save_wrapped_key(file, key)) == expected


@pytest.mark.parametrize("curve", ["P-256", "RSA-2048"])
def test_without_the_setting_only_plain_keys_are_read(openssl, curve, tmp_path):
    openssl = openssl.with_settings(tmp_path / "cnf", "read_wrapped_keys = off")
    key, plain = any_key(curve), private_bytes(any_key(curve))
    assert openssl("pkey", "-pubout", stdin=plain) == public_pem(key, tmp_path)
    assert openssl.attempt("pkey", "-pubout", stdin=wrapping.wrap(key).pem()).returncode == 1
    assert b"eccp" not in openssl("list", "-decoders")
    assert b"eccp RSA" not in openssl("list", "-key-managers")


def test_a_damaged_file_is_called_so(openssl, tmp_path):
    blob = wrapping.wrap(new_key("P-256"))
    lines, der = blob.pem().splitlines(keepends=True), blob.der()
    for text in (
        b"".join(lines[:-1]),
        b"".join(lines[:2] + lines[3:]),
        b"".join([*lines[:2], b"?" + lines[2][1:], *lines[3:]]),
        pem.armor("ECCP WRAPPED KEY", der.replace(blob.siv, bytes(len(blob.siv)))),
    ):
        done = openssl.attempt("pkey", "-pubout", stdin=text)
        assert (done.returncode, done.stdout) == (1, b"") and DAMAGED in done.stderr


@pytest.mark.parametrize("curve", KINDS)
def test_text(openssl, curve, tmp_path):
    key, uses = any_key(curve), Use.DERIVE if curve == "X25519" else Use.SIGN
    blob = wrapping.wrap(key, uses)
    public = STOCK("pkey", "-pubin", "-text", "-noout", stdin=public_pem(key, tmp_path))
    ours = f"Wrapped Private-Key:\nuses: {uses.name.lower()}\nwrapping key: {blob.key_id.hex()}\n"
    assert openssl("pkey", "-text", "-noout", stdin=blob.pem()) == ours.encode() + public


@pytest.mark.parametrize(
    ("curve", "command"),
    [
        *((kind, "pkey") for kind in KINDS),
        ("P-256", "ec"),
        ("RSA-2048", "rsa"),
        ("RSA-2048", "rsa -traditional"),
    ],
)
def test_pem_is_written_as_it_was_read(openssl, curve, command):
    text = wrapping.wrap(any_key(curve)).pem()
    assert openssl(*command.split(), stdin=text) == text


OTHER_FORMS = [
    "pkey -outform DER -in KEY",
    "pkey -aes256 -passout pass:word -in KEY",
    "pkcs8 -topk8 -nocrypt -in KEY",
    "pkcs12 -export -nocerts -passout pass:word -inkey KEY",
]
FORMS_OF_ONE_KIND = [
    ("P-256", "pkey -traditional -in KEY"),
    ("P-256", "ec -aes256 -passout pass:word -in KEY"),
    ("P-256", "ec -outform DER -in KEY"),
    ("RSA-2048", "pkey -traditional -in KEY"),
    ("RSA-2048", "rsa -outform DER -in KEY"),
    ("RSA-2048", "rsa -outform MSBLOB -in KEY"),
]


@pytest.mark.parametrize(
    ("curve", "command"),
    [*itertools.product(["P-256", "Ed25519", "RSA-2048"], OTHER_FORMS), *FORMS_OF_ONE_KIND],
)
def test_no_other_form_is_written(openssl, curve, command, tmp_path):
    key, output = save_wrapped_key(tmp_path / "key", any_key(curve)), tmp_path / "output"
    done = openssl.attempt(*command.replace("KEY", str(key)).split(), "-out", output)
    assert done.returncode == 1 and b"never leaves the card" in done.stderr
    assert not output.exists() or output.read_bytes() == b""
