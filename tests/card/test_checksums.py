"""No flipped bit on the link gives a wrong result, whoever puts the checksum on a request."""

import random
import struct

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

from gateware.contract import HEADER, HEADER_BYTES, Op, Status, header_bits, header_field
from gateware.contract.checksum import completion_is_intact, seal_request
from gateware.contract.curves import P192
from tests.card.rig import (
    ABORTED,
    ATTACH,
    COUNTERS,
    DESCRIBE,
    MAX_BATCH_BYTES,
    keygen,
    public_key,
    record,
)

FLIPS = ("flipped", "flipped-completion")
SENDS = 4  # the first, and three more
TAG = 7

KEY, PEER = (ec.derive_private_key(number, ec.SECP192R1()) for number in (1234, 5678))
NONCE, DIGEST, BLIND = 4321, bytes(range(1, 21)), 99


def chunks(*numbers):
    return b"".join(number.to_bytes(32) for number in numbers)


def point_of(key):
    point = key.public_key().public_numbers()
    return point.x, point.y


def known_exchange(op):
    """A request with no checksum, and every byte of its completion."""
    key, digest = KEY.private_numbers().private_value, int.from_bytes(DIGEST)
    r = point_of(ec.derive_private_key(NONCE, ec.SECP192R1()))[0] % P192.n
    s = (digest + r * key) * pow(NONCE, -1, P192.n) % P192.n
    prehashed = ec.ECDSA(utils.Prehashed(hashes.SHA1()))
    KEY.public_key().verify(utils.encode_dss_signature(r, s), DIGEST, prehashed)
    shared = int.from_bytes(KEY.exchange(ec.ECDH(), PEER.public_key()))
    operands, results, status = {
        Op.SIGN: ((key, NONCE, digest, BLIND), (r, s), Status.OK),
        Op.VERIFY: ((*point_of(KEY), r, s, digest ^ 1), (), Status.BAD_SIGNATURE),
        Op.KEYGEN: ((key, BLIND), point_of(KEY), Status.OK),
        Op.ECDH: ((key, *point_of(PEER), BLIND), (shared,), Status.OK),
    }[op]
    return (
        record(op, TAG, chunks(*operands), curve=P192.id),
        record(op, TAG, chunks(*results), curve=P192.id, status=status),
    )


def ask(channel, request):
    channel.socket.send(request)
    return channel.socket.recv(MAX_BATCH_BYTES)


def checksum_errors(channel):
    return struct.unpack("<Q", ask(channel, record(COUNTERS))[-8:])[0]


@pytest.mark.parametrize("fault", FLIPS)
@pytest.mark.parametrize("op", [Op.SIGN, Op.VERIFY, Op.KEYGEN, Op.ECDH], ids=lambda op: op.name)
def test_a_flipped_operand_or_result_costs_only_a_resend(simulator, channel, op, fault, soak):
    request, completion = known_exchange(op)
    body = range(8 * HEADER_BYTES, 8 * len(request if fault == "flipped" else completion))
    bits = body if soak else [*random.Random(op).sample(body, 2), body[-1]]
    for bit in bits:
        simulator.faults.inject(f"{fault}:{bit}")
        assert ask(channel, request) == completion, bit
    assert checksum_errors(channel) == len(bits)
    report = simulator.stop()
    assert (report["checksum_errors"], report["resets"]) == (len(bits), 0)


@pytest.mark.parametrize("fault", FLIPS)
def test_a_flipped_header_costs_a_resend_or_a_reset(simulator, channel, fault, soak):
    request, completion = known_exchange(Op.KEYGEN)
    aborted = record(Op.KEYGEN, TAG, curve=P192.id, status=ABORTED)
    bits = range(8 * HEADER_BYTES) if soak else [header_bits(f.name).start for f in HEADER]
    for bit in bits:
        simulator.faults.inject(f"{fault}:{bit}")
        assert ask(channel, request) in (completion, aborted), bit
        # It waits for any self-test, which the next flip must not hit.
        assert channel.ask(record(Op.NOP)).status in (Status.OK, ABORTED)
        assert channel.ask(record(Op.NOP)).status == Status.OK
    report = simulator.stop()
    assert report["checksum_errors"] + report["resets"] >= len(bits)


@pytest.mark.parametrize(("flips", "status"), [(SENDS - 1, Status.OK), (SENDS, Status.FAULT)])
def test_resends_are_bounded(simulator, channel, flips, status):
    request, completion = known_exchange(Op.SIGN)
    for _ in range(flips):
        simulator.faults.inject("flipped-completion")
    withheld = record(Op.SIGN, TAG, curve=P192.id, status=status)
    assert ask(channel, request) == (completion if status == Status.OK else withheld)
    # The card signed each time, and no more of it ever comes out.
    assert channel.counters()[Op.SIGN] == SENDS
    assert checksum_errors(channel) == flips


def test_a_senders_own_checksum_goes_to_the_card_and_back(channel):
    request = seal_request(keygen(TAG, 5), sequence=0xDEADBEEF)
    completion = ask(channel, request)
    assert completion_is_intact(completion, request)
    assert completion[HEADER_BYTES:].startswith(public_key(5))


@pytest.mark.parametrize("fault", [*FLIPS, None])
def test_a_sender_with_its_own_checksum_is_left_to_resend(simulator, channel, fault):
    request = bytearray(seal_request(keygen(TAG, 5), sequence=1))
    if fault:
        simulator.faults.inject(fault)
    else:
        request[-1] ^= 1  # on its way to the driver
    completion = ask(channel, request)
    assert header_field(completion, "status") == Status.CORRUPTED
    assert completion_is_intact(completion, request)
    assert not any(completion[HEADER_BYTES:])
    # Any user can send a bad checksum, and must not raise the card's alert with it.
    assert checksum_errors(channel) == (1 if fault else 0)


@pytest.mark.parametrize(
    ("op", "status"), [(DESCRIBE, Status.OK), (COUNTERS, Status.OK), (ATTACH, Status.BAD_RECORD)]
)
def test_the_drivers_own_answers_follow_the_same_rules(channel, op, status):
    request = seal_request(record(op, TAG), sequence=3)
    for sent, wanted in ((request, status), (request[:-1] + b"\1", Status.CORRUPTED)):
        completion = ask(channel, sent)
        assert header_field(completion, "status") == wanted
        assert completion_is_intact(completion, request)
