"""The vectors of RFC 6979, from the cryptography_vectors package."""

import re

from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from cryptography_vectors import open_vector_file

from tests.support.libeccp import Call
from tests.vectors import cases
from tests.vectors.cases import CURVES_BY_NAME, Case, Expect, fixed


def signatures():
    """(name, curve, private key, hash's name, message, DER signature) for each vector."""
    with open_vector_file("asymmetric/ECDSA/RFC6979/evppkey_ecdsa_rfc6979.txt", "r") as file:
        text = file.read()
    pems = dict(re.findall(r"PrivateKey=(\S+)_PRIV\n(.*?END PRIVATE KEY-----)", text, re.DOTALL))
    pattern = r'DigestSign = (\w+)\nKey = (\S+)_PRIV\n.*\nInput = "(.*)"\nOutput = (\w+)'
    for hash_name, curve_name, message, der in re.findall(pattern, text):
        if curve_name in CURVES_BY_NAME:
            yield (
                f"{curve_name} {hash_name} {message}",
                CURVES_BY_NAME[curve_name],
                load_pem_private_key(pems[curve_name].encode(), None),
                hash_name,
                message.encode(),
                bytes.fromhex(der),
            )


def deterministic_signatures():
    for name, curve, key, hash_name, message, der in signatures():
        scalar = fixed(curve, key.private_numbers().private_value)
        arguments = (f"HASH_{hash_name}", scalar, cases.digest_of(hash_name, message))
        expect = Expect(result=fixed(curve, *decode_dss_signature(der)))
        yield Case(name, (hash_name,), Call("sign_deterministic", curve, arguments), expect)
