"""Keys, certificates and expected values, all from the `cryptography` package."""

import datetime
import ipaddress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa, x25519

from gateware.contract.curves import CURVES, Weierstrass
from tests.support import wrapping

CURVE_NAMES = [curve.name for curve in CURVES if curve.name.startswith("P-")]
GENERIC_CURVE_NAMES = [
    curve.name
    for curve in CURVES
    if isinstance(curve, Weierstrass) and curve.name not in CURVE_NAMES
]
HOST = "127.0.0.1"


def new_key(curve):
    if curve == "X25519":
        return x25519.X25519PrivateKey.generate()
    if curve == "Ed25519":
        return ed25519.Ed25519PrivateKey.generate()
    if curve.startswith("RSA-"):
        return rsa.generate_private_key(65537, int(curve.removeprefix("RSA-")))
    name = f"secp{curve.removeprefix('P-')}r1" if curve in CURVE_NAMES else curve
    kinds = {kind.name: kind for kind in ec.EllipticCurve.__subclasses__()}
    return ec.generate_private_key(kinds[name]())


def private_bytes(key, encoding=serialization.Encoding.PEM):
    return key.private_bytes(
        encoding, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def save_key(path, key):
    path.write_bytes(private_bytes(key))
    return path


def save_wrapped_key(path, key, **options):
    path.write_bytes(wrapping.wrap(key, **options).pem())
    return path


def save_public_key(path, key):
    spki = serialization.PublicFormat.SubjectPublicKeyInfo
    path.write_bytes(key.public_key().public_bytes(serialization.Encoding.PEM, spki))
    return path


def scheme_of(key):
    """How the C program signs with such a key."""
    if isinstance(key, rsa.RSAPrivateKey):
        return padding.PKCS1v15(), hashes.SHA512()
    return (ec.ECDSA(hashes.SHA512()),) if isinstance(key, ec.EllipticCurvePrivateKey) else ()


def verified_messages(lines, key_of):
    """Checks lines of "NUMBER SIGNATURE", and returns the numbers in order of size."""
    pairs = [line.split() for line in lines]
    for message, signature in pairs:
        key = key_of(int(message))
        key.public_key().verify(bytes.fromhex(signature), message.encode(), *scheme_of(key))
    assert len({signature for _, signature in pairs}) == len(pairs)
    return sorted(int(message) for message, _ in pairs)


class Identity:
    """A key, and a certificate for the loopback address. Without an issuer, it is a CA."""

    def __init__(self, folder, name, key, issuer=None):
        self.key = key
        self.name = x509.Name.from_rfc4514_string(f"CN={name}")
        now = datetime.datetime.now(datetime.UTC)
        day = datetime.timedelta(days=1)
        address = x509.IPAddress(ipaddress.ip_address(HOST))
        signer = (issuer or self).key
        hash_function = None if isinstance(signer, ed25519.Ed25519PrivateKey) else hashes.SHA256()
        certificate = (
            x509.CertificateBuilder(
                (issuer or self).name, self.name, key.public_key(), 1, now - day, now + day
            )
            .add_extension(x509.BasicConstraints(issuer is None, None), critical=True)
            .add_extension(x509.SubjectAlternativeName([address]), critical=False)
            .sign(signer, hash_function)
        )
        self.key_file = save_key(folder / f"{name}.pem.key", key)
        self.certificate = folder / f"{name}.pem"
        self.certificate.write_bytes(certificate.public_bytes(serialization.Encoding.PEM))

    def wrap(self, **options):
        """Replaces the key's file with that of the same key, wrapped."""
        return save_wrapped_key(self.key_file, self.key, **options)


class Pki:
    def __init__(self, folder, curve="P-256"):
        self.ca = Identity(folder, "ca", new_key(curve))
        self.server = Identity(folder, "server", new_key(curve), self.ca)
        self.client = Identity(folder, "client", new_key(curve), self.ca)
