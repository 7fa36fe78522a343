"""A public key's table: its making, verification with it, and faults in both."""

import random
from collections import Counter

from gateware import isa
from gateware.contract import Op, Status
from gateware.contract.curves import P256
from gateware.isa.simulator import DIGIT, FLAG, POSITIVE, Simulator
from gateware.microcode.program import compile_program
from tests.processor.reference import key_table, multiple
from tests.processor.requests import DIGEST, PEER, example, outcomes, request, simulator

N, P = P256.n, P256.p


def numbers_of(table):
    return [table >> 256 * i & 2**256 - 1 for i in reversed(range(32))]


def with_table(numbers):
    """A good signature, but with these numbers as the table."""
    each, _ = example(P256, Op.VERIFY_BY_TABLE)
    each.operands["table"] = int.from_bytes(b"".join(number.to_bytes(32) for number in numbers))
    return each


def test_tables_of_keys_at_both_ends_of_the_range(tmp_path):
    keys = [1, 2, N - 1, PEER]
    points = [multiple(P256, key) for key in keys]
    points += [(P256.gx, P256.gy + 1), (0, 0), (P, pow(P256.b, (P + 1) // 4, P))]
    requests = [request(P256, Op.KEY_TABLE, x=x, y=y) for x, y in points]
    expected = [(key_table(P256, key),) for key in keys] + [Status.BAD_POINT] * 3
    assert outcomes(tmp_path, compile_program(), requests) == expected


def test_verification_with_exceptional_scalars(tmp_path):
    """u1*G + u2*Q, with Q = key*G."""
    rng = random.Random(1)
    key, u1, u2 = (rng.randrange(1, N) for _ in range(3))
    ends = [1, 2, 3, -1, -2, 2**128 - 1, 2**128, 2**255, 2 * (2**96 + 2**64 + 2**32 + 1)]
    cases = [(u1, end, key) for end in ends]
    cases += [(0, u2, key), (key * u2, u2, key), (-key * u2, u2, key), (1, 1, 1), (1, 1, -1)]

    requests, expected = [], []
    for u1, u2, key in cases:
        at_infinity = (u1 + u2 * key) % N == 0
        r = 1 if at_infinity else multiple(P256, u1 + u2 * key)[0] % N
        s = r * pow(u2, -1, N) % N
        operands = {"table": key_table(P256, key), "r": r, "s": s, "digest": u1 * s % N}
        requests.append(request(P256, Op.VERIFY_BY_TABLE, **operands))
        expected.append(Status.BAD_SIGNATURE if at_infinity else ())
    assert outcomes(tmp_path, compile_program(), requests) == expected


def test_a_table_with_any_number_off_the_curve_gets_no_verdict(tmp_path):
    rng, good = random.Random(2), numbers_of(key_table(P256, PEER))
    tables = [[*good[:i], good[i] ^ 1 << rng.randrange(256), *good[i + 1 :]] for i in range(32)]
    tables += [[0] * 32, [2**256 - 1] * 32]
    found = outcomes(tmp_path, compile_program(), list(map(with_table, tables)))
    assert set(found) == {Status.BAD_POINT}


def test_points_that_are_no_keys_table_are_not_counted_as_the_cards_fault():
    """Equal entries meet the incomplete addition's exceptional case at once."""
    each = with_table([P256.gx] * 16 + [P256.gy] * 16)
    assert simulator(each).run().status == Status.BAD_POINT


class Flipping(Simulator):
    """Flips a bit of the word, flag or digit that is written at the `target`."""

    count, target, bit = 0, None, 0

    def _write(self, location, value):
        self.count += 1
        if self.count == self.target:
            value ^= 1 if location in (FLAG, DIGIT, POSITIVE) else 1 << self.bit
        super()._write(location, value)

    def _read(self, location):
        """A flipped digit can point past the table, at a word of the next request."""
        space, address = location
        if self.target and space == "memory" and address >= isa.MEMORY_WORDS * self.contexts:
            return P256.gx
        return super()._read(location)


def flipped_runs(each, count):
    """The lowest bit clears a constant 1, which no other flip does."""
    rng, writes = random.Random(3), simulator(each, Flipping).run().count
    for target in [*rng.sample(range(1, 120), count // 4), *rng.sample(range(1, writes), count)]:
        model = simulator(each, Flipping)
        model.target, model.bit = target, rng.choice((0, rng.randrange(isa.WORD_BITS)))
        yield model.run()


def test_no_flipped_bit_releases_a_wrong_table(soak):
    seen, (each, expected) = Counter(), example(P256, Op.KEY_TABLE)
    for model in flipped_runs(each, 400 if soak else 24):
        seen[model.status] += 1
        if model.status == Status.OK:
            assert each.results_in(model) == expected, (model.target, model.bit)
    assert seen[Status.FAULT] > seen.total() / 2


def test_no_flipped_bit_passes_a_forgery(soak):
    forgery, _ = example(P256, Op.VERIFY_BY_TABLE, digest=DIGEST // 3)
    statuses = {model.status for model in flipped_runs(forgery, 400 if soak else 16)}
    assert Status.OK not in statuses
    assert len(statuses) > 1
