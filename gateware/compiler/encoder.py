"""Writes a scheduled node as instructions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gateware import isa
from gateware.compiler.graph import (
    AddNode,
    Bank,
    Block,
    Cell,
    DigitNode,
    DivstepNode,
    MultiplyNode,
    Node,
    Table,
    Word,
)
from gateware.compiler.scheduler import Schedule
from gateware.isa import AddOp, MultiplyOp, Source, divsteps

Instructions = Sequence[isa.Multiply | isa.Add]


@dataclass
class Encoder:
    schedule: Schedule
    addresses: dict[Cell, int]
    place_constants: Callable[[Sequence[int]], int]

    def bursts(self, block: Block) -> list[Instructions]:
        return [
            [instruction for node in burst for instruction in self._encode(node)]
            for burst in self.schedule.bursts[block]
        ]

    def _encode(self, node: Node) -> Instructions:
        if isinstance(node, MultiplyNode):
            return self._multiply(node)
        if isinstance(node, AddNode):
            return [self._add(node)]
        if isinstance(node, DivstepNode):
            return self._divsteps(node)
        assert isinstance(node, DigitNode)
        return [isa.Add(op, Source.MEMORY, node.index, place, isa.ZERO) for op, place in node.reads]

    def _divsteps(self, node: DivstepNode) -> Instructions:
        fields = [(self._operand(word), 0) for word in node.fed]
        fields += [(isa.ZERO, self._destination(word)) for word in node.results]
        return [
            isa.Add(op, address=address, y=y, destination=destination)
            for (op, address), (y, destination) in zip(divsteps.BURST, fields, strict=True)
        ]

    def _destination(self, word: Word) -> int:
        return self.schedule.registers[word.virtual_register]

    def _operand(self, word: Word) -> int:
        if word.is_zero:
            return isa.ZERO
        bank = isa.ADD_BANK if word.bank == Bank.ADD else isa.MULTIPLY_BANK
        return bank + self._destination(word)

    def _multiply(self, node: MultiplyNode) -> Instructions:
        code: list[isa.Multiply] = []
        for total in reversed(node.sums):
            code += [isa.Multiply(self._operand(p.a), self._operand(p.b), p.shift) for p in total]
            code[-1] = replace(code[-1], op=MultiplyOp.HOLD)
        code[-1] = replace(code[-1], op=node.op)
        for back, word in enumerate(node.results, 1):
            code[-back] = replace(code[-back], destination=self._destination(word))
        return code

    def _source(self, node: AddNode) -> tuple[Source, int]:
        x = node.x
        if isinstance(x, Cell):
            source = Source.ZERO if node.op == AddOp.STORE else Source.MEMORY
            return source, self.addresses[x] + node.offset
        if isinstance(x, Table):
            return Source.CONSTANT, self.place_constants(x.values)
        if x.bank:
            return Source.REGISTER, self._operand(x)
        if x.is_zero:
            return Source.ZERO, 0
        return Source.CONSTANT, self.place_constants([x.bounds.low])

    def _add(self, node: AddNode) -> isa.Add:
        source, address = self._source(node)
        destination = self._destination(node.results[0]) if node.results else node.status
        y = self._operand(node.y)
        return isa.Add(node.op, source, node.index, address, y, node.shift, destination)
