"""keygen, sign, verify and derive, cross-checked with stock openssl."""

import hashlib
import resource
import subprocess
from itertools import count
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from gateware.contract import PUBLIC_KEY_ALGORITHMS
from gateware.contract.curves import CURVES, Weierstrass
from tests.cli.user import ECCP, assert_dumps_no_core
from tests.support.card import Counts
from tests.vectors import rfc6979


@pytest.mark.parametrize("curve", [c.name for c in CURVES if isinstance(c, Weierstrass)])
def test_each_operation_agrees_with_openssl(user, card, curve):
    Path("key.pem").unlink()
    user.make_key(curve, "peer.pem", "peer-public.pem")
    before = card.counts()

    user.eccp(f"keygen --curve {curve} --out key.pem --pubout public.pem", program=ECCP)
    assert user.openssl("pkey -in key.pem -check -pubout").endswith(Path("public.pem").read_bytes())
    assert curve.encode() in user.openssl("pkey -in key.pem -text")

    user.eccp("sign --key key.pem --out sig message", program=ECCP)
    assert user.openssl_accepts()

    user.openssl("dgst -sha512 -sign key.pem -out theirs message")
    user.eccp("verify --key public.pem --hash sha512 --signature theirs message", program=ECCP)

    user.eccp("derive --key key.pem --peer peer-public.pem --out secret", program=ECCP)
    expected = user.openssl("pkeyutl -derive -inkey peer.pem -peerkey public.pem")
    assert Path("secret").read_bytes() == expected

    assert card.counts() - before == Counts(sign=1, verify=1, keygen=1, ecdh=1)
    assert {Path(name).stat().st_mode & 0o777 for name in ("key.pem", "secret")} == {0o600}


def test_x25519_agrees_with_openssl_and_cannot_sign(user, card):
    Path("key.pem").unlink()
    user.openssl("genpkey -algorithm X25519 -outform DER -out peer.der")
    before = card.counts()

    user.eccp("keygen --curve x25519 --out key.pem --pubout public.pem")
    assert user.openssl("pkey -in key.pem -check -pubout").endswith(Path("public.pem").read_bytes())
    expected = user.openssl("pkeyutl -derive -inkey peer.der -peerkey public.pem")
    assert user.eccp("derive --key key.pem --peer peer.der --out -") == expected
    assert user.eccp("derive --key peer.der --peer public.pem --out -") == expected
    assert card.counts() - before == Counts(keygen=1, ecdh=2)

    user.fails("sign --key key.pem --out sig message", "X25519 is for key agreement")
    user.fails("verify --key public.pem --signature message message", "cannot verify")
    user.fails("speed --curve X25519 --op sign", "cannot sign")


@pytest.mark.parametrize("command", ["keygen", "speed"])
def test_help_names_every_curve(user, command):
    listed = user.eccp(f"{command} --help").decode().split("\nCurves:")[1].split("\n\n")[0]
    assert [name.strip() for name in listed.split(",")] == [c.name for c in PUBLIC_KEY_ALGORITHMS]


def test_x25519_refuses_a_zero_secret_and_keys_of_its_relatives(user):
    user.openssl("genpkey -algorithm X25519 -out x.pem")
    public = user.openssl("pkey -in x.pem -pubout -outform DER")
    user.fails("derive --key x.pem --peer - --out z", "public key", stdin=public[:-32] + bytes(32))
    user.fails("derive --key x.pem --peer public.pem --out z", "the key is on the curve X25519")
    for relative in ("X448", "ED448"):
        key = user.openssl(f"genpkey -algorithm {relative}")
        cause = f"{relative}, which is not supported; the curves are P-192"
        user.fails("derive --key - --peer x.pem --out z", cause, stdin=key)


def test_a_changed_message_exits_with_1(user):
    user.openssl("dgst -sign key.pem -out sig message")
    user.fails("verify --key public.pem --signature sig -", "not valid", 1, stdin=b"Pay 900")


@pytest.mark.parametrize(
    "corrupt",
    [
        pytest.param(lambda der: b"", id="empty"),
        pytest.param(lambda der: der[:-1], id="cut short"),
        pytest.param(lambda der: der + b"\0", id="trailing byte"),
        pytest.param(lambda der: der + bytes(1 << 21), id="huge"),
        pytest.param(lambda der: b"\x30\x81" + der[1:], id="long form of the length"),
        pytest.param(lambda der: b"\x30\x80" + der[2:] + b"\0\0", id="indefinite length"),
        pytest.param(lambda der: bytes.fromhex("30060201ff020101"), id="negative r"),
    ],
)
def test_a_malformed_signature_exits_with_1(user, corrupt):
    Path("sig").write_bytes(corrupt(user.openssl("dgst -sign key.pem message")))
    user.fails("verify --key public.pem --signature sig message", "strict DER", 1)


def test_deterministic_signature_is_the_rfcs(user):
    _, _, key, hash_name, message, der = next(
        vector for vector in rfc6979.signatures() if vector[0] == "P-192 SHA512 sample"
    )
    encoding = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8)
    Path("key.pem").write_bytes(key.private_bytes(*encoding, serialization.NoEncryption()))
    line = f"sign --key key.pem --hash {hash_name} --deterministic --out - -"
    assert user.eccp(line, stdin=message) == der


@pytest.mark.parametrize(
    ("typed", "meant"), [("SHA-1", "sha1"), ("Sha2-384", "sha384"), ("sha3_256", "sha3-256")]
)
def test_hash_names(user, typed, meant):
    user.eccp(f"sign message --key key.pem --hash {typed} --out sig")
    assert user.openssl_accepts(hash_name=meant)


@pytest.mark.parametrize("typed", ["p192", "SECP192R1", "prime192v1", "nistp192"])
def test_curve_names(user, typed):
    key = serialization.load_pem_private_key(user.eccp(f"keygen --curve {typed} --out -"), None)
    assert key.curve.name == "secp192r1"


@pytest.mark.parametrize("hash_name", ["sha1", "sha512"])
def test_prehashed_digests_shorter_and_longer_than_the_order(user, hash_name):
    digest = hashlib.new(hash_name, Path("message").read_bytes()).digest()
    user.eccp("sign --key key.pem --prehashed --out sig -", stdin=digest)
    assert user.openssl_accepts(hash_name=hash_name)
    user.eccp(
        f"verify --key key.pem --prehashed --hash {hash_name} --signature sig -", stdin=digest
    )


def test_a_secret_keeps_its_leading_zero(user):
    key = serialization.load_pem_private_key(Path("key.pem").read_bytes(), None)
    peers = (ec.derive_private_key(scalar, key.curve).public_key() for scalar in count(1))
    peer = next(peer for peer in peers if key.exchange(ec.ECDH(), peer)[0] == 0)
    der = peer.public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    secret = user.eccp("derive --key key.pem --peer - --out -", stdin=der)
    assert secret == key.exchange(ec.ECDH(), peer)


@pytest.mark.parametrize("size", [0, 200 << 20])
def test_files_of_any_size_take_constant_memory(user, size):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (32 << 20, 32 << 20))

    with open("message", "wb") as message:
        message.truncate(size)
    user.eccp("sign --key key.pem --out sig message", program=ECCP, preexec_fn=limit_memory)
    assert user.openssl_accepts()


def test_a_key_in_use_reaches_no_core_dump(user):
    command = [ECCP, "sign", "--key=key.pem", "--out=sig", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, env=user.env) as process:
        process.stdin.write(bytes(1 << 20))  # more than a pipe holds, so the key has been read
        assert_dumps_no_core(process)


def test_a_signature_replaces_an_old_one_through_its_link(user):
    name = "Überweisung № 1.sig"
    Path(name).write_bytes(b"old")
    Path("sig").symlink_to(name)
    user.eccp("sign --key key.pem --out sig message")
    assert Path("sig").is_symlink()
    assert user.openssl_accepts(f"'{name}'")
    assert not list(Path().glob(".*"))
