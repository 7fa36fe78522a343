"""Cuts a piece out of a design along its registers, so that no timing path is cut in two."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from migen import Case, If, Instance, Signal
from migen.fhdl.structure import _Assign
from migen.fhdl.tools import flat_iteration, list_inputs, list_signals, list_targets
from migen.fhdl.visit import NodeTransformer


class AssignmentFilter(NodeTransformer):
    def __init__(self, targets: set[Signal]) -> None:
        self._targets = targets

    def visit_Assign(self, node: _Assign) -> Any:
        return [] if self._targets.isdisjoint(list_targets(node)) else node

    def visit_If(self, node: If) -> Any:
        return unless_empty(super().visit_If(node))

    def visit_Case(self, node: Case) -> Any:
        return unless_empty(super().visit_Case(node))


def unless_empty(statement: Any) -> Any:
    """A condition that decides nothing must not count as read."""
    return statement if list_targets(statement) else []


def registers_of(fragment: Any) -> set[Signal]:
    return list_targets(list(fragment.sync.values()))


def inputs_of(specials: Iterable[Any]) -> set[Signal]:
    return {signal for each in specials for signal in each.list_ios(True, False, False)}


class Logic:
    """A design's combinational logic."""

    def __init__(self, statements: list[Any]) -> None:
        self._reads: dict[Signal, set[Signal]] = defaultdict(set)
        for statement in flat_iteration(statements):
            read = list_inputs(statement)
            for target in list_targets(statement):
                self._reads[target] |= read

    def cone(self, signals: set[Signal]) -> set[Signal]:
        """These signals, and all that reach them within a cycle."""
        found, waiting = set(signals), list(signals)
        while waiting:
            new = self._reads[waiting.pop()] - found
            found |= new
            waiting += new
        return found


def name_in_order(fragment: Any) -> None:
    """LiteX numbers namesakes in an order that any change to the rest of the design upsets."""
    seen: Counter[str] = Counter()
    for signal in sorted(list_signals(fragment), key=lambda each: each.duid):
        if name := signal.name_override:
            signal.name_override = f"{name}_{seen[name]}" if seen[name] else name
            seen[name] += 1


def cut(
    fragment: Any, registers: set[Signal], specials: set[Any], pins: set[Signal]
) -> set[Signal]:
    """Leaves only these registers and specials, and the logic before them.

    Returns the piece's ports: its `pins`, what it reads of the rest, and what the rest reads of it.
    """
    logic, others = Logic(fragment.comb), registers_of(fragment) - registers
    sync, strangers = fragment.sync, fragment.specials - specials
    instances = {each for each in strangers if isinstance(each, Instance)}

    def read_by(targets: set[Signal], readers: set[Any]) -> set[Signal]:
        statements = AssignmentFilter(targets).visit(list(sync.values()))
        return list_inputs(statements) | inputs_of(readers)

    # What an instance reads leaves as a pin does, with the logic before it.
    pins = pins | inputs_of(instances)
    needed = logic.cone(read_by(registers, specials) | pins)
    wanted = logic.cone(read_by(others, strangers - instances))
    foreign = others | {s for each in strangers for s in each.list_ios(False, True, False)}

    fragment.comb = AssignmentFilter(needed).visit(fragment.comb)
    fragment.sync = {clock: AssignmentFilter(registers).visit(each) for clock, each in sync.items()}
    fragment.specials = specials
    name_in_order(fragment)
    return pins | needed & foreign | wanted & registers
