"""Whatever fails, the driver ends each request once, and brings the card back by itself."""

import random

import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from gateware.contract import Op, Status
from gateware.contract.curves import P192, P256
from gateware.contract.rings import RING_BYTES
from gateware.contract.rsa import RSA2048
from gateware.shell.registers import ERRORS
from tests.card.rig import ABORTED, SELF_TEST, SELF_TEST_ATTEMPTS, keygen, nops, public_key, record
from tests.support import jobs
from tests.support.card import Counts
from tests.support.libeccp import Call, Outcome
from tests.support.records import Record
from tests.support.waiting import wait_until
from tests.vm import guest as guests
from tests.vm import inside, scenarios, survivors
from tests.vm.device import CHEAP_KEY
from tests.vm.inside import MEMBER, OUTSIDER

CI_KERNELS = guests.CI_KERNELS[:1]
ROUND = 16  # requests of each user
TIMEOUT = "/sys/module/eccp/parameters/request_timeout_us"

NO_ANSWER = "the card does not answer"
GONE = f"out of service: -ENODEV ({NO_ANSWER})"
NONSENSE = "the card wrote a completion that makes no sense"
STUCK = "a request is stuck in the card"
CAUSES = {
    "lost": ERRORS["read_timeout"],
    "late": ERRORS["read_timeout"],
    "refused": ERRORS["read_failed"],
    "poisoned": ERRORS["read_poisoned"],
    "overlong": ERRORS["read_malformed"],
    "core-bit": ERRORS["processor_fault"],
    "stuck-core": STUCK,
}


def work_of(user):
    """Public keys to compute. The users' tags are the same, and their keys are not."""
    keys, work = random.Random(user.id), []
    for tag in range(ROUND):
        key = keys.getrandbits(190)
        point = ec.derive_private_key(key, ec.SECP192R1()).public_key().public_numbers()
        request = record(Op.KEYGEN, tag, key.to_bytes(32) + keys.randbytes(32), curve=P192.id)
        work.append((request, point.x.to_bytes(32) + point.y.to_bytes(32)))
    return work


WORK = {user: work_of(user) for user in (MEMBER, OUTSIDER)}


@pytest.fixture
def short_timeout(guest):
    """While one core works on, the usual one takes minutes to simulate."""
    usual = guest.read(TIMEOUT)
    guest.write(TIMEOUT, b"4000")
    yield
    guest.write(TIMEOUT, usual.encode())


def complaints(guest):
    return [text.partition(": ")[2] for text in guest.take_warnings() if text.startswith("eccp ")]


def survive(guest, caller, disturb):
    """Disturbs two users and the kernel at work. Returns what the driver logged."""
    before, resets = guest.counts(), int(guest.read(inside.sysfs() / "resets"))
    guest.start(survivors.work_together, WORK, caller, True)
    disturb()
    assert set(guest.finish()) <= {Status.OK, ABORTED}
    assert int(guest.read(inside.sysfs() / "resets")) == resets + 1
    # Only the self-test verifies.
    assert (guest.counts() - before).verify == SELF_TEST.verify
    guest.call(scenarios.await_no_requests)
    return complaints(guest)


def test_harmless_faults_cost_no_request(guest, caller):
    resets = guest.read(inside.sysfs() / "resets")
    for fault in ("reordered", "unsolicited", "spurious-interrupt", "lost-interrupt") * 2:
        guest.inject(fault)
    guest.call(survivors.work_together, WORK, caller, False)
    assert guest.read(inside.sysfs() / "resets") == resets


@pytest.mark.parametrize("fault", ["flipped", "flipped-completion"])
def test_a_flipped_bit_is_counted_and_reaches_neither_a_user_nor_the_kernel(guest, caller, fault):
    def errors():
        return int(guest.read(inside.sysfs() / "checksum_errors"))

    before = errors()
    request, result = WORK[MEMBER][0]
    guest.inject(fault)
    (done,) = guest.call(scenarios.exchange, [request], user=MEMBER)
    assert done.body.startswith(result)
    guest.inject(fault)
    assert guest.call(scenarios.kernel_burst, 1, 0) == ({"accepted": 1}, caller)
    assert errors() == before + 2


@pytest.mark.parametrize(("fault", "more"), [("lost-interrupt", 0), ("spurious-interrupt", 2)])
def test_a_lone_request_ends_whatever_becomes_of_its_interrupt(guest, fault, more):
    before = guest.call(inside.interrupts)
    guest.inject(fault)
    (done,) = guest.call(scenarios.exchange, nops([7]))
    assert (done.tag, done.status) == (7, Status.OK)
    # Two that come close together may be taken as one.
    assert more // 2 <= guest.call(inside.interrupts) - before <= more


@pytest.mark.usefixtures("short_timeout")
@pytest.mark.parametrize("fault", CAUSES)
def test_a_fault_costs_one_line_and_one_reset(guest, caller, fault):
    assert survive(guest, caller, lambda: guest.inject(fault)) == [f"resetting: {CAUSES[fault]}"]


def test_nonsense_in_a_ring_gives_no_user_anothers_result(guest, caller):
    # The simulator takes its four sorts of nonsense in turn.
    for _ in range(4):
        assert survive(guest, caller, lambda: guest.inject("nonsense")) == [
            f"resetting: {NONSENSE}"
        ]


@pytest.mark.parametrize("fault", ["all-ones", "reset", "reseated"])
def test_a_card_that_falls_silent_comes_back(guest, caller, fault):
    first, *later = survive(guest, caller, lambda: guest.inject(fault))
    assert first == f"resetting: {NO_ANSWER}"
    assert later in ([], [GONE])


def test_a_card_that_was_pulled_out_is_found_again(guest, caller):
    def pull_and_return():
        guest.inject("removed")
        guest.await_console(GONE, times=failures + 1)
        guest.inject("returned")

    failures = guest.times_on_console(GONE)
    assert survive(guest, caller, pull_and_return) == [
        f"resetting: {NO_ANSWER}",
        GONE,
    ]


def test_a_card_that_breaks_down_in_every_test_is_tried_again(guest, caller):
    faults = [*["nonsense@restart"] * SELF_TEST_ATTEMPTS, "nonsense"]
    guest.start(survivors.work_together, WORK, caller, True)
    guest.inject(*faults)
    assert set(guest.finish()) <= {Status.OK, ABORTED}
    assert complaints(guest) == [
        f"resetting: {NONSENSE}",
        *[f"self-test: {NONSENSE}"] * SELF_TEST_ATTEMPTS,
        "out of service: -EIO (the card breaks down in every self-test)",
    ]


@pytest.mark.parametrize("error", ["POISON_TLP", "DLP"], ids=["not fatal", "fatal"])
def test_an_error_on_the_link_is_recovered_with_the_pci_core(guest, caller, error):
    def report_error():
        guest.monitor(
            "human-monitor-command", **{"command-line": f"pcie_aer_inject_error slot0 {error}"}
        )

    assert survive(guest, caller, report_error) == ["resetting: the link reported an error"]


@pytest.mark.usefixtures("short_timeout")
def test_one_stuck_core_is_noticed_while_the_other_works(guest):
    guest.start(survivors.flood_until_reset)
    guest.inject("stuck-core")
    assert guest.finish() == {Status.OK, ABORTED}
    assert complaints(guest) == [f"resetting: {STUCK}"]


def test_a_chrooted_worker_sees_no_error_and_returns_to_the_card(guest):
    keys = range(1, 9)
    calls = [Call("public_key", P256, (key.to_bytes(32),)) for key in keys]
    expected = [Outcome("OK", b"\4" + public_key(key)) for key in keys]
    guest.start(survivors.work_in_a_chroot, calls, expected)
    guest.inject("removed")
    guest.await_announcement()
    guest.inject("returned")
    assert guest.finish() == 0, guest.console.read_text()[-1000:]
    assert complaints(guest) == [f"resetting: {NO_ANSWER}", GONE]


def test_the_rings_keep_no_key_or_nonce(guest):
    addresses = guest.reload_for_ring_addresses()

    def rings():
        return b"".join(guest.memory(address, RING_BYTES) for address in addresses)

    # The search does find a key while its request is in flight.
    guest.start(survivors.flood_until_reset)
    wait_until(lambda: CHEAP_KEY in rings())
    guest.inject("poisoned")
    guest.finish()
    guest.call(scenarios.await_no_requests)
    assert complaints(guest) == [f"resetting: {ERRORS['read_poisoned']}"]

    secret = random.Random(0)
    numbers = {name: secret.getrandbits(255) for name in ("key", "nonce", "digest")}
    peer = {"x": int.from_bytes(public_key(5)[:32]), "y": int.from_bytes(public_key(5)[32:])}
    requests = [Record(op, P256, numbers | peer) for op in (Op.SIGN, Op.KEYGEN, Op.ECDH)]
    completions = guest.call(scenarios.exchange, [bytes(r.encode(0)) for r in requests])
    assert [done.status for done in completions] == [Status.OK] * len(requests)
    assert not any(rings())


def test_rsa_outlasts_the_health_checks(guest):
    pair = jobs.rsa_pair(RSA2048)
    block = pair.draw_input(random.Random(0))
    operands = {"key": int.from_bytes(pair.private), "input": int.from_bytes(block)}
    requests = [bytes(Record(Op.SIGN, RSA2048, operands).encode(0)), keygen(1, 2)]
    before = guest.counts()
    signed, made = guest.call(scenarios.exchange, requests, user=MEMBER)
    assert signed.body.startswith(pair.sign(block))
    assert made.body.startswith(public_key(2))
    assert guest.counts() - before == Counts(sign=1, keygen=1)
