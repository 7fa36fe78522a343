"""Expected values, from OpenSSL. libcrypto has many more curves than the cryptography package."""

from ctypes import CDLL, c_size_t, c_void_p, create_string_buffer
from functools import cache

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from gateware.contract.curves import CURVES, Weierstrass

SIGNING_CURVES = [curve for curve in CURVES if isinstance(curve, Weierstrass)]
UNCOMPRESSED = 4
LIBCRYPTO = CDLL("libcrypto.so.3")


def new(constructor, *arguments):
    constructor.restype = c_void_p
    address = constructor(*arguments)
    assert address, f"{constructor.__name__} failed"
    return c_void_p(address)


@cache
def group_of(curve):
    number = LIBCRYPTO.OBJ_sn2nid(curve.openssl_name.encode())
    return new(LIBCRYPTO.EC_GROUP_new_by_curve_name, number)


def multiple(curve, scalar):
    """That multiple of the generator."""
    group, width = group_of(curve), -(-curve.bits // 8)
    factor = new(LIBCRYPTO.BN_bin2bn, (scalar % curve.n).to_bytes(width), width, None)
    point = new(LIBCRYPTO.EC_POINT_new, group)
    encoded = create_string_buffer(1 + 2 * width)
    assert LIBCRYPTO.EC_POINT_mul(group, point, factor, None, None, None)
    room = c_size_t(len(encoded))
    size = LIBCRYPTO.EC_POINT_point2oct(group, point, UNCOMPRESSED, encoded, room, None)
    LIBCRYPTO.EC_POINT_free(point)
    LIBCRYPTO.BN_free(factor)
    assert size == len(encoded), "the point at infinity has no coordinates"
    return int.from_bytes(encoded[1 : 1 + width]), int.from_bytes(encoded[1 + width :])


@cache
def key_table(curve, key):
    """The table of that private key's public key, as one big-endian number."""
    factors = [
        (2**96 + sum((-1) ** (entry >> i & 1) * 2 ** (32 * i) for i in range(3)))
        * 2 ** (128 * half)
        for half in range(2)
        for entry in range(8)
    ]
    xs, ys = zip(*(multiple(curve, key * factor) for factor in factors), strict=True)
    return int.from_bytes(b"".join(value.to_bytes(32) for value in xs + ys))


def signature(curve, key, nonce, digest):
    r = multiple(curve, nonce)[0] % curve.n
    return r, pow(nonce, -1, curve.n) * (digest + r * key) % curve.n


def x25519(key, u):
    """Raises ValueError if the secret would be zero."""
    private = X25519PrivateKey.from_private_bytes(key.to_bytes(32, "little"))
    secret = private.exchange(X25519PublicKey.from_public_bytes(u.to_bytes(32, "little")))
    return int.from_bytes(secret, "little")
