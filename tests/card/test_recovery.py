"""Whatever fails, the simulator's driver ends each request once, rightly or as ABORTED."""

from collections import Counter

import pytest

from gateware.contract import Op, Status
from gateware.contract.hashes import HASHES
from gateware.shell.registers import ERRORS
from tests.card.rig import (
    ABORTED,
    COUNTERS,
    SELF_TEST,
    SELF_TEST_ATTEMPTS,
    keygen,
    public_key,
    record,
)
from tests.key_unit.requests import hashing
from tests.support.waiting import wait_until

BATCH = 8
NONSENSE = "the card wrote a completion that makes no sense"
NO_ANSWER = "the card does not answer"
STUCK = "a request is stuck in the card"


def send_keys(channel, count=BATCH):
    channel.send([keygen(tag, tag + 1) for tag in range(count)])


def statuses(channel, count=BATCH):
    """How the requests of send_keys ended. Each did so once, and none with a wrong result."""
    completions = channel.receive(count)
    assert sorted(done.tag for done in completions) == list(range(count))
    for done in completions:
        wanted = public_key(done.tag + 1) if done.status == Status.OK else b""
        assert done.body.rstrip(b"\0") == wanted.rstrip(b"\0")
    return Counter(done.status for done in completions)


def work(channel, count=BATCH):
    send_keys(channel, count)
    return statuses(channel, count)


def await_products(channel):
    before = channel.counters()["products"]
    wait_until(lambda: channel.counters()["products"] > before)


@pytest.mark.parametrize("fault", ["reordered", "lost-interrupt", "spurious-interrupt"])
def test_a_harmless_fault_costs_no_request(simulator, channel, fault):
    simulator.faults.inject(fault)
    assert channel.ask(record(Op.NOP)).status == Status.OK
    simulator.faults.inject(fault)
    assert work(channel) == {Status.OK: BATCH}
    assert simulator.complaints() == []
    assert simulator.stop()["faults"] == {fault: 2}


def test_the_watchdog_makes_up_for_a_lost_interrupt(start_simulator):
    untouched = start_simulator().stop()["interrupts"]
    simulator = start_simulator()
    simulator.faults.inject("lost-interrupt")
    assert simulator.connect().ask(record(Op.NOP)).status == Status.OK
    assert simulator.stop()["interrupts"] == untouched


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("nonsense", NONSENSE),
        ("stuck-core", STUCK),
        ("core-bit", ERRORS["processor_fault"]),
        ("reset@6", "the card has lost its settings"),
    ],
)
def test_the_card_is_reset_tested_and_used_again(start_simulator, fault, cause):
    simulator = start_simulator("--fault", fault if "@" in fault else f"{fault}@6")
    channel = simulator.connect()
    ended = work(channel)
    assert ended[Status.OK] < BATCH
    assert set(ended) <= {Status.OK, Status.FAULT, ABORTED}

    assert work(channel) == {Status.OK: BATCH}
    assert simulator.complaints() == [f"resetting: {cause}"]
    assert channel.counters()[Op.VERIFY] == SELF_TEST.verify
    assert simulator.stop()["resets"] == 1


def test_reads_of_all_ones_pass(start_simulator):
    simulator = start_simulator("--fault", "all-ones@6")
    channel = simulator.connect()
    # Only the periodic check reads a register, so the work must last until then.
    assert ABORTED in work(channel, 25 * BATCH)
    assert work(channel) == {Status.OK: BATCH}
    assert simulator.complaints()[0] == f"resetting: {NO_ANSWER}"


def test_reads_of_all_ones_never_pass_as_counters(simulator, channel):
    before = channel.counters()
    simulator.faults.inject("all-ones")
    assert channel.ask(record(COUNTERS)).status == ABORTED
    assert channel.counters() == before


def test_a_channel_outlasts_the_cards_removal(simulator, channel):
    send_keys(channel, 10 * BATCH)
    await_products(simulator.connect())
    simulator.faults.inject("removed")
    assert ABORTED in statuses(channel, 10 * BATCH)

    attached = channel.attach()
    assert work(attached) == {ABORTED: BATCH}
    assert channel.ask(record(COUNTERS)).status == ABORTED
    simulator.wait_until_asleep()

    simulator.faults.inject("returned")
    assert work(attached) == {Status.OK: BATCH}
    assert simulator.complaints() == [
        f"resetting: {NO_ANSWER}",
        f"out of service: -ENODEV ({NO_ANSWER})",
        "back in service",
    ]


def test_a_queue_of_long_hashes_is_not_taken_for_a_stuck_card(simulator):
    """They keep the card busy for long without a product."""
    (function,) = (each for each in HASHES if each.name == "SHA3-512")
    longest = hashing(function, bytes(21 * function.block_bytes))
    channels = [simulator.connect() for _ in range(3)]
    for channel in channels:
        channel.send([longest] * 2)
    assert {done.status for channel in channels for done in channel.receive(2)} == {Status.OK}


def test_a_card_that_fails_its_test_stays_out_of_service(start_simulator):
    simulator = start_simulator("--fault", "lost@5", "--fault", "wrong-result@5")
    channel = simulator.connect()
    assert channel.ask(record(Op.NOP)).status == ABORTED
    assert work(channel) == {ABORTED: BATCH}
    _, wrong, failed = simulator.complaints()
    assert wrong.startswith("self-test: wrong answer for ")
    assert failed == "out of service: -EBADMSG (the card gave a wrong answer)"


def test_a_flipped_bit_in_the_test_only_repeats_it(start_simulator):
    # The first read after the lost one is the self-test's.
    simulator = start_simulator("--fault", "lost@5", "--fault", "flipped@6")
    channel = simulator.connect()
    assert channel.ask(record(Op.NOP)).status == ABORTED
    assert channel.ask(record(Op.NOP)).status == Status.OK
    assert simulator.complaints()[1:] == ["self-test: a fault was detected in a request"]


def test_a_card_that_keeps_breaking_down_is_tried_again(simulator, channel):
    simulator.faults.inject(*["nonsense@restart"] * SELF_TEST_ATTEMPTS, "nonsense")
    assert channel.ask(record(Op.NOP)).status == ABORTED
    wait_until(lambda: channel.ask(record(Op.NOP)).status == Status.OK)
    assert simulator.complaints() == [
        f"resetting: {NONSENSE}",
        *[f"self-test: {NONSENSE}"] * SELF_TEST_ATTEMPTS,
        "out of service: -EIO (the card breaks down in every self-test)",
        "back in service",
    ]


def test_a_slip_in_the_fault_file_is_reported_and_does_no_harm(simulator, channel):
    simulator.faults.inject("gremlin\r\nreordered\r")
    assert channel.ask(record(Op.NOP)).status == Status.OK
    assert simulator.complaints() == [f"unknown fault 'gremlin' in {simulator.faults.path}"]
    assert simulator.stop()["faults"] == {"reordered": 1}


def test_random_faults_never_give_a_wrong_result(start_simulator, soak):
    rounds, count = (80, 64) if soak else (6, 32)
    simulator = start_simulator("--random-faults", "1", "--fault-interval", "40")
    channel, ended = simulator.connect(), Counter()
    # Which faults are drawn changes with the list of kinds, so go on until one has cost a reset.
    for done in range(10 * rounds):
        if done >= rounds and ended[ABORTED]:
            break
        ended += work(channel, count)
        wait_until(lambda: channel.ask(record(Op.NOP)).status == Status.OK)
    assert set(ended) - {Status.FAULT} == {Status.OK, ABORTED}
    assert simulator.stop()["resets"] > 0
