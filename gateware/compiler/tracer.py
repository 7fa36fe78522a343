"""Records what a formula does to words, and proves their bounds as it goes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from gateware import isa
from gateware.compiler.graph import (
    AddNode,
    Bank,
    Block,
    Calls,
    Cell,
    DigitNode,
    DivstepNode,
    Item,
    Loop,
    LoopRegister,
    MultiplyNode,
    Node,
    Procedure,
    Product,
    Table,
    Word,
)
from gateware.isa import AddOp, Counters, Flow, Index, MultiplyOp, bounds, divsteps
from gateware.isa.bounds import Bounds
from gateware.isa.reductions import REDUCTIONS

T = TypeVar("T")
MAX_ROUNDS = 100
GATHERED = list(range(0, isa.CHUNK_BITS, isa.GATHER_STRIDE))


def constant(value: int) -> Word:
    return Word(bounds.exactly(value).fitting())


ZERO = constant(0)


@dataclass
class FixpointState:
    """What earlier rounds of tracing found out about each cell and loop register, by name."""

    bounds: dict[str, Bounds] = field(default_factory=dict)
    banks: dict[str, tuple[int, Bank]] = field(default_factory=dict)  # with its loop's depth
    converged: bool = False

    def widen(self, name: str, value: Bounds) -> None:
        known = self.bounds.get(name, Bounds())
        if not value.within(known):
            self.bounds[name] = (known | value).coarse()
            self.converged = False


def trace(describe: Callable[["Tracer"], T]) -> T:
    """Traces until the bounds of every loop register and cell reach a fixpoint."""
    fixpoint = FixpointState()
    for _ in range(MAX_ROUNDS):
        fixpoint.converged = True
        result = describe(Tracer(fixpoint))
        if fixpoint.converged:
            return result
    raise OverflowError("the bounds grow without end")


class Tracer:
    def __init__(self, fixpoint: FixpointState) -> None:
        self._fixpoint = fixpoint
        self._procedure = Procedure("")
        self._scopes: list[list[Item]] = []
        self._kept: dict[int, Word] = {}
        self._loop_registers = 0

    # Structure

    @contextmanager
    def procedure(self, name: str) -> Iterator[Procedure]:
        self._procedure = Procedure(name)
        self._scopes, self._kept, self._loop_registers = [self._procedure.body], {}, 0
        self._start_block()
        yield self._procedure

    def _start_block(self) -> None:
        self._block = Block()
        self._scopes[-1].append(self._block)
        self._loaded = dict(self._kept)
        self._accesses: dict[Cell, list[AddNode]] = {}
        self._live_in: dict[LoopRegister, Word] = {}
        self._assigned: set[LoopRegister] = set()
        self._last_check: list[Node] = []

    def barrier(self) -> None:
        """Ends the block, so that no burst mixes what comes before with what follows."""
        unchanged = {r: word for r, word in self._live_in.items() if r not in self._assigned}
        self._start_block()
        self._live_in = unchanged

    @contextmanager
    def shared_block(self, arguments: Iterable[Word]) -> Iterator[dict[Word, Word]]:
        """Gives a block copies of its arguments in fixed registers, those of the second context.

        It then has the same instructions wherever it is traced, and the linker stores them once.
        """
        copies = {word: word for word in arguments}
        for register, word in enumerate(copies, isa.REGISTERS):
            if not word.is_zero:
                copies[word] = self.copy(word)
                copies[word].preferred = register
        self.barrier()
        yield copies
        self.barrier()

    @property
    def in_loop(self) -> bool:
        return len(self._scopes) > 1

    @contextmanager
    def _nested(self, item: Loop | Calls) -> Iterator[None]:
        self._scopes[-1].append(item)
        self._scopes.append(item.body)
        self._start_block()
        yield
        self._scopes.pop()
        self._start_block()

    def repeat(self, times: int | None = None) -> AbstractContextManager[None]:
        """An innermost loop; by default it runs as many times as `each` has set, even none."""
        counters = None if times is None else Counters(repeats=times - 1)
        return self._nested(Loop(Flow.REPEAT, counters))

    def count_down(self, start: int, stride: int = 1) -> AbstractContextManager[None]:
        """A loop whose position runs from `start` down to 0."""
        flow = {1: Flow.LOOP, isa.WINDOW_BITS: Flow.LOOP_WINDOW}[stride]
        return self._nested(Loop(flow, Counters(position=start)))

    def each(self, settings: list[Counters]) -> AbstractContextManager[None]:
        return self._nested(Calls(settings))

    def _emit(self, node: Node, bank: Bank | None = None, *results: Bounds) -> list[Word]:
        node.results = [Word(result.fitting(), bank, node) for result in results]
        for word in node.operands:
            register = word.loop_register
            if register and not word.node and self._live_in.get(register) is not word:
                raise ValueError(f"{register.name} was read in an earlier block")
        self._block.nodes.append(node)
        return node.results

    def assume(self, word: Word, known: Bounds) -> None:
        """For bounds that a theorem gives, and intervals cannot prove."""
        word.bounds = known.fitting()

    # Constants

    def in_register(self, word: Word) -> Word:
        if word.bank:
            return word
        value = word.bounds.low
        if value not in self._loaded:
            self._loaded[value] = self.copy(word)
        return self._loaded[value]

    def keep(self, *words: Word) -> None:
        """Holds constants in registers from here on, so that a loop need not load them."""
        self._kept |= {word.bounds.low: self.in_register(word) for word in words}

    # The add lane

    def _y(self, word: Word) -> Word:
        return word if word.is_zero else self.in_register(word)

    def add(self, y: Word, x: Word, shift: int = 0) -> Word:
        """(y << shift) + x"""
        if not shift and not y.bank:
            x, y = y, x
        if not shift and x.is_zero:
            return y
        node = AddNode(AddOp.ADD, x, self._y(y), shift)
        return self._emit(node, Bank.ADD, (y.bounds << shift) + x.bounds)[0]

    def subtract(self, x: Word, y: Word, shift: int = 0) -> Word:
        """x - (y << shift)"""
        if y.is_zero:
            return x
        if shift or y.bank:
            node = AddNode(AddOp.SUBTRACT_Y, x, self._y(y), shift)
        else:
            node = AddNode(AddOp.SUBTRACT_X, y, self._y(x))
        return self._emit(node, Bank.ADD, x.bounds + -(y.bounds << shift))[0]

    def less(self, y: Word, x: Word) -> Word:
        (y.bounds + -x.bounds).fitting()
        return self._emit(AddNode(AddOp.LESS, x, self._y(y)), Bank.FLAG, Bounds(0, 1))[0]

    def select(self, flag: Word, if_set: Word, otherwise: Word) -> Word:
        """A digit serves as a flag that is set if it is odd."""
        op = AddOp.SELECT_ODD if flag.bank == Bank.DIGIT else AddOp.SELECT
        node = AddNode(op, if_set, self._y(otherwise), condition=flag)
        return self._emit(node, Bank.ADD, if_set.bounds | otherwise.bounds)[0]

    def require_at_least(self, y: Word, x: Word, failure: int) -> None:
        """The first requirement that fails gives the request its status. The rest still runs."""
        (y.bounds + -x.bounds).fitting()
        node = AddNode(AddOp.REQUIRE, x, self._y(y), status=failure, follows=self._last_check)
        self._emit(node)
        self._last_check = [node]

    # The multiply lane

    def multiply(self, op: MultiplyOp, *sums: Sequence[Product]) -> list[Word]:
        reduction = REDUCTIONS[op]
        totals = [[p for p in total if not (p.a.is_zero or p.b.is_zero)] for total in sums]
        for total in totals:
            total += [Product(ZERO, ZERO)] * (not total)
        if len(totals) == 1:  # each word of a result is written in a slot of its own
            totals[0] += [Product(ZERO, ZERO)] * (len(reduction.limbs) - len(totals[0]))
        if max(map(len, totals)) > isa.MAX_PRODUCTS:
            raise ValueError(f"a sum has more than {isa.MAX_PRODUCTS} products")

        ranges = [
            sum((p.a.bounds * p.b.bounds << p.shift for p in total), Bounds()) for total in totals
        ]
        results = [
            bounds.of_limb(limb, [r.fitting(reduction.sum_bits) for r in ranges]).fitting()
            for limb in reduction.limbs
        ]
        loaded = [
            [Product(self.in_register(p.a), self.in_register(p.b), p.shift) for p in total]
            for total in totals
        ]
        return self._emit(MultiplyNode(loaded, op), Bank.MULTIPLY, *results)

    def copy(self, word: Word, bank: Bank = Bank.ADD) -> Word:
        if bank == Bank.ADD:
            return self._emit(AddNode(AddOp.ADD, word, ZERO), bank, word.bounds)[0]
        return self.multiply(MultiplyOp.HIGH, [Product(word, constant(1 << isa.RADIX_BITS))])[0]

    # The divstep units

    def divsteps(self, delta: Word, g: Word, f: Word) -> list[Word]:
        """The next delta, and the matrix by rows."""
        entry = bounds.around_zero(1 << divsteps.DIVSTEPS + divsteps.ENTRY_SHIFT)
        node = DivstepNode([self._y(word) for word in (delta, g, f)])
        return self._emit(node, Bank.ADD, bounds.of_width(divsteps.DELTA_BITS), *[entry] * 4)

    # Memory and the scalar

    def _use(self, cell: Cell, reading: bool = True) -> list[AddNode]:
        if cell not in self._procedure.cells:
            self._procedure.cells.append(cell)
            self._procedure.inputs += [cell] * reading
        return self._accesses.setdefault(cell, [])

    def load(
        self,
        source: Cell | Table,
        index: Index | Word = Index.NONE,
        sign: bool = False,
        onto: Word = ZERO,
        offset: int = 0,
    ) -> Word:
        """`index` may be a digit; `sign` then negates the word if the digit is negative.

        The word is added to `onto`, at no cost.
        """
        digit, mode = (index, Index.DIGIT) if isinstance(index, Word) else (None, index)
        op = AddOp.APPLY_SIGN if sign else AddOp.ADD
        node = AddNode(op, source, self._y(onto), 0, mode, digit, offset=offset)
        if isinstance(source, Table):
            known = Bounds(min(source.values), max(source.values))
        else:
            known = source.assumed or self._fixpoint.bounds.get(source.name, Bounds())
            accesses = self._use(source)
            node.needs = [access for access in accesses if access.op == AddOp.STORE]
            accesses.append(node)
        return self._emit(node, Bank.ADD, onto.bounds + (known | -known if sign else known))[0]

    def store(self, cell: Cell, word: Word, index: Index = Index.NONE, offset: int = 0) -> None:
        self._fixpoint.widen(cell.name, word.bounds)
        accesses = self._use(cell, reading=False)
        node = AddNode(
            AddOp.STORE, cell, self._y(word), index=index, offset=offset, follows=list(accesses)
        )
        accesses.append(node)
        self._emit(node)

    def digit(self, scalar: list[Cell], positions: list[int], indexed: bool = False) -> Word:
        """Gathers the scalar's bits, the sign first; `indexed` adds the loop's position to each."""
        stores = [a for cell in scalar for a in self._use(cell) if a.op == AddOp.STORE]
        if len(scalar) == 1 and [p - positions[-1] for p in reversed(positions)] == GATHERED:
            reads = [(AddOp.GATHER, positions[-1])]
        else:
            reads = [(AddOp.SIGN_BIT, positions[0]), *((AddOp.DIGIT_BIT, p) for p in positions[1:])]
        node = DigitNode(scalar, reads, Index.LOW if indexed else Index.NONE, needs=[*stores])
        return self._emit(node, Bank.DIGIT, bounds.of_width(len(positions) - 1))[0]

    # Words that a loop carries

    def loop_register(self) -> LoopRegister:
        self._loop_registers += 1
        name = f"{self._procedure.name}.{self._loop_registers}"
        return LoopRegister(name, self._fixpoint.banks.get(name, (0, Bank.ADD))[1])

    def read(self, register: LoopRegister) -> Word:
        """What the loop register held when this block began."""
        if register in self._assigned:
            raise ValueError(f"{register.name} is read after its assignment")
        known = self._fixpoint.bounds.get(register.name, Bounds())
        word = Word(known, register.bank, loop_register=register)
        return self._live_in.setdefault(register, word)

    def assign(self, register: LoopRegister, word: Word) -> None:
        """Saves a copy where it can: a register lies in the bank that its innermost loop writes."""
        depth = len(self._scopes)
        if word.bank and depth > self._fixpoint.banks.get(register.name, (0, None))[0]:
            self._fixpoint.banks[register.name] = depth, word.bank
            self._fixpoint.converged = False
        self._fixpoint.widen(register.name, word.bounds)
        shared = word.loop_register or word in self._loaded.values()
        if shared or word.bank != register.bank or word.node not in self._block.nodes:
            word = self.copy(word, register.bank)
        word.loop_register = register
        self._assigned.add(register)
