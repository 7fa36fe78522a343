"""The X25519 vectors of RFC 7748. The cryptography_vectors package has only the first three."""

import re

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography_vectors import open_vector_file

from gateware.contract.curves import X25519
from tests.support.libeccp import Call
from tests.vectors.cases import Case, Expect

AFTER_1000_ITERATIONS = "684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51"
ALICE = (
    "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a",
    "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a",
)
BOB = (
    "5dab087e624a8a4b79e17f8b83800ee66f3bb1292618b6fd1c2f8b27ff88e0eb",
    "de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f",
)
THEIR_SECRET = "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742"


def agreements():
    with open_vector_file("asymmetric/X25519/rfc7748.txt", "r") as file:
        vectors = re.findall(
            r"INPUT_SCALAR = (\w+)\nINPUT_U = (\w+)\nOUTPUT_U = (\w+)", file.read()
        )
    for number, vector in enumerate(vectors):
        scalar, u, result = map(bytes.fromhex, vector)
        calls = [Call("ecdh", X25519, (scalar, u))]
        if int.from_bytes(u, "little") == X25519.gu:
            calls.append(Call("public_key", X25519, (scalar,)))
        for call in calls:
            yield Case(f"vector {number}", (call.function,), call, Expect(result=result))


def exchange():
    """Section 6.1."""
    for name, own, peer in (("Alice", ALICE, BOB), ("Bob", BOB, ALICE)):
        private, public, peer_key, secret = map(bytes.fromhex, (*own, peer[1], THEIR_SECRET))
        yield Case(name, (), Call("public_key", X25519, (private,)), Expect(result=public))
        yield Case(name, (), Call("ecdh", X25519, (private, peer_key)), Expect(result=secret))


def iterations():
    """Section 5.2. OpenSSL works out the chain first, so the card gets its links in a batch."""
    k = u = X25519.gu.to_bytes(32, "little")
    for number in range(1, 1001):
        result = X25519PrivateKey.from_private_bytes(k).exchange(
            X25519PublicKey.from_public_bytes(u)
        )
        yield Case(f"iteration {number}", (), Call("ecdh", X25519, (k, u)), Expect(result=result))
        k, u = result, k
    assert k.hex() == AFTER_1000_ITERATIONS
