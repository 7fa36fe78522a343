"""The counters of the multipliers' use, read through the whole card."""

import subprocess

import pytest

from gateware.contract import Op
from gateware.contract.curves import P256, X25519
from gateware.isa import Action, Burst, Flow
from gateware.microcode.program import compile_program
from gateware.profiles import PROFILES
from tests.processor.requests import any_request, simulator
from tests.support.card import BUILD


def activity(card, curve, op, count):
    speed = ["speed", "--curve", curve.name, "--op", op.name.lower(), "--count", str(count)]
    subprocess.run([BUILD / "bin/eccp", *speed], env=card.env, check=True)
    stats = card.stats()
    core_cycles = PROFILES["small"].cores * stats["busy_cycles"]
    assert stats["products"] + sum(stats["stalls"].values()) == core_cycles
    return stats


def instructions(curve, op, *actions):
    steps = [compile_program().steps[pc] for pc in simulator(any_request(curve, op, 1)).run().trace]
    bursts = [step for step in steps if step.action in actions and step.flow != Flow.END]
    return sum(Burst.decode(step.operand).extra + 1 for step in bursts)


def test_the_lanes_count_what_the_program_holds(spare_card):
    stats = activity(spare_card, P256, Op.KEYGEN, 2)
    done = stats["completed"]["keygen"]
    assert stats["products"] == done * instructions(P256, Op.KEYGEN, Action.MULTIPLY)
    assert stats["additions"] == done * instructions(P256, Op.KEYGEN, Action.ADD, Action.DIVSTEPS)


def test_a_lone_request_waits_for_itself_while_the_other_core_is_empty(spare_card):
    stats = activity(spare_card, P256, Op.KEYGEN, 1)
    stalls = stats["stalls"]
    assert stalls["empty"] == pytest.approx(stats["busy_cycles"], rel=0.02)
    assert stalls["latency"] > stalls["adder"] + stalls["port"]
    assert stalls["port"] > 0


def test_a_full_card_of_ladders_waits_for_the_add_lane(spare_card):
    """Two full batches, because the first one starts in step."""
    stalls = activity(spare_card, X25519, Op.ECDH, 128)["stalls"]
    assert max(stalls, key=stalls.get) == "adder"
