"""An operation's operands and results, as the contract lays them out, in a core's memory."""

from collections.abc import Callable, Iterable

from gateware.compiler.graph import Cell, Procedure
from gateware.compiler.memory import Operation
from gateware.compiler.tracer import ZERO
from gateware.contract import CHUNK_BYTES, Field, Op, Size, Status, record_format
from gateware.contract.operations import BLIND
from gateware.isa import CHUNK_BITS, OPERAND_ADDRESS, RESULT_ADDRESS, LimitError
from gateware.isa.bounds import of_width
from gateware.microcode.chunks import Integer
from gateware.microcode.routines import FieldRoutines


class Request:
    def __init__(self, shared: FieldRoutines, op: Op) -> None:
        self._shared = shared
        self._format = record_format(op, shared.curve)
        self._name = f"{op.name} on {shared.curve.name}"
        self.operand = self._lay_out(f"{op.name} operand", self._format.operands, OPERAND_ADDRESS)
        self.result = self._lay_out(f"{op.name} result", self._format.results, RESULT_ADDRESS)
        used = OPERAND_ADDRESS + len(cells_of(self.operand))
        self._padding = [
            Cell("padding", address=address, assumed=of_width(CHUNK_BITS))
            for address in range(used, self._format.request_bytes() // CHUNK_BYTES)
        ]

    def _lay_out(self, kind: str, fields: Iterable[Field], address: int) -> dict[str, Integer]:
        numbers = {}
        for field in fields:
            if field.rule == Size.VARIABLE:
                raise LimitError(f"{self._name}: a core takes no {field.name} of varying length")
            words = range(address, address + field.chunks)[::-1]  # a record is big-endian
            numbers[field.name] = Integer(self._shared.t, f"{kind} {field.name}", field.bits, words)
            address += field.chunks
        return numbers

    def accept(self) -> None:
        """What every operation does first."""
        t = self._shared.t
        for cell in self._padding:
            t.require_at_least(ZERO, t.load(cell), Status.BAD_RECORD)
        if BLIND.name in self.operand:
            self._shared.random.store(self.operand[BLIND.name].load())

    def require_scalar(self, name: str, failure: Status) -> None:
        self.operand[name].require_below(self._shared.curve.n, failure)
        self.operand[name].require_nonzero(failure)

    def operation(self, *stages: Procedure | Callable[[], None]) -> Operation:
        """Runs the stages in turn."""
        procedures = [s if isinstance(s, Procedure) else self._shared.procedure(s) for s in stages]
        failures = {Status(status) for each in procedures for status in each.failures()}
        if unlisted := sorted(status.name for status in failures - self._format.statuses):
            raise ValueError(f"{self._name}: the contract lacks its status {', '.join(unlisted)}")
        operands = cells_of(self.operand) + self._padding
        return Operation(self._name, operands, procedures, cells_of(self.result))


def cells_of(numbers: dict[str, Integer]) -> list[Cell]:
    return [cell for number in numbers.values() for cell in number.cells]
