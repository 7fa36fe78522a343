"""Countermeasure: every register that steers a core has an inverted copy, compared in each cycle.

Parity guards what is stored, and the program checks its own arithmetic. Neither would see a
flipped address, opcode or state, which can skip a check or put a word in the wrong place.
"""

from collections.abc import Iterable, Mapping
from functools import reduce
from operator import or_
from typing import Any

from migen import Cat, Module, Signal
from migen.fhdl.decorators import ModuleTransformer
from migen.fhdl.structure import _Assign, _Slice
from migen.fhdl.tools import list_targets
from migen.fhdl.visit import NodeTransformer

from gateware.processor.isa import WORD_BITS
from gateware.processor.pipeline import Value

BITS_PER_ALARM = 96  # three levels of LUTs


class Shadows(ModuleTransformer):
    """Shadows each register of a module that is narrower than a word and not exempt.

    So a register that is added later is guarded without anyone remembering it. `error` rises
    LATENCY cycles after one differs from its shadow.
    """

    LATENCY = 2

    def __init__(self) -> None:
        self.error = Signal(name_override="shadow_error")
        self.exempt: set[Signal] = set()
        self.copies: dict[Signal, Signal] = {}

    def transform_fragment(self, module: Module, fragment: Any) -> None:
        (statements,) = fragment.sync.values()
        for register in sorted(list_targets(statements) - self.exempt, key=hash):
            if len(register) < WORD_BITS:
                self.copies[register] = shadow_of(register)
        alarms, checks = [], []
        for group in groups_of(self.copies):
            alarms.append(Signal(name_override="shadow_alarm"))
            differences = (register != ~copy for register, copy in group)
            checks.append(alarms[-1].eq(reduce(or_, differences)))
        statements[:] = [
            *Doubler(self.copies).visit(statements),
            *checks,
            self.error.eq(Cat(*alarms) != 0),
        ]


class Registers(ModuleTransformer):
    """Adds the registers of the modules that it is applied to, to a set."""

    def __init__(self, found: set[Signal]) -> None:
        self._found = found

    def transform_fragment(self, module: Module, fragment: Any) -> None:
        self._found |= list_targets(list(fragment.sync.values()))


def shadow_of(register: Signal) -> Signal:
    """Inverted and kept, or synthesis would merge the two."""
    return Signal(
        len(register),
        name_override="shadow",
        reset=~register.reset.value % (1 << len(register)),
        reset_less=register.reset_less,
        attr={("keep", "true")},
    )


def groups_of(copies: Mapping[Signal, Signal]) -> Iterable[list[tuple[Value, Value]]]:
    group: list[tuple[Value, Value]] = []
    for register, copy in copies.items():
        for start in range(0, len(register), BITS_PER_ALARM):
            part = slice(start, start + BITS_PER_ALARM)
            if sum(len(each) for each, _ in group) + len(register[part]) > BITS_PER_ALARM:
                yield group
                group = []
            group.append((register[part], copy[part]))
    yield group


class Doubler(NodeTransformer):
    """Follows each assignment to a register with one to its shadow."""

    def __init__(self, copies: Mapping[Signal, Signal]) -> None:
        self._copies = copies

    def visit_Assign(self, node: _Assign) -> Any:
        target = self._shadow(node.l)
        if target is None:
            assert self._copies.keys().isdisjoint(list_targets(node)), "a target is half shadowed"
            return node
        # A plain copy comes from the other shadow, which takes no inverter.
        source = self._shadow(node.r) if len(node.r) >= len(node.l) else None
        return [node, target.eq(~node.r if source is None else source)]

    def _shadow(self, value: Value) -> Value | None:
        if isinstance(value, Signal):
            return self._copies.get(value)
        if isinstance(value, _Slice):
            whole = self._shadow(value.value)
            return None if whole is None else whole[value.start : value.stop]
        if isinstance(value, Cat):
            parts = [self._shadow(part) for part in value.l]
            return None if any(part is None for part in parts) else Cat(*parts)
        return None
