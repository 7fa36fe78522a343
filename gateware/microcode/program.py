"""Compiles every operation that the contract gives each algorithm into one program."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from gateware.compiler.linker import Linker
from gateware.compiler.memory import Operation
from gateware.compiler.tracer import Tracer, trace
from gateware.contract import PUBLIC_KEY_ALGORITHMS, Algorithm, Family, Op, operations_on
from gateware.isa import Program
from gateware.microcode import ed25519, operations, x25519
from gateware.microcode.routines import AlgorithmRoutines, Routines
from gateware.microcode.rsa import private as rsa

Microcode = Mapping[Op, Callable[[Any], Operation]]

# For each family: the routines that its operations share, and the operations.
FAMILIES: dict[Family, tuple[Callable[[Tracer, Any], AlgorithmRoutines], Microcode]] = {
    Family.WEIERSTRASS: (Routines, operations.OPERATIONS),
    Family.MONTGOMERY: (x25519.Routines, x25519.OPERATIONS),
    Family.EDWARDS: (ed25519.Routines, ed25519.OPERATIONS),
    Family.RSA: (rsa.Machine, rsa.OPERATIONS),
}


def add_algorithm(linker: Linker, algorithm: Algorithm) -> None:
    routines, microcode = FAMILIES[algorithm.family]
    if missing := [op.name for op in operations_on(algorithm) if op not in microcode]:
        raise ValueError(f"{', '.join(missing)} on {algorithm.name}: there is no microcode")

    def describe(t: Tracer) -> tuple[AlgorithmRoutines, dict[int, Operation]]:
        shared = routines(t, algorithm)
        return shared, {op: microcode[op](shared) for op in operations_on(algorithm)}

    shared, traced = trace(describe)
    linker.add_algorithm(algorithm.id, traced, shared.contexts, shared.compact)


@cache
def compile_program(algorithms: tuple[Algorithm, ...] = PUBLIC_KEY_ALGORITHMS) -> Program:
    linker = Linker()
    for algorithm in algorithms:
        add_algorithm(linker, algorithm)
    return linker.link()
