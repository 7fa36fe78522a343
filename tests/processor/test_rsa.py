"""RSA's private operation on a core's RTL, for keys and inputs of every shape.

`make test` runs the microcode at a short size that only tests have. A soak runs the card's sizes.
"""

import random
from itertools import count

import pytest

from gateware import isa
from gateware.contract import Op, Status
from gateware.contract.rsa import PUBLIC_EXPONENT, RSA2048, RSA3072, RSA4096, RSA_SIZES
from gateware.isa import Action
from gateware.isa.simulator import Simulator
from tests.processor.requests import (
    KEY,
    example,
    outcomes,
    program_for,
    rsa_case,
    simulator,
)
from tests.processor.rsa_reference import SHORT_RSA, Key, is_prime

TARGET_SLOTS = {RSA2048: 126_000, RSA3072: 480_000, RSA4096: 1_000_000}


@pytest.fixture
def sizes(soak):
    return (SHORT_RSA, *RSA_SIZES) if soak else (SHORT_RSA,)


def assert_outcomes(directory, size, cases):
    requests, expected = zip(*cases, strict=True)
    assert outcomes(directory, program_for(size), requests) == list(expected)


def test_the_ends_of_every_range(sizes, tmp_path):
    """An output of -1 modulo one prime and 0 modulo the other is the recombination's extreme."""
    for size in sizes:
        cases = []
        for key in (Key.extreme(size), Key.extreme(size).swapped()):
            p, q, n, largest = key.p, key.q, key.n, (1 << size.bits) - 1
            crossed = q * (-pow(q, -1, p) % p)
            cases += [rsa_case(key, output) for output in (0, 1, n - 1, p, crossed, n - crossed)]
            root = pow(largest, pow(PUBLIC_EXPONENT, -1, (p - 1) * (q - 1)), n)
            cases += [rsa_case(key, root, input=largest, blind=2**256 - 1)]
            cases += [rsa_case(key, 0, input=n, blind=1)]
        assert_outcomes(tmp_path, size, cases)


def test_key_numbers_may_be_short_or_unreduced(sizes, tmp_path):
    for size in sizes:
        rng, least = random.Random(1), Key.extreme(size)
        # With e * dP = 1 + 2 * (p - 1), dP is 15 bits shorter than p.
        exponents = count(2 * least.p // PUBLIC_EXPONENT // 4 * 4 + 5, 4)
        candidates = (PUBLIC_EXPONENT * dp // 2 + 1 for dp in exponents)
        short = Key(size, next(filter(is_prime, candidates)), least.q)
        assert short.numbers()["dp"] >> size.prime_bits - 15 == 0
        numbers = least.numbers()
        unreduced = least.operand(dp=numbers["dp"] + least.p - 1, qinv=numbers["qinv"] + least.p)
        cases = [
            rsa_case(short, rng.randrange(short.n)),
            rsa_case(short.swapped(), rng.randrange(short.n)),
            rsa_case(least, rng.randrange(least.n), key=unreduced),
            rsa_case(least, 2, key=least.operand(qinv=0)),  # equal residues have no need of it
        ]
        assert_outcomes(tmp_path, size, cases)


def test_each_bad_operand_gets_its_own_status(sizes, tmp_path):
    for size in sizes:
        key, top = Key.drawn(size, KEY), 1 << size.prime_bits - 1
        numbers = key.numbers()
        changes = [({"blind": 0}, Status.BAD_RANDOM), ({"key": 0, "blind": 0}, Status.BAD_KEY)]
        for name in "pq":
            wrong = (numbers[name] ^ 1, numbers[name] ^ top)
            changes += [({"key": key.operand(**{name: x})}, Status.BAD_KEY) for x in wrong]
        # Numbers that do not belong together look like a fault.
        changes += [({"key": key.operand(**{n: x ^ 2})}, Status.FAULT) for n, x in numbers.items()]
        changes += [({"key": key.operand(dp=0)}, Status.FAULT)]
        cases = [(rsa_case(key, key.n // 3, **change)[0], status) for change, status in changes]
        assert_outcomes(tmp_path, size, cases)


def test_the_blinding_value_changes_the_exponentiation():
    """What stays the same is the work on the modulus, the recombination and the check."""

    class Watched(Simulator):
        def _write(self, location, value):
            if location[0] == "register" and location[1] < isa.ADD_BANK and abs(value) > 2**200:
                products.add(value)
            super()._write(location, value)

    runs = []
    for blind in (1, 2):
        products = set()
        simulator(example(SHORT_RSA, Op.SIGN, blind=blind)[0], Watched).run()
        runs.append(products)
    assert len(runs[0] & runs[1]) < len(products) / 10


def test_the_cards_sizes_are_right_and_meet_their_targets(soak, report):
    for size in RSA_SIZES if soak else (RSA2048,):
        each, expected = example(size, Op.SIGN)
        model = simulator(each).run()
        assert (model.status, each.results_in(model)) == (Status.OK, expected)
        multiplies, adds = model.slots[Action.MULTIPLY], model.slots[Action.ADD]
        report(f"{size.name}: {multiplies} multiplies and {adds} adds")
        assert max(multiplies, adds) <= TARGET_SLOTS[size]
