"""Prints a generated header: `public` is eccp.h, and `messages` the texts of its errors."""

import sys
from collections.abc import Iterable
from pathlib import Path
from string import Template

from gateware.contract import USER_OPS, DocumentedEnum, Op, Status, record_format
from gateware.contract.curves import CURVES, ED25519
from gateware.contract.rsa import RSA_SIZES

MAX_WRAPPED_MESSAGE = record_format(Op.SIGN_WRAPPED, ED25519).max_data_length


class HostStatus(DocumentedEnum):
    """What the library adds to the card's statuses. The numbers are part of the ABI."""

    NO_CARD = 256, "no card can be reached"
    CARD_GONE = 257, "the card did not finish the request"
    PROTOCOL = 258, "the card's answer breaks the contract"
    UNKNOWN_CURVE = 259, "the curve is unknown"
    POINT_FORMAT = 260, "the public key is compressed, or not of the curve's size"
    BUFFER = 261, "the output buffer is too small"
    INVALID = 262, "an argument is invalid, or the request is in the wrong state"
    PENDING = 263, "the request has not been reaped"
    FORKED = 264, "the queue belongs to a parent process"
    NO_DESCRIPTOR = 265, "no file descriptor is free"
    NO_RANDOMNESS = 266, "the kernel's random generator failed"
    SOFTWARE = 267, "OpenSSL failed at its part of the work"
    NO_USAGE = 268, "the process has counted no operations, or this user may not inspect it"
    SANDBOXED = 269, "the thread's sandbox forbids the system calls that reach a card"
    NO_MEMORY = 270, "out of memory"
    TOO_LONG = 271, "the data does not fit a record"
    BLOB_VERSION = 272, "the wrapped key's format version is from a later release; upgrade eccp"
    DETERMINISTIC = 273, "a wrapped key cannot sign deterministically: the card chooses its nonces"
    RSA_SHAPE = (
        274,
        "the card needs RSA-2048, 3072 or 4096, e = 65537 and two primes of one size",
    )
    RSA_INPUT = 275, "the RSA input is not as long as the modulus, or is not below it"
    PADDING = 276, "the RSA padding is wrong, or does not fit the key"
    MESSAGE_TOO_LONG = (
        277,
        f"a wrapped Ed25519 key signs messages of up to {MAX_WRAPPED_MESSAGE:,} bytes",
    )
    FLASH_PART = 278, "the flash is not an S25FL128S or S25FL256S with sectors of 64 KiB"
    FLASH_LAYOUT = 279, "the flash holds no fallback image of eccp's"
    FLASH_FULL = 280, "the update does not fit in the flash beside the fallback image"
    FLASH_SUPERSEDED = 281, "another update, or a reset of the card, has cut this update short"
    FLASH_FAILED = 282, "the flash failed to erase or to program; it may be write-protected"
    FLASH_MISMATCH = 283, "the flash does not hold what was written to it"


# Errors are negative, so that nobody mistakes one for OpenSSL's 1.
STATUSES = [
    (f"ECCP_ERR_{status.name}" if status else "ECCP_OK", -status, status.meaning)
    for status in (*Status, *HostStatus)
]


def enumerators(rows: Iterable[tuple[str, int, str]]) -> str:
    return "\n".join(f"\t{name} = {value}, /* {meaning} */" for name, value, meaning in rows)


# What a caller passes for each field, as algorithms/values.c takes it. None: nothing of its own.
INPUTS = {"key": None, "nonce": None, "blind": None, "y": None, "s": None, "r": "signature"}


def prototype(op: Op) -> str:
    names = [operand.name for operand in next(iter(op.definition.prototypes.values())).operands]
    half, point = ("private", "peer's public key") if "key" in names else ("public", None)
    inputs = filter(None, ((INPUTS | {"x": point}).get(name, name) for name in names))
    return f" *   ECCP_OP_{op.name:<8} {half} key; {', '.join(inputs) or 'no input'}"


def public() -> str:
    return Template(Path(__file__).with_name("eccp.h.in").read_text()).substitute(
        statuses=enumerators(STATUSES),
        curves=enumerators(
            (f"ECCP_CURVE_{curve.symbol}", curve.id, curve.openssl_name) for curve in CURVES
        ),
        rsa_sizes=enumerators(
            (f"ECCP_CURVE_{each.symbol}", each.id, each.name) for each in RSA_SIZES
        ),
        operations=enumerators((f"ECCP_OP_{op.name}", op.value, op.meaning) for op in USER_OPS),
        prototypes="\n".join(map(prototype, USER_OPS)),
        max_rsa_size=max(each.bits for each in RSA_SIZES) // 8,
        max_wrapped_message_size=MAX_WRAPPED_MESSAGE,
        max_echo_size=record_format(Op.ECHO).max_data_length,
        max_value_size=1 + 2 * max(-(-curve.bits // 8) for curve in CURVES),
    )


def messages() -> str:
    return "".join(f'{{ {name}, "{meaning}" }},\n' for name, _, meaning in STATUSES)


if __name__ == "__main__":
    sys.stdout.write({"public": public, "messages": messages}[sys.argv[1]]())
