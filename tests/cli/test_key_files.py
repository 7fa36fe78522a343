"""Keys in the forms in which people have them."""

import os
import pty
import re
import subprocess
import termios
import time
import tty
from pathlib import Path

import pytest

from tests.cli.user import ECCP
from tests.java import jdk
from tests.support.card import PATIENCE_SECONDS

PASSPHRASE = "grüne Äpfel"
CERTIFICATE = "req -x509 -key key.pem -subj /CN=test"
LOCKED = f"-passout 'pass:{PASSPHRASE}'"


def converted(line):
    return lambda user: user.openssl(line)


def edited(edit):
    return lambda user: edit(Path("key.pem").read_bytes())


def after(line):
    return lambda user: user.openssl(line) + Path("key.pem").read_bytes()


PRIVATE_FORMS = {
    "SEC 1 PEM": converted("ec -in key.pem"),
    "SEC 1 DER": converted("ec -in key.pem -outform DER"),
    "PKCS#8 DER": converted("pkcs8 -topk8 -nocrypt -in key.pem -outform DER"),
    "no public key": converted("ec -in key.pem -no_public"),
    "explicit parameters": converted("ec -in key.pem -param_enc explicit"),
    "text above": converted("ec -in key.pem -text"),
    "parameters first": after("ecparam -name prime256v1"),
    "certificate first": after(CERTIFICATE),
    "200 certificates first": lambda user: (
        200 * user.openssl(CERTIFICATE) + Path("key.pem").read_bytes()
    ),
    "DER certificate first": lambda user: (
        user.openssl(f"{CERTIFICATE} -outform DER") + user.openssl("ec -in key.pem -outform DER")
    ),
    "saved on Windows": edited(lambda pem: b"\xef\xbb\xbf" + pem.replace(b"\n", b"\r\n").rstrip()),
    "encrypted PKCS#8 PEM": converted(f"pkcs8 -topk8 -in key.pem {LOCKED}"),
    "encrypted PKCS#8 DER": converted(f"pkcs8 -topk8 -in key.pem -outform DER {LOCKED}"),
    "encrypted SEC 1": converted(f"ec -in key.pem -aes128 {LOCKED}"),
    "scrypt": converted(f"pkcs8 -topk8 -scrypt -in key.pem {LOCKED}"),
    "PKCS#12 with no passphrase": converted(
        "pkcs12 -export -nocerts -inkey key.pem -passout pass:"
    ),
    "PKCS#12 with no MAC": converted(f"pkcs12 -export -nocerts -nomac -inkey key.pem {LOCKED}"),
    "PKCS#12 in the clear": converted(
        f"pkcs12 -export -nocerts -keypbe NONE -inkey key.pem {LOCKED}"
    ),
    "PKCS#12": converted(f"pkcs12 -export -nocerts -inkey key.pem {LOCKED}"),
}

PUBLIC_FORMS = {
    "DER": "pkey -in key.pem -pubout -outform DER",
    "compressed": "ec -in key.pem -pubout -conv_form compressed",
    "certificate": f"{CERTIFICATE} -text",
    "DER certificate": f"{CERTIFICATE} -outform DER",
}


@pytest.mark.parametrize("form", PRIVATE_FORMS)
def test_a_private_key_signs_and_is_never_overwritten(user, form):
    Path("form").write_bytes(PRIVATE_FORMS[form](user))
    Path("passphrase").write_bytes(f"{PASSPHRASE}\r\n".encode())
    user.eccp("sign --key form --passphrase-file passphrase --out sig message")
    assert user.openssl_accepts()
    user.fails("sign --key key.pem --out form message", "holds a private key")


@pytest.mark.parametrize("form", PUBLIC_FORMS)
def test_a_public_key_verifies(user, form):
    Path("form").write_bytes(user.openssl(PUBLIC_FORMS[form]))
    user.openssl("dgst -sign key.pem -out sig message")
    assert user.eccp("verify --key form --signature sig message") == b"Verified OK\n"


EC_ONLY = ("SEC 1", "no public key", "parameters", "text above", "DER certificate first")
FORMS_OF_ANY_KEY = {
    name: form for name, form in PRIVATE_FORMS.items() if not any(w in name for w in EC_ONLY)
}
PKCS1_FORMS = {
    "PKCS#1 PEM": converted("rsa -in key.pem -traditional -text"),
    "PKCS#1 DER": converted("rsa -in key.pem -traditional -outform DER"),
    "encrypted PKCS#1": converted(f"rsa -in key.pem -traditional -aes128 {LOCKED}"),
}
PKCS1_PUBLIC_FORMS = [f"rsa -in key.pem -RSAPublicKey_out -outform {f}" for f in ("PEM", "DER")]


@pytest.mark.parametrize(
    ("algorithm", "signing", "more_private", "more_public"),
    [
        ("ED25519", "pkeyutl -sign -rawin -inkey key.pem -in message", {}, []),
        ("RSA", "dgst -sign key.pem message", PKCS1_FORMS, PKCS1_PUBLIC_FORMS),
    ],
    ids=["Ed25519", "RSA"],
)
def test_other_algorithms_come_in_the_same_forms(
    user, algorithm, signing, more_private, more_public
):
    user.generate(algorithm)
    user.env["WORDS"] = PASSPHRASE
    signature = user.openssl(signing)
    for name, form in (FORMS_OF_ANY_KEY | more_private).items():
        Path("form").write_bytes(form(user))
        assert user.eccp("sign --key form --passphrase-env WORDS --out - message") == signature, (
            name
        )
    for line in [*(form for form in PUBLIC_FORMS.values() if "-conv" not in form), *more_public]:
        Path("form").write_bytes(user.openssl(line))
        user.eccp("verify --key form --signature - message", stdin=signature)
        user.fails("sign --key form --out sig message", "a private key is needed")


@pytest.mark.parametrize("contents", ["-nokeys", "-inkey key.pem", "-inkey key.pem -legacy"])
def test_a_pkcs12_file_verifies(user, contents):
    user.openssl(f"{CERTIFICATE} -out certificate")
    user.openssl(f"pkcs12 -export -in certificate {contents} -out form {LOCKED}")
    user.openssl("dgst -sign key.pem -out sig message")
    user.env["WORDS"] = PASSPHRASE
    user.eccp("verify --key form --passphrase-env WORDS --signature sig message")


def test_a_new_key_is_encrypted_at_owasps_cost_and_java_reads_it(user):
    user.env["WORDS"] = "correct horse"  # Java 17 takes only ASCII
    user.eccp("keygen --out locked --passphrase-env WORDS")
    fields = re.findall(r"prim: .*:(.*)", user.openssl("asn1parse -in locked").decode())
    scheme, function, salt, iterations, mac, *_ = fields
    assert (scheme, function, mac) == ("PBES2", "PBKDF2", "hmacWithSHA256")
    assert (len(bytes.fromhex(salt)), int(iterations, 16)) == (16, 600_000)

    plain = user.openssl("pkcs8 -topk8 -nocrypt -in locked -passin env:WORDS -outform DER")
    read = jdk.java("eccp.tests.ReadEncryptedKey", "locked", user.env["WORDS"], env=user.env)
    assert bytes.fromhex(read) == plain


def test_a_new_key_can_be_encrypted(user):
    user.env["WORDS"] = PASSPHRASE
    user.eccp("keygen --out locked --pubout public.pem --passphrase-env WORDS")
    assert (
        user.openssl("pkey -in locked -passin env:WORDS -pubout") == Path("public.pem").read_bytes()
    )

    user.fails("sign --key locked --out sig message", "is encrypted")
    user.fails("sign --key locked --passphrase-file - --out sig message", "wrong", stdin=b"no\n")


def test_a_byte_order_mark_is_no_part_of_the_passphrase(user):
    Path("passphrase").write_text(f"{PASSPHRASE}\r\n", encoding="utf-8-sig")
    user.eccp("keygen --out locked --passphrase-file passphrase")
    assert b"PUBLIC KEY" in user.openssl(f"pkey -in locked -passin 'pass:{PASSPHRASE}' -pubout")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_files_in_utf16_are_neither_cut_short_nor_overwritten(user, encoding):
    Path("passphrase").write_text(PASSPHRASE, encoding=encoding)
    user.fails("keygen --out locked --passphrase-file passphrase", "save the passphrase as UTF-8")
    Path("form").write_text(Path("key.pem").read_text(), encoding=encoding)
    user.fails("sign --key key.pem --out form message", "holds a private key")


@pytest.mark.parametrize("form", ["DER", "PVK -pvk-none", "MSBLOB"])
def test_a_private_key_of_another_type_is_not_overwritten(user, form):
    user.openssl("genrsa -out rsa.pem 1024")
    user.openssl(f"rsa -in rsa.pem -traditional -outform {form} -out form")
    user.fails("sign --key key.pem --out form message", "holds a private key")


def test_a_legacy_cipher_is_named_as_a_cause(user):
    rc2 = "-legacy -keypbe PBE-SHA1-RC2-40"
    user.openssl(f"pkcs12 -export {rc2} -nocerts -inkey key.pem -out form {LOCKED}")
    user.env["WORDS"] = PASSPHRASE
    user.fails("sign --key form --passphrase-env WORDS --out sig message", "legacy")


def test_the_passphrase_is_asked_for_on_the_terminal_without_echo(user):
    user.openssl(f"pkcs8 -topk8 -in key.pem -out locked {LOCKED}")
    screen, terminal = pty.openpty()
    command = ["setsid", "--ctty", "--wait", ECCP, "sign", "--key=locked", "--out=sig", "message"]
    with subprocess.Popen(command, stdin=terminal, stderr=terminal, env=user.env) as process:
        os.close(terminal)
        shown = b""
        while b"Passphrase" not in shown:
            shown += os.read(screen, 1024)
        # OpenSSL turns the echo off just after its prompt, sooner than a person can type.
        deadline = time.monotonic() + PATIENCE_SECONDS
        while termios.tcgetattr(screen)[tty.LFLAG] & termios.ECHO and time.monotonic() < deadline:
            time.sleep(0.01)
        os.write(screen, f"{PASSPHRASE}\n".encode())
        assert process.wait(PATIENCE_SECONDS) == 0
    shown += os.read(screen, 1024)
    os.close(screen)
    assert PASSPHRASE.encode() not in shown
    assert user.openssl_accepts()


@pytest.mark.parametrize("line", ["keygen", "derive --key key.pem --peer public.pem"])
def test_a_secret_that_the_shell_redirects_is_private(user, line):
    user.eccp(f"-c 'umask 022; {ECCP} {line} --out - > secret'", program="sh")
    assert Path("secret").stat().st_mode & 0o777 == 0o600
