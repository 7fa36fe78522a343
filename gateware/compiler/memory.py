"""Places cells in a request's memory. Cells that no operation needs at once share words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from gateware import isa
from gateware.compiler.graph import Cell, Stage, procedures_of
from gateware.isa import LimitError


@dataclass
class Operation:
    """Stages that run in turn, from the cells of a request to those of its completion."""

    name: str
    operands: list[Cell]
    stages: list[Stage]
    results: list[Cell]
    resident: list[Cell] = field(default_factory=list)  # arrays that are written in parts

    @property
    def operand_words(self) -> int:
        return sum(cell.length for cell in self.operands)

    @property
    def result_words(self) -> int:
        return sum(cell.length for cell in self.results)

    def live_cells(self) -> Iterator[list[Cell]]:
        """During each procedure, from the last to the first, and then on arrival."""
        live = self.results
        for procedure in reversed(list(procedures_of(self.stages))):
            yield live + procedure.cells + self.resident
            live = [cell for cell in live if cell not in procedure.cells] + procedure.inputs
        if unset := [cell.name for cell in live if cell not in self.operands + self.resident]:
            raise ValueError(f"{self.name}: read before anything is stored: {', '.join(unset)}")
        yield self.operands

    def check_limits(self, words: int) -> None:
        """The port moves these words, and one too many would lie in the next request's memory."""
        for kind, taken, room in (
            ("operands", self.operand_words, words - isa.OPERAND_ADDRESS),
            ("results", self.result_words, isa.MAX_RESULT_WORDS),
        ):
            if taken > room:
                raise LimitError(
                    f"{self.name}: its {kind} take {taken} words, and a request has {room}"
                )


def overlap(a: range, b: range) -> bool:
    return a.start < b.stop and b.start < a.stop


def place_cells(operations: Iterable[Operation], words: int) -> dict[Cell, int]:
    interference: dict[Cell, set[Cell]] = {}
    users: dict[Cell, list[str]] = {}
    for operation in operations:
        operation.check_limits(words)
        for cells in operation.live_cells():
            for cell in cells:
                users.setdefault(cell, []).append(operation.name)
                interference.setdefault(cell, set()).update(cells)

    places: dict[Cell, range] = {}
    for cell in sorted(interference, key=lambda cell: (cell.address is None, -cell.length)):
        taken = [places[other] for other in interference[cell] if other in places]
        starts = range(isa.HEADER_ADDRESS + 1, words - cell.length + 1)
        for place in (range(s, s + cell.length) for s in starts if cell.address in (None, s)):
            if not any(overlap(place, other) for other in taken):
                places[cell] = place
                break
        else:
            names = ", ".join(dict.fromkeys(users[cell]))
            raise LimitError(f"{names}: no room for {cell.name} in a request's {words} words")
    return {cell: place.start for cell, place in places.items()}
