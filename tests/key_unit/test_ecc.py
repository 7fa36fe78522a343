"""Wrapped keys for ECDSA and ECDH on the whole card, against OpenSSL."""

from dataclasses import replace

import pytest

from gateware.contract import Op, Status
from gateware.contract.curves import CURVES, ED25519, P192, P256, P384, X25519
from gateware.contract.wrapping import Use
from tests.key_unit.requests import (
    agreeing,
    ask,
    check_signature,
    draw_key,
    new_blob,
    nonce_of,
    request,
    shared_secret,
    signing,
    statuses,
)
from tests.support.card import Counts
from tests.support.wrapping import OTHER_WRAPPING_KEY, scalar_of, wrap

BRAINPOOL = next(curve for curve in CURVES if curve.name == "brainpoolP256r1")
ECDH_CURVES = [curve for curve in CURVES if curve is not ED25519]


def test_every_curve_makes_imports_and_uses_keys(keyed_card, draw, soak):
    """All at once, since a lone request on a long curve is slow to simulate."""
    keys = {curve: draw_key(curve, draw) for curve in ECDH_CURVES}
    peers = {c: draw_key(c, draw) for c in (ECDH_CURVES if soak else (P192, P256, P384, X25519))}
    signers, digest = [curve for curve in keys if curve is not X25519], draw.randbytes(32)
    before = keyed_card.counts()
    answers = iter(
        ask(
            keyed_card,
            *(request(Op.GENERATE, curve, uses=Use.DERIVE) for curve in keys),
            *(request(Op.WRAP, c, uses=Use.DERIVE, key=scalar_of(keys[c])) for c in keys),
            *(request(Op.REWRAP, curve, **wrap(keys[curve]).operands) for curve in keys),
            *(signing(wrap(keys[curve]), digest) for curve in signers),
            *(agreeing(wrap(keys[curve]), peer) for curve, peer in peers.items()),
        )
    )
    for curve in keys:
        assert new_blob(next(answers), curve).uses == Use.DERIVE
    for curve, key in keys.items():
        assert new_blob(next(answers), curve) == wrap(key, Use.DERIVE)
    for key in keys.values():
        assert next(answers).blob(key.public_key()) == wrap(key)
    for curve in signers:
        check_signature(next(answers), keys[curve].public_key(), digest)
    for curve, peer in peers.items():
        assert next(answers)["x"] == shared_secret(keys[curve], peer)
    moved = Counts(sign=len(signers), keygen=len(keys), ecdh=len(peers))
    assert keyed_card.counts() - before == moved


def test_nonces_and_keys_reach_the_top_of_an_order_that_is_far_from_a_power_of_two(
    keyed_card, draw
):
    """A third of the candidates are too large there, and the host never hears of them."""
    key, digest = draw_key(BRAINPOOL, draw), draw.randbytes(32)
    signatures = ask(keyed_card, *[signing(wrap(key), digest)] * 24)
    made = ask(keyed_card, *[request(Op.GENERATE, BRAINPOOL, uses=Use.SIGN)] * 24)
    for answer in signatures:
        check_signature(answer, key.public_key(), digest)
    nonces = {nonce_of(answer, key, digest) for answer in signatures}
    keys = {scalar_of(new_blob(answer, BRAINPOOL).unwrap()) for answer in made}
    assert len(nonces) == len(keys) == 24
    assert min(max(nonces), max(keys)) > BRAINPOOL.n // 2


def test_a_blob_is_refused_with_the_cause(keyed_card, draw):
    key, peer, digest = draw_key(P256, draw), draw_key(P256, draw), draw.randbytes(32)
    blob = wrap(key)
    on_another_curve = request(Op.SIGN_WRAPPED, BRAINPOOL, **blob.operands, digest=1)
    cases = [
        (signing(wrap(key, wrapping_key=OTHER_WRAPPING_KEY), digest), Status.WRONG_WRAPPING_KEY),
        (signing(replace(blob, siv=bytes(16)), digest), Status.BAD_BLOB),
        (signing(replace(blob, encrypted_key=bytes(32)), digest), Status.BAD_BLOB),
        (signing(replace(blob, public_key=peer.public_key()), digest), Status.BAD_BLOB),
        (signing(replace(wrap(key, Use.DERIVE), uses=Use.SIGN), digest), Status.BAD_BLOB),
        (signing(wrap(key, Use.DERIVE), digest), Status.WRONG_USE),
        (agreeing(wrap(key, Use.SIGN), peer), Status.WRONG_USE),
        (on_another_curve, Status.WRONG_USE),
        (request(Op.ECDH_WRAPPED, X25519, **blob.operands, x=9, y=0), Status.WRONG_USE),
        (request(Op.REWRAP, X25519, **blob.operands), Status.WRONG_USE),
        (signing(blob, digest, fresh=1 << 128), Status.BAD_RECORD),
        (signing(blob, digest, siv=blob.operands["siv"] | 1 << 255), Status.BAD_RECORD),
        (agreeing(blob, peer, y=1), Status.BAD_POINT),
    ]
    assert statuses(keyed_card, *(each for each, _ in cases)) == [status for _, status in cases]


@pytest.mark.parametrize(
    ("curve", "uses"), [(P256, 0), (P256, 4), (P256, 0x101), (P256, 1 << 255 | 1), (X25519, 3)]
)
def test_a_new_key_needs_uses_that_its_curve_has(keyed_card, curve, uses):
    requests = (request(op, curve, uses=uses, key=1) for op in (Op.GENERATE, Op.WRAP))
    assert statuses(keyed_card, *requests) == [Status.BAD_RECORD] * 2


def test_a_key_out_of_range_is_not_wrapped(keyed_card):
    requests = (request(Op.WRAP, P192, uses=Use.SIGN, key=key) for key in (0, P192.n, 1 << 200))
    assert statuses(keyed_card, *requests) == [Status.BAD_KEY] * 3


def test_more_new_keys_than_pages_hold_up_no_reply(keyed_card, draw):
    key, digest = draw_key(P192, draw), draw.randbytes(32)
    making = request(Op.WRAP, P192, uses=Use.SIGN, key=scalar_of(key))
    answers = ask(keyed_card, *[making, signing(wrap(key), digest)] * 16)
    assert all(new_blob(answer, P192) == wrap(key, Use.SIGN) for answer in answers[::2])
    for answer in answers[1::2]:
        check_signature(answer, key.public_key(), digest)
