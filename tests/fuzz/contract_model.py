"""docs/contract.md once more, written from that page and without the contract's table."""

import struct

from cryptography.hazmat.primitives.asymmetric import ec, x25519

from gateware.contract.checksum import crc32c
from gateware.contract.curves import CURVES, ED25519, P256, X25519, Montgomery
from gateware.contract.rsa import RSA_SIZES
from tests.processor.edwards_reference import encoded_multiple
from tests.processor.reference import key_table, multiple, signature
from tests.support.jobs import group_of

HEADER = struct.Struct("<BBHHHQHHIII")
NOP, SIGN, VERIFY, KEYGEN, ECDH, ECHO, KEY_TABLE, VERIFY_BY_TABLE = range(8)
OK, BAD_SIGNATURE, BAD_RECORD, UNSUPPORTED, BAD_KEY, BAD_POINT, BAD_RANDOM = range(7)
CORRUPTED, FORBIDDEN, NO_WRAPPING_KEY = 8, 9, 10
ADMINISTRATIVE = range(16, 32)
OPERANDS = {
    NOP: (),
    ECHO: (),
    SIGN: ("key", "nonce", "digest", "blind"),
    VERIFY: ("x", "y", "r", "s", "digest"),
    KEYGEN: ("key", "blind"),
    ECDH: ("key", "x", "y", "blind"),
    KEY_TABLE: ("x", "y"),
    VERIFY_BY_TABLE: ("table", "r", "s", "digest"),
}
ED25519_OPERANDS = {
    SIGN: ("wide key", "wide nonce", "blind"),
    VERIFY: ("point", "r", "s", "wide digest"),
    KEYGEN: ("wide key", "blind"),
}
PLAIN_OPS = {X25519: (KEYGEN, ECDH), ED25519: tuple(ED25519_OPERANDS)}
SUPPORTED = {(NOP, 0): None, (ECHO, 0): None} | {
    (op, curve.id): curve
    for curve in CURVES
    for op in PLAIN_OPS.get(curve, (SIGN, VERIFY, KEYGEN, ECDH))
}
SUPPORTED |= {(KEY_TABLE, P256.id): P256, (VERIFY_BY_TABLE, P256.id): P256}
# A flipped bit can ask for these. The card here has no wrapping key; test_wrapped_keys.py's has.
WRAPPED_OPS = {X25519: range(9, 13), ED25519: (8, 10, 11, 12)}
WITH_WRAPPED_KEYS = {(op, c.id) for c in CURVES for op in WRAPPED_OPS.get(c, range(8, 13))}
WITH_WRAPPED_KEYS |= {(op, size.id) for size in RSA_SIZES for op in (8, 11, 12)}
# And for these, but no record here has the length of one.
WITH_RSA_KEYS = {(SIGN, size.id) for size in RSA_SIZES}


def operand_names(op, curve):
    return (ED25519_OPERANDS if curve is ED25519 else OPERANDS)[op]


def operand_size(curve, name=""):
    if name == "table":
        return 1024
    if name.startswith("wide"):
        return 64
    return 32 if name == "blind" or curve.bits <= 256 else 64 if curve.bits <= 512 else 96


def pack(op, curve_id, tag, body, status=0):
    length = -(-(HEADER.size + len(body)) // 64) * 64
    return (HEADER.pack(1, op, curve_id, length, status, tag, *[0] * 5) + body).ljust(length, b"\0")


def is_on(curve, x, y):
    return max(x, y) < curve.p and (y * y - x**3 - curve.a * x - curve.b) % curve.p == 0


def has_x(point):
    """By Euler's criterion."""
    p, y = ED25519.p, point % 2**255
    return pow((y * y - 1) * (ED25519.d * y * y + 1), (p - 1) // 2, p) != p - 1


def operand_defects(curve, operands):
    if curve is ED25519:
        yield from [BAD_SIGNATURE] * (operands.get("s", 0) >= curve.n)
        yield from [BAD_POINT] * (not has_x(operands.get("point", 1)))
        return
    if isinstance(curve, Montgomery):
        if operands.get("y"):
            yield BAD_RECORD
        return
    ranges = {"key": BAD_KEY, "nonce": BAD_RANDOM, "r": BAD_SIGNATURE, "s": BAD_SIGNATURE}
    yield from (bad for name, bad in ranges.items() if not 0 < operands.get(name, 1) < curve.n)
    if operands.get("digest", 0) >> curve.order_bits:
        yield BAD_RECORD
    if "x" in operands and not is_on(curve, operands["x"], operands["y"]):
        yield BAD_POINT
    if "table" in operands:
        numbers = [(operands["table"] >> 256 * i) % 2**256 % curve.p for i in range(32)]
        if not all(is_on(curve, x, y) for y, x in zip(numbers, numbers[16:], strict=False)):
            yield BAD_POINT


def compute_x25519(op, key, x=0, **_):
    ours = x25519.X25519PrivateKey.from_private_bytes(key.to_bytes(32, "little"))
    if op == KEYGEN:
        return OK, (int.from_bytes(ours.public_key().public_bytes_raw(), "little"), 0)
    try:
        shared = ours.exchange(x25519.X25519PublicKey.from_public_bytes(x.to_bytes(32, "little")))
    except ValueError:
        return BAD_POINT, ()
    return OK, (int.from_bytes(shared, "little"),)


def compute_ed25519(op, operands, private_keys):
    """A verdict on a key that the fuzzer does not know is left to tests/vectors."""
    if op != VERIFY:
        return OK, [encoded_multiple(n) for name, n in operands.items() if name != "blind"]
    point, r, s, digest = operands.values()
    is_valid = point in private_keys and encoded_multiple(s - digest * private_keys[point]) == r
    return OK if is_valid else BAD_SIGNATURE, ()


def verifies(curve, private_keys, r, s, digest, x=None, y=None, table=None):
    """Nobody can sign for a point, or a table, whose private key the fuzzer does not know."""
    if not (key := private_keys.get(table or (x, y))):
        return False
    scalar = (digest + r * key) * pow(s, -1, curve.n) % curve.n
    return scalar != 0 and multiple(curve, scalar)[0] % curve.n == r


def compute(op, curve, operands, private_keys):
    if op == NOP:
        return OK, ()
    if isinstance(curve, Montgomery):
        return compute_x25519(op, **operands)
    if curve is ED25519:
        return compute_ed25519(op, operands, private_keys)
    if op == KEY_TABLE:
        return OK, (key_table(curve, private_keys[operands["x"], operands["y"]]),)
    if op in (VERIFY, VERIFY_BY_TABLE):
        return OK if verifies(curve, private_keys, **operands) else BAD_SIGNATURE, ()
    if op == SIGN:
        return OK, signature(curve, operands["key"], operands["nonce"], operands["digest"])
    if op == KEYGEN:
        return OK, multiple(curve, operands["key"])
    peer = ec.EllipticCurvePublicNumbers(operands["x"], operands["y"], group_of(curve)).public_key()
    shared = ec.derive_private_key(operands["key"], group_of(curve)).exchange(ec.ECDH(), peer)
    return OK, (int.from_bytes(shared),)


def crc_of(record):
    return crc32c(record[:8] + bytes(8) + record[16:28] + bytes(4) + record[32:])


def seal(record, sequence, complement=0):
    record = (
        record[:16]
        + bytes([record[16] | 1])
        + record[17:24]
        + sequence.to_bytes(4, "little")
        + record[28:]
    )
    return record[:28] + (crc_of(record) ^ complement).to_bytes(4, "little") + record[32:]


def allowed_completions(request, private_keys):
    """Byte for byte. A request with several defects may be refused for any of them."""
    _, op, curve_id, _, _, tag, flags, _, _, sequence, checksum = HEADER.unpack_from(request)
    if not flags & 1:
        return plain_completions(request, private_keys)
    allowed = {pack(op, curve_id, tag, b"", CORRUPTED)}
    if checksum == crc_of(request):
        plain = request[:16] + bytes([request[16] - 1]) + request[17:24] + bytes(8) + request[32:]
        allowed = plain_completions(plain, private_keys)
    return {seal(completion, sequence, complement=0xFFFFFFFF) for completion in allowed}


def plain_completions(request, private_keys):
    version, op, curve_id, _, status, tag, flags, data_length, *zeros = HEADER.unpack_from(request)
    if op in ADMINISTRATIVE and version == 1:
        # The test may run as an administrator, or as an ordinary user.
        return {pack(op, curve_id, tag, b"", refusal) for refusal in (FORBIDDEN, UNSUPPORTED)}
    if version == 1 and (op, curve_id) in WITH_WRAPPED_KEYS:
        return {pack(op, curve_id, tag, b"", refusal) for refusal in (BAD_RECORD, NO_WRAPPING_KEY)}
    if version == 1 and (op, curve_id) in WITH_RSA_KEYS:
        return {pack(op, curve_id, tag, b"", BAD_RECORD)}
    if version != 1 or (op, curve_id) not in SUPPORTED:
        return {pack(op, curve_id, tag, b"", UNSUPPORTED)}
    curve, operands, start = SUPPORTED[op, curve_id], {}, HEADER.size
    for name in operand_names(op, curve):
        operands[name] = int.from_bytes(
            request[start : (start := start + operand_size(curve, name))]
        )
    stray = status or flags or any(zeros) or (data_length and op != ECHO)
    if stray or len(request) != -(-(start + data_length) // 64) * 64:
        return {pack(op, curve_id, tag, b"", BAD_RECORD)}
    if op == ECHO:
        return {request}

    defects = set(operand_defects(curve, operands) if curve else ())
    if any(request[start:]):
        defects.add(BAD_RECORD)
    allowed = {pack(op, curve_id, tag, b"", defect) for defect in defects}
    if not defects:
        status, results = compute(op, curve, operands, private_keys)
        name = "table" if op == KEY_TABLE else ""
        body = b"".join(result.to_bytes(operand_size(curve, name)) for result in results)
        allowed.add(pack(op, curve_id, tag, body, status))
    if curve and operands.get("blind", 1) % curve.p == 0:
        allowed.add(pack(op, curve_id, tag, b"", BAD_RANDOM))
    return allowed
