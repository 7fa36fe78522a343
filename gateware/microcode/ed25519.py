"""The arithmetic of RFC 8032, from a request's operands to its results. Others do the hashing."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from gateware.compiler.graph import Procedure, Word
from gateware.compiler.memory import Operation
from gateware.compiler.tracer import ZERO, Tracer, constant
from gateware.contract import Op, Size, Status
from gateware.contract.curves import Edwards
from gateware.isa import SCALAR_ADDRESS
from gateware.microcode import comb, edwards, edwards_window
from gateware.microcode.chunks import Integer, require_same
from gateware.microcode.edwards import Addend, Extended
from gateware.microcode.edwards_encoding import decode, sign_of
from gateware.microcode.elements import Element, Stored
from gateware.microcode.fields import MontgomeryField
from gateware.microcode.precomputation import edwards_model
from gateware.microcode.request import Request, Stage
from gateware.microcode.routines import FieldRoutines, StoredPoint
from gateware.microcode.scalars import OneWordScalar


class Routines(FieldRoutines):
    """`multiply_generator` makes point = k * G, and `encode` makes `encoded` of it."""

    curve: Edwards

    def __init__(self, t: Tracer, curve: Edwards) -> None:
        super().__init__(t, curve)
        self.model = edwards_model(curve)
        self.scalars = MontgomeryField(t, curve.n)
        self.encoded = Integer(t, "encoded", curve.operand_bits(Size.COORDINATE))
        self._k = Integer(t, "k", curve.operand_bits(Size.WIDE_SCALAR))
        self._x = Integer(t, "x", curve.bits)
        self._scalar = OneWordScalar(t, curve.n)

        self.multiply_generator = self._procedures(self._recode, self._comb, self._check_scalar)
        self.encode = [self.invert_z, *self._procedures(self._encode, self._check_encoding)]

    def _procedures(self, *bodies: Callable[[], None]) -> list[Procedure]:
        return [self.procedure(body) for body in bodies]

    def in_scalars(self, number: Integer) -> Element:
        return Element.from_chunks(self.scalars, number.load())

    def require_congruent(self, used: Sequence[Word], wide: Integer) -> None:
        """Countermeasure KEY_CHECK: a scalar that was reduced wrongly still gives a point."""
        difference = Element.from_chunks(self.scalars, used) - self.in_scalars(wide)
        self.scalars.require_zero(difference.limbs, Status.FAULT)

    def set_k(self, number: Integer) -> None:
        """Countermeasure COPY_CHECK. A short number is extended with zeros."""
        self._k.store([*number.load(), ZERO][: len(self._k.cells)])
        for word, expected in zip_longest(self._k.load(), number.load(), fillvalue=ZERO):
            require_same(self.t, word, expected)

    def release(self, result: Integer) -> None:
        result.store(self.encoded.load())
        result.require_equal(self.encoded)

    def _recode(self) -> None:
        self._scalar.store(self.in_scalars(self._k).to_chunks())

    def _comb(self) -> None:
        group = edwards.EdwardsComb(self.model, self.blind.load())
        self.point.store(comb.multiply(group, self._scalar))

    def _check_scalar(self) -> None:
        self.require_congruent(self._scalar.load(), self._k)

    def _encode(self) -> None:
        """The point's z is inverted already."""
        *axes, inverse = self.point.load()
        (x,), (y,) = ((axis * inverse).to_chunks() for axis in axes)
        self._x.store([x])
        self.encoded.store([self.t.add(y, sign_of(self.t, self.model, x))])

    def _check_encoding(self) -> None:
        """Countermeasure OUTPUT_VALIDATION: a wrong sign bit puts y out of range."""
        t, (x,), (encoded,) = self.t, self._x.load(), self.encoded.load()
        y = t.subtract(encoded, sign_of(t, self.model, x))
        for axis in (x, y):
            t.require_at_least(axis, ZERO, Status.FAULT)
            t.require_at_least(constant(self.curve.p - 1), axis, Status.FAULT)
        point = Element(self.field, (x,)), Element(self.field, (y,))
        self.field.require_zero(edwards.curve_residue(self.model, *point).limbs, Status.FAULT)


def encoded_multiple(shared: Routines, scalar: Integer, result: Integer) -> list[Stage]:
    return [
        lambda: shared.set_k(scalar),
        *shared.multiply_generator,
        *shared.encode,
        lambda: shared.release(result),
    ]


def keygen(shared: Routines) -> Operation:
    request = Request(shared, Op.KEYGEN)
    public_key = encoded_multiple(shared, request.operand["key"], request.result["point"])
    return request.operation(request.accept, shared.take_blind, *public_key)


def sign(shared: Routines) -> Operation:
    request = Request(shared, Op.SIGN)
    public_key = encoded_multiple(shared, request.operand["key"], request.result["point"])
    commitment = encoded_multiple(shared, request.operand["nonce"], request.result["r"])
    return request.operation(request.accept, shared.take_blind, *public_key, *commitment)


def respond(shared: Routines) -> Operation:
    request = Request(shared, Op.RESPOND)
    r, s = request.result["r"], request.result["s"]

    def response() -> Element:
        nonce, digest, key = (
            shared.in_scalars(request.operand[name]) for name in ("nonce", "digest", "key")
        )
        return nonce + digest * key

    def solve() -> None:
        request.accept()
        r.store(request.operand["r"].load())
        s.store(response().to_chunks())

    def check() -> None:
        """Countermeasure SIGNATURE_CHECK: a wrong s and the right one give the key away."""
        shared.scalars.require_zero((shared.in_scalars(s) - response()).limbs, Status.FAULT)
        s.require_canonical(shared.curve.n)
        r.require_equal(request.operand["r"])

    return request.operation(solve, check)


def verify(shared: Routines) -> Operation:
    """OpenSSL's rule: s is below n, and s*G - digest*A has the encoding r. There is no cofactor."""
    request = Request(shared, Op.VERIFY)
    t, curve, field, model = shared.t, shared.curve, shared.field, shared.model
    r, s, digest = (request.operand[name] for name in ("r", "s", "digest"))
    challenge = Integer(t, "challenge", curve.order_bits, [SCALAR_ADDRESS])
    base_x, base_y = Stored(field, "base.x"), Stored(field, "base.y")
    addend = StoredPoint(field, "addend")

    def accept() -> None:
        request.accept()
        s.require_below(curve.n, Status.BAD_SIGNATURE)
        challenge.store(shared.in_scalars(digest).to_chunks())

    def negate_key() -> None:
        x, y = decode(field, model, *request.operand["point"].load())
        base_x.store(x.constant(0) - x)
        base_y.store(y)

    def multiply_key() -> None:
        addend.store(edwards_window.multiply(model, base_x, base_y, challenge)[:3])

    def check_challenge() -> None:
        """Were a fault to clear it, the key would drop out, and anyone could sign."""
        shared.require_congruent(challenge.load(), digest)
        challenge.require_canonical(curve.n)

    def take_s() -> None:
        shared.set_k(s)
        shared.blind.store(Element.of(field, 1))  # nothing here is secret

    def add() -> None:
        first, second = (Extended.of(*point.load()) for point in (shared.point, addend))
        shared.point.store(edwards.add(first, Addend.of(model, second))[:3])

    def compare() -> None:
        """Countermeasure REDUNDANT_COMPARISON: from loads of its own each time, and s again."""
        s.require_below(curve.n, Status.BAD_SIGNATURE)
        for _ in range(2):
            r.require_equal(shared.encoded, Status.BAD_SIGNATURE)

    key_multiple = negate_key, multiply_key, check_challenge
    generator_multiple: list[Stage] = [take_s, *shared.multiply_generator]
    return request.operation(
        accept, *key_multiple, *generator_multiple, add, *shared.encode, compare
    )


OPERATIONS = {Op.SIGN: sign, Op.VERIFY: verify, Op.KEYGEN: keygen, Op.RESPOND: respond}
