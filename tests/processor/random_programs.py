"""Seeded random programs that use every instruction and flow, and checksum all they make."""

from dataclasses import replace

from gateware import isa
from gateware.compiler.wipe import wipe
from gateware.isa import (
    Action,
    Add,
    AddOp,
    Flow,
    Index,
    Multiply,
    MultiplyOp,
    Source,
    Step,
    divsteps,
)
from gateware.isa.reductions import REDUCTIONS

INPUT_WORDS = 15
CHECKSUMS = 3  # and as many results for their top bits, which a chunk has no room for
SUMS_ADDRESS = isa.SCALAR_ADDRESS + isa.SCALAR_WORDS  # where the checksums grow
CONSTANTS = 256
SHIFT_DOWN = CONSTANTS  # the address of a constant that HIGH turns into a shift


def edge_case_number(rng, bits):
    """Long runs of ones and zeros, which make carries travel, or else plain noise."""
    if rng.random() < 0.4:
        return rng.getrandbits(bits)
    edges = [
        rng.choice((rng.randrange(bits), rng.randrange(0, bits, 32), bits - 1)) for _ in range(4)
    ]
    return sum(rng.choice((-1, 0, 1)) << edge for edge in edges) % (1 << bits)


class Generator:
    def __init__(self, rng):
        self.rng = rng
        constants = [isa.signed(edge_case_number(rng, isa.WORD_BITS)) for _ in range(CONSTANTS)]
        self.program = isa.Program(constants=[*constants, 1 << 200])

    def inputs(self):
        return [edge_case_number(self.rng, isa.CHUNK_BITS) for _ in range(INPUT_WORDS)]

    def add_program(self, wide):
        rng, steps = self.rng, self.program.steps
        self.registers = isa.REGISTERS * (1 + wide)
        inner = len(steps)
        self.work()
        self.flow(Flow.RETURN)
        outer = len(steps)
        self.set(Action.SET_REPEATS, rng.randrange(4))
        self.work()
        skip = len(steps) - 1
        self.work()
        self.flow(Flow.REPEAT, skip + 1)
        steps[skip] = replace(steps[skip], flow=Flow.SKIP, target=len(steps))
        self.work()
        self.flow(Flow.CALL, inner)
        self.work()
        self.flow(Flow.RETURN)

        entry = isa.Entry(len(steps), wide, INPUT_WORDS, 2 * CHECKSUMS)
        self.fill()
        self.set(Action.SET_COUNTERS, 0, rng.randrange(isa.CHUNK_BITS))
        self.flow(Flow.CALL, outer)
        flow, stride = rng.choice(((Flow.LOOP, 1), (Flow.LOOP_WINDOW, isa.WINDOW_BITS)))
        self.set(Action.SET_COUNTERS, 0, stride * rng.randrange(8))
        start = len(steps)
        for _ in range(3):
            self.work()
        self.flow(flow, start)
        self.finish(wide)
        return entry

    def burst(self, code):
        multiply = isinstance(code[0], Multiply)
        rom = self.program.multiplies if multiply else self.program.adds
        operand = isa.Burst(len(rom), len(code) - 1).encode()
        adding = Action.DIVSTEPS if not multiply and code[0].op == AddOp.FEED else Action.ADD
        self.program.steps.append(Step(Action.MULTIPLY if multiply else adding, operand))
        rom += code

    def set(self, action, repeats, position=0):
        self.program.steps.append(Step(action, isa.Counters(repeats, position).encode()))

    def flow(self, flow, target=0):
        self.program.steps[-1] = replace(self.program.steps[-1], flow=flow, target=target)

    def constant(self, op, **fields):
        address = self.rng.randrange(CONSTANTS // 2)
        return Add(op, Source.CONSTANT, address=address, y=isa.ZERO, **fields)

    def fill(self):
        self.burst([self.constant(AddOp.ADD, destination=r) for r in range(0, self.registers, 2)])
        scalar = range(isa.SCALAR_ADDRESS, SUMS_ADDRESS)
        self.burst([Add(AddOp.STORE, address=a, y=isa.ADD_BANK + a % 8 * 2) for a in scalar])

    def finish(self, wide):
        sums = range(CHECKSUMS)
        loads = [Add(AddOp.ADD, Source.MEMORY, 0, SUMS_ADDRESS + i, isa.ZERO, 0, i) for i in sums]
        self.burst([*loads, Add(AddOp.ADD, Source.CONSTANT, 0, SHIFT_DOWN, isa.ZERO, 0, CHECKSUMS)])
        self.burst(
            [
                Multiply(isa.ADD_BANK + i, isa.ADD_BANK + CHECKSUMS, 0, MultiplyOp.HIGH, i)
                for i in sums
            ]
        )
        results = dict(enumerate([*(isa.ADD_BANK + i for i in sums), *sums], isa.RESULT_ADDRESS))
        self.burst([Add(AddOp.STORE, address=address, y=y) for address, y in results.items()])
        # The next program in this context counts on zeros, so this tests the wipe as well.
        for code in wipe(1 + wide, {0, *results}):
            self.burst(code)
        self.program.steps.append(Step(flow=Flow.END))

    def work(self):
        kinds = (self.multiplies, self.adds, self.stores, self.conditions, self.jump, self.gather)
        (kind,) = self.rng.choices(kinds, (4, 3, 1, 2, 1, 1))
        free = self.rng.sample(range(self.registers), CHECKSUMS)
        bank = isa.MULTIPLY_BANK if kind == self.multiplies else isa.ADD_BANK
        written = [bank + register for register in free]
        every = [b + r for b in (isa.MULTIPLY_BANK, isa.ADD_BANK) for r in range(self.registers)]
        self.readable = [register for register in every if register not in written]
        self.burst(kind(free))
        # The last one written goes first, which is the closest that a read can follow a write.
        self.burst(
            [
                Add(AddOp.STORE, Source.MEMORY, address=SUMS_ADDRESS + i, y=register)
                for i, register in enumerate(reversed(written))
            ]
        )

    def operand(self):
        return self.rng.choice(self.readable)

    def multiplies(self, free):
        rng, code, free = self.rng, [], list(free)
        while len(free) >= 2 or (free and not code):
            op = rng.choice(list(REDUCTIONS))
            reduction = REDUCTIONS[op]
            for end in [MultiplyOp.HOLD] * (reduction.sums - 1) + [op]:
                count = rng.randint(len(reduction.limbs), isa.MAX_PRODUCTS if not code else 3)
                for i in range(count):
                    last = end if i == count - 1 else MultiplyOp.ACCUMULATE
                    code.append(Multiply(self.operand(), self.operand(), rng.randrange(4), last))
            for back in range(-len(reduction.limbs), 0):
                code[back] = replace(code[back], destination=free.pop(0))
        return code

    def memory_operand(self):
        """Clear of the header, the scalar and the checksums, with an index of up to five bits."""
        index = self.rng.choice(list(Index))
        if self.registers > isa.REGISTERS and self.rng.random() < 0.5:
            return index, isa.MEMORY_WORDS + self.rng.randrange(32)
        return index, self.rng.randrange(1, isa.SCALAR_ADDRESS - 32)

    def any_add(self, op, destination):
        rng = self.rng
        source = rng.choice(list(Source))
        index, address = {
            Source.ZERO: (Index.NONE, 0),
            Source.REGISTER: (Index.NONE, self.operand()),
            Source.MEMORY: self.memory_operand(),
            Source.CONSTANT: (rng.choice(list(Index)), rng.randrange(CONSTANTS // 2)),
        }[source]
        y = isa.ZERO if rng.random() < 0.2 else self.operand()
        return Add(op, source, index, address, y, rng.randrange(2), destination)

    def adds(self, free):
        ops = (*isa.SUMS, *isa.SELECTIONS)
        return [self.any_add(self.rng.choice(ops), register) for register in free]

    def jump(self, free):
        """Any of the results may be among those that get into the checksums."""
        others = [register for register in range(self.registers) if register not in free]
        places = [*free[1:], *self.rng.sample(others, divsteps.DRAINS - len(free))]
        self.rng.shuffle(places)
        places.insert(self.rng.choice((0, len(places))), free[0])
        feeds = [Add(AddOp.FEED, address=i, y=self.operand()) for i in range(divsteps.FEEDS)]
        return feeds + [
            Add(AddOp.DRAIN, address=i, y=isa.ZERO, destination=register)
            for i, register in enumerate(places)
        ]

    def stores(self, _):
        places = (self.memory_operand() for _ in range(self.rng.randint(1, 8)))
        return [Add(AddOp.STORE, Source.ZERO, *place, self.operand()) for place in places]

    def conditions(self, _):
        rng = self.rng
        code = [self.any_add(AddOp.LESS, 0)]
        if rng.random() < 0.15:
            code += [self.any_add(AddOp.REQUIRE, rng.randint(1, 7)) for _ in range(2)]
        by_bits = [AddOp.SIGN_BIT] + [AddOp.DIGIT_BIT] * rng.randrange(6)
        return code + [self.scalar_read(op) for op in by_bits]

    def scalar_read(self, op):
        index, place = (
            self.rng.choice((Index.NONE, Index.LOW)),
            self.rng.randrange(2 * isa.CHUNK_BITS),
        )
        return Add(op, Source.MEMORY, index, place, isa.ZERO)

    def gather(self, free):
        """Its digit is too large an index into memory, so it picks constants and is replaced."""
        self.burst([self.scalar_read(AddOp.GATHER)])
        self.burst(
            [self.constant(AddOp.APPLY_SIGN, index=Index.DIGIT, destination=r) for r in free]
        )
        return [self.scalar_read(AddOp.SIGN_BIT)]
