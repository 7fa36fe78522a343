"""The front of a lane: steps through a burst, and asks for its words ahead of their use."""

from collections.abc import Sequence
from itertools import pairwise

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import READ_FIRST, Cat, Constant, If, Mux, Record, Signal, log2_int

from gateware.key_unit.instructions import (
    ADDRESS_BITS,
    CALL_DEPTH,
    COMMAND_BITS,
    CONTROL_BIT,
    DATA_WORDS,
    LOOP_WORDS,
    OFFSET_BITS,
    PAGE_BITS,
    READING,
    Instruction,
    Opcode,
)
from gateware.key_unit.store import READ, place_of, rom
from gateware.processor.parity import ParityChecks
from gateware.processor.pipeline import Value, is_any_of

TURN = [("context", PAGE_BITS), ("address", ADDRESS_BITS)]  # of a request in a lane
# What the back of the lane is to do with one word.
STEP = [("opcode", CONTROL_BIT), ("store", 1), ("feed", 1), ("command", COMMAND_BITS), *TURN]
NEVER = Constant(0)


class Sequencer(LiteXModule):
    """Issues a `step` in each cycle in which there is `room`, and its read is granted.

    Between bursts, while the unit is `awake`, it loads whatever the store puts out. That is
    zero once all lanes are idle, and so wipes this one.
    """

    def __init__(self, code: Sequence[Instruction], name: str, checks: ParityChecks) -> None:
        self.sink = sink = stream.Endpoint(TURN)
        self.read, self.step = read, step = Record(READ, name="read"), Record(STEP, name="step")
        self.issue, self.takes_flag = Signal(), Signal()
        self.room, self.drained, self.flag, self.awake = (Signal() for _ in range(4))
        self.accumulator = Signal(DATA_WORDS.stop)

        self.rom = rom([each.encode() for each in code], Instruction.width(), f"{name}_lane_code")
        port = self.rom.get_port(has_re=True, mode=READ_FIRST)
        self.specials += port

        running, fetched, valid = (
            Signal(name=f"lane_{n}") for n in ("running", "fetched", "valid")
        )
        pc, context = Signal(ADDRESS_BITS, name="lane_pc"), Signal(PAGE_BITS, name="lane_context")
        word = Signal(len(port.dat_r), name="lane_instruction")
        checks.watch(word, valid)
        following, current = (
            Record(Instruction.layout(), name=n) for n in ("following", "current")
        )
        self.comb += following.raw_bits().eq(port.dat_r), current.raw_bits().eq(word)
        self.datapath = {word}

        offset, left, index = (
            Signal(OFFSET_BITS, name=f"lane_{n}") for n in ("offset", "left", "index")
        )
        waiting, indexing, reads = (
            Signal(name=f"lane_{n}") for n in ("waiting", "indexing", "reads")
        )
        ready, proceeds, advance = Signal(), Signal(), Signal()
        is_control = current.opcode[CONTROL_BIT]
        self.comb += [
            ready.eq(valid & ~waiting & ~indexing & self.room),
            read.valid.eq(ready & reads),
            read.constant.eq(current.address[-1]),
            read.reversed.eq(current.reversed),
            read.place.eq(place_of(step.address, context)),
            proceeds.eq(ready & (~reads | read.granted)),
            advance.eq(~valid | (proceeds & (left == 1))),
            port.adr.eq(pc),
            port.re.eq(advance & running),
            self.issue.eq(Mux(running, proceeds & ~is_control, self.awake & self.room)),
            step.context.eq(context),
            step.address.eq(Cat(offset, current.address[OFFSET_BITS:])),
            step.command.eq(current.command),
            If(
                running,
                [getattr(step, n).eq(getattr(current, n)) for n in ("opcode", "store", "feed")],
            ),
            sink.ready.eq(~running),
        ]
        self.sync += [
            If(self.drained, waiting.eq(0)),
            If(proceeds, offset.eq(offset + 1), left.eq(left - 1)),
            If(
                advance,
                pc.eq(pc + 1),
                fetched.eq(running),
                valid.eq(fetched),
                If(
                    fetched,
                    word.eq(port.dat_r),
                    offset.eq(following.address),
                    left.eq(following.count),
                    waiting.eq(following.fence),
                    reads.eq(is_any_of(following.opcode, READING)),
                ),
            ),
            If(~running, pc.eq(sink.address), context.eq(sink.context), running.eq(sink.valid)),
        ]
        # A lane has only the logic for what its program uses.
        opcodes = {each.opcode for each in code}
        does = {op: proceeds & (current.opcode == op) if op in opcodes else NEVER for op in Opcode}
        repeats = does[Opcode.LOOP] & (index[log2_int(LOOP_WORDS) :] != current.command)
        if any(each.indexed or each.counted for each in code):
            self.sync += [
                indexing.eq(advance & fetched & (following.indexed | following.counted)),
                If(indexing & current.indexed, offset.eq(offset + index)),
                If(indexing & current.counted, left.eq(index), valid.eq(index != 0)),
                If(does[Opcode.INDEX], index.eq(self.accumulator[DATA_WORDS])),
                If(does[Opcode.LOOP], index.eq(Mux(repeats, index + LOOP_WORDS, 0))),
            ]
        self._steer(does, repeats, current, pc, running, [fetched.eq(0), valid.eq(0)])

    def _steer(
        self,
        does: dict[Opcode, Value],
        repeats: Value,
        current: Record,
        pc: Signal,
        running: Signal,
        flush: list[Value],
    ) -> None:
        """`pc` is two past the current instruction."""
        stack = [Signal(ADDRESS_BITS, name="lane_return") for _ in range(CALL_DEPTH)]
        jumps = does[Opcode.JUMP] | does[Opcode.CALL] | (does[Opcode.BRANCH] & self.flag) | repeats
        self.comb += self.takes_flag.eq(does[Opcode.BRANCH])
        self.sync += [
            If(jumps, pc.eq(current.address), flush),
            If(does[Opcode.PASS], running.eq(0), flush),
        ]
        if does[Opcode.CALL] is not NEVER:
            self.sync += [
                If(does[Opcode.CALL], stack[0].eq(pc - 1), [b.eq(a) for a, b in pairwise(stack)]),
                If(
                    does[Opcode.RETURN],
                    pc.eq(stack[0]),
                    [a.eq(b) for a, b in pairwise(stack)],
                    flush,
                ),
            ]
