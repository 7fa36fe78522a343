"""RFC 8017's private operation by the Chinese remainder theorem, as a program for the machine.

A product of two numbers in Montgomery's form is in that form. With one plain factor it is plain.
"""

from gateware.compiler.graph import Call, Cell, Procedure, Subroutine
from gateware.compiler.memory import Operation
from gateware.contract import Op, Status
from gateware.contract.rsa import KEY_NUMBERS, PUBLIC_EXPONENT
from gateware.isa import CHUNK_BITS, RADIX_BITS
from gateware.microcode.request import Request
from gateware.microcode.rsa import records
from gateware.microcode.rsa.limbs import StoredLimbs
from gateware.microcode.rsa.machine import Machine
from gateware.microcode.rsa.modulus import SEED_BITS

Code = list[Procedure | Call]

A, B, C, R_SQUARED = range(4)  # slots
PUBLIC_SQUARINGS = PUBLIC_EXPONENT.bit_length() - 1  # raise a number to e - 1


def find_r_squared(m: Machine) -> Code:
    """That is R in Montgomery's form, and so a power of the seed. Uses B."""
    code: Code = [m.set_seed(B), m.copy(R_SQUARED, B)]
    for bit in f"{RADIX_BITS * m.length // SEED_BITS:b}"[1:]:
        code += [m.square(R_SQUARED)] + [m.multiply(R_SQUARED, B)] * int(bit)
    return code


def reduce(m: Machine, number: Cell) -> Code:
    """C = a number of twice the prime's length, plain. Uses B."""
    return [
        m.set(B, -(1 << CHUNK_BITS * m.length)),
        m.multiply(B, R_SQUARED),
        *m.read(C, number),
        m.multiply(B, C),
        *m.read(C, number, offset=m.length),
        m.subtract(C, B),
    ]


def exponentiate(m: Machine, c: Cell, d: Cell) -> Code:
    """A = c^d, plain.

    Countermeasure BASE_BLINDING: with u = c * r^(e - 1) and x = u * r, c^d is x^(d - 1) * u.
    """
    u = StoredLimbs(m.t, "u", m.length)
    return [
        *reduce(m, c),
        m.set_random(A),
        m.copy(B, A),
        m.square(B, PUBLIC_SQUARINGS),
        m.multiply(B, C),
        m.save(u, B),
        m.multiply(B, R_SQUARED),
        m.multiply(B, A),
        m.set(A, 1),
        m.multiply(A, R_SQUARED),
        *m.power(d),
        m.restore(A, u),
        m.multiply(A, m.accumulator),
    ]


def verify(m: Machine, output: Cell, c: Cell) -> Code:
    """Countermeasure PUBLIC_EXPONENT_CHECK: the result's own chunks, to the e, must be c."""
    return [
        *reduce(m, output),
        m.copy(A, C),
        m.multiply(A, R_SQUARED),
        m.square(A, PUBLIC_SQUARINGS),
        m.multiply(A, C),
        *reduce(m, c),
        m.subtract(A, C),
        m.set(B, 1),
        m.multiply(A, B),
        m.require_zero(A),
    ]


def sign(m: Machine) -> Operation:
    t, request = m.t, Request(m, Op.SIGN)
    p, q, dp, dq, q_inverse = (request.arrays[name] for name in KEY_NUMBERS)
    sent, output = request.arrays["input"], request.arrays["output"]
    c = Cell("c", sent.length, assumed=sent.assumed)  # the input lies where other things must go
    modulo_q = StoredLimbs(t, "output mod q", m.length)
    r_squared = Subroutine(find_r_squared(m))
    raise_to_dq, check = Subroutine(exponentiate(m, c, dq)), Subroutine(verify(m, output, c))

    def accept() -> None:
        request.accept()
        for prime in (p, q):
            records.require_odd_and_full(t, prime, Status.BAD_KEY)
        m.random.require_nonzero(Status.BAD_RANDOM)
        records.copy(t, c, sent, checked=True)

    def modulo(prime: Cell) -> list[Procedure | Call | Subroutine]:
        return [*m.read(A, prime), m.set_modulus(A), r_squared]

    powers = [
        *modulo(q),
        raise_to_dq,
        m.make_positive(A),
        m.traced(records.copy, t, dq, dp),
        m.save(modulo_q, A),
        *modulo(p),
        raise_to_dq,
    ]
    garner = [
        r_squared,
        m.restore(m.accumulator, modulo_q),
        m.subtract(A, m.accumulator),
        *m.read(B, q_inverse),
        m.multiply(B, R_SQUARED),
        m.multiply(A, B),
        m.make_positive(A),
        *m.read(B, q),
        m.multiply_wide(A, B),
        m.traced(records.store_chunks, t, output, m.wide),
    ]
    checks = [
        *m.read(A, p),
        *m.read(B, q),
        m.set(m.accumulator, 0),
        m.multiply_wide(A, B),
        m.traced(records.require_canonical, t, output, m.wide),
        *modulo(p),
        check,
        *modulo(q),
        check,
    ]
    return request.operation(accept, *powers, *garner, *checks, resident=m.slots.cells)


OPERATIONS = {Op.SIGN: sign}
