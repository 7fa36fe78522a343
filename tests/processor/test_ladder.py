"""X25519 on a core, which clamps the key and masks the point itself."""

import random

from gateware.contract import Op, Status
from gateware.contract.curves import X25519
from gateware.microcode.program import compile_program
from tests.processor.reference import x25519
from tests.processor.requests import outcomes, request


def agreed(key, u):
    try:
        return (x25519(key, u),)
    except ValueError:
        return Status.BAD_POINT


def test_every_string_of_bytes_gives_what_openssl_gives(tmp_path):
    rng, p = random.Random(25519), X25519.p
    keys = [0, 7, 8, 2**254, 2**255, 2**256 - 1, rng.getrandbits(256), rng.getrandbits(256)]
    keys += [5 * X25519.n - 1]  # the ladder's second point ends at infinity
    # Small orders, the twist (2), values from p on, and the top bit.
    points = [0, 1, 2, p - 1, p, p + 1, p + 9, 2**255, 2**255 + 9, 2**256 - 1, rng.getrandbits(256)]
    pairs = [(key, u) for key in keys for u in rng.sample(points, 3)]
    pairs += [(key, u) for key in keys[-2:] for u in points]

    requests = [request(X25519, Op.ECDH, key=key, x=u, y=0) for key, u in pairs]
    requests += [request(X25519, Op.KEYGEN, key=key) for key in keys]
    requests += [request(X25519, Op.ECDH, key=8, x=9, y=1)]
    expected = [agreed(*pair) for pair in pairs] + [(*agreed(key, 9), 0) for key in keys]
    assert Status.BAD_POINT in expected
    assert outcomes(tmp_path, compile_program(), requests) == [*expected, Status.BAD_RECORD]
