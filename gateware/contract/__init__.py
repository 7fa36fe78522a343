"""The records that a host and the card exchange. It imports nothing else of the gateware."""

from gateware.contract.algorithms import NO_ALGORITHM, Algorithm, Engine, Family, Size
from gateware.contract.curves import Curve
from gateware.contract.formats import (
    ALGORITHMS,
    FORMATS,
    MAX_FIXED_BYTES,
    Field,
    Format,
    formats_of,
    operations_on,
    record_format,
)
from gateware.contract.operations import ADMINISTRATIVE_OPS, ORDINARY_OPS, USER_OPS, Op
from gateware.contract.records import (
    CHUNK_BYTES,
    CONTRACT_VERSION,
    HEADER,
    HEADER_BYTES,
    MAX_COMPLETION_BYTES,
    MAX_REQUEST_BYTES,
    RECORD_ALIGN,
    DocumentedEnum,
    Flag,
    Status,
    header_bits,
    header_field,
    set_field,
)

__all__ = [
    "ADMINISTRATIVE_OPS",
    "ALGORITHMS",
    "CHUNK_BYTES",
    "CONTRACT_VERSION",
    "FORMATS",
    "HEADER",
    "HEADER_BYTES",
    "MAX_COMPLETION_BYTES",
    "MAX_FIXED_BYTES",
    "MAX_REQUEST_BYTES",
    "NO_ALGORITHM",
    "ORDINARY_OPS",
    "RECORD_ALIGN",
    "USER_OPS",
    "Algorithm",
    "DocumentedEnum",
    "Engine",
    "Family",
    "Field",
    "Flag",
    "Format",
    "Op",
    "Size",
    "Status",
    "formats_of",
    "header_bits",
    "header_field",
    "operations_on",
    "record_format",
    "set_field",
]

BLIND = "blind"
_CURVE_PROTOTYPES = {op: op.definition.prototypes[Family.WEIERSTRASS] for op in USER_OPS}
OPERANDS = {op: tuple(o.name for o in p.operands) for op, p in _CURVE_PROTOTYPES.items()}
RESULTS = {op: tuple(o.name for o in p.results) for op, p in _CURVE_PROTOTYPES.items()}


def operand_chunks(curve: Curve, name: str = "") -> int:
    return 1 if name == BLIND else -(-curve.bits // (8 * CHUNK_BYTES))


def record_bytes(curve: Curve, operands: tuple[str, ...]) -> int:
    used = HEADER_BYTES + CHUNK_BYTES * sum(operand_chunks(curve, name) for name in operands)
    return -(-used // RECORD_ALIGN) * RECORD_ALIGN
