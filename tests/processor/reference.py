"""Expected values, from OpenSSL by way of the cryptography package."""

from cryptography.hazmat.primitives.asymmetric import ec

from gateware.curves import CURVES, Weierstrass

SIGNING_CURVES = [curve for curve in CURVES if isinstance(curve, Weierstrass)]
GROUPS = {group.name: group for group in ec.EllipticCurve.__subclasses__()}


def multiple(curve, scalar):
    """That multiple of the generator."""
    group = GROUPS.get(curve.openssl_name, GROUPS.get(f"secp{curve.bits}r1"))()
    numbers = ec.derive_private_key(scalar % curve.n, group).public_key().public_numbers()
    return numbers.x, numbers.y


def signature(curve, key, nonce, digest):
    r = multiple(curve, nonce)[0] % curve.n
    return r, pow(nonce, -1, curve.n) * (digest + r * key) % curve.n
