"""ECDSA and ECDH on a Weierstrass curve, from a request's operands to its results."""

from dataclasses import dataclass

from gateware.compiler.graph import Procedure, Product
from gateware.compiler.memory import Operation
from gateware.compiler.tracer import ZERO, constant
from gateware.contract import Op, Status
from gateware.isa import CHUNK_BITS, RADIX_BITS, MultiplyOp
from gateware.microcode.chunks import ONE, Integer
from gateware.microcode.elements import Element, Stored
from gateware.microcode.key_table import TableComb, TableMaker
from gateware.microcode.request import Request, Stage
from gateware.microcode.routines import Routines
from gateware.microcode.scalars import HalvedScalar, Recoded


def accept_operands(shared: Routines, request: Request) -> None:
    """Checks the record's form and its key, and copies operands to the shared cells."""
    request.accept()
    if digest := request.operand.get("digest"):
        digest.require_below(1 << digest.bits, Status.BAD_RECORD)
    if "key" in request.operand:
        request.require_scalar("key", shared.curve.n, Status.BAD_KEY)
    if "x" in request.operand:
        shared.peer_x.store(request.operand["x"].load())
        shared.peer_y.store(request.operand["y"].load())


def multiply_by_key(
    shared: Routines, op: Op, scalar: Recoded, *multiplication: Procedure
) -> Operation:
    """Releases those coordinates of the multiple that the operation has as results."""
    request = Request(shared, op)
    coordinates = {"x": shared.x, "y": shared.y}

    def accept() -> None:
        accept_operands(shared, request)
        shared.k.store(request.operand["key"].load())

    def release() -> None:
        """Countermeasure KEY_CHECK: a corrupted scalar still gives a point of the curve."""
        used = Element.from_chunks(shared.scalars, scalar.load())
        difference = used - shared.in_scalars(request.operand["key"])
        shared.scalars.require_zero(difference.limbs, Status.FAULT)
        for name, result in request.result.items():
            result.store(coordinates[name].load())
            result.require_equal(coordinates[name])

    return request.operation(accept, *multiplication, *shared.to_affine, release)


def keygen(shared: Routines) -> Operation:
    return multiply_by_key(
        shared, Op.KEYGEN, shared.comb_scalar, shared.take_blind, shared.multiply_generator
    )


def ecdh(shared: Routines) -> Operation:
    stages = shared.check_peer, shared.take_blind, *shared.multiply_peer
    return multiply_by_key(shared, Op.ECDH, shared.window_scalar, *stages)


def mask_from(shared: Routines, random: Integer) -> Element:
    """Countermeasure INVERSION_MASKING: the divstep units see the nonce times a random number.

    That number is positive and below n, so that it never costs a request.
    """
    t, bits = shared.t, min(shared.curve.order_bits - 2, CHUNK_BITS)
    scaled = Product(random.load()[0], constant(1 << RADIX_BITS - CHUNK_BITS + bits))
    word = t.add(t.multiply(MultiplyOp.HIGH, [scaled])[0], ONE)
    return Element(shared.scalars, (word, *[ZERO] * (shared.scalars.limb_count - 1)))


def sign(shared: Routines) -> Operation:
    request = Request(shared, Op.SIGN)
    key, nonce, digest = (request.operand[name] for name in ("key", "nonce", "digest"))
    r, s = request.result["r"], request.result["s"]
    key_copy = Integer(shared.t, "key copy", key.bits)
    digest_copy = Integer(shared.t, "digest copy", digest.bits)
    mask = Stored(shared.scalars, "mask")
    mod_n = shared.in_scalars

    def accept() -> None:
        accept_operands(shared, request)
        request.require_scalar("nonce", shared.curve.n, Status.BAD_RANDOM)
        key_copy.store(key.load())
        digest_copy.store(digest.load())
        shared.k.store(nonce.load())
        factor = mask_from(shared, request.operand["blind"])
        mask.store(factor)
        shared.inverse.store(mod_n(nonce) * factor)

    def solve() -> None:
        r.store(mod_n(shared.x).to_chunks())
        numerator = (mod_n(digest) + mod_n(r) * mod_n(key)) * mask.load()
        s.store((shared.inverse.load() * numerator).to_chunks())
        r.require_nonzero(Status.BAD_RANDOM)
        s.require_nonzero(Status.BAD_RANDOM)

    def check() -> None:
        """Countermeasure SIGNATURE_CHECK: one wrong signature can give the key away.

        Nothing here is shared with `solve`. The nonce is the one that the comb's digits added
        up to, and r is that point's x.
        """
        k = Element.from_chunks(shared.scalars, shared.comb_scalar.load())
        x = mod_n(shared.x)
        residue = mod_n(s) * k - mod_n(digest_copy) - x * mod_n(key_copy)
        shared.scalars.require_zero(residue.limbs, Status.FAULT)
        shared.scalars.require_zero((x - mod_n(r)).limbs, Status.FAULT)
        for result in (r, s):
            result.require_canonical(shared.curve.n)

    return request.operation(
        accept,
        shared.take_blind,
        shared.invert_scalar,
        shared.multiply_generator,
        *shared.to_affine,
        solve,
        check,
    )


@dataclass(frozen=True)
class Verification:
    """The stages on either side of u2*Q, which `multiply` leaves in `point`, with u2 in `k`."""

    shared: Routines
    request: Request
    key_scalar: Recoded | HalvedScalar  # u2, as `multiply` recodes it

    def stages(self, *multiply: Stage) -> list[Stage]:
        shared = self.shared
        before = self.check_ranges, shared.invert_scalar, self.peer_scalar
        generator = self.generator_scalar, shared.multiply_generator, self.check_generator_scalar
        return [*before, *multiply, self.check_peer_scalar, *generator, shared.add, self.compare]

    def check_ranges(self) -> None:
        self.request.require_scalar("r", self.shared.curve.n, Status.BAD_SIGNATURE)
        self.request.require_scalar("s", self.shared.curve.n, Status.BAD_SIGNATURE)
        self.shared.inverse.store(self.shared.in_scalars(self.request.operand["s"]))

    def _take_scalar(self, name: str) -> None:
        shared = self.shared
        scalar = shared.in_scalars(self.request.operand[name]) * shared.inverse.load()
        shared.k.store(scalar.to_chunks())
        shared.blind.store(Element.of(shared.field, 1))  # nothing here is secret

    def peer_scalar(self) -> None:
        self._take_scalar("r")

    def generator_scalar(self) -> None:
        self.shared.addend.store(self.shared.point.load())
        self._take_scalar("digest")

    def _check_scalar(self, recoded: Recoded | HalvedScalar, name: str) -> None:
        """Countermeasure QUOTIENT_CHECK: if a fault made either scalar known, anyone could sign."""
        shared, operand = self.shared, self.request.operand
        used = Element.from_chunks(shared.scalars, recoded.load())
        residue = used * shared.in_scalars(operand["s"]) - shared.in_scalars(operand[name])
        shared.scalars.require_zero(residue.limbs, Status.FAULT)

    def check_peer_scalar(self) -> None:
        self._check_scalar(self.key_scalar, "r")

    def check_generator_scalar(self) -> None:
        self._check_scalar(self.shared.comb_scalar, "digest")

    def compare(self) -> None:
        """x/z must be r, or r + n where that is still below p. No inversion is needed for that."""
        shared, r = self.shared, self.request.operand["r"]
        curve, field, t = shared.curve, shared.field, shared.t
        x, _, z = shared.point.load()
        field.require_nonzero(z.limbs, Status.BAD_SIGNATURE)
        first = shared.in_field(r, shared.x_factor)
        if curve.n < curve.p:
            has_second = t.less(ZERO, r.below(curve.p - curve.n))
            second = (first + first.constant(curve.n * shared.x_factor)).select(has_second, first)
        else:
            r.require_below(curve.p, Status.BAD_SIGNATURE)
            second = first
        residue = (x - first * z) * (x - second * z)
        # Countermeasure REDUNDANT_COMPARISON: or one flipped sign could pass a forgery.
        for _ in range(2):
            field.require_zero(residue.limbs, Status.BAD_SIGNATURE)


def verify(shared: Routines) -> Operation:
    request = Request(shared, Op.VERIFY)

    def accept() -> None:
        accept_operands(shared, request)

    stages = Verification(shared, request, shared.window_scalar).stages(*shared.multiply_peer)
    return request.operation(accept, shared.check_peer, *stages)


def key_table(shared: Routines) -> Operation:
    request = Request(shared, Op.KEY_TABLE, TableMaker.PARTS)

    def accept() -> None:
        accept_operands(shared, request)

    return request.operation(accept, shared.check_peer, *TableMaker(shared, request.table).stages())


def verify_by_table(shared: Routines) -> Operation:
    request = Request(shared, Op.VERIFY_BY_TABLE, TableComb.PARTS)
    comb = TableComb(shared, request.table)

    def accept() -> None:
        accept_operands(shared, request)
        comb.check_entries()

    stages = Verification(shared, request, comb.scalar).stages(comb.multiply, shared.add)
    return request.operation(accept, *stages)


OPERATIONS = {
    Op.SIGN: sign,
    Op.VERIFY: verify,
    Op.KEYGEN: keygen,
    Op.ECDH: ecdh,
    Op.KEY_TABLE: key_table,
    Op.VERIFY_BY_TABLE: verify_by_table,
}
