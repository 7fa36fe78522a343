"""The group law's exceptional cases on the RTL: equal points, opposite points and infinity."""

import random
from itertools import product

import pytest

from gateware.contract import Op, Status
from gateware.contract.curves import Weierstrass
from gateware.isa import WINDOW_BITS
from gateware.microcode.comb import Comb, signed_sums
from gateware.microcode.generator import comb_of, is_safe
from gateware.microcode.program import compile_program
from gateware.microcode.window import window_length
from tests.processor.reference import SIGNING_CURVES, multiple
from tests.processor.requests import outcomes, request

each_curve = pytest.mark.parametrize("curve", SIGNING_CURVES, ids=lambda curve: curve.name)


def signs(order, scalar, length):
    """The scalar as a sum of +-2^i."""
    recoded = (scalar if scalar % 2 else scalar - order) + (1 << length)
    return [(1 if recoded >> i + 1 & 1 else -1) << i for i in range(length)]


def last_window_doubles(curve, scalar):
    terms = signs(curve.n, scalar, window_length(curve))
    return (sum(terms[WINDOW_BITS:]) - sum(terms[:WINDOW_BITS])) % curve.n == 0


def exceptional_additions(comb, order, scalar):
    """For each addition of the comb, whether its two points are equal or opposite."""
    terms = signs(order, scalar, comb.length)
    total, *entries = (
        sum(terms[place] for place in comb.places(table, column))
        for column in reversed(range(comb.columns))
        for table in reversed(range(comb.tables))
    )
    for entry in entries:
        yield (total - entry) % order == 0 or (total + entry) % order == 0
        total += entry


def comb_ends_by_doubling(curve):
    """Such a scalar is twice its own last entry."""
    comb = comb_of(curve)
    entries = signed_sums([1 << place for place in comb.places(0)], lambda p, s, q: p + s * q)
    candidates = {2 * sign * entry % curve.n for entry in entries for sign in (1, -1)}
    return [k for k in sorted(candidates) if [*exceptional_additions(comb, curve.n, k)][-1]]


def test_no_scalar_meets_an_exceptional_case_before_a_safe_combs_last_addition():
    """Every scalar, for orders at both ends of a length in bits."""
    met = {True: [], False: []}
    for order, teeth, tables in product((131, 251, 257, 509, 521), range(1, 5), range(2, 5)):
        comb = Comb(order.bit_length(), teeth, tables)
        early = (any([*exceptional_additions(comb, order, k)][:-1]) for k in range(order))
        met[is_safe(comb)].append(any(early))
    assert set(met[True]) == {False}
    assert any(met[False])


@each_curve
def test_scalars_at_both_ends_of_the_range(curve, tmp_path):
    ends = [end % curve.n for end in range(-2 << WINDOW_BITS, 2 << WINDOW_BITS) if end]
    scalars = [1, 2, 3, curve.n - 2, curve.n - 1, 1 << curve.order_bits - 1]
    doubling = [scalar for scalar in ends if last_window_doubles(curve, scalar)]
    scalars += doubling + comb_ends_by_doubling(curve)
    x, y = multiple(curve, 7)
    requests = [request(curve, Op.KEYGEN, key=k) for k in scalars]
    requests += [request(curve, Op.ECDH, key=k, x=x, y=y) for k in scalars]
    expected = [multiple(curve, k) for k in scalars] + [multiple(curve, 7 * k)[:1] for k in scalars]
    assert outcomes(tmp_path, compile_program(), requests) == expected


@each_curve
def test_verification_whose_halves_are_related(curve, tmp_path):
    """u1*G + u2*Q, with Q = key*G, for every relation between the two terms."""
    n, rng = curve.n, random.Random(curve.id)
    key, u2 = rng.randrange(1, n), rng.randrange(1, n)
    cases = [
        (key * u2, u2, key),
        (0, u2, key),
        (u2, u2, 1),
        (u2 + 1, u2, -1),
        (1, 1, 1),
        (1, -1, 2),
    ]
    cases += [(-key * u2, u2, key), (u2, u2, -1)]

    requests, expected = [], []
    for u1, u2, key in cases:
        at_infinity = (u1 + u2 * key) % n == 0
        r = 1 if at_infinity else multiple(curve, u1 + u2 * key)[0] % n
        s = r * pow(u2, -1, n) % n
        x, y = multiple(curve, key)
        requests.append(request(curve, Op.VERIFY, x=x, y=y, r=r, s=s, digest=u1 * s % n))
        expected.append(Status.BAD_SIGNATURE if at_infinity else ())
    assert outcomes(tmp_path, compile_program(), requests) == expected


# Both have 8,837 points. The second has an arbitrary a, and more points than field elements.
TINY_CURVES = [
    Weierstrass("a=-3", "", 1, p=8933, n=8837, a=-3, b=44, gx=1, gy=8258),
    Weierstrass("a=5", "", 1, p=8783, n=8837, a=5, b=9, gx=2, gy=4547),
]


@pytest.mark.parametrize("curve", TINY_CURVES, ids=lambda curve: curve.name)
def test_a_tiny_curve_whose_points_can_all_be_listed(curve, tmp_path):
    points = [None, (curve.gx, curve.gy)]
    while len(points) < curve.n:
        (x, y), (gx, gy) = points[-1], points[1]
        rise, run = (3 * x * x + curve.a, 2 * y) if x == gx else (y - gy, x - gx)
        slope = rise * pow(run, -1, curve.p)
        next_x = (slope * slope - x - gx) % curve.p
        points.append((next_x, (slope * (x - next_x) - y) % curve.p))
    assert points[-1] == (curve.gx, curve.p - curve.gy)

    every = range(1, curve.n)
    by_window = [scalar for scalar in every if last_window_doubles(curve, scalar)]
    scalars = by_window + comb_ends_by_doubling(curve) + random.Random(1).sample(every, 30)
    requests = [request(curve, Op.KEYGEN, key=k) for k in scalars]
    requests += [request(curve, Op.ECDH, key=k, x=curve.gx, y=curve.gy) for k in scalars]
    expected = [points[k] for k in scalars] + [points[k][:1] for k in scalars]
    assert outcomes(tmp_path, compile_program((curve,)), requests) == expected
