"""Inversion by Bernstein and Yang's divsteps. A unit finds each matrix, and products apply it."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from gateware.compiler.graph import Bank, Product, Word
from gateware.compiler.tracer import ZERO, Tracer, constant
from gateware.contract import Status
from gateware.isa import MAX_SHIFT, RADIX_BITS, MultiplyOp, bounds
from gateware.isa.divsteps import DIVSTEPS, ENTRY_SHIFT
from gateware.microcode.chunks import ONE
from gateware.microcode.elements import Element, Stored
from gateware.microcode.fields import Field, Limbs, MontgomeryField

Columns = list[list[Product]]
State = list[Limbs]  # delta, f, g, d and e


def jumps_for(modulus: int) -> int:
    """Enough for 0 <= g <= f <= 2^b, by the bound that Harrison proved in HOL Light."""
    steps = -(-(9437 * modulus.bit_length() + 1) // 4096)
    return -(-steps // DIVSTEPS)


def columns_of(row: Sequence[Word], first: Limbs, second: Limbs, shift: int = 0) -> Columns:
    """A row of the matrix times a vector."""
    limbs = zip(first, second, strict=True)
    return [[Product(row[0], a, shift), Product(row[1], b, shift)] for a, b in limbs]


def exact_quotient(t: Tracer, columns: Columns, limit: int) -> Limbs:
    """The next f or g. A divstep never makes the larger of the two larger."""
    limbs = t.multiply(MultiplyOp.HIGH, columns[0])
    if len(columns) > 1:
        limbs = t.multiply(MultiplyOp.SPLIT, [*columns[1], Product(limbs[0], ONE)])
    t.assume(limbs[-1], bounds.around_zero((limit >> RADIX_BITS * (len(limbs) - 1)) + 1))
    return tuple(limbs)


def reduction_for(field: Field, radix: MontgomeryField) -> tuple[Callable[[Columns], Limbs], int]:
    """The cheapest reduction of a row's products, and what it divides them by."""
    if field.reduces_any_product:
        return field.reduce, 1
    return radix.divide_by_radix, 1 << RADIX_BITS


def unrolled(jump: Callable[[State], State], times: int, state: State) -> State:
    """The compiler drops what the first jump and the last do not need."""
    for _ in range(times):
        state = jump(state)
    return state


def looped(t: Tracer, jump: Callable[[State], State], times: int, state: State) -> State:
    """The shorter way, which leaves only those two jumps outside a loop.

    Both rows of a matrix read a whole vector, so the next vector is made aside and then copied.
    """
    registers = [[t.loop_register() for _ in limbs] for limbs in state]

    def carry(state: State) -> None:
        for register, word in zip(chain(*registers), chain(*state), strict=True):
            t.assign(register, word if word.bank == Bank.ADD else t.copy(word))

    def carried() -> State:
        return [tuple(map(t.read, limbs)) for limbs in registers]

    t.barrier()  # so that all moduli share the instructions of these two as well
    carry(jump(state))
    with t.repeat(times - 2):
        carry(jump(carried()))
    state = jump(carried())
    t.barrier()
    return state


def inverse_of(value: Element) -> Element:
    """Throughout, f = d * value and g = e * value, but for a factor that each jump multiplies."""
    field, modulus = value.field, value.field.modulus
    t, radix, jumps = field.t, MontgomeryField(field.t, modulus), jumps_for(modulus)
    reduce, divisor = reduction_for(field, radix)
    growth = (1 << DIVSTEPS + ENTRY_SHIFT) * pow(divisor, -1, modulus)
    first_e = pow(growth, -jumps, modulus) * (field.scale if field.has_radix_limbs else 1) % modulus

    def jump(state: State) -> State:
        (delta,), f, g, d, e = state
        delta, *matrix = t.divsteps(delta, g[0], f[0])
        rows = matrix[:2], matrix[2:]
        f, g = [exact_quotient(t, columns_of(row, f, g, MAX_SHIFT), modulus) for row in rows]
        return [(delta,), f, g, *(reduce(columns_of(row, d, e)) for row in rows)]

    f, d, e = (tuple(map(constant, radix.split(number))) for number in (modulus, 0, first_e))
    iterate = unrolled if field.limb_count == 1 else partial(looped, t)
    _, f, _, d, _ = iterate(jump, jumps, [(ZERO,), f, field.least_residue(value.limbs), d, e])

    negative = t.less(f[0], ZERO)  # f is now 1 or -1
    limbs = tuple(t.select(negative, t.subtract(ZERO, word), word) for word in d)
    return Element(field, limbs if field.has_radix_limbs else field.combine(limbs, RADIX_BITS))


def invert(place: Stored) -> None:
    """In place. Countermeasure INVERSE_CHECK: a number times its inverse must be 1.

    So 0 is a fault too. Where an operand can lead to it, refuse that operand first.
    """
    inverse = inverse_of(place.load())
    residue = inverse * place.load() - inverse.constant(1)
    place.field.require_zero(residue.limbs, Status.FAULT)
    place.store(inverse)
