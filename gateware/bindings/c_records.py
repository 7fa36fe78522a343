"""Prints eccp_records.h: the header of a record, and the contract's numbers and names."""

from collections.abc import Iterator

from gateware import contract
from gateware.bindings.c import c_enum, c_header, x_macro
from gateware.contract import (
    ADMINISTRATIVE_OPS,
    USER_OPS,
    Engine,
    Family,
    Flag,
    Op,
    Status,
    wrapping,
)
from gateware.contract.checksum import POLYNOMIAL
from gateware.contract.curves import CURVES, ED25519, P256, Curve
from gateware.contract.hashes import HASHES, Hash
from gateware.contract.records import HeaderField
from gateware.contract.rsa import PUBLIC_EXPONENT, RSA_SIZES

C_TYPES = {1: "__u8", 2: "__le16", 4: "__le32", 8: "__le64"}
LIMITS = (
    "CONTRACT_VERSION",
    "CHUNK_BYTES",
    "HEADER_BYTES",
    "RECORD_ALIGN",
    "MAX_REQUEST_BYTES",
    "MAX_COMPLETION_BYTES",
)
WRAPPING_NUMBERS = ("BLOB_VERSION", "WRAPPING_KEY_BYTES", "HPKE_KEM", "HPKE_KDF", "HPKE_AEAD")
WRAPPING_STRINGS = ("ID_CONTEXT", "SEAL_CONTEXT", "HPKE_INFO")


def c_member(field: HeaderField) -> str:
    if field.is_number:
        return f"\t{C_TYPES[field.size]} {field.name}; /* {field.meaning} */"
    return f"\t__u8 {field.name}[{field.size}]; /* {field.meaning} */"


def escaped(data: bytes) -> str:
    return "".join(f"\\x{byte:02x}" for byte in data)


def hash_row(each: Hash) -> str:
    return (
        f'{each.symbol}, {each.id}, "{each.name}", "{each.openssl_name}", {each.block_bytes}, '
        f"{each.digest_bytes}, {each.length_bytes}, {each.first_pad:#04x}, "
        f'"{escaped(each.initial)}"'
    )


def wrapping_parts() -> Iterator[str]:
    yield "\n".join(f"#define ECCP_{name} {getattr(wrapping, name)}" for name in WRAPPING_NUMBERS)
    yield "\n".join(
        f'#define ECCP_{name} "{getattr(wrapping, name).decode()}"' for name in WRAPPING_STRINGS
    )
    members = (f"\t__u8 {name}[{size}];" for name, size in wrapping.LABEL)
    yield "\n".join(["/* Its numbers are big-endian. */", "struct eccp_label {", *members, "};"])
    yield c_enum("eccp_record_use", wrapping.Use)
    yield c_enum("eccp_source_health", wrapping.Health)


def curve_row(curve: Curve) -> str:
    order = escaped(curve.n.to_bytes(-(-curve.order_bits // 8)))
    return (
        f'{curve.symbol}, {curve.id}, "{curve.name}", "{curve.openssl_name}", '
        f'{curve.bits}, {curve.order_bits}, "{order}", {curve.family.name}'
    )


def operand_enums() -> Iterator[str]:
    """An operation's first family gives the plain names. One that differs adds its own name."""
    for op in Op:
        for direction, part in (("IN", "operands"), ("OUT", "results")):
            prefixes: dict[tuple[str, ...], str] = {}
            for family, prototype in op.definition.prototypes.items():
                names = tuple(operand.name.upper() for operand in getattr(prototype, part))
                owner = f"{family.name}_{op.name}" if prefixes else op.name
                prefixes.setdefault(names, f"ECCP_{owner}_{direction}")
            for names, prefix in prefixes.items():
                yield f"enum {{ {', '.join(f'{prefix}_{name}' for name in (*names, 'COUNT'))} }};"


def parts() -> Iterator[str]:
    yield "#include <linux/types.h>"
    yield "\n".join(f"#define ECCP_{name} {getattr(contract, name)}" for name in LIMITS)
    yield (
        "/* The longest request or completion with no data, key table or RSA key. */\n"
        f"#define ECCP_MAX_FIXED_BYTES {contract.MAX_FIXED_BYTES}"
    )
    by_table = contract.record_format(Op.VERIFY_BY_TABLE, P256)
    yield (
        "/* A key table, and the longest record that holds one. */\n"
        f"#define ECCP_KEY_TABLE_BYTES {by_table.operands[0].size}\n"
        f"#define ECCP_MAX_TABLE_RECORD_BYTES {by_table.request_bytes()}"
    )
    yield (
        f"#define ECCP_FIRST_ADMINISTRATIVE_OP {ADMINISTRATIVE_OPS[0]}\n"
        f"#define ECCP_LAST_ADMINISTRATIVE_OP {ADMINISTRATIVE_OPS[-1]}"
    )
    yield f"#define ECCP_CRC_POLYNOMIAL {POLYNOMIAL:#x}U"
    yield c_enum("eccp_record_op", Op)
    yield c_enum("eccp_record_status", Status)
    yield c_enum("eccp_flag", Flag)
    yield c_enum("eccp_family", Family)
    yield c_enum("eccp_engine", Engine)
    yield "\n".join(["struct eccp_header {", *map(c_member, contract.HEADER), "};"])
    yield "\n".join(["/* The order of operands and results. */", *operand_enums()])
    yield x_macro(
        "ECCP_FOR_EACH_OPERATION",
        "symbol, its users' name as a bare word, description",
        (f'{op.name}, {op.definition.user_name}, "{op.meaning}"' for op in USER_OPS),
    )
    yield x_macro(
        "ECCP_FOR_EACH_CURVE",
        "symbol, id, name, OpenSSL's name, bits of p, bits of n, n in big-endian bytes, family",
        map(curve_row, CURVES),
    )
    yield f'#define ECCP_ED25519_P "{ED25519.p:x}"\n#define ECCP_ED25519_D "{ED25519.d:x}"'
    yield x_macro(
        "ECCP_FOR_EACH_RSA_SIZE",
        "symbol, id, name, OpenSSL's name, bits of the modulus",
        (f'{r.symbol}, {r.id}, "{r.name}", "{r.openssl_name}", {r.bits}' for r in RSA_SIZES),
    )
    yield f"#define ECCP_RSA_PUBLIC_EXPONENT {PUBLIC_EXPONENT}"
    yield x_macro(
        "ECCP_FOR_EACH_HASH",
        "symbol, id, name, OpenSSL's name, bytes of a block, of a digest (0: any) and of the "
        "length in the padding (0: a sponge), the padding's first byte, "
        "the initial state (empty: zeros)",
        map(hash_row, HASHES),
    )
    yield from wrapping_parts()
    yield x_macro(
        "ECCP_FOR_EACH_ENGINE", "symbol, name", (f'{e.name}, "{e.name.lower()}"' for e in Engine)
    )
    yield x_macro(
        "ECCP_FOR_EACH_STATUS", "symbol, meaning", (f'{s.name}, "{s.meaning}"' for s in Status)
    )


if __name__ == "__main__":
    print(c_header("eccp_records.h", "gateware/contract/", parts()))
