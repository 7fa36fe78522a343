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

    def cells_in_use(self) -> Iterator[list[Cell]]:
        """During each procedure, from the last to the first, and then on arrival."""
        awaited = self.results
        for procedure in reversed(self.procedures):
            yield awaited + procedure.cells
            awaited = [cell for cell in awaited if cell not in procedure.cells] + procedure.inputs
        if unset := [cell.name for cell in awaited if cell not in self.operands]:
            raise ValueError(f"read before anything is stored: {', '.join(unset)}")
        yield self.operands


def overlap(a: range, b: range) -> bool:
    return a.start < b.stop and b.start < a.stop


def place_cells(operations: Iterable[Operation], words: int) -> dict[Cell, int]:
    rivals: dict[Cell, set[Cell]] = {}
    for operation in operations:
        for cells in operation.cells_in_use():
            for cell in cells:
                rivals.setdefault(cell, set()).update(cells)

    places: dict[Cell, range] = {}
    for cell in sorted(rivals, key=lambda cell: (cell.address is None, -cell.length)):
        taken = [places[rival] for rival in rivals[cell] if rival in places]
        # Word 0 keeps the request's header.
        starts = range(1, words - cell.length + 1) if cell.address is None else [cell.address]
        for place in (range(start, start + cell.length) for start in starts):
            if not any(overlap(place, other) for other in taken):
                places[cell] = place
                break
        else:
            raise MemoryError(f"no room for {cell.name} in a request's {words} words")
    return {cell: place.start for cell, place in places.items()}
