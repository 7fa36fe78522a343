"""Packs each block into bursts and gives its words registers."""

from collections import Counter
from dataclasses import dataclass, field

from gateware.compiler.graph import (
    Bank,
    Block,
    Home,
    Item,
    MultiplyNode,
    Node,
    Procedure,
    Word,
    blocks_of,
)
from gateware.processor.isa import MAX_BURST

Owner = Word | Home

# How many nodes ahead the scheduler may look. Further is faster, but needs more registers.
LOOKAHEADS = (256, 96, 64, 48, 32, 24, 16, 8, 4, 1)


class OutOfRegisters(Exception):
    pass


@dataclass
class Schedule:
    bursts: dict[Block, list[list[Node]]] = field(default_factory=dict)
    registers: dict[Owner, int] = field(default_factory=dict)


def remove_dead_nodes(blocks: list[Block]) -> None:
    live: set[Node | None] = set()
    for block in reversed(blocks):
        for node in reversed(block.nodes):
            if node.has_effect or node in live:
                live |= {node, *(word.node for word in node.operands)}
        block.nodes = [node for node in block.nodes if node in live]


def lifetimes(body: list[Item]) -> dict[Owner, Block]:
    """The block after which a register is free, for those that outlive the block that sets them."""
    first: dict[Owner, Block] = {}
    last: dict[Owner, Block] = {}
    order = blocks_of(body)

    def visit(items: list[Item], loops: list[list[Block]]) -> None:
        for item in items:
            if not isinstance(item, Block):
                visit(item.body, [*loops, blocks_of(item.body)])
                continue
            for owner in (w.owner for node in item.nodes for w in node.operands + node.results):
                origin = first.setdefault(owner, item)
                if origin is not item or isinstance(owner, Home):
                    entered = [loop[-1] for loop in loops if origin not in loop]
                    last[owner] = max([item, last.get(owner, item), *entered], key=order.index)

    visit(body, [])
    return last


class BlockScheduler:
    """List scheduling. Additions are quick, so all that are ready precede each multiply burst."""

    def __init__(
        self,
        block: Block,
        held: dict[Owner, int],
        long_lived: dict[Owner, Block],
        capacity: dict[Bank, int],
    ) -> None:
        self.held = dict(held)
        self.registers: dict[Owner, int] = {}
        self._long_lived = long_lived
        self._capacity = capacity
        self._waiting = list(block.nodes)
        self._reads = Counter(word for node in block.nodes for word in node.operands)

    def run(self, lookahead: int) -> list[list[Node]]:
        bursts = []
        while self._waiting:
            burst = self._fill(lookahead, multiply=False) or self._fill(lookahead, multiply=True)
            if not burst:
                raise OutOfRegisters
            bursts.append(burst)
        return bursts

    def _fill(self, lookahead: int, multiply: bool) -> list[Node]:
        burst: list[Node] = []
        unfinished: set[Node | None] = set(self._waiting)
        while node := self._next(burst, unfinished, lookahead, multiply):
            burst.append(node)
            self._waiting.remove(node)
        return burst

    def _next(
        self, burst: list[Node], unfinished: set[Node | None], lookahead: int, multiply: bool
    ) -> Node | None:
        room = MAX_BURST - sum(node.slots for node in burst)
        for node in self._waiting[:lookahead]:
            if (
                isinstance(node, MultiplyNode) == multiply
                and node.slots <= room
                and unfinished.isdisjoint([*node.needs, *(word.node for word in node.operands)])
                and not any(earlier in self._waiting for earlier in node.follows)
                and self._allocate(node)
            ):
                return node
        return None

    def _allocate(self, node: Node) -> bool:
        """Operands are read long before results are written, so a result may replace one."""
        reads = self._reads - Counter(node.operands)
        if any(
            old.home is new.home and not old.node
            for old in reads
            for new in node.results
            if new.home
        ):
            return False
        held = {o: r for o, r in self.held.items() if o in self._long_lived or o in reads}
        for owner in (word.owner for word in node.results if word.owner not in held):
            assert owner.bank
            taken = {register for other, register in held.items() if other.bank == owner.bank}
            free = set(range(self._capacity[owner.bank])) - taken
            if not free:
                return False
            held[owner] = min(free)
        self.held, self._reads = held, reads
        self.registers |= held
        return True


def schedule(procedure: Procedure, registers: int) -> Schedule:
    blocks = blocks_of(procedure.body)
    remove_dead_nodes(blocks)
    long_lived = lifetimes(procedure.body)
    capacity = {Bank.MULTIPLY: registers, Bank.ADD: registers, Bank.FLAG: 1, Bank.DIGIT: 1}

    result = Schedule()
    held: dict[Owner, int] = {}
    for block in blocks:
        for lookahead in LOOKAHEADS:
            scheduler = BlockScheduler(block, held, long_lived, capacity)
            try:
                result.bursts[block] = scheduler.run(lookahead)
                break
            except OutOfRegisters:
                continue
        else:
            raise OutOfRegisters(f"{procedure.name} does not fit {registers} registers a bank")
        result.registers |= scheduler.registers
        held = {o: r for o, r in scheduler.held.items() if long_lived.get(o, block) is not block}
    return result
