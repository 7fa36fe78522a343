"""Ed25519 on a core, with operands that no hash would give. `tests/vectors` has the others."""

import random

from gateware.contract import Op, Status
from gateware.contract.curves import ED25519
from gateware.microcode.program import compile_program
from tests.processor.edwards_reference import MODEL, encode, encoded_multiple, signature, times
from tests.processor.requests import KEY, NONCE, example, outcomes, request

N, P = ED25519.n, ED25519.p
WIDE_SCALARS = [0, 1, 2, N - 1, N, N + 1, 8 * N, 2**256 - 1, 2**256, N << 259, 2**512 - 1]


def test_wide_scalars_count_modulo_the_order(tmp_path):
    rng = random.Random(25519)
    scalars = [*WIDE_SCALARS, rng.getrandbits(512)]
    cases = [example(ED25519, Op.KEYGEN, key=key) for key in scalars]
    for key, nonce, digest in zip(
        *(rng.sample(scalars, len(scalars)) for _ in range(3)), strict=True
    ):
        cases += [example(ED25519, Op.SIGN, key=key, nonce=nonce)]
        cases += [example(ED25519, Op.RESPOND, key=key % 2**256, nonce=nonce, digest=digest)]
    requests, expected = zip(*cases, strict=True)
    assert outcomes(tmp_path, compile_program(), requests) == list(expected)


def test_the_challenge_is_reduced_and_then_used_exactly(tmp_path):
    """The key has a part of order 2, which a multiple of n would bring in or take out."""
    point = encode(MODEL.add(times(KEY), (0, P - 1)))
    requests, expected = [], []
    for digest in [*WIDE_SCALARS, 15, 16, 2**252 - 1, 2**252]:
        r, s = signature(KEY, NONCE, digest)
        requests += [request(ED25519, Op.VERIFY, point=point, r=r, s=s, digest=digest)]
        expected += [Status.BAD_SIGNATURE if digest % N % 2 else ()]
    assert outcomes(tmp_path, compile_program(), requests) == expected


def test_each_bad_operand_gets_its_own_status(tmp_path):
    r, s = signature(KEY, NONCE, 11)
    good = {"key": KEY, "nonce": NONCE, "point": encoded_multiple(KEY), "r": r, "s": s}
    no_point = 2  # a y that has no x
    cases = [
        (Op.KEYGEN, {"blind": 0}, Status.BAD_RANDOM),
        (Op.SIGN, {"blind": P}, Status.BAD_RANDOM),
        (Op.VERIFY, {}, ()),
        (Op.VERIFY, {"s": s + N}, Status.BAD_SIGNATURE),
        (Op.VERIFY, {"r": no_point}, Status.BAD_SIGNATURE),
        (Op.VERIFY, {"point": no_point}, Status.BAD_POINT),
        (Op.VERIFY, {"point": no_point, "s": N}, Status.BAD_SIGNATURE),
    ]
    requests = [request(ED25519, op, digest=11, **good | changes) for op, changes, _ in cases]
    assert outcomes(tmp_path, compile_program(), requests) == [expected for *_, expected in cases]
