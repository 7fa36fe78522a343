"""Prints eccp_records.h, the C form of the curves and records, for user space and the kernel."""

from gateware import contract
from gateware.contract import DocumentedEnum, HeaderField, Op, Status
from gateware.curves import CURVES, Curve, Montgomery

C_TYPES = {1: "__u8", 2: "__le16", 8: "__le64"}
LIMITS = (
    "CONTRACT_VERSION",
    "CHUNK_BYTES",
    "HEADER_BYTES",
    "RECORD_ALIGN",
    "MAX_REQUEST_BYTES",
    "MAX_COMPLETION_BYTES",
)


def c_enum(name: str, members: type[DocumentedEnum]) -> str:
    lines = [f"\t{name.upper()}_{m.name} = {m.value}, /* {m.meaning} */" for m in members]
    return "\n".join([f"enum {name} {{", *lines, "};"])


def c_member(field: HeaderField) -> str:
    c_type = C_TYPES.get(field.size)
    member = f"{c_type} {field.name}" if c_type else f"__u8 {field.name}[{field.size}]"
    return f"\t{member}; /* {field.meaning} */"


def c_list(name: str, rows: list[str]) -> str:
    """A macro that applies its argument X to each row."""
    return " \\\n\t".join([f"#define {name}(X)", *(f"X({row})" for row in rows)])


def curve_row(curve: Curve) -> str:
    symbol = curve.name.replace("-", "").upper()
    order = "".join(f"\\x{byte:02x}" for byte in curve.n.to_bytes(-(-curve.order_bits // 8)))
    return (
        f'{symbol}, {curve.id}, "{curve.name}", "{curve.openssl_name}", '
        f'{curve.bits}, {curve.order_bits}, "{order}"'
    )


def operand_enum(op: Op, kind: str, names: tuple[str, ...]) -> str:
    """Operand i starts i operand sizes after the header; the blinding value is always last."""
    prefix = f"ECCP_{op.name}_{kind}"
    members = [f"{prefix}_{name.upper()}" for name in names] + [f"{prefix}_COUNT"]
    return f"enum {{ {', '.join(members)} }};"


def header() -> str:
    montgomery = sum(1 << curve.id for curve in CURVES if isinstance(curve, Montgomery))
    parts = [
        "/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */\n"
        "/* Generated from gateware/contract.py and gateware/curves.py. */\n"
        "#ifndef ECCP_RECORDS_H\n#define ECCP_RECORDS_H\n\n#include <linux/types.h>",
        "\n".join(f"#define ECCP_{name} {getattr(contract, name)}" for name in LIMITS),
        c_enum("eccp_record_op", Op),
        c_enum("eccp_record_status", Status),
        "\n".join(["struct eccp_header {", *map(c_member, contract.HEADER), "};"]),
        "\n".join(operand_enum(op, "IN", names) for op, names in contract.OPERANDS.items()),
        "\n".join(operand_enum(op, "OUT", names) for op, names in contract.RESULTS.items()),
        "/* X(symbol, id, name, OpenSSL's name, bits of p, bits of n, n in big-endian bytes) */\n"
        + c_list("ECCP_FOR_EACH_CURVE", [curve_row(curve) for curve in CURVES]),
        "/* Bit i: the curve whose id is i has KEYGEN and ECDH alone, with u as x and 0 as y. */\n"
        f"#define ECCP_MONTGOMERY_CURVES {montgomery:#x}ULL",
        "/* X(symbol, meaning) */\n"
        + c_list("ECCP_FOR_EACH_STATUS", [f'{s.name}, "{s.meaning}"' for s in Status]),
        "#endif",
    ]
    return "\n\n".join(parts)


if __name__ == "__main__":
    print(header())
