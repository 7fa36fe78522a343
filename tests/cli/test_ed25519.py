"""Ed25519, plain and wrapped, cross-checked with OpenSSL."""

import json
import os
import resource
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization

from gateware.contract import Op, header_field
from tests.cli.keys import B, blob_in, plain_key, use_cards
from tests.cli.user import ECCP
from tests.support import wrapping
from tests.support.card import Counts
from tests.support.records import operand_slices, result_slices
from tests.support.relay import Relay

SIGN = "sign --key key.pem --out sig"
VERIFY = "verify --key public.pem --signature sig"
OPENSSL_SIGN = "pkeyutl -sign -rawin -inkey key.pem -in message"
LIMIT = 4096


@pytest.fixture(scope="module")
def card(rotating_card):
    return rotating_card


@pytest.fixture
def user(user):
    user.generate("ED25519")
    Path("wrapped.pem").write_bytes(wrapping.wrap(plain_key()).pem())
    return user


def test_a_new_key_agrees_with_openssl(user, card):
    Path("key.pem").unlink()
    before = card.counts()
    user.eccp("keygen --curve Ed25519 --out key.pem --pubout public.pem")
    public = Path("public.pem").read_bytes()
    assert user.openssl("pkey -in key.pem -pubout") == user.eccp("pubkey --key key.pem") == public
    user.eccp(f"{SIGN} --deterministic message")
    assert Path("sig").read_bytes() == user.openssl(OPENSSL_SIGN)
    assert user.eccp(f"{VERIFY} message") == b"Verified OK\n"
    user.fails(f"{VERIFY} -", "not valid for this file and key", 1, stdin=b"Pay 900")
    assert card.counts() - before == Counts(keygen=1, sign=1, verify=2)


def test_a_public_key_that_is_no_point_exits_with_1(user):
    user.eccp(f"{SIGN} message")
    der = user.openssl("pkey -in key.pem -pubout -outform DER")
    Path("public.pem").write_bytes(der[:-32] + (2).to_bytes(32, "little"))
    user.fails(f"{VERIFY} message", "public.pem: no signature is valid", 1)


@pytest.mark.parametrize("size", [0, 63, 65])
def test_a_signature_of_another_size_exits_with_1(user, size):
    Path("sig").write_bytes((user.openssl(OPENSSL_SIGN) + b"\0")[:size])
    user.fails(f"{VERIFY} message", "is 64 raw bytes", 1)


@pytest.mark.parametrize("size", [0, 5 << 20])
def test_a_plain_key_takes_files_and_streams_of_any_size(user, card, size):
    message, before = os.urandom(size), card.counts()
    Path("message").write_bytes(message)
    user.env["TMPDIR"] = "."
    for file in ("message", "-"):
        user.eccp(f"{SIGN} {file}", stdin=message)
        assert Path("sig").read_bytes() == plain_key().sign(message)
        user.eccp(f"{VERIFY} {file}", stdin=message)
    assert card.counts() - before == Counts(sign=2, verify=2)
    assert not list(Path().glob("eccp-*"))


def test_a_file_larger_than_memory_is_signed_by_the_cpu_and_checked_by_the_card(user, card):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (32 << 20, 32 << 20))

    os.truncate("message", 32 << 20)
    user.env["TMPDIR"], before = ".", card.counts()
    done = user.run(f"{SIGN} message", program=ECCP, preexec_fn=limit_memory)
    assert (done.returncode, b"the CPU signs it" in done.stderr) == (0, True)
    assert card.counts() - before == Counts(verify=1)
    assert Path("sig").read_bytes() == plain_key().sign(Path("message").read_bytes())
    user.eccp(f"{VERIFY} message", program=ECCP, preexec_fn=limit_memory)


def test_a_large_stream_needs_a_folder_for_its_copy(user):
    user.env["TMPDIR"] = "absent"
    user.fails(f"{SIGN} -", "cannot be copied to absent: No such file", stdin=bytes(5 << 20))


def test_a_file_that_changes_meanwhile_is_signed_as_it_was(user, card, socket_paths):
    """With the nonce of one message and the challenge of another, the key would be lost."""
    message = os.urandom(5 << 20)
    Path("message").write_bytes(message)

    def change_the_file(request):
        if header_field(request, "op") == Op.SIGN:
            with open("message", "r+b") as file:
                file.write(b"changed")

    with Relay(next(socket_paths), card, change_the_file) as relay:
        use_cards(user, relay)
        user.eccp(f"{SIGN} message")
    assert Path("message").read_bytes() != message
    assert Path("sig").read_bytes() == plain_key().sign(message)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{SIGN} --hash sha512 message", "hashes the whole message itself; leave out --hash"),
        (f"{SIGN} --prehashed message", "leave out --prehashed"),
        (f"{SIGN} --pss message", "--pss is for RSA"),
        ("verify --key public.pem --hash sha512 --signature message message", "leave out --hash"),
        ("derive --key key.pem --peer public.pem --out secret", "Ed25519 is for signatures"),
        ("derive --key wrapped.pem --peer public.pem --out secret", "cannot derive a secret"),
        ("decrypt --key key.pem --out plaintext message", "takes an RSA key"),
        ("wrap --key key.pem --use derive --out new.pem", "cannot derive a secret"),
        ("sign --key wrapped.pem --out sig /dev/zero", "messages of up to 4,096 bytes"),
    ],
)
def test_mistakes(user, line, cause):
    user.fails(line, cause)


def test_a_wrapped_key_signs_up_to_its_limit(user, card):
    line, before = "sign --key wrapped.pem --out - -", card.counts()
    for message in (b"", os.urandom(LIMIT)):
        assert user.eccp(line, stdin=message) == plain_key().sign(message)
    user.fails(line, "standard input: is too long", stdin=bytes(LIMIT + 1))
    assert card.counts() - before == Counts(sign=2)


def test_wrap_and_rewrap_make_the_same_blob(user):
    user.eccp("wrap --key key.pem --out new.pem")
    user.eccp("rewrap wrapped.pem")
    expected = wrapping.wrap(plain_key(), wrapping_key=B).pem()
    assert Path("new.pem").read_bytes() == Path("wrapped.pem").read_bytes() == expected
    assert user.eccp("pubkey --key new.pem") == Path("public.pem").read_bytes()
    assert b"new.pem works on" in user.eccp("doctor --key new.pem")


def test_the_card_makes_a_wrapped_key(user, card):
    before = card.counts()
    user.eccp("keygen --wrapped --curve ed25519 --out new.pem --pubout public.pem")
    user.eccp("sign --key new.pem --out sig message")
    assert card.counts() - before == Counts(keygen=1, sign=1)
    user.openssl("pkeyutl -verify -rawin -pubin -inkey public.pem -sigfile sig -in message")
    public_key = serialization.load_pem_public_key(Path("public.pem").read_bytes())
    assert blob_in("new.pem").plaintext(B).endswith(public_key.public_bytes_raw())


def test_speed_has_distinct_keys_and_short_messages(user, card, socket_paths):
    sent, before = [], card.counts()
    with Relay(next(socket_paths), card, lambda request: sent.append(bytes(request))) as relay:
        use_cards(user, relay)
        rows = json.loads(user.eccp("speed --curve Ed25519 --count 16 --json"))
        assert card.counts() - before == Counts(sign=16, verify=16, keygen=16)
        rows += json.loads(user.eccp("speed --curve Ed25519 --count 3 --wrapped --json"))
    assert [(row["curve"], row["op"]) for row in rows] == [
        ("Ed25519", op) for op in ("sign", "verify", "keygen", "sign")
    ]

    def distinct(op, operand):
        return len({r[operand_slices(r)[operand]] for r in sent if header_field(r, "op") == op})

    assert distinct(Op.SIGN, "key") == distinct(Op.VERIFY, "point") == 16
    assert distinct(Op.SIGN_WRAPPED, "siv") == 3
    wrapped = [r for r in sent if header_field(r, "op") == Op.SIGN_WRAPPED]
    assert {header_field(request, "data_length") for request in wrapped} == {130}


def test_speed_notices_a_wrong_signature(user, card, socket_paths):
    def corrupt(completion):
        if header_field(completion, "op") == Op.SIGN_WRAPPED:
            completion[result_slices(completion)["s"].stop - 1] ^= 1

    with Relay(next(socket_paths), card, on_completion=corrupt, reseal=True) as relay:
        use_cards(user, relay)
        user.fails("speed --curve Ed25519 --wrapped --count 1 --json", "differs from OpenSSL's", 1)
