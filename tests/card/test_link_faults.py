"""A bad answer to a DMA read never passes as data, and never wedges the card."""

import pytest

from gateware.contract import Op, Status
from gateware.profiles import PROFILES
from gateware.shell.registers import ERRORS
from tests.card.rig import ABORTED, SELF_TEST, keygen, nops, public_key

STARTUP_READS = PROFILES["small"].queues  # the simulator tries each queue once


@pytest.mark.usefixtures("each_phy")
@pytest.mark.parametrize("host", ["typical", "awkward"])
@pytest.mark.parametrize(
    ("fault", "error"),
    [
        ("lost", "read_timeout"),
        ("late", "read_timeout"),
        ("refused", "read_failed"),
        ("poisoned", "read_poisoned"),
        ("overlong", "read_malformed"),
    ],
)
def test_the_card_halts_names_the_cause_and_recovers(start_simulator, host, fault, error):
    simulator = start_simulator("--host", host, "--fault", f"{fault}@{STARTUP_READS + 6}")
    channel = simulator.connect()
    first = channel.ask(keygen(0, 1))
    assert first.status == Status.OK

    # The reset finds work in the processor, in the windows and in the ring.
    completions = channel.exchange([keygen(tag, tag + 1) for tag in range(40)])
    assert [completion.tag for completion in completions] == list(range(40))
    served = [c for c in completions if c.status != ABORTED]
    assert len(served) < 40
    assert all(c.body[:64] == public_key(c.tag + 1) for c in served)
    assert simulator.complaints() == [f"resetting: {ERRORS[error]}"]

    assert channel.ask(keygen(0, 77)).body[:64] == public_key(77)
    counters = channel.counters()
    # The card also counts what it finished just too late to escape the reset.
    assert counters[Op.KEYGEN] >= 1 + len(served) + SELF_TEST.keygen + 1
    assert counters["refused"] == SELF_TEST.refused


@pytest.mark.usefixtures("each_phy")
def test_unsolicited_completions_are_dropped_and_counted(start_simulator):
    reads = range(STARTUP_READS + 1, STARTUP_READS + 41)
    simulator = start_simulator(*(f"--fault=unsolicited@{read}" for read in reads))
    completions = simulator.connect().exchange(nops(range(500)))
    assert [(c.tag, c.status) for c in completions] == [(tag, Status.OK) for tag in range(500)]
    assert simulator.stop()["unsolicited_completions"] == 3 * len(reads)
    assert simulator.complaints() == []
