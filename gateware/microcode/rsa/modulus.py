"""What Montgomery's method needs to know of a modulus, derived without a division.

The modulus is odd and fills its chunks. R is the radix to the number of its limbs.
"""

from gateware.compiler.graph import Product, Word
from gateware.compiler.tracer import ZERO, Tracer, constant
from gateware.isa import CHUNK_BITS, RADIX_BITS, MultiplyOp, bounds
from gateware.microcode.chunks import ONE
from gateware.microcode.rsa.limbs import CarriedLimbs, Limbs, low_product

SPARE_BITS = RADIX_BITS - CHUNK_BITS  # for each limb
SEED_BITS = RADIX_BITS // 2
HEAD_BITS = RADIX_BITS - 2
RECIPROCAL_BITS = 2 * HEAD_BITS - 1


def newton_iterations(bits: int) -> int:
    """Each doubles the bits that are right, from one."""
    return (bits - 1).bit_length()


def negated_inverse(t: Tracer, modulus: Limbs) -> Limbs:
    """-1 / modulus, modulo R."""
    t.keep(ONE, ZERO)
    inverse = CarriedLimbs(t, [ONE, *[ZERO] * (len(modulus) - 1)])
    with t.repeat(newton_iterations(RADIX_BITS * len(modulus))):
        x = inverse.get()
        lowest, *rest = low_product(t, x, modulus)
        inverse.set(low_product(t, x, [t.add(lowest, constant(2)), *rest]))
    return inverse.get()


def reciprocal(t: Tracer, head: Word) -> Word:
    """About 2^RECIPROCAL_BITS / head, for a head of exactly HEAD_BITS bits."""
    estimate = CarriedLimbs(t, [constant(1 << HEAD_BITS - 1)])
    with t.repeat(newton_iterations(CHUNK_BITS)):
        (y,) = estimate.get()
        whole = Product(constant(-(1 << HEAD_BITS)), constant(1 << HEAD_BITS - 1), 3)
        (excess,) = t.multiply(MultiplyOp.HIGH, [Product(head, y, 3), whole])
        (step,) = t.multiply(MultiplyOp.HIGH, [Product(y, excess, 2)])
        # LOW changes nothing here, but it bounds the estimate whatever the head is.
        estimate.set(t.multiply(MultiplyOp.LOW, [Product(y, ONE), Product(step, constant(-1))]))
    return estimate.get()[0]


def seed(t: Tracer, modulus: Limbs) -> Limbs:
    """2^SEED_BITS in Montgomery's form, and smaller than the modulus.

    It is a multiple of R less the nearest multiple of the modulus, so only the latter's lower limbs
    count. The quotient is short enough for the modulus's head to give it.
    """
    spare = SPARE_BITS * len(modulus)
    align = constant(1 << spare + HEAD_BITS - RADIX_BITS)
    (upper,) = t.multiply(MultiplyOp.LOW, [Product(modulus[-1], align)])
    (lower,) = t.multiply(MultiplyOp.HIGH, [Product(modulus[-2], align)])
    head = t.add(upper, lower)
    t.assume(head, bounds.Bounds(0, 1 << HEAD_BITS))  # as the modulus fits its chunks
    y = reciprocal(t, head)
    scale = constant(-(1 << spare + SEED_BITS + HEAD_BITS + RADIX_BITS - RECIPROCAL_BITS))
    return low_product(t, t.multiply(MultiplyOp.HIGH, [Product(y, scale)]), modulus)
