"""Places cells in a request's memory. Cells that no operation needs at once share words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from gateware.compiler.graph import Cell, Procedure


@dataclass
class Operation:
    """Procedures that run in turn, from the cells of a request to those of its completion."""

    operands: list[Cell]
    procedures: list[Procedure]
    results: list[Cell]

    def live_cells(self) -> Iterator[list[Cell]]:
        """During each procedure, from the last to the first, and then on arrival."""
        live = self.results
        for procedure in reversed(self.procedures):
            yield live + procedure.cells
            live = [cell for cell in live if cell not in procedure.cells] + procedure.inputs
        if unset := [cell.name for cell in live if cell not in self.operands]:
            raise ValueError(f"read before anything is stored: {', '.join(unset)}")
        yield self.operands


def overlap(a: range, b: range) -> bool:
    return a.start < b.stop and b.start < a.stop


def place_cells(operations: Iterable[Operation], words: int) -> dict[Cell, int]:
    interference: dict[Cell, set[Cell]] = {}
    for operation in operations:
        for cells in operation.live_cells():
            for cell in cells:
                interference.setdefault(cell, set()).update(cells)

    places: dict[Cell, range] = {}
    for cell in sorted(interference, key=lambda cell: (cell.address is None, -cell.length)):
        taken = [places[other] for other in interference[cell] if other in places]
        # Word 0 keeps the request's header.
        starts = range(1, words - cell.length + 1) if cell.address is None else [cell.address]
        for place in (range(start, start + cell.length) for start in starts):
            if not any(overlap(place, other) for other in taken):
                places[cell] = place
                break
        else:
            raise MemoryError(f"no room for {cell.name} in a request's {words} words")
    return {cell: place.start for cell, place in places.items()}
