"""How keys are wrapped, and how wrapping keys reach a card. Users store blobs: never change these.

A blob is a label, and the AES-256-SIV (RFC 5297) of a private key with that label as its one
associated datum. The key is encrypted as a record holds it, padding included. An Ed25519 key is
three strings of RFC 8032: the pruned secret scalar, the prefix and the public key.
"""

from gateware.contract.records import CHUNK_BYTES, DocumentedEnum

BLOB_VERSION = 1
BLOCK_BYTES = 16  # of AES, and so of a synthetic IV
WRAPPING_KEY_BYTES = 64
ID_BYTES = 8

# Numbers are big-endian. `fingerprint` starts the SHA-256 of the public key in a record.
LABEL = (("version", 2), ("algorithm", 2), ("uses", 4), ("id", ID_BYTES), ("fingerprint", 16))

# Associated data as long as a label, which no label can equal.
# A wrapping key's id starts the ciphertext of one block of zeros.
ID_CONTEXT = b"eccp: the id of a wrapping key 1"
SEAL_CONTEXT = b"eccp: two sealed wrapping keys 1"

# The current wrapping key and then the previous one are encrypted as a private key is, under a key
# that HPKE (RFC 9180) exports in base mode, with an empty exporter context.
HPKE_KEM, HPKE_KDF, HPKE_AEAD = 0x0020, 0x0001, 0xFFFF  # X25519, HKDF-SHA256, export only
HPKE_INFO = b"eccp: load wrapping keys 1"


class Use(DocumentedEnum):
    SIGN = 0x1, "the key may sign, or with RSA decrypt"
    DERIVE = 0x2, "the key may agree on secrets"


class Health(DocumentedEnum):
    """The tests of SP 800-90B that the entropy source has failed since the last reset."""

    STUCK = 0x1, "the repetition count test"
    BIASED = 0x2, "the adaptive proportion test"


assert len(ID_CONTEXT) == len(SEAL_CONTEXT) == sum(size for _, size in LABEL) == CHUNK_BYTES
