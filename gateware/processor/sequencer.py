"""Interleaves requests. A context is a token: it takes a step, waits in a lane, and comes back.

Countermeasure CONSTANT_TIME_CONTROL: no data reaches this module, so no secret can steer it.
"""

from migen import Case, Cat, If, Module, Mux, Record, Signal

from gateware import isa
from gateware.isa import Action, Flow
from gateware.processor.parity import ParityChecks
from gateware.processor.pipeline import Stages, Value, is_any_of, registered
from gateware.processor.roms import fetched
from gateware.processor.storage import CONTEXT_BITS, ContextQueue, ContextRam, Zeroizer

# The stages that both lanes begin with.
DECODE = 2
READ = 3

# The sequencer's own stages count from the cycle in which a lane issues a burst's last address.
CHOOSE = 1
RECALL = 2
FETCH = 3
STEP = FETCH + 2
TURNAROUND = STEP + 2  # then the context's next burst may issue

CONTEXT = [("context", CONTEXT_BITS)]
UNIT = [("unit", max(isa.DIVSTEP_UNITS - 1, 1).bit_length())]
RETURNS = [f"return{depth}" for depth in range(isa.CALL_DEPTH)]
STATE = [("pc", isa.PC_BITS), *isa.Counters.layout(), *((name, isa.PC_BITS) for name in RETURNS)]


class Issuer(Module):
    """Feeds a lane with the bursts that wait for it, with no gap between them."""

    def __init__(self, checks: ParityChecks, name: str) -> None:
        layout = [*CONTEXT, *isa.Burst.layout(), ("position", isa.POSITION_BITS), ("empty", 1)]
        self.submodules.queue = queue = ContextQueue(layout, checks, f"{name}_queue")
        self._burst = burst = Record(layout, name=f"{name}_burst")
        self.context, self.address, self.position = burst.context, burst.start, burst.position
        self.stall = Signal()
        self.issuing = Signal()
        self.finishing = Signal()  # the burst's last cycle
        self.accepting = Signal()  # the next burst issues from the next cycle

        self._active, self._last = active, last = Signal(), Signal()
        self.comb += [
            self.issuing.eq(active & ~self.stall & ~burst.empty),
            self.finishing.eq(active & ~self.stall & last),
            self.accepting.eq(~active | self.finishing),
            queue.pop.eq(self.accepting),
        ]
        self.sync += If(
            self.accepting,
            active.eq(queue.waiting),
            last.eq(queue.head.extra == 0),
            burst.raw_bits().eq(queue.head.raw_bits()),
        ).Elif(
            ~self.stall,
            last.eq(burst.extra == 1),
            burst.start.eq(burst.start + 1),
            burst.extra.eq(burst.extra - 1),
        )


class UrgentIssuer(Issuer):
    """Also takes a divstep unit's burst, which goes ahead of those in the queue."""

    def __init__(self, checks: ParityChecks, name: str) -> None:
        super().__init__(checks, name)
        # After an interim burst, the context stays with its unit.
        layout = [("valid", 1), ("interim", 1), *UNIT, *CONTEXT, *isa.Burst.layout()]
        self.urgent = urgent = Record(layout, name="urgent")
        self.unit, self.interim = Signal.like(urgent.unit), Signal()
        burst = self._burst
        self.comb += If(urgent.valid, self.queue.pop.eq(0))
        self.sync += If(
            self.accepting,
            self.unit.eq(urgent.unit),
            self.interim.eq(urgent.valid & urgent.interim),
            If(
                urgent.valid,
                self._active.eq(1),
                self._last.eq(0),
                burst.empty.eq(0),
                burst.context.eq(urgent.context),
                burst.start.eq(urgent.start),
                burst.extra.eq(urgent.extra),
            ),
        )


class Sequencer(Module):
    def __init__(self, rom: Record, zeroizer: Zeroizer, checks: ParityChecks) -> None:
        self.submodules.multiply = Issuer(checks, "multiply")
        self.submodules.add = UrgentIssuer(checks, "add")
        self.submodules.divsteps = ContextQueue(
            [*CONTEXT, isa.Burst.layout()[0]], checks, "divstep_queue"
        )
        self.submodules.ended = ContextQueue(CONTEXT, checks, "ended")
        # A context that leaves the multiply lane cannot wait, so it always goes first.
        self.multiplied = Record([("valid", 1), *CONTEXT], name="multiplied")
        self.start = Record(
            [("valid", 1), ("ready", 1), *CONTEXT, ("pc", isa.PC_BITS)], name="start"
        )

        self.submodules.states = ContextRam(STATE, zeroizer, checks, "state")
        self.turns = turns = Stages(self, [("valid", 1), *CONTEXT], RECALL, STEP + 1, "turn")
        self.state = state = Stages(self, STATE, FETCH, STEP, "state")
        self._choose(checks)
        self.comb += rom.address.eq(state[FETCH].pc)
        step = fetched(self, rom, isa.Step, checks, turns[STEP].valid)
        self._send(step)
        self._follow(step)

        self.running = Signal(max=isa.CONTEXTS + 1)  # requests between their start and their end
        started, ended = Signal(), Signal()
        self.sync += [
            started.eq(self.start.valid & self.start.ready),
            ended.eq(self.ended.push),
            self.running.eq(self.running + started - ended),
        ]

    def _choose(self, checks: ParityChecks) -> None:
        self.submodules.added = added = ContextQueue(CONTEXT, checks, "added")
        turn, state = self.turns[RECALL], self.state[FETCH]
        self.comb += [
            added.push.eq(self.add.finishing & ~self.add.interim),
            added.tail.context.eq(self.add.context),
            added.pop.eq(~self.multiplied.valid),
            self.start.ready.eq(~self.multiplied.valid & ~added.waiting),
        ]
        starting = registered(self, self.start.ready, "starting")
        self.sync += [
            turn.valid.eq(~self.start.ready | self.start.valid),
            If(self.multiplied.valid, turn.context.eq(self.multiplied.context))
            .Elif(added.waiting, turn.context.eq(added.head.context))
            .Else(turn.context.eq(self.start.context)),
            state.raw_bits().eq(self.states.read(turn.context).raw_bits()),
            If(
                starting,
                state.raw_bits().eq(0),
                state.pc.eq(registered(self, self.start.pc, "entry")),
            ),
        ]

    def _send(self, step: Record) -> None:
        """A step that only sets counters passes through the add lane as an empty burst."""
        turn = self.turns[STEP]
        ends, multiplies = step.flow == Flow.END, step.action == Action.MULTIPLY
        operand = Record(isa.Burst.layout(), name="operand")
        self.comb += operand.raw_bits().eq(step.operand)
        inverts = step.action == Action.DIVSTEPS
        for queue, chosen in (
            (self.multiply.queue, multiplies),
            (self.add.queue, ~multiplies & ~inverts),
            (self.divsteps, inverts),
        ):
            self.comb += [
                queue.push.eq(turn.valid & ~ends & chosen),
                queue.tail.context.eq(turn.context),
                queue.tail.start.eq(operand.start),
            ]
        burst = self.add.queue.tail
        self.comb += [
            self.multiply.queue.tail.extra.eq(operand.extra),
            burst.extra.eq(operand.extra),
            burst.position.eq(self.state[STEP].position),
            If(step.action != Action.ADD, burst.empty.eq(1), burst.extra.eq(0)),
            self.ended.push.eq(turn.valid & ends),
            self.ended.tail.context.eq(turn.context),
        ]

    def _follow(self, step: Record) -> None:
        early, now, then = self.state[STEP - 1], self.state[STEP], Record(STATE, name="next_state")
        repeats_left = registered(self, early.repeats != 0, "repeats_left")
        position_left = registered(self, early.position != 0, "position_left")
        following = Signal(isa.PC_BITS)
        stack, next_stack = (Cat(*(getattr(s, name) for name in RETURNS)) for s in (now, then))
        counters = Record(isa.Counters.layout(), name="counters")
        self.comb += counters.raw_bits().eq(step.operand)

        def count_down(counter: str, left: Value, stride: int = 1) -> Value:
            return If(left, getattr(then, counter).eq(getattr(now, counter) - stride))

        def jump(condition: Value) -> Value:
            return then.pc.eq(Mux(condition, step.target, following))

        flows = {
            Flow.CALL: [jump(1), next_stack.eq(Cat(following, stack))],
            Flow.RETURN: Cat(then.pc, next_stack).eq(stack),
            Flow.SKIP: [jump(~repeats_left), count_down("repeats", repeats_left)],
            Flow.REPEAT: [jump(repeats_left), count_down("repeats", repeats_left)],
            Flow.LOOP: [jump(position_left), count_down("position", position_left)],
            Flow.LOOP_WINDOW: [
                jump(position_left),
                count_down("position", position_left, isa.WINDOW_BITS),
            ],
        }
        sets_repeats = is_any_of(step.action, (Action.SET_REPEATS, Action.SET_COUNTERS))
        self.sync += [
            following.eq(early.pc + 1),
            then.raw_bits().eq(now.raw_bits()),
            then.pc.eq(following),
            Case(step.flow, {int(flow): effect for flow, effect in flows.items()}),
            If(sets_repeats, then.repeats.eq(counters.repeats)),
            If(step.action == Action.SET_COUNTERS, then.position.eq(counters.position)),
        ]
        turn = self.turns[STEP + 1]
        self.states.write(turn.valid, turn.context, then.raw_bits())
