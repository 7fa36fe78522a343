"""Compiles every operation on every curve into one program."""

from collections.abc import Iterable
from functools import cache

from gateware.compiler.linker import Linker
from gateware.compiler.memory import Operation
from gateware.compiler.tracer import Tracer, trace
from gateware.contract import Op, operations_on
from gateware.contract.curves import CURVES, Curve, Montgomery, Weierstrass
from gateware.isa import Program
from gateware.microcode.ladder import Ladder
from gateware.microcode.operations import OPERATIONS
from gateware.microcode.routines import FieldRoutines, Routines


def add_curve(linker: Linker, curve: Curve) -> None:
    def describe(t: Tracer) -> tuple[FieldRoutines, dict[Op, Operation]]:
        if isinstance(curve, Montgomery):
            ladder = Ladder(t, curve)
            return ladder, {op: ladder.operation(op) for op in operations_on(curve)}
        assert isinstance(curve, Weierstrass)
        shared = Routines(t, curve)
        return shared, {op: OPERATIONS[op](shared) for op in operations_on(curve)}

    shared, operations = trace(describe)
    linker.add_curve(curve.id, operations, shared.field.limb_count)


@cache
def compile_program(curves: Iterable[Curve] = CURVES) -> Program:
    linker = Linker()
    for curve in curves:
        add_curve(linker, curve)
    return linker.program
