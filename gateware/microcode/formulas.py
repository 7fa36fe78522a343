"""The group law on y^2 = x^3 + a*x + b. It is cheaper where a is -3 or 0."""

from typing import NamedTuple

from gateware.contract.curves import Weierstrass
from gateware.microcode.elements import Element


class Affine(NamedTuple):
    x: Element
    y: Element


class Projective(NamedTuple):
    """(x/z, y/z); infinity is (0 : y : 0)."""

    x: Element
    y: Element
    z: Element


class Jacobian(NamedTuple):
    """(x/z^2, y/z^3). Carrying z^2 along takes one level of products off each doubling."""

    x: Element
    y: Element
    z: Element
    zz: Element


class Xyzz(NamedTuple):
    """(x/zz, y/zzz), where zz^3 = zzz^2."""

    x: Element
    y: Element
    zz: Element
    zzz: Element


def curve_residue(p: Affine, curve: Weierstrass) -> Element:
    """Zero if the point is on the curve."""
    a, b = p.x.constant(curve.a), p.x.constant(curve.b)
    return p.y * p.y - ((p.x * p.x + a) * p.x + b)


def jacobian(x: Element, y: Element, z: Element) -> Jacobian:
    return Jacobian(x, y, z, z * z)


def rescale(p: Affine, z: Element) -> Jacobian:
    zz = z * z
    return Jacobian(p.x * zz, p.y * z * zz, z, zz)


def to_projective(p: Jacobian) -> Projective:
    return Projective(p.x * p.z, p.y, p.z * p.zz)


def tangent(p: Jacobian | Xyzz, curve: Weierstrass) -> Element:
    if curve.a == -3:
        return 3 * ((p.x - p.zz) * (p.x + p.zz))
    if curve.a == 0:
        return 3 * (p.x * p.x)
    return 3 * p.x * p.x + p.zz * p.zz.constant(curve.a) * p.zz


def negated_double(p: Jacobian, curve: Weierstrass) -> tuple[Jacobian, Affine]:
    """-2p, and p again with the same z. No point has order 2, since the curve's order is prime.

    Negating makes y a sum of products, which is reduced once and needs no subtraction.
    """
    slope = tangent(p, curve)
    yy = 2 * p.y * p.y
    same = Affine(2 * p.x * yy, 2 * yy * yy)
    x = slope * slope - 2 * same.x
    y = slope * (x - same.x) + same.y
    return Jacobian(x, y, 2 * p.y * p.z, 2 * yy * p.zz), same


def add_co_z(p: Affine, q: Affine) -> tuple[Affine, Affine, Element]:
    """Meloni's addition of Jacobian points with one z and different x.

    Returns p again and p + q, which share a new z, and the factor by which z has grown.
    """
    h, r = q.x - p.x, q.y - p.y
    hh = h * h
    left, right = p.x * hh, q.x * hh
    same = Affine(left, p.y * (right - left))
    x = r * r - left - right
    return same, Affine(x, r * (left - x) - same.y), h


def difference(q: Affine, p: Jacobian) -> Jacobian:
    """q - p, for finite points with different x. It scales p.zz and does not otherwise use it."""
    zz = p.z * p.z
    h = q.x * zz - p.x
    r = q.y * p.z * zz + p.y
    hh = h * h
    hhh = h * hh
    v = p.x * hh
    x = r * r - hhh - 2 * v
    y = r * (v - x) + p.y * hhh
    return Jacobian(x, y, p.z * h, p.zz * hh)


def negated_sum(p: Xyzz, q: Affine) -> Xyzz:
    """-(p + q), for finite points with different x."""
    h = q.x * p.zz - p.x
    r = q.y * p.zzz - p.y
    hh = h * h
    hhh = h * hh
    v = p.x * hh
    x = r * r - hhh - 2 * v
    return Xyzz(x, r * (x - v) + p.y * hhh, p.zz * hh, p.zzz * hhh)


def difference_xyzz(q: Affine, p: Xyzz) -> Xyzz:
    """q - p, for finite points with different x."""
    h = q.x * p.zz - p.x
    r = q.y * p.zzz + p.y
    hh = h * h
    hhh = h * hh
    v = p.x * hh
    x = r * r - hhh - 2 * v
    return Xyzz(x, r * (v - x) + p.y * hhh, p.zz * hh, p.zzz * hhh)


def double_xyzz(p: Xyzz, curve: Weierstrass, negate: bool) -> Xyzz:
    slope = tangent(p, curve)
    u = (2 * p.y).computed()
    uu = u * u
    uuu = u * uu
    s = p.x * uu
    x = slope * slope - 2 * s
    run, y = (x - s, p.y) if negate else (s - x, p.y.constant(0) - p.y)
    return Xyzz(x, (slope * run + uuu * y).computed(), p.zz * uu, p.zzz * uuu)


class Terms(NamedTuple):
    """Of two points: xx is x1*x2, xy is x1*y2 + x2*y1, and so on."""

    xx: Element
    yy: Element
    zz: Element
    xy: Element
    yz: Element
    xz: Element


def _complete(terms: Terms, curve: Weierstrass) -> Projective:
    """Renes, Costello and Batina's addition law, which has no exceptional case."""
    xx, yy, zz, xy, yz, xz = terms
    a, b, constant = curve.a, curve.b, xx.constant
    if a == -3:
        u = 3 * (xz - zz * constant(b))
        v = 3 * (xx + 3 * zz - xz * constant(b))
        w = 3 * (xx - zz)
    else:
        u = xz * constant(-a) + zz * constant(-3 * b)
        v = xx * constant(-a) + zz * constant(a * a) + xz * constant(-3 * b)
        w = 3 * xx + zz * constant(a) if a else 3 * xx
    plus, minus = yy + u, yy - u
    return Projective(xy * plus + yz * v, plus * minus - w * v, yz * minus + xy * w)


def add_complete(p: Projective, q: Projective, curve: Weierstrass) -> Projective:
    xy = p.x * q.y + q.x * p.y
    yz = p.y * q.z + q.y * p.z
    xz = p.x * q.z + q.x * p.z
    return _complete(Terms(p.x * q.x, p.y * q.y, p.z * q.z, xy, yz, xz), curve)


def add_complete_affine(p: Projective, q: Affine, curve: Weierstrass) -> Projective:
    xx, yy = p.x * q.x, p.y * q.y
    xy = (p.x + p.y) * (q.x + q.y) - xx - yy
    return _complete(Terms(xx, yy, p.z, xy, q.y * p.z + p.y, q.x * p.z + p.x), curve)
