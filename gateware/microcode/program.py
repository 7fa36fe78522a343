"""Compiles every operation on every curve into one program."""

from collections.abc import Iterable
from functools import cache

from gateware.compiler.linker import Linker
from gateware.compiler.memory import Operation
from gateware.compiler.tracer import Tracer, trace
from gateware.contract import Op
from gateware.curves import CURVES, Curve
from gateware.microcode.operations import OPERATIONS
from gateware.microcode.routines import Routines
from gateware.processor.isa import Program


def add_curve(linker: Linker, curve: Curve) -> None:
    def describe(t: Tracer) -> tuple[Routines, dict[Op, Operation]]:
        shared = Routines(t, curve)
        return shared, {op: build(shared) for op, build in OPERATIONS.items()}

    shared, operations = trace(describe)
    linker.add_curve(curve.id, operations, shared.field.limb_count, shared.field.finish)


@cache
def compile_program(curves: Iterable[Curve] = CURVES) -> Program:
    linker = Linker()
    for curve in curves:
        add_curve(linker, curve)
    return linker.program
