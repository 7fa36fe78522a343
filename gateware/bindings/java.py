"""Prints Contract.java: the contract's numbers and names, for the package eccp.jce."""

from collections.abc import Iterator

from gateware.contract import ALGORITHMS, USER_OPS, Status


def constant(name: str, value: int, meaning: str) -> str:
    return f"    /** {meaning[0].upper()}{meaning[1:]}. */\n    static final int {name} = {value};"


def members() -> Iterator[str]:
    for op in USER_OPS:
        yield constant(f"OP_{op.name}", op, op.meaning)
    for algorithm in ALGORITHMS:
        yield constant(f"ALGORITHM_{algorithm.symbol}", algorithm.id, algorithm.openssl_name)
    for status in Status:
        yield constant(f"STATUS_{status.name}", status, status.meaning)
    yield "    private Contract() {}"


def source() -> str:
    return (
        "// SPDX-License-Identifier: BSD-2-Clause\n// Generated from gateware/contract/.\n"
        "package eccp.jce;\n\nfinal class Contract {\n" + "\n\n".join(members()) + "\n}"
    )


if __name__ == "__main__":
    print(source())
