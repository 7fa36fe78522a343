"""No secret shows in a core's timing, and none stays in it."""

import random
from itertools import cycle

import pytest

from gateware import isa
from gateware.contract import Op, Status, formats_of
from gateware.contract.curves import CURVES, ED25519, P192, P256, X25519
from gateware.contract.rsa import RSA2048, RSA_SIZES
from gateware.isa.divsteps import Operands
from gateware.isa.simulator import Simulator
from tests.processor import bench
from tests.processor.requests import (
    CURVE_FORMATS,
    KEY,
    NONCE,
    any_request,
    name_of,
    program_for,
    rsa_case,
    secret_ops,
    simulator,
)
from tests.processor.rsa_reference import SHORT_RSA, Key


def timings(directory, requests, *defects):
    """The distinct cycle counts and instruction traces of requests that each run alone."""
    program = program_for(requests[0].format.algorithm)
    jobs = (each.job(tag, program) for tag, each in enumerate(requests))
    lines = [line for job in jobs for line in (job, bench.DRAIN)]
    completions = bench.run(directory, program, [*defects, *lines]).values()
    assert {completion.status for completion in completions} == {Status.OK}
    return {(completion.cycles, completion.trace) for completion in completions}


def with_many_secrets(curve, op, soak=False):
    """The ends of the range and a random secret, and in a soak more extreme patterns."""
    rng, top = random.Random(curve.id), 1 << curve.n.bit_length() - 1
    secrets = [1, curve.n - 1, rng.randrange(1, curve.n)]
    if soak:
        secrets += [2, curve.n - 2, curve.n // 2, top, top - 1, top // 3, 1 << 128]
    blinds = cycle([1, 2**256 - 1, rng.randrange(1, 2**256)])
    return [any_request(curve, op, *each) for each in zip(secrets, blinds, strict=False)]


@pytest.mark.parametrize(
    ("curve", "op"),
    [(curve, op) for curve in CURVES for op in secret_ops(curve)],
    ids=lambda value: value.name,
)
def test_no_secret_changes_a_cycle_or_an_instruction(curve, op, soak, tmp_path):
    assert len(timings(tmp_path, with_many_secrets(curve, op, soak))) == 1


@pytest.mark.parametrize(
    ("curve", "op"),
    [*((P192, op) for op in secret_ops(P192)), (X25519, Op.ECDH)],
    ids=lambda value: value.name,
)
def test_that_test_fails_on_a_core_that_leaks(curve, op, tmp_path):
    """The leaky core pauses its add lane for one cycle whenever it reads a 1 of the scalar."""
    assert len(timings(tmp_path, with_many_secrets(curve, op), "leaky")) > 1


def test_no_rsa_key_or_input_changes_a_cycle_or_an_instruction(soak, tmp_path):
    def requests(size):
        extreme, drawn = Key.extreme(size), Key.drawn(size, KEY)
        cases = (extreme, 0, 1), (extreme.swapped(), extreme.p, 2**256 - 1), (drawn, NONCE, KEY)
        return [rsa_case(key, output, blind=blind)[0] for key, output, blind in cases]

    for size in (SHORT_RSA, *RSA_SIZES) if soak else (SHORT_RSA,):
        assert len(timings(tmp_path, requests(size))) == 1
    assert len(timings(tmp_path, requests(SHORT_RSA)[1:], "leaky")) > 1


def test_the_trace_tells_different_work_apart(tmp_path):
    found = timings(tmp_path, [any_request(P192, op, 1) for op in secret_ops(P192)])
    assert len({trace for _, trace in found}) == len(secret_ops(P192))


def assert_only_results_are_left(form):
    state = simulator(any_request(form.algorithm, form.op, KEY)).run().state
    chunks = sum(result.chunks for result in form.results)
    kept = {("memory", isa.RESULT_ADDRESS + i) for i in range(chunks)}
    assert {location for location, value in state.items() if value} <= kept


@pytest.mark.parametrize("form", [*CURVE_FORMATS, *formats_of([RSA2048])], ids=name_of)
def test_nothing_but_the_results_outlives_a_request(form):
    assert_only_results_are_left(form)


@pytest.mark.soak_only
@pytest.mark.parametrize("form", formats_of(RSA_SIZES[1:]), ids=name_of)
def test_nothing_but_the_results_outlives_a_long_request(form):
    assert_only_results_are_left(form)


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
    # What stays the same is the comb's recomputed scalar and the checks, which are not coordinates.
    # The wipe's zeros do not count.
    assert sum(a == b != 0 for a, b in zip(*runs, strict=True)) < len(products) / 8


@pytest.mark.parametrize(
    ("curve", "op"),
    [(c, op) for c in (P256, X25519, ED25519) for op in secret_ops(c) if op != Op.RESPOND],
    ids=lambda value: value.name,
)
def test_the_blinding_value_masks_whatever_is_inverted(curve, op):
    class Watched(Simulator):
        def _jump(self, burst):
            fed.append(self._register(burst[Operands._fields.index("g")].y))
            super()._jump(burst)

    runs = []
    for blind in (KEY, NONCE):
        fed = []
        simulator(any_request(curve, op, KEY, blind), Watched).run()
        runs.append(fed)
    assert runs[0]
    assert all(a != b for a, b in zip(*runs, strict=True))
