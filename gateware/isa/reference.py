"""The manual's instruction reference. `make references` writes it."""

from collections.abc import Iterator
from dataclasses import fields
from inspect import getdoc

from gateware import isa
from gateware.isa import divsteps
from gateware.isa.reductions import REDUCTIONS

FORMATS: dict[str, tuple[type[isa.Encoded], ...]] = {
    "The sequencer": (isa.Step, isa.Burst, isa.Counters),
    "The multiply lane": (isa.Multiply,),
    "The add lane": (isa.Add,),
}

STATE = f"""\
| State | Size | Use |
| --- | --- | --- |
| Multiply bank | {isa.REGISTERS} words | The multiply lane's results. \
As operands they are numbered from {isa.MULTIPLY_BANK}. |
| Add bank | {isa.REGISTERS} words | The add lane's results, numbered from {isa.ADD_BANK}. |
| Memory | {isa.MEMORY_WORDS} words | The request arrives at address 0, {isa.CHUNK_BITS} bits to a \
word. The results lie from {isa.RESULT_ADDRESS}, and the scalar from {isa.SCALAR_ADDRESS}. |
| Flag | 1 bit | Set by `LESS`, for `SELECT`. |
| Digit | {isa.DIGIT_BITS} bits and a sign | Gathered from the scalar, to index a table. |
| Status | A number | {isa.NO_FAILURE} until a `REQUIRE` fails. |
| Counters | {isa.REPEAT_BITS} and {isa.POSITION_BITS} bits | Repeats and position, for loops. |"""


DIVSTEPS = f"""\
A unit runs {divsteps.DIVSTEPS} divsteps on the lowest bits of f and g, and takes f as odd.
They amount to 2^{divsteps.DIVSTEPS}·(f', g') = (u·f + v·g, q·f + r·g).

| Instruction | Addresses, from 0 |
| --- | --- |
| `FEED` | {", ".join(divsteps.Operands._fields)} |
| `DRAIN` | {", ".join(divsteps.Results._fields)} |

delta is held less 1/2, as {divsteps.DELTA_BITS} bits of two's complement. The matrix comes shifted
left by {divsteps.ENTRY_SHIFT} bits, so that `HIGH` with the largest shift gives f' and g'."""


def field_table(kind: type[isa.Encoded]) -> str:
    rows, low = ["| Bits | Field | Meaning |", "| --- | --- | --- |"], 0
    for field in fields(kind):
        high = low + field.metadata["width"] - 1
        span = f"{high}:{low}" if high > low else low
        rows.append(f"| {span} | `{field.name}` | {field.metadata['meaning']} |")
        low = high + 1
    return "\n".join(rows)


def effect(code: isa.Code) -> str:
    if not isinstance(code, isa.MultiplyOp) or code not in REDUCTIONS:
        return code.meaning
    reduction = REDUCTIONS[code]
    held = f" `HOLD` supplies {reduction.sums - 1} more." if reduction.sums > 1 else ""
    words = "one word" if len(reduction.limbs) == 1 else "two words"
    return f"{code.meaning} Makes {words} from a sum of up to {reduction.sum_bits} bits.{held}"


def code_table(field: str, codes: type[isa.Code]) -> str:
    rows = (f"| {code.value} | `{code.name}` | {effect(code)} |" for code in codes)
    return "\n".join([f"| `{field}` | Name | Effect |", "| --- | --- | --- |", *rows])


def instructions_page() -> Iterator[str]:
    yield "# Instruction reference"
    yield (
        "The instruction set of [the processor](processor.md).\n"
        "`make references` writes this page from `gateware/isa/`."
    )
    yield str(getdoc(isa)).split("\n\n", 1)[1]
    yield "## A context"
    yield (
        f"A word has {isa.WORD_BITS} bits, in two's complement. A core has {isa.CONTEXTS} "
        "contexts, and a request owns one.\n"
        "A wide request owns a pair, and so has twice the registers and memory."
    )
    yield STATE
    for title, kinds in FORMATS.items():
        yield f"## {title}"
        for kind in kinds:
            yield from (f"### {kind.__name__}", str(getdoc(kind)), field_table(kind))
            for field in fields(kind):
                if isinstance(field.type, type) and issubclass(field.type, isa.Code):
                    yield from (str(getdoc(field.type)), code_table(field.name, field.type))
    yield from ("## The divstep units", DIVSTEPS)
