"""A curve is data: those that the card does not ship run on the same RTL from their parameters."""

import re
import subprocess

import pytest

from gateware.contract import Op
from gateware.contract.curves import Weierstrass
from gateware.microcode.program import compile_program
from tests.processor.requests import outcomes, request


def openssl_key(name):
    """The numbers of a new key and of its curve, as OpenSSL prints them."""
    key = subprocess.check_output(["openssl", "ecparam", "-genkey", "-noout", "-name", name])
    text = subprocess.check_output(["openssl", "ec", "-text", "-param_enc", "explicit"], input=key)
    fields = re.findall(r"^(\w+)[^\n]*\n((?: +[0-9a-f:]+\n)+)", text.decode(), re.MULTILINE)
    return {label: re.sub(r"[\s:]", "", digits) for label, digits in fields}


def point(digits):
    half = len(digits) // 2 + 1
    return int(digits[2:half], 16), int(digits[half:], 16)


@pytest.mark.parametrize("name", ["brainpoolP160r1", "prime239v1", "SM2", "brainpoolP320r1"])
def test_all_operations(name, tmp_path):
    mine, theirs = openssl_key(name), openssl_key(name)
    p, a, b, n = (int(mine[label], 16) for label in ("Prime", "A", "B", "Order"))
    curve = Weierstrass(name, name, 1, p, n, a, b, *point(mine["Generator"]))
    key, nonce = int(mine["priv"], 16), int(theirs["priv"], 16)
    (x, y), (peer_x, peer_y) = point(mine["pub"]), point(theirs["pub"])
    r = peer_x % n
    s = pow(nonce, -1, n) * (7 + r * key) % n

    *results, secret, same_secret = outcomes(
        tmp_path,
        compile_program((curve,)),
        [
            request(curve, Op.KEYGEN, key=key),
            request(curve, Op.SIGN, key=key, nonce=nonce, digest=7),
            request(curve, Op.VERIFY, x=x, y=y, r=r, s=s, digest=7),
            request(curve, Op.ECDH, key=key, x=peer_x, y=peer_y),
            request(curve, Op.ECDH, key=nonce, x=x, y=y),
        ],
    )
    assert results == [(x, y), (r, s), ()]
    assert isinstance(secret, tuple) and secret == same_secret
