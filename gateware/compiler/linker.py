"""Turns scheduled procedures into ROM contents. Whatever curves have in common is stored once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gateware import isa
from gateware.compiler.encoder import Encoder, Instructions
from gateware.compiler.graph import Block, Calls, Item, Loop, Procedure
from gateware.compiler.memory import Operation, place_cells
from gateware.compiler.scheduler import schedule
from gateware.compiler.wipe import wipe
from gateware.contract import Op
from gateware.isa import Action, Flow, Step

IDLE = Step(Action.SET_REPEATS)  # a step that only branches


class Rom:
    def __init__(self, words: list[Any]) -> None:
        self._words = words
        self._places: dict[Any, list[int]] = {}

    def place(self, run: Sequence[Any]) -> int:
        for start in self._places.get(run[0], []):
            if self._words[start : start + len(run)] == list(run):
                return start
        for word in run:
            self._places.setdefault(word, []).append(len(self._words))
            self._words.append(word)
        return len(self._words) - len(run)


class Routine:
    """Steps that end in a return. Until they are placed, a jump's target counts from the first."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._last_label = 0

    def label(self) -> int:
        self._last_label = len(self.steps)
        return self._last_label

    def branch(self, flow: Flow, target: int = 0) -> int:
        """Merges into the last step, unless that has a flow or a label follows it."""
        if self._last_label == len(self.steps) or self.steps[-1].flow != Flow.NEXT:
            if flow in (Flow.SKIP, Flow.REPEAT):
                raise ValueError("a repeated block needs a burst before it and one at its end")
            self.steps.append(IDLE)
        self.steps[-1] = replace(self.steps[-1], flow=flow, target=target)
        return len(self.steps) - 1


class Linker:
    def __init__(self) -> None:
        self.program = isa.Program()
        self._multiplies = Rom(self.program.multiplies)
        self._adds = Rom(self.program.adds)
        self._constants = Rom(self.program.constants)
        self._routines: dict[tuple[Step, ...], int] = {}

    def add_curve(self, curve_id: int, operations: dict[Op, Operation], limbs: int) -> None:
        if any(taken == curve_id for taken, _ in self.program.entries):
            raise ValueError(f"two curves have the id {curve_id}")
        addresses = place_cells(operations.values(), limbs * isa.MEMORY_WORDS)
        placed: dict[Procedure, int] = {}
        for op, operation in operations.items():
            for procedure in operation.procedures:
                if procedure not in placed:
                    plan = schedule(procedure, limbs * isa.REGISTERS)
                    encoder = Encoder(plan, addresses, self._constants.place)
                    placed[procedure] = self._routine(procedure.body, encoder)

            calls = [placed[procedure] for procedure in operation.procedures]
            kept = {0, *(addresses[cell] for cell in operation.results)}
            cleanup = Routine()
            cleanup.steps += map(self._burst, wipe(limbs, kept))
            calls.append(self._place(cleanup))

            self.program.entries[curve_id, op] = isa.Entry(len(self.program.steps), limbs > 1)
            self.program.steps += [replace(IDLE, flow=Flow.CALL, target=pc) for pc in calls]
            self.program.steps.append(Step(flow=Flow.END))

    def _burst(self, instructions: Instructions) -> Step:
        multiply = isinstance(instructions[0], isa.Multiply)
        action, rom = (Action.MULTIPLY, self._multiplies) if multiply else (Action.ADD, self._adds)
        return Step(action, isa.Burst(rom.place(instructions), len(instructions) - 1).encode())

    def _routine(self, body: list[Item], encoder: Encoder) -> int:
        routine = Routine()
        self._lay_out(body, encoder, routine)
        return self._place(routine)

    def _lay_out(self, items: list[Item], encoder: Encoder, routine: Routine) -> None:
        for item in items:
            if isinstance(item, Block):
                routine.steps += map(self._burst, encoder.bursts(item))
            elif isinstance(item, Calls):
                body = self._routine(item.body, encoder)
                routine.steps += [
                    Step(Action.SET_COUNTERS, counters.encode(), Flow.CALL, body)
                    for counters in item.settings
                ]
            else:
                self._lay_out_loop(item, encoder, routine)

    def _lay_out_loop(self, loop: Loop, encoder: Encoder, routine: Routine) -> None:
        if loop.counters:
            action = Action.SET_REPEATS if loop.flow == Flow.REPEAT else Action.SET_COUNTERS
            routine.steps.append(Step(action, loop.counters.encode()))
        skip = None if loop.counters else routine.branch(Flow.SKIP)
        start = routine.label()
        self._lay_out(loop.body, encoder, routine)
        routine.branch(loop.flow, start)
        if skip is not None:
            routine.steps[skip] = replace(routine.steps[skip], target=routine.label())

    def _place(self, routine: Routine) -> int:
        routine.branch(Flow.RETURN)
        steps = tuple(routine.steps)
        if steps not in self._routines:
            base = self._routines[steps] = len(self.program.steps)
            absolute = (Flow.NEXT, Flow.CALL, Flow.RETURN)
            self.program.steps += [
                step if step.flow in absolute else replace(step, target=base + step.target)
                for step in steps
            ]
        return self._routines[steps]
