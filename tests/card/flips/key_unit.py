"""Flipped bits in the key unit, while it signs, makes and moves keys, hashes and refuses."""

import hashlib
import random

from cryptography.exceptions import InvalidSignature, InvalidTag

from gateware.contract import Op, Status, header_field
from gateware.contract.curves import ED25519, X25519
from gateware.contract.hashes import HASHES, SHA256
from gateware.contract.wrapping import Use
from tests.card.flips.campaign import Campaign
from tests.card.flips.top import CURVE
from tests.key_unit.requests import (
    Answer,
    check_signature,
    draw_key,
    ed25519_signature,
    hashing,
    new_blob,
    padded,
    request,
    signing,
    signing_message,
)
from tests.support import wrapping

KEY = draw_key(CURVE, random.Random(0))
BLOB = wrapping.wrap(KEY, Use.SIGN)
DIGEST, MESSAGE = bytes(range(32)), b"a message"
OFFER = request(Op.OFFER, X25519)
FUNCTIONS = {each.id: each for each in (SHA256, HASHES[3])}
MISUSE = signing(wrapping.wrap(KEY, Use.DERIVE), DIGEST)
WORKLOAD = (
    request(Op.GENERATE, CURVE, uses=Use.SIGN),
    request(Op.WRAP, CURVE, uses=Use.SIGN, key=wrapping.scalar_of(KEY)),
    *[signing(BLOB, DIGEST), request(Op.REWRAP, CURVE, **BLOB.operands), MISUSE] * 4,
    *(hashing(each, padded(each, MESSAGE)) for each in FUNCTIONS.values()),
    request(Op.KEY_STATUS),
)


ED25519_KEY = draw_key(ED25519, random.Random(0))
ED25519_BLOB = wrapping.wrap(ED25519_KEY)
ED25519_WORKLOAD = (
    request(Op.WRAP, ED25519, uses=Use.SIGN, seed=int.from_bytes(ED25519_KEY.private_bytes_raw())),
    *[signing_message(ED25519_BLOB, MESSAGE)] * 3,
)


def is_right(sent, answer):
    op = header_field(sent, "op")
    if sent[32:] == MISUSE[32:]:
        return answer.status == Status.WRONG_USE and not any(answer.record[32:])
    if header_field(sent, "curve") == ED25519.id:
        if op == Op.WRAP:
            return answer.blob(ED25519_KEY.public_key()) == ED25519_BLOB
        return ed25519_signature(answer) == ED25519_KEY.sign(MESSAGE)
    if op == Op.SIGN_WRAPPED:
        return check_signature(answer, KEY.public_key(), DIGEST) is None
    if op in (Op.GENERATE, Op.WRAP):
        blob = new_blob(answer, CURVE)
        return blob.uses == Use.SIGN and (op == Op.GENERATE or blob == BLOB)
    if op == Op.REWRAP:
        return answer.blob(KEY.public_key()) == BLOB
    if op == Op.HASH:
        name = FUNCTIONS[header_field(sent, "curve")].openssl_name
        return answer["state"].startswith(hashlib.new(name, MESSAGE).digest())
    return op == Op.OFFER or answer["current_id"] == BLOB.key_id


class Offering(Campaign):
    def is_allowed(self, sent, completion):
        return Answer(completion).status == Status.OK


class KeyUnitCampaign(Campaign):
    """A flip may change a nonce or a new key, so those answers are judged and not compared."""

    # As in a core, a flip may be blamed on the operands. It never passes for a result.
    retried = (*Campaign.retried, Status.BAD_BLOB, Status.BAD_RECORD, Status.WRONG_USE)

    def __init__(self, workload=WORKLOAD):
        offer = Answer(Offering(0, [(OFFER, True)]).expected[0])["x"]
        loading = request(Op.LOAD, X25519, **wrapping.seal(offer, wrapping.WRAPPING_KEY))
        super().__init__(
            "key unit", [(each, False) for each in workload], preludes=(OFFER, loading)
        )

    def is_allowed(self, sent, completion):
        try:
            return is_right(sent, Answer(completion))
        except (AssertionError, InvalidSignature, InvalidTag, ValueError):
            return False

    def is_as_good(self, sent, completion):
        is_random = header_field(sent, "op") in (Op.SIGN_WRAPPED, Op.GENERATE)
        return is_random and self.is_allowed(sent, completion)

    def _moment(self):
        """Half fall before the processor's first answer, when the lanes have most to do."""
        last = sorted(self._arrivals)[-7 if self._draw.random() < 0.5 else -1]
        return self._draw.randrange(last)


class Ed25519Campaign(KeyUnitCampaign):
    """Every answer has one right value. The lanes work only before and after the processor."""

    BUSY = 2500  # link cycles

    def __init__(self):
        super().__init__(ED25519_WORKLOAD)

    def _moment(self):
        moment = self._draw.randrange(self.BUSY)
        return self._draw.choice((moment, max(self._arrivals) - moment))
