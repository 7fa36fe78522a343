"""keygen --wrapped, wrap and rewrap, and wrapped keys wherever a key is taken."""

import fcntl
import json
import os
import re
import stat
import struct
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization

from gateware.contract import Op, header_field
from gateware.contract.wrapping import Use
from tests.cli.keys import ID_A, ID_B, A, B, assert_signs, blob_in, plain_key, use_cards
from tests.cli.user import ECCP, folder_contents
from tests.support import wrapping
from tests.support.card import Counts
from tests.support.records import result_slices
from tests.support.relay import Relay

SIGN = "sign --key wrapped.pem --out sig message"


@pytest.fixture(scope="module")
def card(rotating_card):
    return rotating_card


def under(wrapping_key, uses=None):
    return wrapping.wrap(plain_key(), uses, wrapping_key)


@pytest.mark.parametrize(
    ("options", "uses"),
    [
        ("", Use.SIGN | Use.DERIVE),
        ("--curve P-192 --use sign", Use.SIGN),
        ("--curve X25519", Use.DERIVE),
    ],
)
def test_keygen_writes_what_the_wrapping_key_opens(admin, card, options, uses):
    before = card.counts()
    admin.eccp(f"keygen --wrapped {options} --out new.pem --pubout new.pub", umask=0)
    assert card.counts() - before == Counts(keygen=1)
    blob = blob_in("new.pem")
    public_key = serialization.load_pem_public_key(Path("new.pub").read_bytes())
    assert blob.unwrap(B).public_key() == blob.public_key == public_key
    assert blob.uses == uses
    assert stat.S_IMODE(Path("new.pem").stat().st_mode) == 0o600


def test_wrap_leaves_the_plain_file_and_says_so(admin):
    done = admin.run("wrap --key key.pem --use derive --out new.pem")
    assert done.returncode == 0
    assert b"key.pem still holds the plain key, and only its first key was" in done.stderr
    assert Path("new.pem").read_bytes() == under(B, Use.DERIVE).pem()
    admin.fails("sign --key new.pem --out sig message", "may only derive")


def test_an_openssh_key_is_named_as_such(admin):
    form = serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH
    Path("id_ecdsa").write_bytes(plain_key().private_bytes(*form, serialization.NoEncryption()))
    admin.fails("wrap --key id_ecdsa --out new.pem", "`ssh-keygen -p -m PKCS8 -f COPY`")


def test_every_option_for_a_key_takes_a_wrapped_one(admin, card):
    admin.make_key("P-256", "peer.pem", "peer.pub")
    Path("wrapped.der").write_bytes(under(A).der())
    assert_signs(admin, card, "wrapped.der")
    admin.eccp("verify --key wrapped.pem --signature sig message")
    secret = admin.openssl("pkeyutl -derive -inkey key.pem -peerkey peer.pub")
    before = card.counts()
    assert admin.eccp("derive --key wrapped.pem --peer peer.pub --out -") == secret
    assert admin.eccp("derive --key peer.pem --peer wrapped.pem --out -") == secret
    assert card.counts() - before == Counts(ecdh=2)


def test_without_a_card_there_is_only_the_public_key(admin):
    admin.env |= {"ECCP_DEVICE": "absent.sock", "ECCP_FALLBACK": "on"}
    for key in ("wrapped.pem", "key.pem"):
        assert admin.eccp(f"pubkey --key {key}") == Path("public.pem").read_bytes()
    admin.fails(SIGN, "a wrapped key works only on a card, and no card can be reached: absent.sock")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{SIGN} --deterministic", "leave out --deterministic"),
        ("keygen --out new.pem --use sign", "--use goes only with --wrapped"),
        ("keygen --out new.pem --wrapped --use both", "must be sign or derive"),
        ("keygen --out new.pem --wrapped --use sign --curve X25519", "cannot sign"),
        ("keygen --out new.pem --wrapped --passphrase-env PASSPHRASE", "does not go with"),
        ("keygen --out message --wrapped", "already exists"),
        ("wrap --key key.pem --out key.pem", "already exists"),
        ("wrap --key wrapped.pem --out new.pem", "wrapped already"),
        ("rewrap wrapped.pem --out wrapped.pem", "already exists"),
        ("rewrap wrapped.pem key.pem --out new.pem", "goes with one KEY"),
        ("speed --wrapped --op verify", "measures sign and ecdh"),
    ],
)
def test_mistakes(admin, line, cause):
    admin.fails(line, cause)


DAMAGES = {
    "cut short": lambda blob: blob.pem()[:200],
    "a lost line": lambda blob: blob.pem()[:98] + blob.pem()[163:],
    "UTF-16": lambda blob: blob.pem().decode().encode("utf-16"),
    "forged, with a right checksum": lambda blob: replace(blob, siv=bytes(16)).pem(),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_key_is_named_and_left_alone(admin, damage):
    Path("wrapped.pem").write_bytes(DAMAGES[damage](under(A)))
    for line in (SIGN, "rewrap wrapped.pem"):
        admin.fails(line, "wrapped.pem: the wrapped key is damaged")


def read_access_for(user_id):
    """A POSIX ACL as Linux stores it: the owner, that user, the group, the mask and others."""
    entries = [(1, 6, -1), (2, 4, user_id), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def test_rewrap_changes_nothing_in_a_file_but_its_keys(admin, card):
    def bundle(blob):
        text = b"\xef\xbb\xbfOur key\n" + Path("public.pem").read_bytes() + 2 * blob.pem() + b"Bye"
        return text.replace(b"\n", b"\r\n")

    Path("bundle").write_bytes(bundle(under(A)))
    os.setxattr("bundle", "system.posix_acl_access", read_access_for(33))
    Path("link").symlink_to("bundle")
    Path("wrapped.der").write_bytes(under(A).der())
    Path("wrapped.der").chmod(0o440)
    Path("current.pem").write_bytes(under(B).pem())
    untouched, files = Path("current.pem").stat(), folder_contents().keys()

    done = admin.run("rewrap link key.pem absent wrapped.der current.pem")
    assert done.returncode == 2
    assert re.findall(r"eccp: (\S+):", done.stderr.decode()) == ["key.pem", "absent"]
    assert done.stdout.decode().splitlines() == [
        f"link: moved to the wrapping key {ID_B}",
        f"wrapped.der: moved to the wrapping key {ID_B}",
        f"current.pem: already under the wrapping key {ID_B}",
    ]
    assert Path("link").is_symlink()
    assert Path("bundle").read_bytes() == bundle(under(B))
    assert os.getxattr("bundle", "system.posix_acl_access") == read_access_for(33)
    assert Path("wrapped.der").read_bytes() == under(B).der()
    assert stat.S_IMODE(Path("wrapped.der").stat().st_mode) == 0o440
    assert Path("current.pem").stat().st_ino == untouched.st_ino
    assert folder_contents().keys() == files
    assert_signs(admin, card, "bundle")


def test_a_file_with_two_names_is_rewrapped_only_to_a_new_one(admin):
    os.link("wrapped.pem", "twin.pem")
    admin.fails("rewrap wrapped.pem", "other hard links")
    assert admin.eccp("rewrap wrapped.pem --out -") == under(B).pem()
    assert blob_in("wrapped.pem").key_id.hex() == ID_A


def test_rewrap_waits_for_a_lock_and_takes_the_file_that_its_holder_left(admin):
    with open("wrapped.pem") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with subprocess.Popen(
            [ECCP, "rewrap", "wrapped.pem"], env=admin.env, stderr=subprocess.PIPE
        ) as process:
            waiting = process.stderr.readline()
            Path("draft").write_bytes(b"Renewed\n" + under(A).pem())
            Path("draft").rename("wrapped.pem")
            held.close()
    assert b"wrapped.pem: waiting for another program's lock" in waiting
    assert process.returncode == 0
    assert Path("wrapped.pem").read_bytes() == b"Renewed\n" + under(B).pem()


def test_rewrap_keeps_what_a_writer_without_the_lock_added(admin, card, socket_paths):
    edited, files = under(A).pem() + b"A new certificate\n", folder_contents()

    def edit(request):
        if header_field(request, "op") == Op.REWRAP:
            Path("wrapped.pem").write_bytes(edited)

    with Relay(next(socket_paths), card, edit) as relay:
        use_cards(admin, relay)
        done = admin.run("rewrap wrapped.pem")
    assert done.returncode == 2
    assert b"was changed by another program meanwhile" in done.stderr
    assert folder_contents() == files | {Path("wrapped.pem"): edited}


def test_a_blob_that_does_not_work_is_never_saved(admin, card, socket_paths):
    def miscalculate(completion):
        if header_field(completion, "op") in (Op.WRAP, Op.REWRAP):
            completion[result_slices(completion)["encrypted_key"].start] ^= 1

    with Relay(next(socket_paths), card, on_completion=miscalculate, reseal=True) as relay:
        use_cards(admin, relay)
        for line in ("rewrap wrapped.pem", "wrap --key key.pem --out new.pem"):
            admin.fails(line, "the card's new blob failed its trial, so nothing was written")


def test_speed_times_only_the_wrapped_operations(admin, card, socket_paths):
    sent = []
    before = card.stats()
    with Relay(next(socket_paths), card, lambda r: sent.append(header_field(r, "op"))) as relay:
        use_cards(admin, relay)
        rows = json.loads(admin.eccp("speed --wrapped --curve P-192 --count 3 --json"))
    assert [(row["op"], row["wrapped"]) for row in rows] == [("sign", True), ("ecdh", True)]
    ops = (Op.WRAP, Op.SIGN_WRAPPED, Op.ECDH_WRAPPED, Op.SIGN, Op.ECDH)
    assert [sent.count(op) for op in ops] == [6, 3, 3, 0, 0]
    timed = sum(3 * row["products_per_op"] for row in rows)
    assert 0 < timed < card.stats()["products"] - before["products"]


def test_speed_wraps_one_key_once(admin, card, socket_paths):
    sent, mix = [], "P-192:verify,P-192:sign,X25519:ecdh,P-192:ecdh"
    with Relay(next(socket_paths), card, lambda r: sent.append(header_field(r, "op"))) as relay:
        use_cards(admin, relay)
        admin.eccp(f"speed --wrapped --one-key --mix {mix} --count 8")
    ops = (Op.WRAP, Op.VERIFY, Op.SIGN_WRAPPED, Op.ECDH_WRAPPED, Op.SIGN, Op.ECDH)
    assert [sent.count(op) for op in ops] == [2, 2, 2, 4, 0, 0]
