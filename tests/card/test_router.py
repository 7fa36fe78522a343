"""What the router answers without the processor, and records of every length."""

import random

import pytest

from gateware.contract import (
    HEADER_BYTES,
    MAX_REQUEST_BYTES,
    RECORD_ALIGN,
    Op,
    Status,
    header_bits,
    header_field,
    set_field,
)
from gateware.contract.checksum import completion_is_intact, seal_request
from gateware.contract.curves import P256
from tests.card.rig import echo, keygen, public_key, record
from tests.support.records import exchange

MAX_DATA = MAX_REQUEST_BYTES - HEADER_BYTES


def changed(request, **fields):
    request = bytearray(request)
    for name, value in fields.items():
        set_field(request, name, value)
    return bytes(request)


def numbered(requests):
    return [changed(request, tag=tag) for tag, request in enumerate(requests)]


def statuses(completions):
    return [header_field(completion, "status") for completion in completions]


@pytest.mark.usefixtures("each_phy")
@pytest.mark.parametrize("host", ["typical", "awkward"])
def test_records_of_up_to_8_kib_go_there_and_back(start_simulator, host):
    """They wrap both rings more than once, with the processor's completions between them."""
    draw = random.Random(host)
    sizes = [0, 1, 32, 33, *[MAX_DATA] * 9, *(draw.randrange(MAX_DATA) for _ in range(20))]
    requests = [echo(0, draw.randbytes(size)) for size in sizes]
    requests[::2] = [seal_request(request, i) for i, request in enumerate(requests[::2])]
    requests = numbered([keygen(0, 5), *requests])
    simulator = start_simulator("--host", host)
    key, *echoes = exchange(simulator.path, requests)

    assert key[HEADER_BYTES:][:64] == public_key(5)
    assert [changed(e, checksum=0) for e in echoes] == [
        changed(r, checksum=0) for r in requests[1:]
    ]
    assert all(map(completion_is_intact, echoes[::2], requests[1::2]))
    assert simulator.connect().counters()[Op.ECHO] == len(sizes)
    assert simulator.complaints() == []


REFUSALS = [
    (record(Op.NOP), Status.OK),
    (record(Op.NOP, body=b"\1"), Status.BAD_RECORD),
    (record(Op.NOP, body=bytes(MAX_DATA)), Status.BAD_RECORD),
    (record(Op.NOP, curve=P256.id), Status.UNSUPPORTED),
    (record(Op.SIGN, body=bytes(MAX_DATA), curve=42), Status.UNSUPPORTED),
    (changed(keygen(0, 1), version=2), Status.UNSUPPORTED),
    (changed(keygen(0, 1), data_length=1), Status.BAD_RECORD),
    (changed(keygen(0, 1), flags=0x8000), Status.BAD_RECORD),
    (changed(keygen(0, 1), reserved=1), Status.BAD_RECORD),
    (changed(echo(0, bytes(32)), data_length=33), Status.BAD_RECORD),
    (changed(echo(0, bytes(33)), data_length=32), Status.BAD_RECORD),
    (changed(echo(0, b""), data_length=0xFFFF), Status.BAD_RECORD),
]


def test_a_refusal_is_the_same_with_a_checksum_and_carries_one(simulator):
    plain = [request for request, _ in REFUSALS]
    sealed = [seal_request(request, 1000 + i) for i, request in enumerate(plain)]
    completions = exchange(simulator.path, numbered(plain + sealed))
    assert statuses(completions) == 2 * [status for _, status in REFUSALS]
    assert {len(completion) for completion in completions} == {RECORD_ALIGN}
    assert not any(any(completion[16:]) for completion in completions[: len(plain)])
    assert all(map(completion_is_intact, completions[len(plain) :], sealed))


def test_a_flipped_bit_is_never_taken_for_a_wrong_request(simulator, channel):
    """The channel would refuse another length, and answers the ops from 0x80 itself."""
    request = int.from_bytes(seal_request(record(Op.NOP), 7), "little")
    bits = range(8 * RECORD_ALIGN)
    spared = {*bits[header_bits("tag")], *bits[header_bits("length")], header_bits("flags").start}
    flipped = [(request ^ 1 << bit).to_bytes(RECORD_ALIGN, "little") for bit in {*bits} - spared]
    flipped = [each for each in flipped if header_field(each, "op") < 0x10]
    completions = exchange(simulator.path, numbered(flipped))
    assert set(statuses(completions)) == {Status.CORRUPTED}
    assert channel.counters()["corrupted"] >= len(flipped)


def test_clearing_the_flag_does_not_turn_the_checksum_off(simulator):
    request = changed(seal_request(keygen(0, 1), 7), flags=0)
    (completion,) = exchange(simulator.path, [request])
    assert statuses([completion]) == [Status.BAD_RECORD]
