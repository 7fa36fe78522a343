"""Key generation and agreement of RFC 7748, from a request's operands to its results."""

from gateware.compiler.graph import Product, Word
from gateware.compiler.memory import Operation
from gateware.compiler.tracer import ZERO, Tracer, constant
from gateware.contract import Op, Status
from gateware.contract.curves import Montgomery
from gateware.isa import CHUNK_BITS, RADIX_BITS, SCALAR_ADDRESS, MultiplyOp
from gateware.microcode import comb, edwards, ladder
from gateware.microcode.chunks import ONE, Integer, require_same
from gateware.microcode.elements import Element, Stored
from gateware.microcode.precomputation import edwards_model
from gateware.microcode.request import Request
from gateware.microcode.routines import FieldRoutines, StoredPoint
from gateware.microcode.scalars import OneWordScalar


class Routines(FieldRoutines):
    """The result is point.x / point.z."""

    curve: Montgomery

    def __init__(self, t: Tracer, curve: Montgomery) -> None:
        super().__init__(t, curve)
        self.u = Integer(t, "u", CHUNK_BITS)
        self.to_affine = self.invert_z, self.procedure(self._divide_by_z)

    def _divide_by_z(self) -> None:
        self.u.store((self.point.x.load() * self.point.z.load()).to_chunks())

    def low_bits(self, number: Integer, bits: int) -> Word:
        t, (word,) = self.t, number.load()
        for weight in (constant(1 << bit) for bit in reversed(range(bits, CHUNK_BITS))):
            word = t.select(t.less(word, weight), word, t.subtract(word, weight))
        return word

    def clamped(self, key: Integer) -> Word:
        """A multiple of the cofactor, with its top bit set."""
        t, top, cofactor = self.t, self.curve.bits - 1, self.curve.cofactor
        scaled = Product(self.low_bits(key, top), constant((1 << RADIX_BITS) // cofactor))
        round_down = Product(ONE, constant(-(1 << RADIX_BITS - 1)))
        (quotient,) = t.multiply(MultiplyOp.HIGH, [scaled, round_down])
        whole = [Product(quotient, constant(cofactor)), Product(ONE, constant(1 << top))]
        return t.multiply(MultiplyOp.LOW, whole)[0]

    def release(self, result: Integer) -> Element:
        """Copies u, and returns the copy for the operation to check."""
        result.store(self.u.load())
        result.require_canonical(self.curve.p)
        result.require_nonzero(Status.FAULT)
        return self.in_field(result)


def keygen(shared: Routines) -> Operation:
    request = Request(shared, Op.KEYGEN)
    t, curve, field, key = shared.t, shared.curve, shared.field, request.operand["key"]
    scalar, multiple = OneWordScalar(t, curve.n), StoredPoint(field, "multiple")
    model = edwards_model(curve)

    def accept() -> None:
        request.accept()
        scalar.store([shared.clamped(key)])

    def multiply() -> None:
        x, y, z = comb.multiply(edwards.EdwardsComb(model, shared.blind.load()), scalar)
        multiple.store((x, y, z))
        shared.point.x.store(z + y)
        shared.point.z.store(z - y)

    def check() -> None:
        """The countermeasures OUTPUT_VALIDATION and KEY_CHECK. An even key had n taken off."""
        u, (x, y, z) = shared.release(request.result["x"]), multiple.load()
        field.require_zero(edwards.curve_residue(model, x, y, z).limbs, Status.FAULT)
        field.require_zero((u * (z - y) - (z + y)).limbs, Status.FAULT)
        require_same(t, t.add(scalar.load()[0], constant(curve.n)), shared.clamped(key))
        request.result["y"].store([ZERO])
        require_same(t, request.result["y"].load()[0], ZERO)

    return request.operation(accept, shared.take_blind, multiply, *shared.to_affine, check)


def ecdh(shared: Routines) -> Operation:
    request = Request(shared, Op.ECDH)
    t, curve, field, key = shared.t, shared.curve, shared.field, request.operand["key"]
    scalar = Integer(t, "scalar", curve.bits, [SCALAR_ADDRESS])
    next_x, next_z = Stored(field, "next.x"), Stored(field, "next.z")

    def peer() -> Element:
        return Element.from_chunks(field, [shared.low_bits(request.operand["x"], curve.bits)])

    def accept() -> None:
        request.accept()
        request.operand["y"].require_below(1, Status.BAD_RECORD)
        scalar.store([shared.clamped(key)])

    def multiply() -> None:
        """A point of small order gives infinity, which is no secret and so no result."""
        pair = ladder.multiply(curve, scalar, peer(), shared.blind.load())
        for place, axis in zip((shared.point.x, shared.point.z, next_x, next_z), pair, strict=True):
            place.store(axis)
        field.require_nonzero(pair[1].limbs, Status.BAD_POINT)

    def check() -> None:
        """Countermeasure LADDER_INVARIANT: the ladder's two points must differ by the peer's.

        Any u lies on the curve or on its twist, so the secret alone shows no fault.
        """
        secret = shared.release(request.result["x"])
        residue = ladder.invariant_residue(curve, peer(), secret, next_x.load(), next_z.load())
        field.require_zero(residue.limbs, Status.FAULT)
        require_same(t, scalar.load()[0], shared.clamped(key))

    return request.operation(accept, shared.take_blind, multiply, *shared.to_affine, check)


OPERATIONS = {Op.KEYGEN: keygen, Op.ECDH: ecdh}
