"""Arithmetic on Python's integers, for what is worked out at build time."""

from dataclasses import replace

from gateware.contract.curves import Weierstrass

Point = tuple[int, int]


def add(curve: Weierstrass, p: Point, q: Point) -> Point:
    (px, py), (qx, qy) = p, q
    rise, run = (3 * px * px + curve.a, 2 * py) if p == q else (qy - py, qx - px)
    slope = rise * pow(run, -1, curve.p)
    x = (slope * slope - px - qx) % curve.p
    return x, (slope * (px - x) - py) % curve.p


def double(curve: Weierstrass, point: Point, times: int) -> Point:
    for _ in range(times):
        point = add(curve, point, point)
    return point


def isomorphic_model(curve: Weierstrass) -> tuple[Weierstrass, int]:
    """A curve with a = -3, which doubles faster, and the u that maps (x, y) to (x*u^2, y*u^3).

    Every Brainpool curve has one. Where none is found, the curve stays as it is and u is 1.
    """
    p = curve.p
    if curve.a % p in (0, p - 3):
        return replace(curve, a=-3 if curve.a % p else 0), 1
    u = pow(-3 * pow(curve.a, -1, p), ((p + 1) // 4) ** 2, p)  # a fourth root, if p is 3 mod 4
    if (curve.a * u**4 + 3) % p:
        return curve, 1
    b, gx, gy = curve.b * u**6 % p, curve.gx * u**2 % p, curve.gy * u**3 % p
    return replace(curve, a=-3, b=b, gx=gx, gy=gy), u
