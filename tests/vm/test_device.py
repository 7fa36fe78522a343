"""The interface of /dev/eccp0."""

import random
import select

import pytest

from gateware.contract import HEADER_BYTES, MAX_REQUEST_BYTES, RECORD_ALIGN, Op, Status
from gateware.contract.curves import ED25519
from gateware.contract.rings import RING_BYTES, SMALL_CARD_DEPTH
from tests.card.rig import (
    ATTACH,
    CHANNEL_DEPTH,
    COUNTERS,
    DESCRIBE,
    Completion,
    echo,
    keygen,
    public_key,
    record,
)
from tests.support import jobs
from tests.support.card import BUILD, Counts
from tests.support.libeccp import Call, Outcome
from tests.vectors import cavp
from tests.vm import inside, scenarios
from tests.vm.inside import MEMBER

PROCESSES = 64
OPEN_FILES = 2000


def first_of_each_kind(cases):
    return list({(c.request.curve.name, c.expect.statuses): c for c in reversed(cases)}.values())


def test_published_vectors_pass_through_the_library(guest):
    suites = (cavp.key_pair, cavp.signature_verification, cavp.key_agreement)
    cases = [
        case
        for suite in suites
        for case in first_of_each_kind([c for c in suite() if hasattr(c.request, "function")])
    ]
    before = guest.counts()
    outcomes = guest.call(scenarios.call_library, [case.request for case in cases], user=MEMBER)
    assert [c.name for c, o in zip(cases, outcomes, strict=True) if not c.expect.allows(o)] == []
    assert (guest.counts() - before).total == len(cases) > 0


def test_ed25519_signs_and_verifies(guest):
    pair, message = jobs.KeyPair.draw(ED25519, random.Random(0)), b"through the driver"
    signature = pair.sign(message)
    calls = [
        Call("sign", ED25519, (pair.private, message)),
        Call("verify", ED25519, (pair.public, message, signature)),
    ]
    before = guest.counts()
    outcomes = guest.call(scenarios.call_library, calls, user=MEMBER)
    assert outcomes == [Outcome("OK", signature), Outcome("OK")]
    assert guest.counts() - before == Counts(sign=1, verify=1)


def test_published_signatures_pass_as_records(guest):
    cases = first_of_each_kind(list(cavp.signature_generation()))
    requests = [bytes(case.request.encode(tag)) for tag, case in enumerate(cases)]
    completions = guest.call(scenarios.exchange, requests, user=MEMBER)
    for case, completion in zip(cases, completions, strict=True):
        curve_id = case.request.curve.id
        whole = record(Op.SIGN, body=completion.body, curve=curve_id, status=completion.status)
        assert case.expect.allows(case.request.decode(whole)), case.name


@pytest.mark.parametrize("stranger", ["socket", "eventfd"])
def test_a_daemon_that_closes_everything_opens_the_device_again(guest, stranger):
    """A device's channel shares its inode with every eventfd."""
    before = guest.counts()
    guest.run(f"build/tests/plain/bin/scenarios closed_while_idle {stranger}", user=MEMBER)
    assert (guest.counts() - before).sign == 3


def test_a_malformed_record_gets_a_status(guest):
    expected = [
        (record(Op.NOP, 0, reserved=b"\0\0\0\0x"), Status.BAD_RECORD),
        (record(0x7F, 1), Status.UNSUPPORTED),
        (record(Op.KEYGEN, 2, bytes(64), curve=63), Status.UNSUPPORTED),
        (record(DESCRIBE, 3, version=9), Status.UNSUPPORTED),
        (record(DESCRIBE, 4, b"x"), Status.BAD_RECORD),
        (record(COUNTERS, 5, bytes(64)), Status.BAD_RECORD),
        (record(ATTACH, 6), Status.BAD_RECORD),
        (record(Op.NOP, 2**64 - 1), Status.OK),
    ]
    completions = guest.call(scenarios.exchange, [request for request, _ in expected])
    assert [done.status for done in completions] == [status for _, status in expected]


def test_misuse_gets_an_error_and_loses_nothing(guest):
    errors, taken, completions = guest.call(scenarios.misuse, user=MEMBER)
    assert errors == {
        "length 0": "EINVAL",
        "length 65": "EINVAL",
        f"length {MAX_REQUEST_BYTES + RECORD_ALIGN}": "EINVAL",
        "part of a header": "EINVAL",
        "part of a record": "EINVAL",
        "too much": "EMSGSIZE",
        "mmap": "ENODEV",
        "another ioctl": "ENOTTY",
        "read-only parent": "EBADF",
        "small buffer": "EINVAL",
    }
    assert taken == RECORD_ALIGN
    assert [(done.tag, done.status) for done in completions] == [(1, Status.OK)]


def test_a_buffer_that_ends_early_gets_an_error_and_loses_nothing(guest):
    assert guest.call(scenarios.use_memory_that_ends_early) == ("EFAULT", "EFAULT", [2])


def test_channels_past_the_descriptor_limit_are_refused(guest):
    assert guest.call(scenarios.open_past_the_limit, 32) == ("EMFILE", "EMFILE", Status.OK)
    assert guest.read("/sys/module/eccp/refcnt") == "0"


def test_pending_counts_what_waits_and_what_is_in_flight(guest):
    full, afterwards = guest.call(scenarios.count_pending)
    assert SMALL_CARD_DEPTH < full <= CHANNEL_DEPTH
    assert afterwards == 0


def test_a_full_channel_pushes_back_and_holds_up_no_other(guest):
    assert guest.call(scenarios.fill_without_blocking) == {
        "empty": (select.POLLOUT, "EAGAIN"),
        "cut short": RECORD_ALIGN,
        "full": (select.POLLIN, "EAGAIN"),
        "others": CHANNEL_DEPTH,
        "room again": True,
    }


def test_a_blocking_write_waits_for_room(guest):
    assert guest.call(scenarios.block_until_room) == (True, list(range(CHANNEL_DEPTH + 1)))


def test_thousands_of_files_each_see_only_their_own(guest):
    tags = range(0, OPEN_FILES, 10)
    assert guest.call(scenarios.open_many, OPEN_FILES, tags) == {tag: [tag] for tag in tags}


def test_a_worker_without_privileges_gets_its_own_channel(guest):
    (done,), parent_events, inheritable = guest.call(
        scenarios.work_without_privileges, keygen(1, 1234)
    )
    assert done.body.startswith(public_key(1234))
    assert not parent_events
    assert not inheritable


def test_a_32_bit_program_uses_the_same_records(guest):
    output = guest.call(scenarios.run_with_input, [BUILD / "tests/client32"], keygen(2**63, 32))
    done = Completion.parse(output)
    assert done.tag == 2**63
    assert done.body.startswith(public_key(32))


def test_many_processes_with_the_same_tag_get_their_own_results(guest):
    keys = range(1, PROCESSES + 1)
    requests, results = [keygen(0, key) for key in keys], [public_key(key) for key in keys]
    before = guest.counts()
    statuses = guest.call(scenarios.exchange_in_processes, requests, results, user=MEMBER)
    assert statuses == [0] * PROCESSES
    assert (guest.counts() - before).keygen == PROCESSES


def test_records_wrap_around_the_rings(guest):
    # The card refuses a long NOP. An odd number of units makes records straddle the ring's end.
    filler = bytes(6 * RECORD_ALIGN)
    count = 2 * RING_BYTES // len(filler)
    is_real = [tag % 100 == 0 for tag in range(count)]
    requests = [
        keygen(tag, tag + 1) if real else record(Op.NOP, tag, filler)
        for tag, real in enumerate(is_real)
    ]
    completions = guest.call(scenarios.exchange, requests)
    assert [done.tag for done in completions] == list(range(count))
    for done, real in zip(completions, is_real, strict=True):
        assert done.status == (Status.OK if real else Status.BAD_RECORD)
        assert not real or done.body.startswith(public_key(done.tag + 1))


def test_records_of_every_size_go_there_and_back(guest):
    sizes = (0, 1, 480, 481, 4096, MAX_REQUEST_BYTES - HEADER_BYTES)
    data = [random.Random(size).randbytes(size) for size in sizes]
    completions = guest.call(scenarios.exchange, [echo(*each) for each in enumerate(data)])
    for done, sent in zip(completions, data, strict=True):
        assert (done.status, done.body) == (Status.OK, sent.ljust(len(done.body), b"\0"))
    guest.call(scenarios.await_no_requests)


def test_the_rings_lie_above_4_gib(guest):
    addresses = guest.reload_for_ring_addresses()
    assert len(addresses) == 2 * int(guest.read(inside.sysfs() / "queues"))
    assert min(addresses) >= 2**32


def test_a_killed_process_leaks_nothing(guest):
    assert guest.call(scenarios.kill_with_requests_in_flight) == CHANNEL_DEPTH
    assert guest.read("/sys/module/eccp/refcnt") == "0"
