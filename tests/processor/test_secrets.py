"""The countermeasures of a core."""

import random
from collections import Counter

import pytest

from gateware.contract import RESULTS, Op, Status, operand_chunks, operations_on
from gateware.curves import CURVES, P192, P256
from gateware.microcode.program import compile_program
from gateware.processor import isa
from gateware.processor.isa import Action, Flow
from gateware.processor.simulator import DIGIT, POSITIVE, Simulator
from tests.processor import bench
from tests.processor.reference import multiple, signature
from tests.processor.requests import any_request, outcomes, request, simulator

SECRET_OPS = (Op.SIGN, Op.KEYGEN, Op.ECDH)
KEY, NONCE, DIGEST = 0xC0FFEE**7, 0xBADCAB**7, 0xD16E57**7


def timing(directory, each):
    program = compile_program()
    (completion,) = bench.run(directory, program, [each.job(0, program)]).values()
    assert completion.status == Status.OK
    return completion.cycles, completion.trace


@pytest.mark.parametrize(
    ("curve", "op"),
    [(curve, op) for curve in CURVES for op in operations_on(curve) if op in SECRET_OPS],
    ids=lambda value: value.name,
)
def test_no_secret_changes_a_cycle_or_an_instruction(curve, op, tmp_path):
    noise = random.Random(curve.id).randrange(1, curve.n)
    secrets = ((1, 1), (curve.n - 1, 2**256 - 1), (noise, noise % 2**256))
    assert len({timing(tmp_path, any_request(curve, op, *secret)) for secret in secrets}) == 1


def test_the_trace_tells_different_work_apart(tmp_path):
    traces = {timing(tmp_path, any_request(P192, op, 1))[1] for op in SECRET_OPS}
    assert len(traces) == len(SECRET_OPS)


@pytest.mark.parametrize("curve", CURVES, ids=lambda curve: curve.name)
def test_nothing_but_the_results_outlives_a_request(curve):
    for op in operations_on(curve):
        state = simulator(any_request(curve, op, KEY)).run().state
        chunks = len(RESULTS[op]) * operand_chunks(curve)
        kept = {("memory", isa.RESULT_ADDRESS + i) for i in range(chunks)}
        assert {location for location, value in state.items() if value} <= kept


@pytest.mark.parametrize("op", [Op.KEYGEN, Op.ECDH], ids=lambda op: op.name)
def test_the_blinding_value_changes_the_coordinates_on_the_way(op):
    class Watched(Simulator):
        def _write(self, location, value):
            if location[0] == "register" and location[1] < isa.ADD_BANK:
                products.append(value % P256.p)
            super()._write(location, value)

    runs = []
    for blind in (KEY, NONCE):
        products = []
        simulator(any_request(P256, op, KEY, blind), Watched).run()
        runs.append(products)
    assert sum(a == b for a, b in zip(*runs, strict=True)) < len(products) / 10


def fault_outcomes(faulty, victims):
    """The statuses of signatures with one fault each. Whatever is released must be valid."""
    seen = Counter()
    for victim in victims:
        model = simulator(request(P192, Op.SIGN, key=KEY, nonce=NONCE, digest=DIGEST), faulty)
        model.victim = victim
        seen[model.run().status] += 1
        if model.status == Status.OK:
            r, s = (model.memory(isa.RESULT_ADDRESS + i) for i in range(2))
            assert r == multiple(P192, (DIGEST + r * KEY) * pow(s, -1, P192.n))[0] % P192.n, victim
    return seen


def test_a_flipped_bit_in_the_datapath_releases_no_wrong_signature():
    """Parity is made after the flip, so only the program's own checks can catch it."""
    rng = random.Random(1)

    class Flipping(Simulator):
        writes, victim = 0, None

        def _write(self, location, value):
            self.writes += 1
            if self.writes == self.victim and location[0] in ("register", "memory"):
                value ^= 1 << rng.randrange(P192.bits)
            super()._write(location, value)

    writes = simulator(any_request(P192, Op.SIGN, KEY), Flipping).run().writes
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


def test_a_word_with_bad_parity_withholds_this_result_and_later_ones(tmp_path):
    program = compile_program()
    signing = request(P192, Op.SIGN, key=KEY, nonce=NONCE, digest=DIGEST)
    steps = [(pc, program.steps[pc]) for pc in simulator(signing).run().trace]
    first = {
        a: next(isa.Burst.decode(s.operand).start for _, s in steps if s.action == a)
        for a in (Action.MULTIPLY, Action.ADD)
    }
    # Only the parity bit is wrong, so the signature itself would have been right.
    for flip in (
        ("steps", steps[0][0], isa.Step.width()),
        ("multiplies", first[Action.MULTIPLY], isa.Multiply.width()),
        ("adds", first[Action.ADD], isa.Add.width()),
        ("constants", program.constants.index(P192.n), isa.WORD_BITS),
    ):
        later = any_request(P256, Op.KEYGEN, KEY)
        assert outcomes(tmp_path, program, [signing, later], flip=flip) == [Status.FAULT] * 2
    assert outcomes(tmp_path, program, [signing]) == [signature(P192, KEY, NONCE, DIGEST)]
