"""Turns scheduled procedures into ROM contents. What algorithms have in common is stored once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

from gateware import isa
from gateware.compiler.encoder import Encoder, Instructions
from gateware.compiler.graph import Block, Call, Calls, Item, Loop, Procedure, Stage, Subroutine
from gateware.compiler.memory import Operation, place_cells
from gateware.compiler.outliner import outlined
from gateware.compiler.scheduler import schedule
from gateware.compiler.wipe import wipe
from gateware.isa import Action, AddOp, Flow, LimitError, Step

IDLE = Step(Action.SET_REPEATS)  # a step that only branches
SHORTEST_PIECE = 3  # of a burst, that is worth a step of its own


def check_fits(rom: str, words: int) -> None:
    if words > (depth := min(1 << isa.ROMS[rom][0], isa.MAX_ROM_WORDS)):
        raise LimitError(f"the ROM of {rom} is full, at {depth} words")


def call_with(counters: isa.Counters, pc: int) -> Step:
    return Step(Action.SET_COUNTERS, counters.encode(), Flow.CALL, pc)


def is_divisible(burst: Instructions) -> bool:
    """A sum of products, a jump of divsteps and the bits of a digit each stay in one burst."""
    return all(isinstance(i, isa.Add) and i.op not in (AddOp.FEED, AddOp.DIGIT_BIT) for i in burst)


class Rom:
    def __init__(self, program: isa.Program, name: str) -> None:
        self._name, self._words = name, getattr(program, name)
        self._places: dict[Any, list[int]] = {}

    def find(self, run: Sequence[Any]) -> int | None:
        starts = self._places.get(run[0], [])
        return next((s for s in starts if self._words[s : s + len(run)] == list(run)), None)

    def pieces(self, run: Sequence[Any]) -> Iterator[Sequence[Any]]:
        """Cuts the words before and after each long stretch that the ROM has already."""
        for start in range(len(run) - SHORTEST_PIECE + 1):
            end = start
            while end < len(run) and self.find(run[start : end + 1]) is not None:
                end += 1
            if end - start >= SHORTEST_PIECE:
                yield from filter(None, (run[:start], run[start:end]))
                yield from self.pieces(run[end:])
                return
        yield from filter(None, [run])

    def place(self, run: Sequence[Any]) -> int:
        """The address of these words, which are added only if the ROM lacks them."""
        if (start := self.find(run)) is not None:
            return start
        start = len(self._words)
        check_fits(self._name, start + len(run))
        for word in run:
            if isinstance(word, isa.Encoded):
                word.encode()  # fails if a field is too wide
            self._places.setdefault(word, []).append(len(self._words))
            self._words.append(word)
        return start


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


@contextmanager
def naming(operation: Operation) -> Iterator[None]:
    """Says which operation ran into a limit."""
    try:
        yield
    except LimitError as error:
        raise LimitError(f"{operation.name}: {error}") from error


class Linker:
    def __init__(self) -> None:
        self._program = isa.Program()
        self._multiplies = Rom(self._program, "multiplies")
        self._adds = Rom(self._program, "adds")
        self._constants = Rom(self._program, "constants")
        self._routines: dict[tuple[Step, ...], int] = {}
        self._program.refusal = isa.Entry(self._main([], contexts=1, results=[]))

    def add_algorithm(
        self, number: int, operations: dict[int, Operation], contexts: int, compact: bool = False
    ) -> None:
        """Its operations share their procedures, and so the places of their cells.

        `compact` trades a few cycles for room: outside loops, bursts are cut to share their pieces.
        """
        if any(taken == number for taken, _ in self._program.entries):
            raise ValueError(f"two algorithms have the id {number}")
        if contexts > isa.MAX_CONTEXTS:
            names = ", ".join(operation.name for operation in operations.values())
            raise LimitError(f"{names}: a request has {isa.MAX_CONTEXTS} contexts, not {contexts}")
        addresses = place_cells(operations.values(), contexts * isa.MEMORY_WORDS)

        @cache
        def address_of(callee: Procedure | Subroutine) -> int:
            if isinstance(callee, Subroutine):
                routine = Routine()
                routine.steps += map(call, callee.stages)
                return self._place(routine)
            plan = schedule(callee, contexts * isa.REGISTERS)
            encoder = Encoder(plan, addresses, self._constants.place)
            return self._routine(callee.body, encoder, cut=compact)

        def call(stage: Stage) -> Step:
            if isinstance(stage, Call):
                return call_with(stage.counters, address_of(stage.procedure))
            return self._call(address_of(stage))

        for op, operation in operations.items():
            with naming(operation):
                calls = [call(stage) for stage in operation.stages]
                results = [addresses[c] + i for c in operation.results for i in range(c.length)]
                pc = self._main(calls, contexts, results)
            self._program.entries[number, op] = isa.Entry(
                pc, contexts > 1, operation.operand_words, operation.result_words
            )

    def link(self) -> isa.Program:
        program = outlined(self._program)
        check_fits("steps", len(program.steps))
        return program

    def _append(self, steps: list[Step]) -> int:
        self._program.steps += steps
        return len(self._program.steps) - len(steps)

    def _main(self, calls: list[Step], contexts: int, results: list[int]) -> int:
        """Makes the calls, wipes all but the header and the results, and ends."""
        cleanup = Routine()
        cleanup.steps += map(self._burst, wipe(contexts, {isa.HEADER_ADDRESS, *results}))
        return self._append([*calls, self._call(self._place(cleanup)), Step(flow=Flow.END)])

    def _call(self, pc: int) -> Step:
        """Does the routine's first step itself if it can, as a delay slot would."""
        first = self._program.steps[pc]
        if first.flow == Flow.NEXT:
            return replace(first, flow=Flow.CALL, target=pc + 1)
        return replace(IDLE, flow=Flow.CALL, target=pc)

    def _burst(self, instructions: Instructions) -> Step:
        first = instructions[0]
        if isinstance(first, isa.Multiply):
            action, rom = Action.MULTIPLY, self._multiplies
        else:
            action, rom = Action.DIVSTEPS if first.op == AddOp.FEED else Action.ADD, self._adds
        return Step(action, isa.Burst(rom.place(instructions), len(instructions) - 1).encode())

    def _routine(self, body: list[Item], encoder: Encoder, cut: bool = False) -> int:
        routine = Routine()
        self._lay_out(body, encoder, routine, cut)
        return self._place(routine)

    def _lay_out(self, items: list[Item], encoder: Encoder, routine: Routine, cut: bool) -> None:
        for item in items:
            if isinstance(item, Block):
                for burst in encoder.bursts(item):
                    pieces = self._adds.pieces(burst) if cut and is_divisible(burst) else [burst]
                    routine.steps += map(self._burst, pieces)
            elif isinstance(item, Calls):
                body = self._routine(item.body, encoder)
                routine.steps += [call_with(counters, body) for counters in item.settings]
            else:
                self._lay_out_loop(item, encoder, routine)

    def _lay_out_loop(self, loop: Loop, encoder: Encoder, routine: Routine) -> None:
        if loop.counters:
            action = Action.SET_REPEATS if loop.flow == Flow.REPEAT else Action.SET_COUNTERS
            routine.steps.append(Step(action, loop.counters.encode()))
        skip = None if loop.counters else routine.branch(Flow.SKIP)
        start = routine.label()
        self._lay_out(loop.body, encoder, routine, cut=False)
        routine.branch(loop.flow, start)
        if skip is not None:
            routine.steps[skip] = replace(routine.steps[skip], target=routine.label())

    def _place(self, routine: Routine) -> int:
        routine.branch(Flow.RETURN)
        steps = tuple(routine.steps)
        if steps not in self._routines:
            base, absolute = len(self._program.steps), (Flow.NEXT, Flow.CALL, Flow.RETURN)
            self._routines[steps] = self._append(
                [s if s.flow in absolute else replace(s, target=base + s.target) for s in steps]
            )
        return self._routines[steps]
