"""An operation's operands and results, where a core's port puts and finds them."""

from collections.abc import Callable

from gateware import contract
from gateware.compiler.graph import Cell, Procedure
from gateware.compiler.memory import Operation
from gateware.compiler.tracer import ZERO
from gateware.contract import BLIND, CHUNK_BYTES, Op, Status
from gateware.contract.curves import Montgomery
from gateware.isa import CHUNK_BITS, RESULT_ADDRESS
from gateware.isa.bounds import of_width
from gateware.microcode.chunks import Integer
from gateware.microcode.routines import FieldRoutines


class Request:
    def __init__(self, shared: FieldRoutines, op: Op) -> None:
        self._shared = shared
        operands, results = contract.OPERANDS[op], contract.RESULTS[op]
        self.operand = self._lay_out(f"{op.name} operand", operands, 1)
        self.result = self._lay_out(f"{op.name} result", results, RESULT_ADDRESS)
        used = 1 + len(cells_of(self.operand))
        self._padding = [
            Cell("padding", address=address, assumed=of_width(CHUNK_BITS))
            for address in range(used, contract.record_bytes(shared.curve, operands) // CHUNK_BYTES)
        ]

    def _lay_out(self, kind: str, names: tuple[str, ...], address: int) -> dict[str, Integer]:
        curve, numbers = self._shared.curve, {}
        for name in names:
            bits = {"x": curve.bits, "y": curve.bits, BLIND: CHUNK_BITS}.get(name, curve.order_bits)
            if isinstance(curve, Montgomery):  # every string of bytes is a key, and a point
                bits = CHUNK_BITS * contract.operand_chunks(curve, name)
            end = address + contract.operand_chunks(curve, name)
            numbers[name] = Integer(self._shared.t, f"{kind} {name}", bits, range(end - 1, 0, -1))
            address = end
        return numbers

    def accept(self) -> None:
        """What every operation does first."""
        t = self._shared.t
        for cell in self._padding:
            t.require_at_least(ZERO, t.load(cell), Status.BAD_RECORD)
        if BLIND in self.operand:
            self._shared.random.store(self.operand[BLIND].load())

    def require_scalar(self, name: str, failure: Status) -> None:
        self.operand[name].require_below(self._shared.curve.n, failure)
        self.operand[name].require_nonzero(failure)

    def operation(self, *stages: Procedure | Callable[[], None]) -> Operation:
        procedures = [s if isinstance(s, Procedure) else self._shared.procedure(s) for s in stages]
        return Operation(cells_of(self.operand) + self._padding, procedures, cells_of(self.result))


def cells_of(numbers: dict[str, Integer]) -> list[Cell]:
    return [cell for number in numbers.values() for cell in number.cells]
