"""Runs one request through a program, bit for bit as a core does, without its timing."""

from collections import Counter
from collections.abc import Sequence

from gateware import isa
from gateware.isa import Action, AddOp, Flow, Index, MultiplyOp, Source, divsteps, signed
from gateware.isa.reductions import HELD_SUMS, REDUCTIONS

Location = tuple[str, int]
FLAG = ("flag", 0)
DIGIT = ("digit", 0)
POSITIVE = ("positive", 0)


class HazardError(Exception):
    """The program does something whose outcome on a core would depend on other requests."""


class Simulator:
    def __init__(self, program: isa.Program, entry: isa.Entry, words: Sequence[int]) -> None:
        self.program = program
        self.contexts = 2 if entry.wide else 1
        self.state: dict[Location, int] = {("memory", i): word for i, word in enumerate(words)}
        self.status = isa.NO_FAILURE
        self.slots: Counter[Action] = Counter()  # cycles taken in each lane, and jumps of divsteps
        self.trace: list[int] = []  # the steps taken
        self._pc = entry.pc
        self._returns: list[int] = []
        self._repeats = self._position = 0
        self._in_flight: set[Location] = set()

    def memory(self, address: int) -> int:
        return self.state.get(("memory", address), 0)

    def run(self) -> "Simulator":
        while (step := self.program.steps[self._pc]).flow != Flow.END:
            self.trace.append(self._pc)
            self._in_flight.clear()
            if step.action in (Action.MULTIPLY, Action.ADD, Action.DIVSTEPS):
                self._run_burst(step.action, isa.Burst.decode(step.operand))
                self._follow(step)
            else:
                self.slots[Action.ADD] += 1
                self._follow(step)
                counters = isa.Counters.decode(step.operand)
                self._repeats = counters.repeats
                if step.action == Action.SET_COUNTERS:
                    self._position = counters.position
        return self

    def _follow(self, step: isa.Step) -> None:
        self._pc += 1
        jump = False
        if step.flow == Flow.CALL:
            self._returns.append(self._pc)
            if len(self._returns) > isa.CALL_DEPTH:
                raise HazardError("calls nest too deep")
            jump = True
        elif step.flow == Flow.RETURN:
            self._pc = self._returns.pop()
        elif step.flow in (Flow.SKIP, Flow.REPEAT):
            jump = (self._repeats == 0) == (step.flow == Flow.SKIP)
            self._repeats = max(self._repeats - 1, 0)
        elif step.flow in (Flow.LOOP, Flow.LOOP_WINDOW) and self._position:
            self._position -= 1 if step.flow == Flow.LOOP else isa.WINDOW_BITS
            jump = True
        if jump:
            self._pc = step.target

    def _run_burst(self, action: Action, burst: isa.Burst) -> None:
        span = slice(burst.start, burst.start + burst.extra + 1)
        self.slots[action if action == Action.MULTIPLY else Action.ADD] += burst.extra + 1
        if action == Action.MULTIPLY:
            self._multiply(self.program.multiplies[span])
        elif action == Action.DIVSTEPS:
            self.slots[action] += 1
            self._jump(self.program.adds[span])
        else:
            for instruction in self.program.adds[span]:
                self._add(instruction)

    def _jump(self, burst: Sequence[isa.Add]) -> None:
        if [(each.op, each.address) for each in burst] != list(divsteps.BURST):
            raise HazardError("a divstep unit is not fed and drained in order")
        operands = (self._register(each.y) for each in burst[: divsteps.FEEDS])
        results = divsteps.jump(divsteps.Operands(*operands))
        for each, result in zip(burst[divsteps.FEEDS :], results, strict=True):
            self._write(("register", isa.ADD_BANK + each.destination), result)

    def _check_owned(self, location: Location) -> None:
        space, address = location
        if space == "memory":
            limit = isa.MEMORY_WORDS
        else:
            limit, address = isa.REGISTERS, address % isa.ADD_BANK
        if address >= limit * self.contexts:
            raise HazardError(f"{location} belongs to another request")

    def _read(self, location: Location) -> int:
        self._check_owned(location)
        if location in self._in_flight:
            raise HazardError(f"{location} is read in the burst that writes it")
        return self.state.get(location, 0)

    def _write(self, location: Location, value: int) -> None:
        self._check_owned(location)
        self._in_flight.add(location)
        self.state[location] = signed(value)

    def _register(self, number: int) -> int:
        return 0 if number & isa.ZERO else self._read(("register", number))

    def _multiply(self, burst: Sequence[isa.Multiply]) -> None:
        total = 0
        held: list[int] = []
        for i, instruction in enumerate(burst):
            total += (
                self._register(instruction.a) * self._register(instruction.b) << instruction.shift
            )
            if instruction.op == MultiplyOp.ACCUMULATE:
                continue
            sums, total = [total, *held], 0
            if instruction.op == MultiplyOp.HOLD:
                held = sums[:HELD_SUMS]
                continue
            for age, limb in enumerate(REDUCTIONS[instruction.op].limbs):
                self._write(("register", burst[i - age].destination), limb.of(sums))
        if burst[-1].op not in REDUCTIONS:
            raise HazardError("a burst ends in the middle of a sum")

    def _address(self, instruction: isa.Add) -> int:
        if instruction.index == Index.NONE:
            return instruction.address
        if instruction.op in isa.READS_SCALAR:
            return instruction.address + self._position
        if instruction.index == Index.DIGIT:
            return instruction.address + self._read(DIGIT)
        high, low = divmod(self._position, 1 << isa.INDEX_BITS)
        return instruction.address + (low if instruction.index == Index.LOW else high)

    def _x(self, instruction: isa.Add) -> int:
        if instruction.source == Source.REGISTER:
            return self._register(instruction.address)
        if instruction.source == Source.MEMORY:
            return self._read(("memory", self._address(instruction)))
        if instruction.source == Source.CONSTANT:
            return self.program.constants[self._address(instruction)]
        return 0

    def _take_scalar_bit(self, instruction: isa.Add) -> None:
        word, place = divmod(self._address(instruction), isa.CHUNK_BITS)
        scalar = self._read(("memory", isa.SCALAR_ADDRESS + word))
        bit = scalar >> place & 1
        if instruction.op == AddOp.GATHER:
            places = range(place % isa.GATHER_STRIDE, isa.CHUNK_BITS, isa.GATHER_STRIDE)
            *lower, top = (scalar >> each & 1 for each in places)
            self._write(POSITIVE, top)
            self._write(DIGIT, sum((each ^ top) << i for i, each in enumerate(lower)))
        elif instruction.op == AddOp.SIGN_BIT:
            self._write(POSITIVE, bit)
            self._write(DIGIT, 0)
        else:  # these follow each other through one stage, so they may share a burst
            digit = self.state[DIGIT] << 1 | bit ^ self.state[POSITIVE]
            self._write(DIGIT, digit % (1 << isa.DIGIT_BITS))

    def _add(self, instruction: isa.Add) -> None:
        op = instruction.op
        if op in isa.READS_SCALAR:
            self._take_scalar_bit(instruction)
            return
        x, y = self._x(instruction), self._register(instruction.y) << instruction.shift
        destination = ("register", isa.ADD_BANK + instruction.destination)
        if op == AddOp.ADD:
            self._write(destination, y + x)
        elif op == AddOp.SUBTRACT_X:
            self._write(destination, y - x)
        elif op == AddOp.SUBTRACT_Y:
            self._write(destination, x - y)
        elif op == AddOp.APPLY_SIGN:
            self._write(destination, y + x if self._read(POSITIVE) else y - x)
        elif op == AddOp.SELECT:
            self._write(destination, x if self._read(FLAG) else y)
        elif op == AddOp.SELECT_ODD:
            self._write(destination, x if self._read(DIGIT) & 1 else y)
        elif op in (AddOp.FEED, AddOp.DRAIN):
            raise HazardError(f"{AddOp(op).name} without a divstep unit")
        elif op == AddOp.STORE:
            self._write(("memory", self._address(instruction)), y + x)
        elif op == AddOp.LESS:
            self._write(FLAG, signed(y - x) < 0)
        elif op == AddOp.REQUIRE and signed(y - x) < 0 and self.status == isa.NO_FAILURE:
            self.status = instruction.destination
