"""What a divstep unit computes: a jump of Bernstein and Yang's constant-time GCD.

The lowest DIVSTEPS bits of f and g decide that many divsteps. Their effect is a matrix:
2^DIVSTEPS * (f', g') = (u*f + v*g, q*f + r*g). A unit holds no modulus, so it serves every curve.
"""

from typing import NamedTuple

from gateware.isa import MAX_SHIFT, RADIX_BITS, AddOp, signed

DIVSTEPS = 120
ENTRY_BITS = DIVSTEPS + 2  # |u| + |v| and |q| + |r| are at most 2^DIVSTEPS
# With a product's largest shift on top of this one, HIGH divides by 2^DIVSTEPS.
ENTRY_SHIFT = RADIX_BITS - DIVSTEPS - MAX_SHIFT
DELTA_BITS = 12  # of delta - 1/2, in two's complement; a divstep adds 1 to its magnitude at most


class Operands(NamedTuple):
    """In the order of FEED's addresses. The last one starts the unit."""

    delta: int
    g: int
    f: int


class Results(NamedTuple):
    """In the order of DRAIN's addresses."""

    delta: int
    u: int
    v: int
    q: int
    r: int


FEEDS, DRAINS = len(Operands._fields), len(Results._fields)
# The operations and addresses of a step's burst. They have no x, and a DRAIN has no y.
BURST = (*((AddOp.FEED, i) for i in range(FEEDS)), *((AddOp.DRAIN, i) for i in range(DRAINS)))


def jump(operands: Operands) -> Results:
    """f counts as odd."""
    delta, g, f = signed(operands.delta, DELTA_BITS), operands.g, operands.f | 1
    u, v, q, r = 1, 0, 0, 1
    for _ in range(DIVSTEPS):
        if g & 1 and delta >= 0:
            delta, f, g, u, v, q, r = ~delta, g, g - f, q, r, q - u, r - v
        elif g & 1:
            g, q, r = g + f, q + u, r + v
        delta, g, u, v = signed(delta + 1, DELTA_BITS), g >> 1, 2 * u, 2 * v
    return Results(delta % (1 << DELTA_BITS), *(entry << ENTRY_SHIFT for entry in (u, v, q, r)))
