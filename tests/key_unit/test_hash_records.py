"""What HASH accepts. NIST's vectors are in tests/vectors."""

import hashlib

import pytest

from gateware.contract import Op, Status, record_format
from gateware.contract.hashes import HASHES
from tests.key_unit.requests import ask, hashing, padded, statuses


@pytest.mark.parametrize("function", HASHES, ids=lambda function: function.name)
def test_a_record_holds_from_one_block_to_as_many_as_fit(card, draw, function):
    block, most = function.block_bytes, record_format(Op.HASH, function).max_data_length
    messages = [draw.randbytes(blocks * block - 20) for blocks in (1, most // block)]
    answers = ask(card, *(hashing(function, padded(function, each)) for each in messages))
    for message, answer in zip(messages, answers, strict=True):
        hasher = hashlib.new(function.openssl_name, message)
        digest = hasher.digest() if function.digest_bytes else hasher.digest(block)
        assert answer["state"].startswith(digest)

    sizes = 0, 8, block - 8, block + 1, block + 8, (most // block + 1) * block
    bad = [hashing(function, bytes(size)) for size in sizes]
    if room := -(record_format(Op.HASH, function).operands[-1].offset + block) % 64:
        bad.append(hashing(function, bytes(block), bytes(room - 1) + b"\1"))
    assert statuses(card, *bad) == [Status.BAD_RECORD] * len(bad)
