"""An operation's operands and results, as the contract lays them out, in a core's memory."""

from collections.abc import Callable, Iterable, Sequence

from gateware.compiler import graph
from gateware.compiler.graph import Cell, procedures_of
from gateware.compiler.memory import Operation
from gateware.compiler.tracer import ZERO
from gateware.contract import CHUNK_BYTES, Field, Op, Size, Status, record_format
from gateware.contract.operations import BLIND
from gateware.contract.rsa import KEY_NUMBERS
from gateware.isa import CHUNK_BITS, OPERAND_ADDRESS, RESULT_ADDRESS, LimitError
from gateware.isa.bounds import of_width
from gateware.microcode.chunks import Integer
from gateware.microcode.routines import AlgorithmRoutines

Stage = graph.Stage | Callable[[], None]  # a function is traced as a procedure


class Request:
    """Numbers go by their names. A key table is `table`, cut into `table_parts` equal arrays.

    RSA's numbers are long, so they are `arrays` of chunks, with the highest first.
    """

    def __init__(self, shared: AlgorithmRoutines, op: Op, table_parts: int = 1) -> None:
        self._shared = shared
        self._format = record_format(op, shared.algorithm)
        self._name = f"{op.name} on {shared.algorithm.name}"
        self.table: list[Cell] = []
        self.arrays: dict[str, Cell] = {}
        self.operand, self._operands = self._lay_out(
            f"{op.name} operand", self._format.operands, OPERAND_ADDRESS, table_parts
        )
        self.result, self._results = self._lay_out(
            f"{op.name} result", self._format.results, RESULT_ADDRESS, table_parts
        )
        used = OPERAND_ADDRESS + sum(cell.length for cell in self._operands)
        self._padding = [
            Cell("padding", address=address, assumed=of_width(CHUNK_BITS))
            for address in range(used, self._format.request_bytes() // CHUNK_BYTES)
        ]

    def _lay_out(
        self, kind: str, fields: Iterable[Field], address: int, table_parts: int
    ) -> tuple[dict[str, Integer], list[Cell]]:
        numbers: dict[str, Integer] = {}
        cells: list[Cell] = []
        for field in fields:
            name, words = f"{kind} {field.name}", range(address, address + field.chunks)
            if field.rule == Size.VARIABLE:
                raise LimitError(f"{self._name}: a core takes no {field.name} of varying length")
            if field.rule == Size.POINTS:
                length = field.chunks // table_parts
                sent = of_width(CHUNK_BITS) if field in self._format.operands else None
                self.table = [Cell(f"{name}@{at}", length, at, sent) for at in words[::length]]
                cells += self.table
            elif field.rule in (Size.CRT_KEY, Size.RESIDUE):
                parts = KEY_NUMBERS if field.rule == Size.CRT_KEY else (field.name,)
                length = field.chunks // len(parts)
                for part, at in zip(parts, words[::length], strict=True):
                    self.arrays[part] = Cell(f"{kind} {part}", length, at, of_width(CHUNK_BITS))
                    cells.append(self.arrays[part])
            else:  # a record is big-endian
                numbers[field.name] = Integer(self._shared.t, name, field.bits, words[::-1])
                cells += numbers[field.name].cells
            address += field.chunks
        return numbers, cells

    def accept(self) -> None:
        """What every operation does first."""
        t = self._shared.t
        for cell in self._padding:
            t.require_at_least(ZERO, t.load(cell), Status.BAD_RECORD)
        if BLIND.name in self.operand:
            self._shared.random.store(self.operand[BLIND.name].load())

    def require_scalar(self, name: str, order: int, failure: Status) -> None:
        self.operand[name].require_below(order, failure)
        self.operand[name].require_nonzero(failure)

    def operation(self, *stages: Stage, resident: Sequence[Cell] = ()) -> Operation:
        """Runs the stages in turn."""
        traced = [self._shared.procedure(each) if callable(each) else each for each in stages]
        failures = {Status(status) for each in procedures_of(traced) for status in each.failures()}
        if unlisted := sorted(status.name for status in failures - self._format.statuses):
            raise ValueError(f"{self._name}: the contract lacks its status {', '.join(unlisted)}")
        operands = self._operands + self._padding
        return Operation(self._name, operands, traced, self._results, list(resident))
