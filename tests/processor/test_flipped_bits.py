"""No flipped bit in a core's RTL releases a wrong result."""

from collections import Counter
from functools import cache

import pytest

from gateware import isa
from gateware.contract import Op, operations_on
from gateware.contract.curves import BRAINPOOL256, ED25519, P192, P256, P384, X25519
from gateware.isa import Action
from gateware.microcode.program import compile_program
from tests.processor import bench
from tests.processor.flips import KINDS, OUTCOMES, UNLOAD_CYCLES, Campaign
from tests.processor.requests import DIGEST, KEY, NONCE, any_request, request, simulator
from tests.processor.rsa_reference import SHORT_RSA

# For each operation: one word a number, two words, Montgomery's reduction, the ladder, Edwards.
# RSA has a short size here, since each flip runs a full core to its end.
SOAK_FLIPS = {P256: 150, P384: 20, BRAINPOOL256: 20, X25519: 50, ED25519: 50, SHORT_RSA: 20}
SAMPLE_FLIPS = {P256: 5, X25519: 3, ED25519: 1}


@pytest.fixture(scope="module")
def campaign_of(tmp_path_factory):
    return cache(lambda *arguments: Campaign(tmp_path_factory.mktemp("campaign"), *arguments))


@pytest.mark.parametrize("kind", KINDS)
def test_a_flipped_bit_is_harmless_or_caught(kind, soak, campaign_of, report):
    outcomes = Counter()
    for curve, count in (SOAK_FLIPS if soak else SAMPLE_FLIPS).items():
        for op in operations_on(curve):
            outcomes += campaign_of(curve, op).run(kind, count)
    counts = ", ".join(f"{outcomes[name]} {name}" for name in OUTCOMES)
    report(f"{outcomes.total()} flipped bits in {kind} state: {counts}")
    assert outcomes["wrong"] == outcomes["hung"] == 0
    assert outcomes["misreported"] == 0 or kind == "pipeline"
    assert outcomes["harmless"] < outcomes.total()


def test_a_flipped_bit_in_a_divstep_unit_is_harmless_or_refused(soak, campaign_of):
    """A batch of signatures begins with its inversions."""
    moments = range(3000, 8000, 25 if soak else 500)
    outcomes = campaign_of(P192, Op.SIGN).run_at(moments, "pipeline", "divstep")
    assert outcomes.keys() - {"harmless"} == {"refused"}


def test_an_operand_that_flips_after_its_checksum_would_pass_but_for_the_alarm(campaign_of):
    """No check of the program sees it. So this also shows that the campaign can fail."""
    campaign = campaign_of(P192, Op.KEYGEN)
    guarded, unguarded = (
        campaign.run_at(range(30, 120, 9), "port", "inbound", defects)
        for defects in ((), ["no_alarm"])
    )
    assert guarded["wrong"] == 0 < unguarded["wrong"]


def test_either_the_alarm_or_the_checksum_catches_a_result_that_flips_as_it_leaves(campaign_of):
    def wrong(checksum, *defects):
        campaign = campaign_of(P192, Op.KEYGEN, checksum)
        moments = range(campaign.last_cycle - UNLOAD_CYCLES, campaign.last_cycle, 4)
        return campaign.run_at(moments, "port", "outbound", defects)["wrong"]

    assert wrong(False) == wrong(True, "no_alarm") == 0 < wrong(False, "no_alarm")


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
        bench.write_roms(tmp_path, program, flip)
        assert bench.exchange(tmp_path, jobs) == [["halted"]]
