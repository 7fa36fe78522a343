"""An operation of an algorithm, and what its microcode asks of a core."""

from dataclasses import dataclass
from functools import cache

from gateware import contract
from gateware.contract import PUBLIC_KEY_ALGORITHMS, Algorithm, Op
from gateware.contract.curves import P256, P384, X25519, Curve
from gateware.isa import CONTEXTS, Action
from gateware.isa.simulator import Simulator
from gateware.microcode.program import compile_program

RSA_PER_CORE = 8  # the most that the driver admits: ECCP_QUOTA_MOST


@dataclass(frozen=True)
class Work:
    products: int
    additions: int
    jumps: int  # of a divstep unit
    steps: int
    per_core: int  # requests that a core holds at once


@dataclass(frozen=True)
class Task:
    curve: Algorithm  # RSA's sizes too, as in a record and in `eccp speed`
    op: Op

    @property
    def names(self) -> tuple[str, str]:
        """The curve and the operation, as the results spell them."""
        return self.curve.name, "verify, key seen" if self.reuses_key else self.op.name.lower()

    @property
    def reuses_key(self) -> bool:
        return self.op == Op.VERIFY_BY_TABLE

    def __str__(self) -> str:
        return " ".join(self.names)


@cache
def work_of(task: Task) -> Work:
    """No operand changes it."""
    program = compile_program()
    entry = program.entries[task.curve.id, task.op]
    run = Simulator(program, entry, []).run()
    per_core = CONTEXTS // 2 if entry.wide else CONTEXTS
    products, additions, jumps = (
        run.slots[action] for action in (Action.MULTIPLY, Action.ADD, Action.DIVSTEPS)
    )
    return Work(products, additions, jumps, len(run.trace), per_core)


def handshake(group: Curve) -> tuple[Task, ...]:
    """A TLS 1.3 server's part, with a P-256 certificate."""
    return Task(group, Op.KEYGEN), Task(group, Op.ECDH), Task(P256, Op.SIGN)


ALL_TASKS = tuple(
    Task(curve, op)
    for curve in PUBLIC_KEY_ALGORITHMS
    for op in sorted(contract.operations_on(curve), key=lambda op: op.counted_as)
    if op.counted_as in contract.USER_OPS
)

# Three clients in four offer X25519. One in four shows a P-256 certificate from a P-384 issuer.
MIX_HANDSHAKES = (
    *[handshake(X25519)] * 3,
    (*handshake(P256), Task(P384, Op.VERIFY), Task(P256, Op.VERIFY)),
)
TLS_MIX = tuple(task for tasks in MIX_HANDSHAKES for task in tasks)
