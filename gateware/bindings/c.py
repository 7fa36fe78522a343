"""Pieces of a C header that suits the kernel, user space and C++."""

from collections.abc import Iterable

from gateware.contract import DocumentedEnum, Op


def c_header(name: str, source: str, parts: Iterable[str]) -> str:
    guard = name.upper().replace(".", "_")
    opening = (
        "/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */\n"
        f"/* Generated from {source}. */\n#ifndef {guard}\n#define {guard}"
    )
    return "\n\n".join([opening, *parts, "#endif"])


def c_enum(name: str, members: Iterable[DocumentedEnum | Op]) -> str:
    lines = [f"\t{name.upper()}_{m.name} = {m.value}, /* {m.meaning} */" for m in members]
    return "\n".join([f"enum {name} {{", *lines, "};"])


def x_macro(name: str, columns: str, rows: Iterable[str]) -> str:
    """A macro that applies its argument X to each row."""
    lines = [f"#define {name}(X)", *(f"X({row})" for row in rows)]
    return f"/* X({columns}) */\n" + " \\\n\t".join(lines)
