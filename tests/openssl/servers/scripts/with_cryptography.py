"""Does each operation once, says so, and waits for its input to end."""

import sys

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

key = ec.generate_private_key(ec.SECP256R1())
ecdsa = ec.ECDSA(hashes.SHA256())
key.public_key().verify(key.sign(b"hello", ecdsa), b"hello", ecdsa)
assert len(key.exchange(ec.ECDH(), key.public_key())) == 32
print("done", flush=True)
sys.stdin.read()
