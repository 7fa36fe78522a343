"""A mistake gets one line that names its cause, exit status 2, and no new or changed file."""

import os
import resource
from pathlib import Path

import pytest

from tests.cli.user import ECCP

SIGN = "sign --key key.pem --out sig"
MISTAKES = {
    "": "a command is needed",
    "sing": "unknown command 'sing'",
    "list --frobnicate": "unknown option '--frobnicate'",
    "list extra": "unexpected argument 'extra'",
    "sign -key key.pem": "unknown option '-key'",
    "sign --key": "--key needs a value",
    "sign --key key.pem message": "needs --out",
    SIGN: "needs a FILE",
    f"{SIGN} --key key.pem message": "given twice",
    f"{SIGN} absent": "absent: No such file",
    f"{SIGN} 'two\nlines, größer'": "two?lines, größer: No such file",
    f"{SIGN} .": "Is a directory",
    f"{SIGN} --hash sha265 message": "unknown hash 'sha265'",
    f"{SIGN} --hash md5 message": "cannot be used with ECDSA",
    f"{SIGN} --hash sha3-256 --deterministic message": "--deterministic takes",
    f"{SIGN} --hash sha256 --prehashed message": "32 raw bytes",
    f"{SIGN} --prehashed key.pem": "is not a digest",
    f"{SIGN} --prehashed /dev/null": "is not a digest",
    f"{SIGN} --pss message": "--pss is for RSA, but the key is on P-256",
    "decrypt --key key.pem --out plaintext message": "takes an RSA key, but this one is on P-256",
    f"{SIGN} --passphrase-env NOT_SET message": "is not set",
    "sign --key absent --out sig message": "absent: No such file",
    "sign --key message --out sig message": "no valid private key",
    "sign --key /dev/null --out sig message": "is empty",
    "sign --key /dev/zero --out sig message": "too large",
    "sign --key public.pem --out sig message": "a private key is needed",
    "sign --key - --out sig -": "only one file can be standard input",
    "sign --key /dev/stdin --out sig -": "the same pipe as another input",
    "sign --key key.pem --out message message": "is also an input",
    "sign --key key.pem --out ./key.pem message": "is also an input",
    "sign --key key.pem --out absent/sig message": "absent/sig: No such file",
    "sign --key key.pem --out . message": "Is a directory",
    "sign --key key.pem --out /dev/full message": "No space left",
    "verify --key public.pem --signature absent message": "absent: No such file",
    "verify --key message --signature message message": "no valid key or certificate",
    "keygen --curve P-255 --out new": "unknown curve 'P-255'",
    "keygen --out key.pem": "already exists",
    "keygen --out new --pubout ./new": "the same file",
    "keygen --out new --pubout key.pem": "holds a private key",
    "keygen --out new --pubout /dev/full": "No space left",
    "speed --count 0": "from 1 to 1000000",
    "speed --count -1": "from 1 to 1000000",
    "speed --count 1000001": "from 1 to 1000000",
    "speed --op encrypt": "unknown operation",
    "speed --curve RSA-2048 --op verify": "verify on RSA-2048 is OpenSSL's work",
    "speed --curve Ed25519 --op ecdh": "cannot derive a secret",
    "selftest --curve RSA-1024": "RSA-2048, RSA-3072, RSA-4096",
    "speed --card 1": "from 0 to 0",
}


@pytest.mark.parametrize("line", MISTAKES)
def test_mistake(user, line):
    user.fails(line, MISTAKES[line])


@pytest.mark.parametrize(
    ("algorithm", "cause"),
    [
        ("ED448", "type is ED448"),
        ("EC -pkeyopt ec_paramgen_curve:sect163k1", "sect163k1 is not supported"),
    ],
)
def test_wrong_kind_of_key(user, algorithm, cause):
    user.openssl(f"genpkey -algorithm {algorithm} -out key.pem")
    user.fails(f"{SIGN} message", cause)
    user.fails("verify --key key.pem --signature message message", cause)


def test_unsuitable_peer(user):
    user.openssl("ec -in key.pem -pubout -param_enc explicit -out peer")
    user.fails("derive --key key.pem --peer peer --out secret", "explicit parameters")
    user.make_key("P-384", "other.pem", "peer")
    user.fails("derive --key key.pem --peer peer --out secret", "peer's is on P-384")


def test_a_digest_in_hexadecimal_is_not_signed_as_bytes(user):
    user.fails(f"{SIGN} --prehashed -", "hexadecimal", stdin=user.openssl("dgst -r message"))


def test_an_input_is_recognised_under_another_name(user):
    os.link("message", "sig")
    user.fails(f"{SIGN} message", "is also an input")


@pytest.mark.parametrize("out", ["-", "/dev/stdout"])
def test_standard_output_may_not_be_an_input(user, out):
    line = f"-c '{ECCP} sign --key key.pem --out {out} message >> key.pem'"
    user.fails(line, "is also an input", program="sh")


def test_a_failed_write_keeps_the_old_output(user):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    Path("sig").write_bytes(b"old")
    user.fails(f"{SIGN} message", "File too large", program=ECCP, preexec_fn=fill_the_disk)


@pytest.mark.parametrize(
    "line",
    [
        "list",
        "stats --json",
        "speed",
        "selftest",
        "keygen --out new",
        f"{SIGN} message",
        "verify --key public.pem --signature message message",
        "derive --key key.pem --peer public.pem --out secret",
    ],
)
def test_missing_card(user, line):
    user.env["ECCP_DEVICE"] = "absent.sock"
    user.fails(line, "absent.sock: No such file")


@pytest.mark.parametrize(
    ("device", "cause"),
    [("message", "not an eccp card"), (",", "names no card"), ("x," * 33, "more than 32 cards")],
)
def test_wrong_device(user, device, cause):
    user.env["ECCP_DEVICE"] = device
    user.fails("list", cause)
