"""What the compiler and the simulator promise, in Python alone."""

import random
from dataclasses import replace

import pytest

from gateware import isa
from gateware.compiler.graph import Cell
from gateware.compiler.outliner import outlined
from gateware.compiler.tracer import trace
from gateware.contract.curves import CURVES, P192
from gateware.isa import Action, Add, AddOp, Flow, Step, bounds
from gateware.isa.reductions import REDUCTIONS
from gateware.isa.simulator import HazardError, Simulator
from gateware.microcode.program import compile_program
from tests.processor.random_programs import edge_case_number

SOLINAS_OPS = [op for op, reduction in REDUCTIONS.items() if reduction.prime]


@pytest.mark.parametrize("op", SOLINAS_OPS, ids=lambda op: op.name)
def test_a_solinas_reduction_keeps_the_residue_and_its_bounds(op):
    reduction, rng = REDUCTIONS[op], random.Random(op)
    any_sums = [bounds.of_width(reduction.sum_bits, signed=True)] * reduction.sums
    limits = [bounds.of_limb(limb, any_sums).fitting() for limb in reduction.limbs]

    def residue(parts):
        return (
            sum(part << i * reduction.limb_bits for i, part in enumerate(parts)) % reduction.prime
        )

    for _ in range(500):
        sums = [
            isa.signed(edge_case_number(rng, reduction.sum_bits), reduction.sum_bits)
            for _ in any_sums
        ]
        limbs = [limb.of(sums) for limb in reduction.limbs]
        assert residue(limbs) == residue(sums)
        assert all(b.low <= limb <= b.high for limb, b in zip(limbs, limits, strict=True))


def test_each_solinas_reduction_serves_a_curve():
    assert {REDUCTIONS[op].prime for op in SOLINAS_OPS} <= {curve.p for curve in CURVES}


def test_a_sum_that_grows_around_a_loop_is_refused():
    def describe(t):
        with t.procedure("grows"):
            register = t.loop_register()
            t.assign(register, t.load(Cell("input", assumed=bounds.of_width(256))))
            with t.repeat(1000):
                t.assign(register, t.add(t.read(register), t.read(register)))

    with pytest.raises(OverflowError):
        trace(describe)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ({"id": 64}, "id is not between"),
        ({"p": 2**607 - 1}, "more than 521 bits"),
        ({"gy": 1}, "not on the curve"),
        ({"n": P192.n // 2}, "cofactor"),
        ({"name": "twin"}, "two algorithms have the id"),
    ],
)
def test_a_curve_that_the_card_cannot_serve_is_refused(mistake, cause):
    with pytest.raises(ValueError, match=cause):
        compile_program((P192, replace(P192, **mistake)))


@pytest.mark.parametrize("seed", range(20))
def test_outlining_shortens_a_program_and_keeps_the_order_of_its_bursts(seed):
    """Few distinct steps, so runs repeat and overlap: in a loop, and at every depth of calls."""
    rng, length, steps = random.Random(seed), 60, []
    for depth in range(isa.CALL_DEPTH + 1):
        start = len(steps)
        body = [Step(Action.ADD, rng.randrange(2)) for _ in range(length)]
        body[10] = Step(Action.SET_REPEATS, isa.Counters(repeats=2).encode())
        body[30] = replace(body[30], flow=Flow.REPEAT, target=start + rng.randrange(11, 30))
        if depth < isa.CALL_DEPTH:
            body[45] = replace(body[45], flow=Flow.CALL, target=start + length)
        steps += [*body[:-1], Step(Action.ADD, flow=Flow.RETURN if depth else Flow.END)]
    program = isa.Program(steps, adds=[Add(AddOp.ADD, y=isa.ZERO)] * 2)

    def bursts(program):
        trace = Simulator(program, program.refusal, []).run().trace
        return [(program.steps[pc].action, program.steps[pc].operand) for pc in trace]

    assert len(outlined(program).steps) < len(steps)
    assert bursts(outlined(program)) == bursts(program)


def test_the_simulator_refuses_a_read_in_the_burst_that_writes():
    program = isa.Program(
        steps=[Step(Action.ADD, isa.Burst(0, 1).encode()), Step(flow=Flow.END)],
        adds=[Add(AddOp.ADD, y=isa.ZERO), Add(AddOp.ADD, y=isa.ADD_BANK)],
    )
    with pytest.raises(HazardError):
        Simulator(program, isa.Entry(0, wide=False), []).run()
