"""No flipped bit in a core's RTL releases a wrong signature."""

from collections import Counter

import pytest

from gateware import isa
from gateware.contract import Op
from gateware.contract.curves import BRAINPOOL256, P192, P256, P384
from gateware.isa import Action
from gateware.microcode.program import compile_program
from tests.processor import bench
from tests.processor.flips import KINDS, Campaign
from tests.processor.requests import DIGEST, KEY, NONCE, any_request, request, simulator

# One word a number, two words, and Montgomery's path.
SOAK_FLIPS = {P256: 600, P384: 100, BRAINPOOL256: 100}
SAMPLE_FLIPS = {P256: 30}


@pytest.mark.parametrize("kind", KINDS)
def test_a_flipped_bit_is_harmless_or_caught(kind, soak, tmp_path, report):
    outcomes = Counter()
    for curve, count in (SOAK_FLIPS if soak else SAMPLE_FLIPS).items():
        outcomes += Campaign(tmp_path, curve, seed=f"{kind} {curve.name}").run(kind, count)
    names = "harmless", "refused", "halted", "hung", "wrong"
    counts = ", ".join(f"{outcomes[name]} {name}" for name in names)
    report(f"{outcomes.total()} flipped bits in {kind} state: {counts}")
    assert outcomes["wrong"] == outcomes["hung"] == 0
    assert outcomes["refused"] + outcomes["halted"] > 0


@pytest.mark.parametrize("port", ["inbound", "outbound"])
def test_a_word_that_is_corrupted_in_a_port_would_get_out_but_for_the_alarm(port, tmp_path):
    """No check of the program sees these. So this also shows that the campaign can fail."""
    campaign = Campaign(tmp_path, P192, seed=1)
    start = 20 if port == "inbound" else campaign.last_cycle - 150
    moments = range(start, start + 90, 9)
    guarded, no_alarm = (campaign.run_at(moments, "pipeline", port, d) for d in ((), ["no_alarm"]))
    assert guarded["wrong"] == 0 < no_alarm["wrong"]


def test_a_corrupted_rom_halts_the_core_before_anything_leaves(tmp_path):
    program = compile_program()
    signing = request(P192, Op.SIGN, key=KEY, nonce=NONCE, digest=DIGEST)
    steps = [(pc, program.steps[pc]) for pc in simulator(signing).run().trace]
    first = {
        a: next(isa.Burst.decode(s.operand).start for _, s in steps if s.action == a)
        for a in (Action.MULTIPLY, Action.ADD)
    }
    jobs = [signing.job(0, program), any_request(P256, Op.KEYGEN, KEY).job(1, program)]
    # Only the parity bit is wrong, so the signature itself would have been right.
    for flip in (
        ("steps", steps[0][0], isa.Step.width()),
        ("multiplies", first[Action.MULTIPLY], isa.Multiply.width()),
        ("adds", first[Action.ADD], isa.Add.width()),
        ("constants", program.constants.index(P192.n), isa.WORD_BITS),
    ):
        assert bench.exchange(tmp_path, program, jobs, flip) == [["halted"]]
