"""Random writes to /dev/eccp0, against what docs/driver.md promises."""

import random
from collections import Counter

from gateware.contract import (
    HEADER_BYTES,
    MAX_FIXED_BYTES,
    MAX_REQUEST_BYTES,
    RECORD_ALIGN,
    Op,
    Status,
)
from gateware.contract.curves import P192
from tests.card.rig import CHANNEL_OPS, HEADER, MAX_BATCH_BYTES, record
from tests.vm import guest as guests
from tests.vm import scenarios
from tests.vm.inside import MEMBER

CI_KERNELS = guests.CI_KERNELS[:1]
WRITES_PER_CALL = 400


def random_record(rng):
    """Nearly right, since pure noise would stop at the first check."""
    op = rng.choice([*Op, *CHANNEL_OPS])
    body = rng.choice([b"", b"", rng.randbytes(rng.randrange(MAX_FIXED_BYTES - HEADER_BYTES))])
    data = bytearray(record(op, rng.getrandbits(64), body, curve=rng.choice([0, 0, P192.id])))
    for _ in range(rng.choice([0, 0, 1, 3])):
        data[rng.randrange(HEADER_BYTES)] ^= 1 << rng.randrange(8)
    return bytes(data)


def random_write(rng):
    """The pieces of a writev."""
    data = b"".join(random_record(rng) for _ in range(rng.randint(1, 8)))
    data = rng.choices(
        [data, data[: rng.randrange(1, len(data))], rng.randbytes(len(data)), data * 600],
        weights=[80, 14, 5, 1],
    )[0][: MAX_BATCH_BYTES + RECORD_ALIGN]
    cuts = sorted(rng.randint(0, len(data)) for _ in range(rng.randrange(4)))
    return [data[start:end] for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True)]


def promised(data):
    """The bytes taken or the error, and the (op, tag) of each record that is taken."""
    if len(data) > MAX_BATCH_BYTES:
        return "EMSGSIZE", []
    taken, records = 0, []
    while len(data) - taken >= RECORD_ALIGN:
        _, op, _, length, _, tag, _ = HEADER.unpack_from(data, taken)
        if length % RECORD_ALIGN or not 0 < length <= min(MAX_REQUEST_BYTES, len(data) - taken):
            break
        taken += length
        records.append((op, tag))
    return taken or "EINVAL", records


def test_each_record_taken_gets_one_answer_and_the_rest_an_error(guest, soak):
    rng, seen = random.Random(0), Counter()
    for _ in range(25 if soak else 1):
        writes = [random_write(rng) for _ in range(WRITES_PER_CALL)]
        promises = [promised(b"".join(pieces)) for pieces in writes]
        script = [
            (pieces, len(records), rng.randrange(MAX_FIXED_BYTES, 2048))
            for pieces, (_, records) in zip(writes, promises, strict=True)
        ]
        outcomes = guest.call(scenarios.write_and_read, script, user=MEMBER)
        for (result, records), (outcome, completions) in zip(promises, outcomes, strict=True):
            assert outcome == result
            assert sorted((done.op, done.tag) for done in completions) == sorted(records)
            for done in completions:
                assert done.status == Status.OK or not any(done.body)
            seen.update([done.status for done in completions] or [outcome])
    assert {Status.OK, Status.BAD_RECORD, Status.UNSUPPORTED, "EINVAL", "EMSGSIZE"} <= set(seen)
    assert set(seen) <= {*Status, "EINVAL", "EMSGSIZE"} - {Status.FAULT}
    guest.call(scenarios.await_no_requests)
