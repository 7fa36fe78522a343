"""What the load consists of: every operation on every curve, the costly ones more rarely."""

from gateware.contract.curves import CURVES
from gateware.contract.rsa import RSA2048
from gateware.isa import CHUNK_BITS
from gateware.isa.reductions import REDUCTIONS
from tests.support import jobs

WIDE_SHARE = 0.09
FAST_PRIMES = {reduction.prime for reduction in REDUCTIONS.values()}
KIND_WEIGHTS = {
    jobs.sign: 40,
    jobs.sign_deterministic: 1,
    jobs.verify: 15,
    jobs.verify_forgery: 3,
    jobs.public_key: 10,
    jobs.generate_key: 15,
    jobs.ecdh: 16,
    jobs.sign_wrapped: 8,
    jobs.ecdh_wrapped: 4,
}


def curve_weight(curve):
    """A prime without a reduction of its own costs the card four times as much."""
    return 12 if curve.p in FAST_PRIMES else 1


def is_wide(curve):
    return curve.bits > CHUNK_BITS


def draw_curve(random):
    wide = random.random() < WIDE_SHARE
    curves = [curve for curve in CURVES if is_wide(curve) == wide]
    (curve,) = random.choices(curves, [curve_weight(curve) for curve in curves])
    return curve


def draw_job(random, rsa_interval=0):
    """One in `rsa_interval` is RSA, which costs the card as much as thirty others. 0 is none."""
    is_rsa = rsa_interval and random.randrange(rsa_interval) == 0
    curve = RSA2048 if is_rsa else draw_curve(random)
    kinds = jobs.kinds_on(curve) + jobs.wrapped_kinds_on(curve)
    (kind,) = random.choices(kinds, None if is_rsa else [KIND_WEIGHTS[kind] for kind in kinds])
    return kind(curve, random)


def cheapest_job(random):
    return jobs.public_key(min(CURVES, key=lambda curve: curve.bits), random)
