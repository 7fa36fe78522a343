"""The X25519 vectors of RFC 7748, from the cryptography_vectors package."""

import re

from cryptography_vectors import open_vector_file

from gateware.curves import X25519
from tests.support.libeccp import Call
from tests.vectors.cases import Case, Expect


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
