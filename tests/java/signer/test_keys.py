"""Key stores and passphrase files, as users have them."""

from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from tests.java import jdk
from tests.java.identity import ALIAS, PASSPHRASE, make_identity
from tests.java.signer.signing import CSV, SAMPLES, cms_is_valid, sign


def test_software_is_announced_and_a_passphrase_may_come_from_notepad(software, tmp_path):
    identity = make_identity(
        tmp_path, ec.generate_private_key(ec.SECP521R1()), passphrase="clé 钥匙"
    )
    identity.passphrase_file.write_bytes("clé 钥匙\r\n".encode("utf-8-sig"))
    done = sign(identity, SAMPLES / CSV, tmp_path / "out", software)
    assert "Signing in software: no card can be reached" in done.stderr
    assert "0 on the card, 1 in software" in done.stdout
    assert cms_is_valid(tmp_path / "out" / f"{CSV}.p7s", SAMPLES / CSV, identity)


@pytest.mark.parametrize(
    ("passphrase", "options"),
    [
        ("", ""),
        ("", "-keypbe NONE -certpbe NONE"),
        ("", "-keypbe NONE"),
        ("", "-keypbe NONE -certpbe PBE-SHA1-3DES"),
        ("clé", "-keypbe NONE -certpbe NONE"),
        ("clé", "-keypbe NONE -certpbe NONE -nomac"),
    ],
)
def test_a_store_may_lack_a_passphrase_or_encryption(software, tmp_path, passphrase, options):
    identity = make_identity(tmp_path)
    pem = jdk.run(
        "openssl", "pkcs12", "-in", identity.store, "-passin", f"pass:{PASSPHRASE}", "-noenc"
    )
    (tmp_path / "key.pem").write_text(pem.stdout)
    files = ("-in", tmp_path / "key.pem", "-out", identity.store)
    jdk.run(
        "openssl", "pkcs12", "-export", *files, "-passout", f"pass:{passphrase}", *options.split()
    )
    identity.passphrase_file.write_text(passphrase, encoding="utf-8")
    sign(identity, SAMPLES / CSV, tmp_path / "out", software)
    assert cms_is_valid(tmp_path / "out" / f"{CSV}.p7s", SAMPLES / CSV, identity)


def test_one_of_several_keys_must_be_named(software, tmp_path):
    identity = make_identity(tmp_path)
    jdk.run(
        jdk.HOME / "bin/keytool",
        *("-genkeypair", "-keyalg", "EC", "-alias", "mayor", "-dname", "CN=Mayor"),
        *("-keystore", identity.store, "-storepass", PASSPHRASE),
    )
    jdk.run(
        jdk.HOME / "bin/keytool",
        *("-genseckey", "-keyalg", "AES", "-keysize", "128", "-alias", "secret"),
        *("-keystore", identity.store, "-storepass", PASSPHRASE),
    )
    done = sign(identity, SAMPLES / CSV, tmp_path / "out", software, status=2)
    assert f"[{ALIAS}, mayor]" in done.stderr
    done = sign(identity, SAMPLES / CSV, tmp_path / "out", software, "--alias", ALIAS)
    assert len(done.stdout.splitlines()) == 2
    assert cms_is_valid(tmp_path / "out" / f"{CSV}.p7s", SAMPLES / CSV, identity)


def wrong_passphrase(folder, typed="Correct horse"):
    identity = make_identity(folder)
    identity.passphrase_file.write_text(typed)
    return identity


def pem_for_a_store(folder):
    identity = make_identity(folder)
    return replace(identity, store=identity.certificate)


def store_of(folder, content):
    identity = make_identity(folder)
    identity.store.write_bytes(content)
    return identity


def on_a_binary_curve(folder):
    identity = make_identity(folder)
    key, certificate = folder / "key.pem", identity.certificate
    request = ("req", "-x509", "-noenc", "-subj", "/CN=Clerk", "-newkey", "ec")
    files = ("-keyout", key, "-out", certificate)
    jdk.run("openssl", *request, "-pkeyopt", "ec_paramgen_curve:sect283k1", *files)
    files = ("-inkey", key, "-in", certificate, "-out", identity.store)
    jdk.run("openssl", "pkcs12", "-export", *files, "-passout", f"pass:{PASSPHRASE}")
    return identity


def with_ed448(folder):
    key = ("-newkey", "ed448", "-noenc", "-keyout", folder / "key.pem")
    request = jdk.run("openssl", "req", "-x509", "-subj", "/CN=Clerk", *key)
    with (folder / "key.pem").open("a") as pem:
        pem.write(request.stdout)
    return replace(make_identity(folder), store=folder / "key.pem")


UNUSABLE_KEYS = {
    "wrong passphrase for": wrong_passphrase,
    "wrong passphrase": lambda folder: wrong_passphrase(folder, typed=""),
    "holds no private key": pem_for_a_store,
    "does not exist": lambda folder: replace(make_identity(folder), store=folder / "missing.p12"),
    "is Ed448, not EC, RSA or Ed25519": with_ed448,
    "key.p12 cannot be used": on_a_binary_curve,
    "documents cannot be read": lambda folder: replace(
        make_identity(folder), passphrase_file=SAMPLES
    ),
    "is valid only from": lambda folder: make_identity(folder, days_left=-1),
    "may not sign documents": lambda folder: make_identity(folder, usage="key_agreement"),
    "or cut short": lambda folder: store_of(folder, bytes.fromhex("3084 7000 0010 0484 7000 0000")),
    "(.p12, .pfx)": lambda folder: store_of(folder, b"\x30\x80" * 200_000),
}


@pytest.mark.parametrize("message", UNUSABLE_KEYS)
def test_an_unusable_key_is_explained(card, tmp_path, message):
    done = sign(UNUSABLE_KEYS[message](tmp_path), SAMPLES, tmp_path / "out", card.env, status=2)
    (line,) = done.stderr.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("usage", ["digital_signature", "content_commitment"])
def test_either_key_usage_for_signing_will_do(software, tmp_path, usage):
    identity = make_identity(tmp_path, usage=usage)
    sign(identity, SAMPLES / CSV, tmp_path / "out", software)
    assert cms_is_valid(tmp_path / "out" / f"{CSV}.p7s", SAMPLES / CSV, identity)


def test_a_weak_key_signs_with_one_line_of_warning(card, tmp_path):
    identity = make_identity(tmp_path, ec.generate_private_key(ec.SECP192R1()))
    (line,) = sign(identity, SAMPLES, tmp_path / "out", card.env).stderr.splitlines()
    assert "validators call a 192-bit key too weak" in line
    assert cms_is_valid(tmp_path / "out" / f"{CSV}.p7s", SAMPLES / CSV, identity)
