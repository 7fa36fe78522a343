"""The procedures that a curve's operations share, and the memory through which they talk."""

from collections.abc import Callable, Sequence
from functools import partial

from gateware.compiler.graph import Procedure
from gateware.compiler.tracer import Tracer
from gateware.contract import Algorithm, Status
from gateware.contract.curves import P256, P384, Curve, Weierstrass
from gateware.isa import CHUNK_BITS
from gateware.microcode import comb, formulas, precomputation, scalars, window
from gateware.microcode.chunks import Integer
from gateware.microcode.elements import Element, Stored
from gateware.microcode.fields import Field, MontgomeryField, field_of
from gateware.microcode.formulas import Affine, Projective
from gateware.microcode.generator import WeierstrassComb, comb_of
from gateware.microcode.inversion import invert


class StoredPoint:
    def __init__(self, field: Field, name: str) -> None:
        self.x, self.y, self.z = (Stored(field, f"{name}.{axis}") for axis in "xyz")

    def load(self) -> Projective:
        return Projective(self.x.load(), self.y.load(), self.z.load())

    def store(self, point: Sequence[Element]) -> None:
        for place, axis in zip((self.x, self.y, self.z), point, strict=True):
            place.store(axis)


class AlgorithmRoutines:
    """What algorithms of every family have."""

    compact = False  # whether the linker may spend a few cycles to save room

    def __init__(self, t: Tracer, algorithm: Algorithm, contexts: int) -> None:
        self.t = t
        self.algorithm = algorithm
        self.contexts = contexts  # of a request
        self.random = Integer(t, "random", CHUNK_BITS)

    def procedure(self, body: Callable[[], None], name: str = "") -> Procedure:
        with self.t.procedure(name or body.__qualname__) as procedure:
            body()
        return procedure


class FieldRoutines(AlgorithmRoutines):
    """What curves of every form have."""

    def __init__(self, t: Tracer, curve: Curve) -> None:
        self.curve = curve
        self.field = field_of(t, curve.p)
        super().__init__(t, curve, contexts=self.field.limb_count)
        self.blind = Stored(self.field, "blind")
        self.point = StoredPoint(self.field, "point")
        self.take_blind = self.procedure(self._take_blind)
        self.invert_z = self.procedure(partial(invert, self.point.z), "invert_z")

    def in_field(self, number: Integer, factor: int = 1) -> Element:
        return Element.from_chunks(self.field, number.load(), factor)

    def _take_blind(self) -> None:
        """Countermeasure COORDINATE_BLINDING: projective coordinates start from a random z."""
        blind = self.in_field(self.random)
        self.field.require_nonzero(blind.limbs, Status.BAD_RANDOM)
        self.blind.store(blind)


class Routines(FieldRoutines):
    """Points in the field lie on `model`; as integers they lie on the curve itself."""

    def __init__(self, t: Tracer, curve: Weierstrass) -> None:
        super().__init__(t, curve)
        self.compact = curve != P256
        self.model, u = precomputation.isomorphic_model(curve)
        self.x_factor, self.y_factor = u**2, u**3
        self.scalars = MontgomeryField(t, curve.n, inline=curve == P384)  # 1.5% of a signature

        self.k = Integer(t, "k", curve.order_bits)
        self.inverse = Stored(self.scalars, "inverse")
        self.peer_x, self.peer_y = (Integer(t, f"peer {axis}", curve.bits) for axis in "xy")
        self.x, self.y = Integer(t, "x", curve.bits), Integer(t, "y", curve.bits)
        self.addend = StoredPoint(self.field, "addend")
        self.comb_scalar = scalars.recoded(t, curve.n, comb_of(curve).length)
        self.window_scalar = scalars.Scalar(t, curve.n, window.window_length(curve))

        self.check_peer = self.procedure(self._check_peer)
        self.multiply_generator = self.procedure(self._multiply_generator)
        self.add = self.procedure(self._add)
        self.multiply_peer = [
            self.procedure(self._randomise_peer),
            self.procedure(self._multiply_point),
            self.add,
        ]
        self.invert_scalar = self.procedure(partial(invert, self.inverse), "invert_scalar")
        self.to_affine = [
            self.invert_z,
            self.procedure(self._divide_by_z),
            self.procedure(self._check_affine),
        ]

    def in_scalars(self, number: Integer) -> Element:
        return Element.from_chunks(self.scalars, number.load())

    def on_model(self, x: Integer, y: Integer) -> Affine:
        return Affine(self.in_field(x, self.x_factor), self.in_field(y, self.y_factor))

    def _require_on_curve(self, x: Integer, y: Integer, failure: Status) -> None:
        residue = formulas.curve_residue(self.on_model(x, y), self.model)
        self.field.require_zero(residue.limbs, failure)

    def _check_peer(self) -> None:
        """Countermeasure POINT_VALIDATION: the order is prime, so every point is in the group."""
        self.peer_x.require_below(self.curve.p, Status.BAD_POINT)
        self.peer_y.require_below(self.curve.p, Status.BAD_POINT)
        self._require_on_curve(self.peer_x, self.peer_y, Status.BAD_POINT)

    def _multiply_generator(self) -> None:
        """point = k * G"""
        self.comb_scalar.store(self.k.load())
        group = WeierstrassComb(self.model, self.blind.load())
        self.point.store(comb.multiply(group, self.comb_scalar))

    def _randomise_peer(self) -> None:
        """point = peer, in Jacobian coordinates for once"""
        self.window_scalar.store(self.k.load())
        peer = self.on_model(self.peer_x, self.peer_y)
        self.point.store(formulas.rescale(peer, self.blind.load())[:3])

    def _multiply_point(self) -> None:
        """point + addend = k * point"""
        base = formulas.jacobian(*self.point.load())
        point, addend = window.multiply_point(self.model, base, self.window_scalar)
        # Countermeasure INFINITY_CHECK: a total cleared by a fault would leave just the addend.
        self.field.require_nonzero(point.z.limbs, Status.FAULT)
        self.point.store(point)
        self.addend.store(addend)

    def _add(self) -> None:
        """point += addend"""
        self.point.store(formulas.add_complete(self.point.load(), self.addend.load(), self.model))

    def _divide_by_z(self) -> None:
        """(x, y) = point, whose z is inverted already"""
        x, y, inverse = self.point.load()
        self.x.store((x * inverse).to_chunks(pow(self.x_factor, -1, self.curve.p)))
        self.y.store((y * inverse).to_chunks(pow(self.y_factor, -1, self.curve.p)))

    def _check_affine(self) -> None:
        """Countermeasure OUTPUT_VALIDATION: on the final chunks, with constants loaded afresh."""
        self._require_on_curve(self.x, self.y, Status.FAULT)
        for axis in (self.x, self.y):
            axis.require_canonical(self.curve.p)
