"""Arithmetic on Python's integers, for what is worked out at build time."""

from dataclasses import dataclass, replace
from functools import cache

from gateware.contract.curves import Edwards, Montgomery, Weierstrass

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


@dataclass(frozen=True)
class EdwardsModel:
    """-x^2 + y^2 = 1 + d*x^2*y^2"""

    p: int
    d: int
    generator: Point

    def add(self, first: Point, second: Point) -> Point:
        (x1, y1), (x2, y2), p = first, second, self.p
        c = self.d * x1 * x2 * y1 * y2 % p
        x, y = (x1 * y2 + y1 * x2) * pow(1 + c, -1, p), (y1 * y2 + x1 * x2) * pow(1 - c, -1, p)
        return x % p, y % p

    def double(self, point: Point, times: int) -> Point:
        for _ in range(times):
            point = self.add(point, point)
        return point


@cache
def edwards_model(curve: Edwards | Montgomery) -> EdwardsModel:
    """A Montgomery curve's is the same group, with u = (1 + y)/(1 - y).

    The generator's x is even, so X25519 and Ed25519 have one model, and share their tables.
    """
    p = curve.p
    if isinstance(curve, Edwards):
        d, y = curve.d, curve.gy
    else:
        d = (2 - curve.a) * pow(curve.a + 2, -1, p) % p
        y = (curve.gu - 1) * pow(curve.gu + 1, -1, p) % p
    xx = (y * y - 1) * pow(d * y * y + 1, -1, p) % p
    root = pow(xx, (p + 3) // 8, p)
    roots = [x for x in (root, root * pow(2, (p - 1) // 4, p) % p) if x * x % p == xx]
    if p % 8 != 5 or pow(d, (p - 1) // 2, p) == 1 or not roots:
        raise ValueError(f"{curve.name}: it has no complete Edwards form with a = -1")
    return EdwardsModel(p, d, (p - roots[0] if roots[0] % 2 else roots[0], y))
