"""The group law's exceptional cases on the RTL: equal points, opposite points and infinity."""

import random
from collections import defaultdict

import pytest

from gateware.contract import Op, Status
from gateware.contract.curves import Weierstrass
from gateware.isa import WINDOW_BITS
from gateware.microcode.multiples import comb_of, window_length
from gateware.microcode.program import compile_program
from tests.processor.reference import SIGNING_CURVES, multiple
from tests.processor.requests import outcomes, request

each_curve = pytest.mark.parametrize("curve", SIGNING_CURVES, ids=lambda curve: curve.name)


def signs(curve, scalar, length):
    """The scalar as a sum of +-2^i."""
    recoded = (scalar if scalar % 2 else scalar + curve.n) + (1 << length)
    return [(1 if recoded >> i + 1 & 1 else -1) << i for i in range(length)]


def last_window_doubles(curve, scalar):
    terms = signs(curve, scalar, window_length(curve))
    return (sum(terms[WINDOW_BITS:]) - sum(terms[:WINDOW_BITS])) % curve.n == 0


def comb_meets(curve, scalar):
    """The exceptional cases that the comb meets after its first addition and before its last."""
    comb, met = comb_of(curve), set()
    terms, total = signs(curve, scalar, comb.length(curve)), 0
    entries = [
        sum(terms[place + column] for place in comb.places(curve, table))
        for column in reversed(range(comb.spacing(curve)))
        for table in range(comb.tables)
    ]
    for i, entry in enumerate(entries[:-1]):
        cases = {"equal": total - entry, "opposite": total + entry}
        met |= {case for case, value in cases.items() if i and value % curve.n == 0}
        total += entry
    return met


@each_curve
def test_scalars_at_both_ends_of_the_range(curve, tmp_path):
    ends = [end % curve.n for end in range(-2 << WINDOW_BITS, 2 << WINDOW_BITS) if end]
    scalars = [1, 2, 3, curve.n - 2, curve.n - 1, 1 << curve.order_bits - 1]
    doubling = [scalar for scalar in ends if last_window_doubles(curve, scalar)]
    assert doubling
    scalars += doubling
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
def test_a_comb_that_meets_every_case_on_its_way(curve, tmp_path):
    """On a real curve no scalar is known that does. On these, some do.

    After opposite points the total is infinity, which is then doubled and added to.
    """
    points = [None, (curve.gx, curve.gy)]
    while len(points) < curve.n:
        (x, y), (gx, gy) = points[-1], points[1]
        rise, run = (3 * x * x + curve.a, 2 * y) if x == gx else (y - gy, x - gx)
        slope = rise * pow(run, -1, curve.p)
        next_x = (slope * slope - x - gx) % curve.p
        points.append((next_x, (slope * (x - next_x) - y) % curve.p))
    assert points[-1] == (curve.gx, curve.p - curve.gy)

    by_case = defaultdict(list)
    for scalar in range(1, curve.n):
        for case in comb_meets(curve, scalar):
            by_case[case].append(scalar)
    assert set(by_case) == {"equal", "opposite"}

    scalars = [scalar for scalars in by_case.values() for scalar in scalars[:20]]
    requests = [request(curve, Op.KEYGEN, key=k) for k in scalars]
    requests += [request(curve, Op.ECDH, key=k, x=curve.gx, y=curve.gy) for k in scalars]
    expected = [points[k] for k in scalars] + [points[k][:1] for k in scalars]
    assert outcomes(tmp_path, compile_program((curve,)), requests) == expected
