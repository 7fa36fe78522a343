"""A two-address machine for numbers modulo one prime at a time.

Long arithmetic takes much ROM, so each instruction is one procedure, and a call names its slots
in the two halves of the position counter. An instruction then costs a single step.
"""

from collections.abc import Callable
from functools import partial

from gateware.compiler.graph import Call, Cell, Procedure, Product, Table
from gateware.compiler.tracer import ZERO, Tracer, constant
from gateware.contract import Status
from gateware.contract.rsa import Rsa
from gateware.isa import (
    CHUNK_BITS,
    INDEX_BITS,
    MAX_CONTEXTS,
    RADIX_BITS,
    SCALAR_ADDRESS,
    Counters,
    Index,
    MultiplyOp,
    bounds,
)
from gateware.microcode import chunks
from gateware.microcode.chunks import ONE
from gateware.microcode.routines import AlgorithmRoutines
from gateware.microcode.rsa import limbs, modulus, records
from gateware.microcode.rsa.limbs import CarriedLimbs, Limbs, StoredLimbs

TARGET, SOURCE = Index.HIGH, Index.LOW
SHORT_LIMBS = 4  # up to here, memory holds 16 powers, and registers hold the modulus too


def call(procedure: Procedure, target: int = 0, source: int = 0, times: int = 0) -> Call:
    return Call(procedure, Counters(times, target << INDEX_BITS | source))


class Machine(AlgorithmRoutines):
    """Slot i holds the i-th power during an exponentiation, and the last slot its result."""

    def __init__(self, t: Tracer, algorithm: Rsa) -> None:
        super().__init__(t, algorithm, MAX_CONTEXTS)
        self.length = n = algorithm.prime_bits // CHUNK_BITS  # in chunks, and in limbs
        self.window_bits = 4 if n <= SHORT_LIMBS else 2  # must divide a chunk
        self.accumulator = 1 << self.window_bits
        self.slots = StoredLimbs(t, "slots", n, self.accumulator + 1)
        self.wide = Cell("wide", 2 * n)  # limbs, with the highest first
        self._modulus, self._inverse = StoredLimbs(t, "modulus", n), StoredLimbs(t, "inverse", n)
        self._staged = Cell("staged", n, assumed=bounds.of_width(CHUNK_BITS))
        self._constants = [0, 1, -(1 << algorithm.prime_bits)]
        self._procedures: dict[tuple[object, ...], Procedure] = {}

    def traced(self, body: Callable[..., None], *arguments: object) -> Procedure:
        if (key := (body, *arguments)) not in self._procedures:
            self._procedures[key] = self.procedure(partial(body, *arguments), body.__name__)
        return self._procedures[key]

    def _bounded(self, number: Limbs, extra_bits: int = 1) -> Limbs:
        """Checks what intervals cannot prove, since all slots share theirs."""
        t, limit = self.t, 1 << extra_bits + CHUNK_BITS - modulus.SPARE_BITS * (self.length - 1)
        t.require_at_least(number[-1], constant(-limit), Status.FAULT)
        t.require_at_least(constant(limit), number[-1], Status.FAULT)
        t.assume(number[-1], bounds.around_zero(limit))
        return number

    # Moving numbers

    def read(self, target: int, number: Cell, offset: int = 0) -> list[Procedure | Call]:
        """target = a prime's length of a record's chunks"""
        stage = self.traced(records.copy, self.t, self._staged, number, offset)
        return [stage, call(self.traced(self._read), target)]

    def _read(self) -> None:
        self.slots.store(records.limbs_of(self.t, self._staged), TARGET)

    def set(self, target: int, value: int) -> Call:
        return call(self.traced(self._set), target, self._constants.index(value))

    def _set(self) -> None:
        top = RADIX_BITS * (self.length - 1)
        lowest = self.t.load(Table(tuple(c % (1 << top) for c in self._constants)), SOURCE)
        highest = self.t.load(Table(tuple(c >> top for c in self._constants)), SOURCE)
        self.slots.store([lowest, *[ZERO] * (self.length - 2), highest], TARGET)

    def set_random(self, target: int) -> Call:
        return call(self.traced(self._set_random), target)

    def _set_random(self) -> None:
        self.slots.store([*self.random.load(), *[ZERO] * (self.length - 1)], TARGET)

    def copy(self, target: int, source: int) -> Call:
        return call(self.traced(self._copy), target, source)

    def _copy(self) -> None:
        self.slots.store(self.slots.load(SOURCE), TARGET)

    def save(self, place: StoredLimbs, source: int) -> Call:
        return call(self.traced(self._save, place), source=source)

    def _save(self, place: StoredLimbs) -> None:
        place.store(self.slots.load(SOURCE))

    def restore(self, target: int, place: StoredLimbs) -> Call:
        return call(self.traced(self._restore, place), target)

    def _restore(self, place: StoredLimbs) -> None:
        self.slots.store(place.load(), TARGET)

    # The modulus

    def set_modulus(self, source: int) -> Call:
        return call(self.traced(self._set_modulus), source=source)

    def _set_modulus(self) -> None:
        number = self._bounded(self.slots.load(SOURCE), extra_bits=0)
        self._modulus.store(number)
        self._inverse.store(modulus.negated_inverse(self.t, number))

    def set_seed(self, target: int) -> Call:
        """target = 2^SEED_BITS * R"""
        return call(self.traced(self._set_seed), target)

    def _set_seed(self) -> None:
        self.slots.store(self._bounded(modulus.seed(self.t, self._modulus.load())), TARGET)

    # Arithmetic

    def _multiplier(self, tight: bool) -> Callable[[Limbs, Limbs], Limbs]:
        """Loads what a loop of products can keep in registers."""
        self.t.keep(ONE, ZERO)

        def fetcher(stored: StoredLimbs) -> Callable[[], Limbs]:
            return stored.load if self.length > SHORT_LIMBS else partial(list, stored.load())

        prime, inverse = fetcher(self._modulus), fetcher(self._inverse)
        return lambda a, b: limbs.montgomery_product(self.t, a, b, prime, inverse, tight)

    def multiply(self, target: int, source: int, times: int = 1) -> Call:
        """target = target * source / R, which is smaller than the modulus"""
        return call(self.traced(self._multiply), target, source, times)

    def square(self, target: int, times: int = 1) -> Call:
        return self.multiply(target, target, times)

    def _multiply(self) -> None:
        multiply = self._multiplier(tight=True)
        with self.t.repeat():
            self.slots.store(multiply(self.slots.load(TARGET), self.slots.load(SOURCE)), TARGET)

    def subtract(self, target: int, source: int) -> Call:
        """target -= source. Neither may be longer than the modulus."""
        return call(self.traced(self._subtract), target, source)

    def _subtract(self) -> None:
        t, pairs = self.t, zip(self.slots.load(TARGET), self.slots.load(SOURCE), strict=True)
        difference = limbs.normalised(t, [[t.subtract(a, b)] for a, b in pairs])
        self.slots.store(self._bounded(difference), TARGET)

    def make_positive(self, target: int) -> Call:
        """Turns a product into its least residue."""
        return call(self.traced(self._make_positive), target)

    def _make_positive(self) -> None:
        t, number = self.t, self.slots.load(TARGET)
        negative = chunks.is_negative(t, number)
        pairs = zip(number, self._modulus.load(), strict=True)
        places = [[limb, t.select(negative, part, ZERO)] for limb, part in pairs]
        self.slots.store(self._bounded(limbs.normalised(t, places)), TARGET)

    def require_zero(self, source: int) -> Call:
        return call(self.traced(self._require_zero), source=source)

    def _require_zero(self) -> None:
        for limb in self.slots.load(SOURCE):
            chunks.require_same(self.t, limb, ZERO)

    def multiply_wide(self, a: int, b: int) -> Call:
        """wide = a * b + accumulator, as integers"""
        return call(self.traced(self._multiply_wide), a, b)

    def _multiply_wide(self) -> None:
        t, addend = self.t, self.slots.load(offset=self.accumulator)
        columns = limbs.columns_of(self.slots.load(TARGET), self.slots.load(SOURCE))
        for i, place in enumerate(limbs.product(t, columns)):
            limb = limbs.total(t, [*place, *addend[i : i + 1]])
            t.store(self.wide, limb, offset=self.wide.length - 1 - i)

    # Exponentiation

    def power(self, exponent: Cell) -> list[Call]:
        """accumulator = slot 1 ^ (an odd exponent - 1), given 1 in slot 0. Fills all slots."""
        calls = [self.copy(self.accumulator, 0)]
        for i in range(2, self.accumulator):
            calls += self.copy(i, i - 1), self.multiply(i, 1)
        take_chunk = self.traced(self._take_chunk, exponent)
        return calls + [call(take_chunk, source=i) for i in range(self.length)]

    def _take_chunk(self, exponent: Cell) -> None:
        """Fixed windows. The chunk moves up past the digit's bits, whose sign is a word of 0."""
        t, width = self.t, self.window_bits
        scalar = [Cell(f"scalar[{i}]", address=SCALAR_ADDRESS + i) for i in range(2)]
        t.store(scalar[1], ZERO)
        less_one = t.load(Table((*[0] * (self.length - 1), -1)), SOURCE)
        rest = CarriedLimbs(t, [t.load(exponent, SOURCE, onto=less_one)])
        power = CarriedLimbs(t, self.slots.load(offset=self.accumulator))
        multiply = self._multiplier(tight=False)
        with t.count_down(CHUNK_BITS // width - 1):
            t.store(scalar[0], rest.get()[0])
            with t.repeat(width):
                base = power.get()
                power.set(multiply(base, base))
            digit = t.digit(scalar, [CHUNK_BITS - i for i in range(1 + width)])
            rest.set(t.multiply(MultiplyOp.LOW, [Product(rest.get()[0], constant(1 << width))]))
            power.set(multiply(power.get(), self.slots.load(digit)))
        self.slots.store(power.get(), offset=self.accumulator)
