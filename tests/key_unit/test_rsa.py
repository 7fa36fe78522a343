"""Wrapped RSA keys on the whole card, against OpenSSL's AES-SIV and Python's integers."""

from dataclasses import replace

import pytest

from gateware.contract import Op, Status
from gateware.contract.rsa import RSA2048, RSA_SIZES
from gateware.contract.wrapping import Use
from tests.key_unit.requests import ask, request, statuses
from tests.support.card import Counts
from tests.support.jobs import rsa_pair
from tests.support.wrapping import OTHER_WRAPPING_KEY, scalar_of, wrap


@pytest.fixture(scope="module")
def keys():
    return {size: rsa_pair(size).key for size in RSA_SIZES}


def modulus_of(key):
    return key.public_key().public_numbers().n


@pytest.mark.parametrize("size", RSA_SIZES, ids=lambda size: size.name)
def test_keys_are_imported_and_moved(keyed_card, keys, size):
    key = keys[size]
    answers = ask(
        keyed_card,
        request(Op.WRAP, size, uses=Use.SIGN, key=scalar_of(key), modulus=modulus_of(key)),
        request(Op.REWRAP, size, **wrap(key).operands),
    )
    assert [answer.blob(key.public_key()) for answer in answers] == [wrap(key)] * 2


def test_the_private_operation(keyed_card, keys, draw, soak):
    blocks = {s: draw.randrange(modulus_of(keys[s])) for s in (RSA_SIZES if soak else [RSA2048])}
    before = keyed_card.counts()
    answers = ask(
        keyed_card,
        *(request(Op.SIGN_WRAPPED, s, **wrap(keys[s]).operands, input=blocks[s]) for s in blocks),
    )
    for (size, block), answer in zip(blocks.items(), answers, strict=True):
        assert answer.number("output") == pow(
            block, keys[size].private_numbers().d, modulus_of(keys[size])
        )
    assert keyed_card.counts() - before == Counts(sign=len(blocks))


@pytest.mark.parametrize("size", RSA_SIZES, ids=lambda size: size.name)
def test_a_request_is_refused_with_the_cause(keyed_card, keys, size):
    key = keys[size]
    blob = wrap(key)

    def signing(blob):
        return request(Op.SIGN_WRAPPED, size, **blob.operands, input=2)

    def damaged(at):
        bits = bytearray(blob.encrypted_key)
        bits[at] ^= 1
        return signing(replace(blob, encrypted_key=bytes(bits)))

    cases = [
        (damaged(0), Status.BAD_BLOB),
        (damaged(-1), Status.BAD_BLOB),
        (signing(wrap(key, None, OTHER_WRAPPING_KEY)), Status.WRONG_WRAPPING_KEY),
        (signing(wrap(key, Use.DERIVE)), Status.WRONG_USE),
        (request(Op.WRAP, size, uses=Use.DERIVE, key=1, modulus=1), Status.BAD_RECORD),
    ]
    assert statuses(keyed_card, *(each for each, _ in cases)) == [status for _, status in cases]
