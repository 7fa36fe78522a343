"""The card's operations, from a request's operands to its results."""

from collections.abc import Callable

from gateware import contract
from gateware.compiler.graph import Cell, Procedure
from gateware.compiler.memory import Operation
from gateware.compiler.tracer import ZERO
from gateware.contract import BLIND, CHUNK_BYTES, Op, Status
from gateware.microcode.chunks import Integer
from gateware.microcode.elements import Element
from gateware.microcode.routines import Routines
from gateware.processor.bounds import of_width
from gateware.processor.isa import CHUNK_BITS, RESULT_ADDRESS


class Request:
    """An operation's operands and results, where the core's port puts and finds them."""

    def __init__(self, shared: Routines, op: Op) -> None:
        self._shared = shared
        operands, results = contract.OPERANDS[op], contract.RESULTS[op]
        self.operand = self._lay_out(f"{op.name} operand", operands, 1)
        self.result = self._lay_out(f"{op.name} result", results, RESULT_ADDRESS)
        used = 1 + len(cells_of(self.operand))
        self._padding = [
            Cell("padding", address=address, assumed=of_width(CHUNK_BITS))
            for address in range(used, contract.record_bytes(shared.curve, operands) // CHUNK_BYTES)
        ]

    def _lay_out(self, kind: str, names: tuple[str, ...], address: int) -> dict[str, Integer]:
        curve, numbers = self._shared.curve, {}
        for name in names:
            bits = {"x": curve.bits, "y": curve.bits, BLIND: CHUNK_BITS}.get(name, curve.order_bits)
            end = address + contract.operand_chunks(curve, name)
            numbers[name] = Integer(self._shared.t, f"{kind} {name}", bits, range(end - 1, 0, -1))
            address = end
        return numbers

    def accept(self) -> None:
        """Checks the record's form and its key, and copies operands to the shared cells."""
        shared, t = self._shared, self._shared.t
        for cell in self._padding:
            t.require_at_least(ZERO, t.load(cell), Status.BAD_RECORD)
        if digest := self.operand.get("digest"):
            digest.require_below(1 << digest.bits, Status.BAD_RECORD)
        if "key" in self.operand:
            self.require_scalar("key", Status.BAD_KEY)
        for name, place in (("x", shared.peer_x), ("y", shared.peer_y), (BLIND, shared.random)):
            if name in self.operand:
                place.store(self.operand[name].load())

    def require_scalar(self, name: str, failure: Status) -> None:
        self.operand[name].require_below(self._shared.curve.n, failure)
        self.operand[name].require_nonzero(failure)

    def runs(self, *stages: Procedure | Callable[[], None]) -> Operation:
        procedures = [s if isinstance(s, Procedure) else self._shared.procedure(s) for s in stages]
        return Operation(cells_of(self.operand) + self._padding, procedures, cells_of(self.result))


def cells_of(numbers: dict[str, Integer]) -> list[Cell]:
    return [cell for number in numbers.values() for cell in number.cells]


def keygen(shared: Routines) -> Operation:
    request = Request(shared, Op.KEYGEN)

    def accept() -> None:
        request.accept()
        shared.k.store(request.operand["key"].load())

    def release() -> None:
        request.result["x"].store(shared.x.load())
        request.result["y"].store(shared.y.load())

    return request.runs(
        accept, shared.take_blind, shared.multiply_generator, *shared.to_affine, release
    )


def ecdh(shared: Routines) -> Operation:
    request = Request(shared, Op.ECDH)

    def accept() -> None:
        request.accept()
        shared.k.store(request.operand["key"].load())

    def release() -> None:
        request.result["x"].store(shared.x.load())

    return request.runs(
        accept,
        shared.check_peer,
        shared.take_blind,
        *shared.multiply_peer,
        *shared.to_affine,
        release,
    )


def sign(shared: Routines) -> Operation:
    request = Request(shared, Op.SIGN)
    key, nonce, digest = (request.operand[name] for name in ("key", "nonce", "digest"))
    r, s = request.result["r"], request.result["s"]
    key_copy = Integer(shared.t, "key copy", key.bits)
    digest_copy = Integer(shared.t, "digest copy", digest.bits)
    mod_n = shared.in_scalars

    def accept() -> None:
        request.accept()
        request.require_scalar("nonce", Status.BAD_RANDOM)
        key_copy.store(key.load())
        digest_copy.store(digest.load())
        shared.k.store(nonce.load())
        shared.inverse.store(mod_n(nonce))

    def solve() -> None:
        r.store(mod_n(shared.x).to_chunks())
        s.store((shared.inverse.load() * (mod_n(digest) + mod_n(r) * mod_n(key))).to_chunks())
        r.require_nonzero(Status.BAD_RANDOM)
        s.require_nonzero(Status.BAD_RANDOM)

    def check() -> None:
        """One wrong signature can give the key away, so nothing here is shared with `solve`.

        The nonce is the one whose digits made the point, and r is that point's x.
        """
        k = Element.from_chunks(shared.scalars, shared.comb_scalar.load())
        x = mod_n(shared.x)
        residue = mod_n(s) * k - mod_n(digest_copy) - x * mod_n(key_copy)
        shared.scalars.require_zero(residue.limbs, Status.FAULT)
        shared.scalars.require_zero((x - mod_n(r)).limbs, Status.FAULT)

    return request.runs(
        accept,
        shared.take_blind,
        shared.invert_scalar,
        shared.multiply_generator,
        *shared.to_affine,
        solve,
        check,
    )


def verify(shared: Routines) -> Operation:
    request = Request(shared, Op.VERIFY)
    r, s, digest = (request.operand[name] for name in ("r", "s", "digest"))
    curve, field, t = shared.curve, shared.field, shared.t
    mod_n = shared.in_scalars

    def check_ranges() -> None:
        request.require_scalar("r", Status.BAD_SIGNATURE)
        request.require_scalar("s", Status.BAD_SIGNATURE)
        shared.inverse.store(mod_n(s))

    def take_scalar(number: Integer) -> None:
        shared.k.store((mod_n(number) * shared.inverse.load()).to_chunks())
        shared.blind.store(Element.constant(field, 1))  # nothing here is secret

    def peer_scalar() -> None:
        take_scalar(r)

    def generator_scalar() -> None:
        shared.addend.store(shared.point.load())
        take_scalar(digest)

    def compare() -> None:
        """x/z must be r, or r + n where that is still below p. No inversion is needed for that."""
        x, _, z = shared.point.load()
        field.require_nonzero(z.limbs, Status.BAD_SIGNATURE)
        first = shared.in_field(r)
        has_second = t.less(ZERO, r.below(curve.p - curve.n))
        second = (first + Element.constant(field, curve.n)).select(has_second, first)
        field.require_zero(((x - first * z) * (x - second * z)).limbs, Status.BAD_SIGNATURE)

    return request.runs(
        request.accept,
        shared.check_peer,
        check_ranges,
        shared.invert_scalar,
        peer_scalar,
        *shared.multiply_peer,
        generator_scalar,
        shared.multiply_generator,
        shared.add,
        compare,
    )


OPERATIONS = {Op.SIGN: sign, Op.VERIFY: verify, Op.KEYGEN: keygen, Op.ECDH: ecdh}
