"""Keys with their certificates, in the files that users have."""

import datetime
import inspect
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12

from tests.support import wrapping

ALIAS = "clerk"
PASSPHRASE = "correct horse"


@dataclass(frozen=True)
class Identity:
    store: Path
    certificate: Path
    passphrase_file: Path


def make_identity(folder, key=None, passphrase=PASSPHRASE, days_left=30, usage=None):
    """Self-signed. `usage` is the one purpose that the certificate allows. By default, any."""
    key = key or ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=Town clerk")
    end = datetime.datetime.now(datetime.UTC) + datetime.timedelta(days_left)
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), x509.random_serial_number(), end - datetime.timedelta(60), end
    )
    if usage:
        builder = builder.add_extension(key_usage(usage), critical=True)
    return save_identity(folder, key, builder.sign(key, hashes.SHA256()), passphrase=passphrase)


def key_usage(*purposes):
    return x509.KeyUsage(
        *(each in purposes for each in inspect.signature(x509.KeyUsage).parameters)
    )


def save_identity(folder, key, certificate, chain=None, passphrase=PASSPHRASE):
    folder.mkdir(exist_ok=True)
    made = Identity(folder / "key.p12", folder / "certificate.pem", folder / "passphrase")
    protection = serialization.BestAvailableEncryption(passphrase.encode())
    made.store.write_bytes(
        pkcs12.serialize_key_and_certificates(ALIAS.encode(), key, certificate, chain, protection)
    )
    made.certificate.write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
    made.passphrase_file.write_text(passphrase + "\n", encoding="utf-8")
    return made


def save_wrapped(folder, holder, *issuers, **how):
    """The certificates and then the wrapped key in one file, as HAProxy's users have them."""
    made = Identity(folder / "key.pem", folder / "chain.pem", folder / "never read")
    chain = b"".join(
        each.certificate.public_bytes(serialization.Encoding.PEM) for each in (holder, *issuers)
    )
    made.certificate.write_bytes(chain)
    made.store.write_bytes(chain + wrapping.wrap(holder.key, **how).pem())
    return made


def save_both_forms(folder, key):
    """Returns the JVM's flag by which KeyFiles finds them."""
    pkcs8 = serialization.Encoding.DER, serialization.PrivateFormat.PKCS8
    (folder / "plain.der").write_bytes(key.private_bytes(*pkcs8, serialization.NoEncryption()))
    (folder / "wrapped.pem").write_bytes(wrapping.wrap(key).pem())
    return f"-Dfiles={folder}"
