"""A procedure loads each constant once, so one flipped bit there reaches all its uses.

It could mislead both a step and the check of that step, or clear several words at once.
"""

import random
from collections import Counter

import pytest

from gateware import isa
from gateware.contract import Op, Status
from gateware.contract.curves import CURVES, ED25519, P192, P256, P521, SECP256K1, X25519
from gateware.isa import Index, Source
from gateware.isa.simulator import Simulator
from tests.processor.requests import (
    ecdsa_forgeries,
    ed25519_forgeries,
    example,
    secret_ops,
    simulator,
)
from tests.processor.rsa_reference import SHORT_RSA

LOWEST_BIT_TO_SIGN = 1 << isa.RADIX_BITS - 1


class Corrupting(Simulator):
    """Flips `target`, an address and a bit, as it is next loaded."""

    target = None

    def _x(self, instruction):
        value = super()._x(instruction)
        if self.target and is_constant(instruction) and instruction.address == self.target[0]:
            value, self.target = value ^ 1 << self.target[1], None
        return value

    def _check_owned(self, location):
        """A corrupted digit can index past the context. That reads as zero here."""


def copy_of(model):
    """It goes on from between two bursts, and leaves the original there."""
    copy = object.__new__(Corrupting)
    vars(copy).update(vars(model), state=dict(model.state), _returns=list(model._returns))
    vars(copy).update(trace=[], slots=Counter(), _in_flight=set())
    return copy


def is_constant(instruction):
    return instruction.source == Source.CONSTANT and instruction.index == Index.NONE


def before_loads(each):
    """(simulator, address, value) ahead of each load's first and last time, for loops differ."""
    first, last = {}, {}

    class Recording(Simulator):
        def _run_burst(self, action, burst):
            span = self.program.adds[burst.start : burst.start + burst.extra + 1]
            loads = [add.address for add in span if action == isa.Action.ADD and is_constant(add)]
            paused = copy_of(self)
            for address in loads:
                load = *self._returns, self._pc, address
                last[load] = paused, address, self.program.constants[address]
                first.setdefault(load, last[load])
            super()._run_burst(action, burst)

    simulator(each, Recording).run()
    return dict.fromkeys([*first.values(), *last.values()])


def statuses_of(each, expected, bits_of):
    """Of runs with one corrupted constant each. Whatever is released must be right."""
    seen = Counter()
    for paused, address, value in before_loads(each):
        for bit in bits_of(value):
            model = copy_of(paused)
            model.target = address, bit
            seen[model.run().status] += 1
            if model.status == Status.OK:
                assert each.results_in(model) == expected, (hex(value), bit)
    return seen


def assert_nothing_wrong_is_released(curve, op, bits_of):
    # An even key has the order added to it, and a long one then carries between chunks.
    key = random.Random(1).randrange(curve.n // 2, curve.n) & ~1
    assert statuses_of(*example(curve, op, key=key), bits_of)[Status.FAULT] > 0


def only_bit(value):
    return [value.bit_length() - 1] if value > 0 and value.bit_count() == 1 else []


@pytest.mark.parametrize("op", secret_ops(P192), ids=lambda op: op.name)
def test_any_bit_of_a_constant(op, soak):
    rng = random.Random(2)

    def some_bits(value):
        return rng.sample(range(isa.WORD_BITS), 12) if soak or value == LOWEST_BIT_TO_SIGN else []

    for curve in (P192, P256, X25519) if soak else (P192, P256):
        if op in secret_ops(curve):
            assert_nothing_wrong_is_released(curve, op, some_bits)


@pytest.mark.parametrize("op", secret_ops(P192), ids=lambda op: op.name)
def test_a_constant_that_one_flip_clears(op, soak):
    for curve in CURVES if soak else (SECP256K1, X25519):
        if op in secret_ops(curve):
            assert_nothing_wrong_is_released(curve, op, only_bit)


@pytest.mark.parametrize("op", secret_ops(ED25519), ids=lambda op: op.name)
def test_every_constant_of_an_ed25519_signer(op, soak):
    rng = random.Random(3)

    def some_bits(value):
        return only_bit(value) + rng.sample(range(isa.WORD_BITS), 12 if soak else 1)

    wide = {"key": rng.getrandbits(256 if op == Op.RESPOND else 512), "nonce": rng.getrandbits(512)}
    assert statuses_of(*example(ED25519, op, **wide), some_bits)[Status.FAULT] > 0


def test_the_constants_of_rsa(soak):
    """At a short size, and only some of them outside a soak."""
    rng = random.Random(4)

    def some_bits(value):
        bits = only_bit(value) + rng.sample(range(isa.WORD_BITS), 2)
        return bits if soak or rng.random() < 0.02 else []

    assert statuses_of(*example(SHORT_RSA, Op.SIGN), some_bits)[Status.FAULT] > 0


def test_no_cleared_constant_passes_an_ecdsa_forgery(soak):
    others = [(curve, Op.VERIFY) for curve in (P256, SECP256K1, P521) if soak]
    for curve, op in ((P256, Op.VERIFY_BY_TABLE), *others):
        for forgery in ecdsa_forgeries(curve, op).values():
            assert statuses_of(forgery, Status.BAD_SIGNATURE, only_bit)[Status.FAULT] > 0


def test_no_cleared_constant_passes_an_ed25519_forgery(soak):
    forgeries = list(ed25519_forgeries().values())[: None if soak else 1]
    seen = [statuses_of(each, Status.BAD_SIGNATURE, only_bit) for each in forgeries]
    assert sum(seen, Counter())[Status.FAULT] > 0
