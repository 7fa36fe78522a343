"""A traced procedure: blocks of nodes that make words, before they have registers or an order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import ClassVar

from gateware.isa import Action, AddOp, Counters, Flow, Index, MultiplyOp, divsteps
from gateware.isa.bounds import Bounds


class Bank(Enum):
    """The flag and the digit are banks of one register, so one allocator serves all."""

    MULTIPLY = "multiply"
    ADD = "add"
    FLAG = "flag"
    DIGIT = "digit"


@dataclass(eq=False)
class Word:
    """A value in a register, or (with no bank) a constant that only the add lane can read."""

    bounds: Bounds
    bank: Bank | None = None
    node: "Node | None" = None  # what makes it
    loop_register: "LoopRegister | None" = None  # the register that it must lie in
    preferred: int | None = None  # the register that it takes if that is free

    @property
    def is_zero(self) -> bool:
        return self.bank is None and self.bounds == Bounds()

    @property
    def virtual_register(self) -> "Word | LoopRegister":
        return self.loop_register or self


@dataclass(eq=False)
class LoopRegister:
    """A loop-carried register: it holds a word from one iteration to the next."""

    name: str
    bank: Bank


@dataclass(eq=False)
class Cell:
    """Consecutive words of a request's memory."""

    name: str
    length: int = 1
    address: int | None = None
    assumed: Bounds | None = None  # of what the host sent, once it has passed its checks


@dataclass(frozen=True)
class Table:
    """Consecutive constants."""

    values: tuple[int, ...]


@dataclass(eq=False, kw_only=True)
class Node:
    action: ClassVar[Action] = Action.ADD  # of the step that runs it

    results: list[Word] = field(default_factory=list)
    needs: list["Node"] = field(default_factory=list)  # must be in an earlier burst
    follows: list["Node"] = field(default_factory=list)  # must be earlier, in any burst

    @property
    def operands(self) -> list[Word]:
        raise NotImplementedError

    @property
    def slots(self) -> int:
        return 1

    @property
    def has_effect(self) -> bool:
        return any(word.loop_register for word in self.results)


@dataclass(frozen=True)
class Product:
    a: Word
    b: Word
    shift: int = 0


@dataclass(eq=False)
class MultiplyNode(Node):
    action = Action.MULTIPLY

    sums: list[list[Product]]  # by age, as the reduction reads them
    op: MultiplyOp

    @property
    def operands(self) -> list[Word]:
        return [word for total in self.sums for p in total for word in (p.a, p.b)]

    @property
    def slots(self) -> int:
        return sum(map(len, self.sums))


@dataclass(eq=False)
class AddNode(Node):
    op: AddOp
    x: Word | Cell | Table
    y: Word
    shift: int = 0
    index: Index = Index.NONE
    condition: Word | None = None  # the flag or digit that it reads
    status: int = 0
    offset: int = 0  # into the cell

    @property
    def operands(self) -> list[Word]:
        return [w for w in (self.x, self.y, self.condition) if isinstance(w, Word) and w.bank]

    @property
    def has_effect(self) -> bool:
        return self.op in (AddOp.STORE, AddOp.REQUIRE) or super().has_effect


@dataclass(eq=False)
class DigitNode(Node):
    scalar: list[Cell]
    reads: list[tuple[AddOp, int]]  # each with its position in the scalar
    index: Index

    @property
    def operands(self) -> list[Word]:
        return []

    @property
    def slots(self) -> int:
        return len(self.reads)


@dataclass(eq=False)
class DivstepNode(Node):
    action = Action.DIVSTEPS

    fed: list[Word]

    @property
    def operands(self) -> list[Word]:
        return [word for word in self.fed if word.bank]

    @property
    def slots(self) -> int:
        return len(divsteps.BURST)


@dataclass(eq=False)
class Block:
    nodes: list[Node] = field(default_factory=list)


@dataclass(eq=False)
class Loop:
    """Runs its body, and again while `flow` counts down. With no counters, they are set already."""

    flow: Flow
    counters: Counters | None
    body: list["Item"] = field(default_factory=list)


@dataclass(eq=False)
class Calls:
    """Runs its body once for each setting of the counters."""

    settings: list[Counters]
    body: list["Item"] = field(default_factory=list)


Item = Block | Loop | Calls


@dataclass(eq=False)
class Procedure:
    """Procedures hand values to each other in cells; no register outlives one."""

    name: str
    body: list[Item] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    inputs: list[Cell] = field(default_factory=list)  # those that it reads before it writes them

    def failures(self) -> set[int]:
        """The statuses that it can end a request with."""
        nodes = (node for block in blocks_of(self.body) for node in block.nodes)
        return {n.status for n in nodes if isinstance(n, AddNode) and n.op == AddOp.REQUIRE}


def blocks_of(items: list[Item]) -> list[Block]:
    return [b for i in items for b in ([i] if isinstance(i, Block) else blocks_of(i.body))]


@dataclass(frozen=True)
class Call:
    """A procedure that takes its arguments in the counters."""

    procedure: Procedure
    counters: Counters


@dataclass(eq=False)
class Subroutine:
    """Stages that are stored once, however often they run. It takes up one level of calls."""

    stages: list[Procedure | Call]


Stage = Procedure | Call | Subroutine


def procedures_of(stages: Iterable[Stage]) -> Iterator[Procedure]:
    """In the order in which they run."""
    for stage in stages:
        if isinstance(stage, Subroutine):
            yield from procedures_of(stage.stages)
        else:
            yield stage.procedure if isinstance(stage, Call) else stage
