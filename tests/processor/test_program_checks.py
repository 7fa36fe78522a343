"""The checks in the microcode, against faults that no parity or shadow would see."""

import random
from collections import Counter

import pytest

from gateware.contract import Op, Status, operand_chunks
from gateware.curves import P192, P384
from gateware.processor import isa
from gateware.processor.isa import Flow
from gateware.processor.simulator import DIGIT, FLAG, POSITIVE, Simulator
from tests.processor.reference import signature
from tests.processor.requests import DIGEST, KEY, NONCE, request, simulator


def signing(kind, curve=P192):
    return simulator(request(curve, Op.SIGN, key=KEY, nonce=NONCE, digest=DIGEST), kind)


def fault_outcomes(faulty, victims, curve=P192):
    """The statuses of signatures with one fault each. Whatever is released must be right."""
    seen, chunks = Counter(), operand_chunks(curve)
    for victim in victims:
        model = signing(faulty, curve)
        model.victim = victim
        seen[model.run().status] += 1
        if model.status == Status.OK:
            words = [model.memory(isa.RESULT_ADDRESS + i) % 2**256 for i in range(2 * chunks)]
            r, s = (
                int.from_bytes(b"".join(word.to_bytes(32) for word in half))
                for half in (words[:chunks], words[chunks:])
            )
            assert (r, s) == signature(curve, KEY, NONCE, DIGEST), victim
    return seen


@pytest.mark.parametrize("curve", [P192, P384], ids=lambda curve: curve.name)
def test_no_wrong_comparison_releases_a_wrong_signature(curve):
    """One that picks the residue leaves a result congruent, so only a range check can see it."""

    class Flipping(Simulator):
        comparisons, victim = 0, None

        def _write(self, location, value):
            self.comparisons += location == FLAG
            super()._write(location, value ^ (location == FLAG and self.comparisons == self.victim))

    every = range(1, signing(Flipping, curve).run().comparisons + 1)
    assert fault_outcomes(Flipping, every, curve)[Status.FAULT] > 0


def test_a_flipped_bit_in_the_datapath_releases_no_wrong_signature():
    """Parity is made after the flip, so only the program's own checks can catch it."""
    rng = random.Random(1)

    class Flipping(Simulator):
        writes, victim = 0, None

        def _write(self, location, value):
            self.writes += 1
            if self.writes == self.victim and location[0] in ("register", "memory"):
                value ^= 1 << rng.randrange(isa.WORD_BITS)
            super()._write(location, value)

    writes = signing(Flipping).run().writes
    # The start and the end hold most of the different code, so they get every write.
    victims = [*range(1, 80), *rng.sample(range(writes), 60), *range(writes - 230, writes - 90)]
    assert fault_outcomes(Flipping, victims)[Status.FAULT] > 100


@pytest.mark.parametrize("location", [DIGIT, POSITIVE], ids=lambda location: location[0])
@pytest.mark.parametrize("access", ["_read", "_write"])
def test_a_wrong_digit_or_sign_is_caught_though_it_picks_a_valid_point(location, access):
    class Flipping(Simulator):
        count = 0

        def _flip(self, kind, where):
            self.count += (kind, where) == (access, location)
            return (kind, where, self.count) == (access, location, self.victim)

        def _read(self, where):
            return super()._read(where) ^ self._flip("_read", where)

        def _write(self, where, value):
            super()._write(where, value ^ self._flip("_write", where))

    assert fault_outcomes(Flipping, range(2, 22)).keys() - {Status.OK} == {Status.FAULT}


def test_a_round_of_the_comb_that_is_lost_or_repeated_is_caught():
    class Miscounting(Simulator):
        def _follow(self, step):
            super()._follow(step)
            if step.flow == Flow.LOOP and self._position == self.victim:
                self._position, self.victim = self._position ^ 1, None

    assert fault_outcomes(Miscounting, range(4, 8)) == {Status.FAULT: 4}
