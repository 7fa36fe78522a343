"""Writes the manual's record and register references into a folder: references FOLDER."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from litex.soc.interconnect.csr import CSRStorage

from gateware import contract
from gateware.contract import BLIND, OPERANDS, RESULTS, Op, Status
from gateware.curves import CURVES, Curve
from gateware.isa.reference import instructions_page
from gateware.queues import geometry
from gateware.shell import registers
from gateware.shell.registers import BLOCKS, PAGE_BYTES, Block, QueueRegisters


def table(heading: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    titles = list(heading)
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def names(operands: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in operands)


def sentence(meaning: str) -> str:
    return meaning[0].upper() + meaning[1:].removesuffix(".") + "."


def provenance(*sources: str) -> str:
    return f"`make references` writes this page from {names(sources)}."


def record_lengths(curve: Curve, op: Op) -> str:
    if op not in contract.operations_on(curve):
        return "none"
    return " / ".join(str(contract.record_bytes(curve, part[op])) for part in (OPERANDS, RESULTS))


def records_page() -> Iterator[str]:
    yield "# Record reference"
    yield (
        f"The records of version {contract.CONTRACT_VERSION} of the [contract](contract.md).\n"
        + provenance("gateware/contract.py", "gateware/curves.py")
    )
    yield "## Header"
    yield (
        f"A record is a little-endian header of {contract.HEADER_BYTES} bytes, then its operands,\n"
        f"then zeros up to a multiple of {contract.RECORD_ALIGN} bytes."
    )
    yield table(
        ("Offset", "Bytes", "Field", "Meaning"),
        (
            (
                contract.header_bits(field.name).start // 8,
                field.size,
                f"`{field.name}`",
                field.meaning,
            )
            for field in contract.HEADER
        ),
    )
    yield "## Operations"
    yield "Operands and results follow the header in this order."
    yield table(
        ("`op`", "Name", "Meaning", "Operands", "Results"),
        (
            (
                op.value,
                f"`{op.name}`",
                sentence(op.meaning),
                names(OPERANDS.get(op, ())),
                names(RESULTS.get(op, ())),
            )
            for op in Op
        ),
    )
    yield "## Statuses"
    yield "A completion holds results only if its status is `OK`."
    yield table(
        ("`status`", "Name", "Meaning"),
        ((status.value, f"`{status.name}`", sentence(status.meaning)) for status in Status),
    )
    yield "## Curves and lengths"
    yield (
        "An operand is a big-endian number, padded on the left to the curve's operand size.\n"
        f"`{BLIND}` alone is always {contract.CHUNK_BYTES} bytes.\n"
        "Under each operation stands the `length` of its request and of its successful completion."
    )
    yield table(
        ("`curve`", "Name", "Operand", *(f"`{op.name}`" for op in OPERANDS)),
        (
            (
                curve.id,
                curve.name,
                contract.CHUNK_BYTES * contract.operand_chunks(curve),
                *(record_lengths(curve, op) for op in OPERANDS),
            )
            for curve in CURVES
        ),
    )
    yield (
        f"No request is longer than {contract.MAX_REQUEST_BYTES} bytes, "
        f"and no completion than {contract.MAX_COMPLETION_BYTES}."
    )


def bit_range(field: Any) -> str:
    top = field.offset + field.size - 1
    return f"{top}:{field.offset}" if field.size > 1 else str(top)


def register_rows(block: Block) -> Iterator[tuple[str, ...]]:
    for address, csr in block.addresses():
        first, *_ = fields = csr.fields.fields
        place = (f"{address:#06x}", f"`{csr.name}`")
        access = "read"
        if isinstance(csr, CSRStorage):
            access = "write" if first.pulse else "read, write"
        meaning = csr.description
        if first.reset_value:
            meaning += f" It starts as {first.reset_value:,}."
        if first.name == "value":
            yield *place, bit_range(first), access, meaning
            continue
        yield *place, "", access, meaning
        for field in fields:
            name = f"`{csr.name}.{field.name}`"
            yield "", name, bit_range(field), "", sentence(field.description)


def registers_page() -> Iterator[str]:
    yield "# Register reference"
    yield (
        "The registers that the [contract](contract.md) speaks of.\n"
        + provenance("gateware/shell/registers.py")
    )
    yield (
        f"The card is PCI device `{registers.PCI_VENDOR_ID:04x}:{registers.PCI_DEVICE_ID:04x}`.\n"
        f"Offsets are into BAR0, a 32-bit BAR of {registers.BAR_BYTES // 1024} KiB.\n"
        "Every access is one aligned 32-bit word, and a wider register has its low half first.\n"
        "A register that the host sets starts as zero, unless its line says otherwise."
    )
    for kind in BLOCKS:
        yield f"## {kind.name.capitalize()}"
        if kind is QueueRegisters:
            yield (
                f"These are queue 0's. Queue i lies {PAGE_BYTES:#x} * i further on, for at most "
                f"{geometry.MAX_QUEUES} queues.\nA ring has {geometry.RING_BYTES // 1024} KiB."
            )
        yield table(("Offset", "Register", "Bits", "Access", "Meaning"), register_rows(kind()))


PAGES: dict[str, Callable[[], Iterator[str]]] = {
    "instructions.md": instructions_page,
    "records.md": records_page,
    "registers.md": registers_page,
}


def write_pages(folder: Path) -> None:
    for name, paragraphs in PAGES.items():
        (folder / name).write_text("\n\n".join(paragraphs()) + "\n")


if __name__ == "__main__":
    write_pages(Path(sys.argv[1]))
