"""RSA on the card. An operation takes the simulator seconds, and many at once little longer."""

import json
import struct
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from gateware.contract import HEADER_BYTES, Op, header_field, set_field
from gateware.contract.curves import ED25519, P256
from gateware.contract.rsa import RSA2048, RSA3072, RSA4096, RSA_SIZES
from tests.card.rig import DESCRIBE
from tests.cli.doctor import Report
from tests.cli.keys import B, plain_key, save_key, use_cards
from tests.cli.test_rsa import OAEP, PSS
from tests.cli.user import ECCP
from tests.support import wrapping
from tests.support.card import Counts
from tests.support.records import operand_slices
from tests.support.relay import Relay

RSA_IDS = {size.id for size in RSA_SIZES}


@pytest.fixture(scope="module")
def card(rotating_card):
    return rotating_card


@pytest.fixture
def user(rsa_user):
    return rsa_user


def at_once(user, *lines):
    with ThreadPoolExecutor(len(lines)) as pool:
        return list(pool.map(user.eccp, lines))


@pytest.mark.parametrize(
    "size",
    [RSA2048, *(pytest.param(each, marks=pytest.mark.soak_only) for each in (RSA3072, RSA4096))],
    ids=lambda size: size.name,
)
def test_the_commands_agree_with_openssl(user, card, size):
    save_key(rsa.generate_private_key(65537, size.bits))
    Path("wrapped.pem").write_bytes(wrapping.wrap(plain_key()).pem())
    user.openssl(f"{OAEP} -pkeyopt rsa_oaep_md:sha256 -pkeyopt rsa_oaep_label:00ff")
    before = card.counts()
    plaintext, speed, new_key, _ = at_once(
        user,
        "decrypt --key wrapped.pem --label 00ff --out - ciphertext",
        f"speed --curve {size.name} --count 1 --json",
        f"keygen --wrapped --curve {size.name} --out -",
        "sign --key wrapped.pem --pss --out sig message",
    )
    assert card.counts() - before == Counts(sign=4)
    assert plaintext == Path("message").read_bytes()
    assert [(row["curve"], row["op"]) for row in json.loads(speed)] == [(size.name, "sign")]
    assert wrapping.Blob.parse(new_key).unwrap(B).key_size == size.bits
    assert user.openssl_accepts(options=f"{PSS} -sigopt rsa_pss_saltlen:digest")


@pytest.mark.soak_only
def test_the_other_commands_agree_with_openssl(user, card):
    user.env["ECCP_PLAIN_RSA"] = "card"
    before = card.counts()
    plain, wrapped, imported, moved, speed, *_ = at_once(
        user,
        "sign --key key.pem --out - message",
        "sign --key wrapped.pem --out - message",
        "wrap --key key.pem --out -",
        "rewrap wrapped.pem --out -",
        "speed --curve RSA-2048 --wrapped --one-key --count 2 --json",  # and one to try its blob
        "doctor --key wrapped.pem",
        "selftest --curve RSA-2048",  # plain, to try its blob, and wrapped
    )
    assert card.counts() - before == Counts(sign=11)
    assert plain == wrapped == user.openssl("dgst -sign key.pem message")
    assert imported == moved == wrapping.wrap(plain_key(), wrapping_key=B).pem()
    assert [row["wrapped"] for row in json.loads(speed)] == [True]


def test_a_plain_key_leaves_the_card_alone_by_default(user, card):
    before = card.counts()
    user.eccp("sign --key key.pem --out sig message")
    assert user.openssl_accepts()
    assert card.counts() == before


def test_a_ciphertext_above_the_modulus_is_refused(user):
    line = "decrypt --key wrapped.pem --out plaintext -"
    user.fails(line, "is not an OAEP ciphertext", stdin=b"\xff" * 256)


class Board(Relay):
    """Passes for a board with these algorithms. It notes RSA requests, and has them refused."""

    def __init__(self, path, card, *algorithms, simulated=False):
        super().__init__(path, card, self._refuse_rsa, self._describe, reseal=True)
        self.rsa_requests = []
        self._flags, self._mask = int(simulated), sum(1 << each.id for each in algorithms)

    def _refuse_rsa(self, request):
        if header_field(request, "curve") in RSA_IDS:
            self.rsa_requests.append(bytes(request))
            set_field(request, "status", 1)

    def _describe(self, completion):
        if header_field(completion, "op") == DESCRIBE:
            fields = struct.Struct("<6IQ")
            version, _, *others, _ = fields.unpack_from(completion, HEADER_BYTES)
            fields.pack_into(completion, HEADER_BYTES, version, self._flags, *others, self._mask)

    def distinct(self, operand):
        return len({each[operand_slices(each)[operand]] for each in self.rsa_requests})


def test_speed_has_few_keys_and_distinct_inputs_and_checks_each_answer(user, card, socket_paths):
    with Board(next(socket_paths), card, RSA2048) as board:
        use_cards(user, board)
        user.fails("speed --count 9 --json", "answer 1 of 9 differs", 1, program=ECCP)
    assert {header_field(request, "op") for request in board.rsa_requests} == {Op.SIGN}
    assert (board.distinct("key"), board.distinct("input")) == (4, 9)


SPEED, DOCTOR = "speed --op sign --count 1", "doctor --only card"


@pytest.mark.parametrize(
    ("line", "simulated"),
    [(SPEED, False), (SPEED, True), (DOCTOR, False), (DOCTOR, True), ("selftest", False)],
)
def test_by_default_only_a_board_is_given_rsa(user, card, socket_paths, line, simulated):
    with Board(next(socket_paths), card, ED25519, RSA2048, simulated=simulated) as board:
        use_cards(user, board)
        done = user.run(line, program=ECCP)
    assert (done.returncode, bool(board.rsa_requests)) == ((0, False) if simulated else (1, True))
    assert b"RSA" in done.stdout + done.stderr


def test_a_card_without_these_algorithms_is_named(user, card, socket_paths):
    with Board(next(socket_paths), card, P256) as board:
        use_cards(user, board)
        report = Report.of(user.run("doctor --json --only card"))
        report.says("note", "Ed25519, RSA-2048, RSA-3072, RSA-4096.")
        user.fails("sign --key wrapped.pem --out sig message", "no card has sign on RSA-2048")
        user.fails("speed --curve RSA-3072", "does not have RSA-3072")
        assert b"it does not have Ed25519" in user.run("selftest --curve Ed25519").stderr


@pytest.mark.parametrize(
    ("setting", "verdict", "text"),
    [
        ("", "ok", "stay on the CPU unless ECCP_PLAIN_RSA=card"),
        ("card", "ok", "Plain RSA keys go to the card"),
        ("on", "note", "ECCP_PLAIN_RSA is 'on', which is taken as cpu"),
    ],
)
def test_the_doctor_says_where_plain_keys_run(user, setting, verdict, text):
    user.env["ECCP_PLAIN_RSA"] = setting
    report = Report.of(user.run("doctor --json --only card"))
    report.says("ok", "Ed25519 among them, and every size of RSA")
    report.says(verdict, text)
