"""Compiles every operation that the contract gives a curve, on each curve, into one program."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from gateware.compiler.linker import Linker
from gateware.compiler.memory import Operation
from gateware.compiler.tracer import Tracer, trace
from gateware.contract import Family, Op, operations_on
from gateware.contract.curves import CURVES, Curve
from gateware.isa import Program
from gateware.microcode import operations, x25519
from gateware.microcode.routines import FieldRoutines, Routines

Microcode = Mapping[Op, Callable[[Any], Operation]]

# For each family: the routines that its operations share, and the operations.
FAMILIES: dict[Family, tuple[Callable[[Tracer, Any], FieldRoutines], Microcode]] = {
    Family.WEIERSTRASS: (Routines, operations.OPERATIONS),
    Family.MONTGOMERY: (x25519.Routines, x25519.OPERATIONS),
}


def add_curve(linker: Linker, curve: Curve) -> None:
    routines, microcode = FAMILIES[curve.family]
    if missing := [op.name for op in operations_on(curve) if op not in microcode]:
        raise ValueError(f"{', '.join(missing)} on {curve.name}: there is no microcode")

    def describe(t: Tracer) -> tuple[FieldRoutines, dict[int, Operation]]:
        shared = routines(t, curve)
        return shared, {op: microcode[op](shared) for op in operations_on(curve)}

    shared, traced = trace(describe)
    linker.add_algorithm(curve.id, traced, contexts=shared.field.limb_count)


@cache
def compile_program(curves: tuple[Curve, ...] = CURVES) -> Program:
    linker = Linker()
    for curve in curves:
        add_curve(linker, curve)
    return linker.program
