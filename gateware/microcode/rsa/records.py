"""Between limbs and a record's numbers, which are arrays of chunks with the highest first."""

from collections.abc import Iterator
from contextlib import contextmanager

from gateware.compiler.graph import Cell, Product, Table, Word
from gateware.compiler.tracer import ZERO, Tracer, constant
from gateware.contract import Status
from gateware.isa import CHUNK_BITS, RADIX_BITS, Index, MultiplyOp
from gateware.microcode.chunks import ONE, require_same
from gateware.microcode.rsa.limbs import CarriedLimbs, Limbs, normalised, product
from gateware.microcode.rsa.modulus import SPARE_BITS


def copy(t: Tracer, target: Cell, source: Cell, offset: int = 0, checked: bool = False) -> None:
    with t.count_down(target.length - 1):
        t.store(target, t.load(source, Index.LOW, offset=offset), Index.LOW)
        if checked:  # countermeasure COPY_CHECK
            require_same(t, t.load(target, Index.LOW), t.load(source, Index.LOW, offset=offset))


def require_odd_and_full(t: Tracer, number: Cell, failure: Status) -> None:
    t.require_at_least(t.load(number), constant(1 << CHUNK_BITS - 1), failure)
    lowest = t.load(number, offset=number.length - 1)
    (parity,) = t.multiply(MultiplyOp.LOW, [Product(lowest, constant(1 << RADIX_BITS - 1))])
    t.require_at_least(constant(-1), parity, failure)


def limbs_of(t: Tracer, number: Cell) -> Limbs:
    """Each chunk but the lowest straddles two limbs."""
    lowest, *rest = (t.load(number, offset=i) for i in reversed(range(number.length)))
    weights = (constant(1 << RADIX_BITS - SPARE_BITS * i) for i in range(1, number.length))
    places = product(t, [[Product(*pair)] for pair in zip(rest, weights, strict=True)])
    places[0].append(lowest)
    return normalised(t, places)


@contextmanager
def each_chunk(t: Tracer, limbs: Cell) -> Iterator[Word]:
    """Loops over the chunks of an array of limbs, from the lowest. `Index.LOW` is their place."""
    weights = Table(tuple(1 << SPARE_BITS * i for i in reversed(range(limbs.length))))
    scale = constant(1 << SPARE_BITS)
    carried = CarriedLimbs(t, [ZERO])
    with t.count_down(limbs.length - 1):
        limb, weight = t.load(limbs, Index.LOW), t.load(weights, Index.LOW)
        (carry,) = carried.get()
        (low,) = t.multiply(MultiplyOp.LOW, [Product(limb, weight), Product(carry, ONE)])
        (scaled,) = t.multiply(MultiplyOp.LOW, [Product(weight, scale)])
        round_down = Product(ONE, constant(-(1 << RADIX_BITS - 1)))
        terms = [Product(limb, scaled), Product(carry, scale), round_down]
        (high,) = t.multiply(MultiplyOp.HIGH, terms)
        rest = [Product(low, ONE), Product(high, constant(-(1 << CHUNK_BITS)))]
        yield t.multiply(MultiplyOp.LOW, rest)[0]
        carried.set([high])


def store_chunks(t: Tracer, target: Cell, limbs: Cell) -> None:
    with each_chunk(t, limbs) as chunk:
        t.store(target, chunk, Index.LOW)


def require_canonical(t: Tracer, number: Cell, modulus: Cell) -> None:
    """Countermeasure RANGE_CHECK: the modulus is an array of limbs."""
    borrow = CarriedLimbs(t, [ZERO])
    with each_chunk(t, modulus) as limit:
        chunk = t.load(number, Index.LOW)
        t.require_at_least(chunk, ZERO, Status.FAULT)
        t.require_at_least(constant((1 << CHUNK_BITS) - 1), chunk, Status.FAULT)
        borrow.set([t.select(t.less(t.subtract(chunk, limit), borrow.get()[0]), ONE, ZERO)])
    t.require_at_least(borrow.get()[0], ONE, Status.FAULT)
