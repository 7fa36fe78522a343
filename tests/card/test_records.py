"""Records, good and hostile, on their way through the socket, the rings and the card."""

import random
import struct

import pytest

from gateware.contract import (
    ALGORITHMS,
    CONTRACT_VERSION,
    MAX_FIXED_BYTES,
    MAX_REQUEST_BYTES,
    RECORD_ALIGN,
    Engine,
    Op,
    Status,
)
from gateware.contract.curves import P256
from gateware.contract.rings import POSITION_BITS
from gateware.profiles import PROCESSOR_HZ, PROFILES
from tests.card.rig import (
    ATTACH,
    COUNTERS,
    DESCRIBE,
    MAX_BATCH_BYTES,
    keygen,
    nops,
    public_key,
    record,
)

UNKNOWN_OP = 0x7F


@pytest.mark.parametrize("name", ["small", "acorn"])
def test_the_card_describes_itself(start_simulator, name):
    profile = PROFILES[name]
    channel = start_simulator("--profile", profile.name).connect()
    answer = channel.ask(record(DESCRIBE, tag=7))
    assert (answer.op, answer.status, answer.tag) == (DESCRIBE, Status.OK, 7)
    simulated, contexts = 1, 32
    assert struct.unpack_from("<6IQII", answer.body) == (
        CONTRACT_VERSION,
        simulated,
        profile.cores,
        profile.queues,
        PROCESSOR_HZ,
        sum(1 << op for op in Op if not op.definition.internal),
        sum(1 << each.id for each in ALGORITHMS),
        contexts,
        1 << Engine.PROCESSOR | 1 << Engine.KEY_UNIT,
    )


def test_counters_count_what_the_card_did(channel):
    before = channel.counters()
    channel.exchange([keygen(0, 5), keygen(1, 6), keygen(2, 0), record(UNKNOWN_OP), *nops([4])])
    after = channel.counters()
    moved = {name: after[name] - before[name] for name in after if after[name] != before[name]}
    products, busy_cycles = moved.pop("products"), moved.pop("busy_cycles")
    assert 0 < products <= PROFILES["small"].cores * busy_cycles
    assert moved == {Op.KEYGEN: 2, Op.NOP: 1, "refused": 2}
    assert channel.counters() == after


def test_tags_are_the_callers_own(channel):
    tags = [0, 0, 1, 2**63, 2**64 - 1, 2**64 - 1]
    assert [completion.tag for completion in channel.exchange(nops(tags))] == tags


def test_completions_overtake_each_other(channel):
    channel.send([keygen(1, 5), *nops([2])])
    assert [completion.tag for completion in channel.receive(2)] == [2, 1]


@pytest.mark.parametrize(
    ("hostile", "status"),
    [
        (record(Op.NOP, 1, version=2), Status.UNSUPPORTED),
        (record(UNKNOWN_OP, 1), Status.UNSUPPORTED),
        (record(Op.KEYGEN, 1, bytes(64), curve=0xFFFF), Status.UNSUPPORTED),
        (record(Op.NOP, 1, status=1), Status.BAD_RECORD),
        (record(Op.NOP, 1, reserved=b"\2"), Status.BAD_RECORD),
        (record(Op.SIGN, 1, curve=P256.id), Status.BAD_RECORD),
        (record(Op.KEYGEN, 1, bytes(480), curve=P256.id), Status.BAD_RECORD),
        (record(DESCRIBE, 1, version=2), Status.UNSUPPORTED),
        (record(DESCRIBE, 1, reserved=b"\2"), Status.BAD_RECORD),
        (record(COUNTERS, 1, bytes(64)), Status.BAD_RECORD),
        (record(ATTACH, 1), Status.BAD_RECORD),
    ],
    ids=lambda value: getattr(value, "name", "record"),
)
def test_a_hostile_record_disturbs_no_neighbour(channel, hostile, status):
    completions = channel.exchange([*nops([0]), hostile, *nops([2])])
    assert [(c.tag, c.status) for c in completions] == [(0, Status.OK), (1, status), (2, Status.OK)]


@pytest.mark.parametrize(
    ("message", "tag"),
    [
        (b"", 0),
        (b"\1", 0),
        (record(Op.NOP, 9)[:-1], 9),
        (record(Op.NOP, 9, length=0), 9),
        (record(Op.NOP, 9, length=33), 9),
        (record(Op.NOP, 9, length=128), 9),
        (record(Op.NOP, 9, bytes(MAX_REQUEST_BYTES)), 9),
        (record(Op.NOP, 9) * (MAX_BATCH_BYTES // RECORD_ALIGN + 1), 9),
    ],
    ids=["empty", "a byte", "short", "length 0", "unaligned", "overrun", "huge", "huge batch"],
)
def test_a_message_that_cannot_be_framed_gets_one_refusal(channel, message, tag):
    channel.socket.send(message)
    (refusal,) = channel.receive(1)
    assert (refusal.status, refusal.tag) == (Status.BAD_RECORD, tag)
    assert channel.ask(record(Op.NOP, 10)).tag == 10


def test_records_before_garbage_are_served(channel):
    channel.socket.send(record(Op.NOP, 1) + b"garbage")
    outcomes = {(c.tag, c.status) for c in channel.receive(2)}
    assert outcomes == {(1, Status.OK), (0, Status.BAD_RECORD)}


@pytest.mark.parametrize("host", ["typical", "awkward"])
def test_real_work_survives_among_random_records(start_simulator, host):
    """Lengths vary, so records straddle every boundary: of a read, of a page, of the ring."""
    draw = random.Random(host)
    keys = {tag: draw.randrange(1, P256.n) for tag in range(0, 1500, 50)}

    def noise(tag):
        body = draw.randbytes(draw.randrange(32, MAX_FIXED_BYTES - 31))
        return record(draw.randrange(8), tag, body, curve=draw.choice((0, P256.id)), status=1)

    requests = [keygen(tag, keys[tag]) if tag in keys else noise(tag) for tag in range(1500)]
    completions = start_simulator("--host", host).connect().exchange(requests)
    assert [completion.tag for completion in completions] == list(range(1500))
    for completion in completions:
        if completion.tag in keys:
            assert completion.body[:64] == public_key(keys[completion.tag])
        else:
            assert completion.status in (Status.BAD_RECORD, Status.UNSUPPORTED)


def test_positions_wrap_and_traffic_is_batched(simulator, channel):
    count = (1 << POSITION_BITS) + 1000
    completions = channel.exchange(nops(range(count)))
    assert [(c.tag, c.status) for c in completions] == [(i, Status.OK) for i in range(count)]

    report = simulator.stop()
    assert max(report["requests_by_queue"]) == count
    assert report["dma_reads"] < count / 4
    assert report["interrupts"] < count / 4
