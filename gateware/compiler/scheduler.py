"""Packs each block into bursts and gives its words registers."""

from collections import Counter
from dataclasses import dataclass, field

from gateware.compiler.graph import (
    AddNode,
    Bank,
    Block,
    Item,
    LoopRegister,
    Node,
    Procedure,
    Word,
    blocks_of,
)
from gateware.isa import MAX_BURST, Action, LimitError

VirtualRegister = Word | LoopRegister

# How many nodes ahead the scheduler may look. Further is faster, but needs more registers.
LOOKAHEADS = (256, 96, 64, 48, 32, 24, 16, 8, 4, 1)
PRIORITIES = (Action.ADD, Action.DIVSTEPS, Action.MULTIPLY)


class OutOfRegisters(LimitError):
    pass


@dataclass
class Schedule:
    bursts: dict[Block, list[list[Node]]] = field(default_factory=dict)
    registers: dict[VirtualRegister, int] = field(default_factory=dict)


def remove_dead_nodes(blocks: list[Block]) -> None:
    live: set[Node | None] = set()
    for block in reversed(blocks):
        for node in reversed(block.nodes):
            if node.has_effect or node in live:
                live |= {node, *(word.node for word in node.operands)}
        block.nodes = [node for node in block.nodes if node in live]


def coalesce_arguments(blocks: list[Block]) -> None:
    """A word that is made only to be an argument is made in the argument's register."""
    reads = Counter(word for block in blocks for node in block.nodes for word in node.operands)
    for block in blocks:
        for copy in [n for n in block.nodes if any(w.preferred for w in n.results) and n.operands]:
            (source,), (argument,) = copy.operands, copy.results
            maker, only_use = source.node, reads[source] == 1 and not source.loop_register
            if only_use and isinstance(maker, AddNode) and maker in block.nodes:
                maker.results, argument.node = [argument], maker
                block.nodes.remove(copy)


def lifetimes(body: list[Item]) -> dict[VirtualRegister, Block]:
    """The block after which a register is free, for those that outlive the block that sets them."""
    first: dict[VirtualRegister, Block] = {}
    last: dict[VirtualRegister, Block] = {}
    order = blocks_of(body)

    def visit(items: list[Item], loops: list[list[Block]]) -> None:
        for item in items:
            if not isinstance(item, Block):
                visit(item.body, [*loops, blocks_of(item.body)])
                continue
            for word in (w for node in item.nodes for w in node.operands + node.results):
                virtual = word.virtual_register
                origin = first.setdefault(virtual, item)
                if origin is not item or isinstance(virtual, LoopRegister):
                    entered = [loop[-1] for loop in loops if origin not in loop]
                    last[virtual] = max([item, last.get(virtual, item), *entered], key=order.index)

    visit(body, [])
    return last


class BlockScheduler:
    """List scheduling. Additions are quick, so all that are ready precede each multiply burst."""

    def __init__(
        self,
        block: Block,
        held: dict[VirtualRegister, int],
        long_lived: dict[VirtualRegister, Block],
        capacity: dict[Bank, int],
    ) -> None:
        self.held = dict(held)
        self.registers: dict[VirtualRegister, int] = {}
        self._long_lived = long_lived
        self._capacity = capacity
        self._waiting = list(block.nodes)
        self._reads = Counter(word for node in block.nodes for word in node.operands)

    def run(self, lookahead: int) -> list[list[Node]]:
        bursts = []
        while self._waiting:
            burst = next(filter(None, (self._fill(lookahead, each) for each in PRIORITIES)), None)
            if not burst:
                raise OutOfRegisters
            bursts.append(burst)
        return bursts

    def _fill(self, lookahead: int, action: Action) -> list[Node]:
        burst: list[Node] = []
        unfinished: set[Node | None] = set(self._waiting)
        while node := self._next(burst, unfinished, lookahead, action):
            burst.append(node)
            self._waiting.remove(node)
            if action == Action.DIVSTEPS:  # a step borrows one unit
                break
        return burst

    def _next(
        self, burst: list[Node], unfinished: set[Node | None], lookahead: int, action: Action
    ) -> Node | None:
        room = MAX_BURST - sum(node.slots for node in burst)
        for node in self._waiting[:lookahead]:
            if (
                node.action == action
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
            old.loop_register is new.loop_register and not old.node
            for old in reads
            for new in node.results
            if new.loop_register
        ):
            return False
        held = {o: r for o, r in self.held.items() if o in self._long_lived or o in reads}
        for virtual in (w.virtual_register for w in node.results if w.virtual_register not in held):
            assert virtual.bank
            taken = {register for other, register in held.items() if other.bank == virtual.bank}
            free = set(range(self._capacity[virtual.bank])) - taken
            if not free:
                return False
            held[virtual] = self._choose(virtual, free)
        self.held, self._reads = held, reads
        self.registers |= held
        return True

    def _choose(self, virtual: VirtualRegister, free: set[int]) -> int:
        """A block's own words keep clear of the rest, so equal blocks give equal instructions."""
        if isinstance(virtual, Word) and virtual.preferred in free:
            return virtual.preferred
        return min(free) if virtual in self._long_lived else max(free)


def schedule(procedure: Procedure, registers: int) -> Schedule:
    blocks = blocks_of(procedure.body)
    remove_dead_nodes(blocks)
    coalesce_arguments(blocks)
    long_lived = lifetimes(procedure.body)
    capacity = {Bank.MULTIPLY: registers, Bank.ADD: registers, Bank.FLAG: 1, Bank.DIGIT: 1}

    result = Schedule()
    held: dict[VirtualRegister, int] = {}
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
