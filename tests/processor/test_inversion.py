"""Inversion by divsteps, on the RTL. Verification inverts s as it comes, so a test can pick it."""

import random

import pytest

from gateware.contract import Op, Status
from gateware.contract.curves import P256
from gateware.isa.divsteps import DIVSTEPS
from gateware.microcode import inversion
from gateware.microcode.program import compile_program
from tests.processor.random_programs import edge_case_number
from tests.processor.reference import SIGNING_CURVES, multiple
from tests.processor.requests import KEY, NONCE, outcomes, request


def valid_signatures(curve, values):
    """One for each value of s."""
    (x, y), r = multiple(curve, KEY), multiple(curve, NONCE)[0] % curve.n
    digests = {s: (s * NONCE - r * KEY) % curve.n for s in values}
    return [request(curve, Op.VERIFY, x=x, y=y, r=r, s=s, digest=z) for s, z in digests.items()]


@pytest.mark.parametrize("curve", SIGNING_CURVES, ids=lambda curve: curve.name)
def test_numbers_that_stretch_the_matrix_and_delta(curve, soak, tmp_path):
    """A run of zeros gives the largest entry that there is, and the largest delta."""
    n, rng = curve.n, random.Random(curve.id)
    values = [1 << DIVSTEPS, 1 << curve.order_bits - 1, n - (1 << DIVSTEPS)]
    if soak or curve == P256:
        values += [1, 2, n - 1, n - 2, n // 2, n // 2 + 1]
        values += [edge_case_number(rng, curve.order_bits) % (n - 1) + 1 for _ in range(20)]
    requests = valid_signatures(curve, values)
    assert outcomes(tmp_path, compile_program(), requests) == [()] * len(requests)


def test_an_inversion_that_stops_too_soon_is_a_fault(monkeypatch, tmp_path):
    monkeypatch.setattr(inversion, "jumps_for", lambda _: 3)
    program = compile_program.__wrapped__((P256,))
    assert outcomes(tmp_path, program, valid_signatures(P256, [NONCE])) == [Status.FAULT]
