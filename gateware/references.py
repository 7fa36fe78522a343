"""Writes the manual's record and register references into a folder: references FOLDER."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from litex.soc.interconnect.csr import CSRStorage

from gateware import contract
from gateware.contract import ALGORITHMS, USER_OPS, Algorithm, Engine, Flag, Op, Size, Status, rings
from gateware.contract.operations import COMMON_STATUSES, INTERNAL_OPS, Operand
from gateware.isa.reference import instructions_page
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


def record_lengths(algorithm: Algorithm, op: Op) -> str:
    if not op.definition.serves(algorithm):
        return "none"
    layout = contract.record_format(op, algorithm)
    return f"{layout.request_bytes()} / {layout.completion_bytes()}"


def user_name(op: Op) -> str:
    return op.counted_as.definition.user_name or ""


def operand_list(operands: Iterable[Operand]) -> str:
    return ", ".join(f"`{each.name}`{' (secret)' * each.secret}" for each in operands)


def header_section() -> Iterator[str]:
    yield "## Header"
    yield (
        f"A record is a little-endian header of {contract.HEADER_BYTES} bytes, then its operands,\n"
        f"then zeros up to a multiple of {contract.RECORD_ALIGN} bytes. A request is at most "
        f"{contract.MAX_REQUEST_BYTES:,} bytes,\n"
        f"and a completion at most {contract.MAX_COMPLETION_BYTES:,}."
    )
    yield table(
        ("Offset", "Bytes", "Field", "Meaning"),
        (
            (contract.header_bits(each.name).start // 8, each.size, f"`{each.name}`", each.meaning)
            for each in contract.HEADER
        ),
    )
    yield table(
        ("`flags`", "Name", "Meaning"),
        ((f"{flag:#x}", f"`{flag.name}`", sentence(flag.meaning)) for flag in Flag),
    )


def operations_section() -> Iterator[str]:
    yield "## Operations"
    yield table(
        ("`op`", "Name", "In commands and metrics", "Meaning"),
        ((op.value, f"`{op.name}`", user_name(op), sentence(op.meaning)) for op in Op),
    )
    reserved = contract.ADMINISTRATIVE_OPS
    yield (
        f"The numbers from {reserved[0]} to {reserved[-1]} are for "
        "[administrative operations](contract.md#administrative-operations).\n"
        f"From {INTERNAL_OPS[0]} on, only the key unit may ask; a host gets `UNSUPPORTED`."
    )
    yield (
        "Operands and results follow the header in the order below. Besides its own statuses,\n"
        f"every operation can end with {names(status.name for status in COMMON_STATUSES)}."
    )
    yield table(
        ("Operation", "Family or curve", "Operands", "Results", "Own statuses"),
        (
            (
                f"`{op.name}`",
                ", ".join(each.name for each in op.definition.only_on) or f"`{family.name}`",
                operand_list(prototype.operands),
                operand_list(prototype.results),
                names(status.name for status in prototype.statuses),
            )
            for op in Op
            for family, prototype in op.definition.prototypes.items()
        ),
    )
    yield (
        "A number is big-endian, and padded on the left to a multiple of "
        f"{contract.CHUNK_BYTES} bytes."
    )
    prototypes = [each for op in Op for each in op.definition.prototypes.values()]
    operands = [operand for each in prototypes for operand in (*each.operands, *each.results)]
    yield table(
        ("Operands", "Size"),
        (
            (names(dict.fromkeys(o.name for o in operands if o.size == s)), sentence(s.meaning))
            for s in Size
        ),
    )


def statuses_section() -> Iterator[str]:
    yield "## Statuses"
    yield "A completion holds results only if its status is `OK`."
    yield table(
        ("`status`", "Name", "Meaning"),
        ((status.value, f"`{status.name}`", sentence(status.meaning)) for status in Status),
    )


def algorithms_section() -> Iterator[str]:
    yield "## Algorithms and lengths"
    yield (
        "Each operation's column gives the `length` of its request and of its successful "
        "completion.\nThe family `NONE` has the `curve` 0."
    )
    yield table(
        ("`curve`", "Name", "Family", *(f"`{op.name}`" for op in USER_OPS)),
        (
            (
                algorithm.id,
                algorithm.name,
                f"`{algorithm.family.name}`",
                *(record_lengths(algorithm, op) for op in USER_OPS),
            )
            for algorithm in ALGORITHMS
        ),
    )


def records_page() -> Iterator[str]:
    yield "# Record reference"
    yield (
        f"The records of version {contract.CONTRACT_VERSION} of the [contract](contract.md).\n"
        + provenance("gateware/contract/")
    )
    for section in (header_section, operations_section, statuses_section, algorithms_section):
        yield from section()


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
    yield table(
        ("Bit of `engines`", "Engine"), ((each.value, sentence(each.meaning)) for each in Engine)
    )
    for kind in BLOCKS:
        yield f"## {kind.name.capitalize()}"
        if kind is QueueRegisters:
            yield (
                f"These are queue 0's. Queue i lies {PAGE_BYTES:#x} * i further on, for at most "
                f"{rings.MAX_QUEUES} queues.\nA ring has {rings.RING_BYTES // 1024} KiB."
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
