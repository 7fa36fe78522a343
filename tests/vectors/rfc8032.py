"""Ed25519's authors' 1,024 vectors, from the cryptography_vectors package, and RFC 8032's five."""

import hashlib
from dataclasses import dataclass

from cryptography_vectors import open_vector_file

from gateware.contract.curves import ED25519
from tests.support.libeccp import Call
from tests.vectors.cases import Case, Expect

LINES_IN_THE_RFC = (1, 2, 3, 1024)


@dataclass(frozen=True)
class Vector:
    name: str
    seed: bytes
    public_key: bytes
    message: bytes
    signature: bytes
    in_the_rfc: bool


SHA_ABC = Vector(
    "TEST SHA(abc)",
    bytes.fromhex("833fe62409237b9d62ec77587520911e9a759cec1d19755b7da901b96dca3d42"),
    bytes.fromhex("ec172b93ad5e563bf4932c70e1245034c35467ef2efd4d64ebf819683467e2bf"),
    hashlib.sha512(b"abc").digest(),
    bytes.fromhex(
        "dc2a4459e7369633a52b1bf277839a00201009a3efbf3ecb69bea2186c26b589"
        "09351fc9ac90b3ecfdfbc7c66431e0303dca179c138ac17ad9bef1177331a704"
    ),
    in_the_rfc=True,
)


def vectors():
    with open_vector_file("asymmetric/Ed25519/sign.input", "r") as file:
        for number, line in enumerate(file, 1):
            pair, public_key, message, signed = map(bytes.fromhex, line.split(":")[:4])
            name, in_the_rfc = f"sign.input, line {number}", number in LINES_IN_THE_RFC
            yield Vector(name, pair[:32], public_key, message, signed[:64], in_the_rfc)
    yield SHA_ABC


def signatures():
    """Each of the RFC's own has a flag for each call, so that every sample has them all."""
    for each in vectors():
        for function, arguments, result in (
            ("public_key", (each.seed,), each.public_key),
            ("sign", (each.seed, each.message), each.signature),
            ("verify", (each.public_key, each.message, each.signature), None),
        ):
            flags = (f"{each.name}, {function}",) if each.in_the_rfc else ()
            yield Case(each.name, flags, Call(function, ED25519, arguments), Expect(result=result))
