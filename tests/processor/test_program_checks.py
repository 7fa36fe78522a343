"""The checks in the microcode, against faults that no parity or shadow would see."""

import random
from collections import Counter

import pytest

from gateware import isa
from gateware.contract import Op, Status
from gateware.contract.curves import ED25519, P192, P256, P384, X25519
from gateware.isa import AddOp, Flow
from gateware.isa.simulator import DIGIT, FLAG, POSITIVE, Simulator
from tests.processor.reference import multiple, signature
from tests.processor.requests import (
    DIGEST,
    KEY,
    NONCE,
    ed25519_forgeries,
    example,
    request,
    secret_ops,
    simulator,
)
from tests.processor.rsa_reference import SHORT_RSA


class FlippingWrites(Simulator):
    """Flips a bit in the `target`th write: of a word, the flag, the digit or its sign."""

    count, target, rng = 0, None, random.Random(1)

    def _write(self, location, value):
        self.count += 1
        if self.count == self.target:
            width = 1 if location in (FLAG, DIGIT, POSITIVE) else isa.WORD_BITS
            value ^= 1 << self.rng.randrange(width)
        super()._write(location, value)


class FlippingWords(FlippingWrites):
    """Spares the digits, which have parity and shadows. Only a comb checks them again."""

    def _write(self, location, value):
        if self.count + 1 == self.target and location in (FLAG, DIGIT, POSITIVE):
            self.target = None
        super()._write(location, value)


class Forgetful(Simulator):
    """Skips the `target`th check."""

    count, target = 0, None

    def _add(self, instruction):
        self.count += instruction.op == AddOp.REQUIRE
        if instruction.op != AddOp.REQUIRE or self.count != self.target:
            super()._add(instruction)


def each_secret_op(*curves):
    cases = [(curve, op) for curve in curves for op in secret_ops(curve)]
    return pytest.mark.parametrize(("curve", "op"), cases, ids=lambda value: value.name)


def fault_outcomes(faulty, targets, curve=P192, op=Op.SIGN):
    return statuses_of(faulty, targets, *example(curve, op))


def statuses_of(faulty, targets, each, expected):
    """Of runs with one fault each. Whatever is released must be right."""
    seen = Counter()
    for target in targets:
        model = simulator(each, faulty)
        model.target = target
        seen[model.run().status] += 1
        if model.status == Status.OK:
            assert each.results_in(model) == expected, target
    return seen


def count_of(counting, curve, op):
    return simulator(example(curve, op)[0], counting).run().count


@each_secret_op(P192, P384, X25519, ED25519, SHORT_RSA)
def test_no_wrong_comparison_releases_a_wrong_result(curve, op):
    """One that picks the residue leaves a result congruent, so only a range check can see it."""

    class Flipping(Simulator):
        count, target = 0, None

        def _write(self, location, value):
            self.count += location == FLAG
            super()._write(location, value ^ (location == FLAG and self.count == self.target))

    every = range(1, count_of(Flipping, curve, op) + 1)
    assert fault_outcomes(Flipping, every, curve, op)[Status.FAULT] > 0


@each_secret_op(P192, X25519)
def test_a_flipped_bit_in_the_datapath_releases_no_wrong_result(curve, op, soak):
    """Parity is made after the flip, so only the program's own checks can catch it."""
    rng = random.Random(1)

    writes = count_of(FlippingWrites, curve, op)
    # The start and the end hold most of the different code, so they get every write.
    targets = [*range(1, 80), *rng.sample(range(writes), 30), *range(writes - 230, writes - 60)]
    if soak:
        targets *= 5
    elif op != Op.SIGN:
        targets = rng.sample(targets, 80)
    assert fault_outcomes(FlippingWords, targets, curve, op)[Status.FAULT] > len(targets) / 5


@each_secret_op(ED25519)
def test_no_flipped_write_releases_a_wrong_part_of_an_ed25519_signature(curve, op, soak, report):
    """Signing is deterministic, so a soak flips every write."""
    every = range(1, count_of(FlippingWrites, curve, op) + 1)
    targets = every if soak else random.Random(1).sample(every, 60)
    seen = fault_outcomes(FlippingWrites, targets, curve, op)
    report(f"Ed25519 {op.name}: {len(targets)} flipped writes, {seen[Status.FAULT]} refused")
    assert seen[Status.FAULT] > len(targets) / 5


def test_no_flipped_write_releases_a_wrong_rsa_output(soak, report):
    """One would factor the modulus. The size is a short one, so that many flips can run.

    The start and the end hold most of the different code, so they get most of the flips.
    """
    rng, writes = random.Random(1), count_of(FlippingWrites, SHORT_RSA, Op.SIGN)
    spans = range(1, writes // 30), range(1, writes), range(writes - writes // 12, writes)
    counts = (300, 100, 600) if soak else (4, 2, 8)
    targets = [each for pair in zip(spans, counts, strict=True) for each in rng.sample(*pair)]
    seen = fault_outcomes(FlippingWrites, targets, SHORT_RSA, Op.SIGN)
    report(f"{SHORT_RSA.name}: {len(targets)} flipped writes, {seen[Status.FAULT]} refused")
    assert seen[Status.FAULT] > len(targets) / 5


def test_no_flipped_write_passes_an_ed25519_forgery(soak):
    """The operands are checked at the start, and the encoding is made and compared at the end."""
    rng = random.Random(1)
    for forgery in ed25519_forgeries().values():
        writes = simulator(forgery, FlippingWrites).run().count
        targets = [*range(1, 60), *rng.sample(range(writes), 60), *range(writes - 200, writes - 90)]
        targets = targets if soak else rng.sample(targets, 5)
        assert statuses_of(FlippingWrites, targets, forgery, Status.BAD_SIGNATURE)[Status.OK] == 0


@pytest.mark.parametrize("location", [DIGIT, POSITIVE], ids=lambda location: location[0])
@pytest.mark.parametrize("access", ["_read", "_write"])
@pytest.mark.parametrize("curve", [P256, X25519, ED25519], ids=lambda curve: curve.name)
def test_a_wrong_digit_or_sign_is_caught_though_it_picks_a_valid_point(curve, location, access):
    class Flipping(Simulator):
        count = 0

        def _flip(self, kind, where):
            self.count += (kind, where) == (access, location)
            return (kind, where, self.count) == (access, location, self.target)

        def _read(self, where):
            return super()._read(where) ^ self._flip("_read", where)

        def _write(self, where, value):
            super()._write(where, value ^ self._flip("_write", where))

    assert fault_outcomes(Flipping, range(1, 21), curve, Op.KEYGEN).keys() == {Status.FAULT}


def test_a_round_of_the_comb_that_is_lost_or_repeated_is_caught():
    class Miscounting(Simulator):
        def _follow(self, step):
            super()._follow(step)
            if step.flow == Flow.LOOP and self._position == self.target:
                self._position, self.target = self._position ^ 1, None

    assert fault_outcomes(Miscounting, range(4, 8)) == {Status.FAULT: 4}


def test_no_lost_check_passes_a_forgery():
    (x, y), (r, s) = multiple(P192, KEY), signature(P192, KEY, NONCE, DIGEST)
    forgery = request(P192, Op.VERIFY, x=x, y=y, r=r, s=s, digest=DIGEST + 1)
    of_ed25519 = ed25519_forgeries()
    for each in (forgery, of_ed25519["a wrong sign"], of_ed25519["a lost range check"]):
        every = range(1, simulator(each, Forgetful).run().count + 1)
        seen = statuses_of(Forgetful, every, each, Status.BAD_SIGNATURE)
        assert seen.keys() == {Status.BAD_SIGNATURE}
