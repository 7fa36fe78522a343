"""Wrapped Ed25519 keys on the whole card, against OpenSSL's AES-SIV and signatures."""

from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from gateware.contract import Op, Status, record_format, set_field
from gateware.contract.curves import ED25519, P521
from gateware.contract.wrapping import Use
from tests.card.rig import record
from tests.key_unit.requests import (
    ask,
    draw_key,
    ed25519_signature,
    request,
    signing_message,
    statuses,
)
from tests.support.card import Counts
from tests.support.wrapping import OTHER_WRAPPING_KEY, wrap

LONGEST = record_format(Op.SIGN_WRAPPED, ED25519).max_data_length


@pytest.fixture
def key(draw):
    return draw_key(ED25519, draw)


def blob_of(answer):
    return answer.blob(Ed25519PublicKey.from_public_bytes(answer["point"][::-1]))


def test_messages_around_every_edge_of_the_padding(keyed_card, key, draw, soak):
    """The two hashes have 32 and 64 bytes before the message, and end with 17 or more."""
    edges = (0, 1, 7, 8, 9, 31, 32, 33, 47, 48, 63, 64, 79, 80, 95, 96, 130, LONGEST - 1, LONGEST)
    messages = [draw.randbytes(size) for size in (*edges, *range(300 * soak))]
    before = keyed_card.counts()
    answers = ask(keyed_card, *(signing_message(wrap(key), each) for each in messages))
    assert list(map(ed25519_signature, answers)) == list(map(key.sign, messages))
    assert keyed_card.counts() - before == Counts(sign=len(messages))


def test_keys_are_made_imported_and_moved(keyed_card, key):
    seed = int.from_bytes(key.private_bytes_raw())
    *made, imported, moved = ask(
        keyed_card,
        *[request(Op.GENERATE, ED25519, uses=Use.SIGN)] * 2,
        request(Op.WRAP, ED25519, uses=Use.SIGN, seed=seed),
        request(Op.REWRAP, ED25519, **wrap(key).operands),
    )
    assert blob_of(imported) == moved.blob(key.public_key()) == wrap(key)
    first, second = map(blob_of, made)
    assert first.public_key != second.public_key
    (answer,) = ask(keyed_card, signing_message(first, b"message"))
    first.public_key.verify(ed25519_signature(answer), b"message")


def test_a_request_is_refused_with_the_cause(keyed_card, key, draw):
    blob, other = wrap(key), Ed25519PrivateKey.generate().public_key()

    def shortened(size, claimed):
        whole = signing_message(blob, b"\1" * size)
        set_field(whole, "data_length", claimed)
        return whole

    cases = [
        (signing_message(blob, bytes(LONGEST + 1)), Status.BAD_RECORD),
        (shortened(6, claimed=5), Status.BAD_RECORD),
        (shortened(9, claimed=8), Status.BAD_RECORD),
        (shortened(96, claimed=33), Status.BAD_RECORD),
        (signing_message(replace(blob, public_key=other), b""), Status.BAD_BLOB),
        (signing_message(replace(blob, encrypted_key=draw.randbytes(96)), b""), Status.BAD_BLOB),
        (signing_message(wrap(key, None, OTHER_WRAPPING_KEY), b""), Status.WRONG_WRAPPING_KEY),
        # P-521's blobs are as long, and its nonces are the card's.
        (request(Op.SIGN_WRAPPED, P521, **blob.operands, digest=1), Status.WRONG_USE),
        (request(Op.GENERATE, ED25519, uses=Use.DERIVE), Status.BAD_RECORD),
        (record(Op.RESPOND, body=bytes(192), curve=ED25519.id), Status.UNSUPPORTED),
    ]
    assert statuses(keyed_card, *(each for each, _ in cases)) == [status for _, status in cases]
