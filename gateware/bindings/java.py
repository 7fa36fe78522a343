"""Prints a class of the package eccp.jce: `Contract`, or the public enum `Operation`."""

import sys
from collections.abc import Iterator
from textwrap import indent

from gateware.contract import ALGORITHMS, USER_OPS, Status
from gateware.contract.operations import ORDINARY_OPS

PREAMBLE = """\
// SPDX-License-Identifier: BSD-2-Clause
// Generated from gateware/contract/.
package eccp.jce;
"""

OPERATION_MEMBERS = """\
final int number;

Operation(int number) {
    this.number = number;
}"""


def javadoc(meaning: str) -> str:
    return f"/** {meaning[0].upper()}{meaning[1:]}. */"


def java_type(meaning: str, declaration: str, *members: str) -> str:
    body = indent("\n\n".join(members), "    ")
    return f"{PREAMBLE}\n{javadoc(meaning)}\n{declaration} {{\n{body}\n}}"


def constants() -> Iterator[tuple[str, int, str]]:
    yield "OP_LIMIT", len(ORDINARY_OPS), "every operation's number is below this"
    for algorithm in ALGORITHMS:
        yield f"ALGORITHM_{algorithm.symbol}", algorithm.id, f"the number of {algorithm.name}"
    for status in Status:
        yield f"STATUS_{status.name}", status, status.meaning


def contract() -> str:
    return java_type(
        "the numbers in the card's records",
        "final class Contract",
        *(
            f"{javadoc(meaning)}\nstatic final int {name} = {value};"
            for name, value, meaning in constants()
        ),
        "private Contract() {}",
    )


def operation() -> str:
    values = ",\n".join(f"{javadoc(op.meaning)}\n{op.name}({op.value})" for op in USER_OPS)
    return java_type(
        "an operation that the card runs and counts. Later versions may add more",
        "public enum Operation",
        f"{values};",
        OPERATION_MEMBERS,
    )


if __name__ == "__main__":
    print({"Contract": contract, "Operation": operation}[sys.argv[1]]())
