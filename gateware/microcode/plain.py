"""Affine arithmetic on Python's integers, to compute the generator's tables at build time."""

from gateware.curves import Curve

Point = tuple[int, int]


def add(curve: Curve, p: Point, q: Point) -> Point:
    (px, py), (qx, qy) = p, q
    rise, run = (3 * px * px + curve.a, 2 * py) if p == q else (qy - py, qx - px)
    slope = rise * pow(run, -1, curve.p)
    x = (slope * slope - px - qx) % curve.p
    return x, (slope * (px - x) - py) % curve.p


def double(curve: Curve, point: Point, times: int) -> Point:
    for _ in range(times):
        point = add(curve, point, point)
    return point
