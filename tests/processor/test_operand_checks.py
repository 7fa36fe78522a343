"""A core checks every range and point itself, whatever the chunks hold."""

import pytest

from gateware.contract import Op, Status, record_format
from gateware.microcode.program import compile_program
from tests.processor.reference import SIGNING_CURVES, multiple, signature
from tests.processor.requests import outcomes, request


@pytest.mark.parametrize("curve", SIGNING_CURVES, ids=lambda curve: curve.name)
def test_each_bad_operand_gets_its_own_status(curve, tmp_path):
    n, p, largest = curve.n, curve.p, (1 << 8 * record_format(Op.SIGN, curve).operands[0].size) - 1
    (x, y), (r, s) = multiple(curve, 5), signature(curve, 5, 9, 11)
    good = {"key": 5, "nonce": 9, "digest": 11, "x": x, "y": y, "r": r, "s": s}
    long_digest = (1 << curve.order_bits) - 1

    cases = [
        (Op.SIGN, {}, (r, s)),
        (Op.SIGN, {"digest": 0}, signature(curve, 5, 9, 0)),
        (Op.SIGN, {"digest": long_digest}, signature(curve, 5, 9, long_digest)),
        (Op.SIGN, {"digest": -5 * r % n}, Status.BAD_RANDOM),  # s would be 0
        (Op.SIGN, {"digest": long_digest + 1}, Status.BAD_RECORD),
        (Op.SIGN, {"key": 0, "nonce": 0}, Status.BAD_KEY),
        (Op.KEYGEN, {"blind": 0}, Status.BAD_RANDOM),
        (Op.KEYGEN, {"blind": p}, Status.BAD_RANDOM),
        (Op.ECDH, {"y": y + 1}, Status.BAD_POINT),
        (Op.ECDH, {"x": 0, "y": 0}, Status.BAD_POINT),
        (Op.ECDH, {"x": x + p}, Status.BAD_POINT),
        (Op.ECDH, {"x": largest, "y": largest}, Status.BAD_POINT),
        (Op.VERIFY, {}, ()),
        (Op.VERIFY, {"s": n - s}, ()),
        (Op.VERIFY, {"y": y + p}, Status.BAD_POINT),
        (Op.VERIFY, {"y": y + 1, "r": 0}, Status.BAD_POINT),
        (Op.VERIFY, {"digest": 12}, Status.BAD_SIGNATURE),
        (Op.VERIFY, {"r": r + n}, Status.BAD_SIGNATURE),
        (Op.VERIFY, {"s": s + n}, Status.BAD_SIGNATURE),
        (Op.VERIFY, {"r": 0, "s": 0}, Status.BAD_SIGNATURE),
    ]
    for value in (0, n, largest):
        cases += [(Op.KEYGEN, {"key": value}, Status.BAD_KEY)]
        cases += [(Op.SIGN, {"nonce": value}, Status.BAD_RANDOM)]

    def fits(changes):
        return changes.get("blind", 0) < 2**256 and max(changes.values(), default=0) <= largest

    cases = [case for case in cases if fits(case[1])]
    requests = [request(curve, op, **good | changes) for op, changes, _ in cases]
    assert outcomes(tmp_path, compile_program(), requests) == [expected for *_, expected in cases]
