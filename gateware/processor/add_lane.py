"""The add lane: additions, selection, comparison, digits, and all access to memory.

Stages count from the cycle in which the sequencer issues the instruction's address.
"""

from migen import Array, Cat, Constant, If, Module, Mux, Record, Replicate, Signal, log2_int

from gateware import isa
from gateware.contract import Status
from gateware.isa import AddOp, Index, Source
from gateware.isa.reductions import COLUMN_BITS
from gateware.processor.columns import CARRY_CYCLES, CarryLookahead
from gateware.processor.job import OFFSET_BITS
from gateware.processor.parity import ParityChecks, with_parity
from gateware.processor.pipeline import (
    Stages,
    Value,
    data_register,
    is_any_of,
    registered,
)
from gateware.processor.roms import fetched
from gateware.processor.sequencer import DECODE, READ, TURNAROUND, UNIT, UrgentIssuer
from gateware.processor.storage import (
    CONTEXT_BITS,
    MEMORY_WORDS,
    READ_CYCLES,
    ContextRam,
    DeepWordRam,
    RegisterFile,
    Zeroizer,
    checked_output,
    within_context,
)

MERGE = READ + READ_CYCLES
ADD = MERGE + 1
WRITE = ADD + CARRY_CYCLES
assert WRITE + 1 - READ <= TURNAROUND

STATUS_BITS = max(Status).bit_length()
PLACE_BITS = (isa.CHUNK_BITS - 1).bit_length()
assert Status.OK == isa.NO_FAILURE

# The port moves a word by taking one slot of this lane. An access that neither puts nor gets wipes.
ACCESS = [("valid", 1), ("put", 1), ("get", 1), ("context", CONTEXT_BITS), ("offset", OFFSET_BITS)]


class AddLane(Module):
    def __init__(
        self,
        issuer: UrgentIssuer,
        roms: dict[str, Record],
        registers: RegisterFile,
        zeroizer: Zeroizer,
        checks: ParityChecks,
    ) -> None:
        self.access = Record(ACCESS, name="access")
        self.inbound = Signal(isa.WORD_BITS)  # must hold until `taken`
        self.inbound_status = Signal(STATUS_BITS)  # becomes the context's at `taken`
        self.register_word = Signal(isa.WORD_BITS)  # y, at MERGE
        self.drained = Signal(isa.WORD_BITS)  # from a divstep unit, just before MERGE, or zero

        self._zeroizer, self._checks = zeroizer, checks
        slot_layout = [*ACCESS, *UNIT, ("from_rom", 1), ("position", isa.POSITION_BITS)]
        self.slots = slots = Stages(self, slot_layout, 0, WRITE, "add_slot")
        self.code = Stages(self, isa.Add.layout(), DECODE, WRITE, "add")
        self.submodules.memory = DeepWordRam(MEMORY_WORDS, zeroizer, checks, "memory")
        digit_layout = [("index", isa.DIGIT_BITS), ("positive", 1)]
        self.submodules.digits = ContextRam(digit_layout, zeroizer, checks, "digit")
        self.submodules.flags = ContextRam([("set", 1)], zeroizer, checks, "flag")

        self._issue(issuer, roms["adds"])
        offset, place, positive, odd = self._address(roms["constants"])
        stored, result = self._add(registers, roms["constants"], offset, positive, odd)
        self._write(registers, offset, result)
        self._take_digit(stored[: isa.CHUNK_BITS], place)
        self._require(result[-1])

        # Countermeasure OPERAND_COMPARISON: an operand must leave the adder as it went in.
        # A result goes straight from the register where its parity is checked.
        self.taken = slots[WRITE].put
        checks.compare(result, self.inbound, self.taken)
        self.giving, self.given = slots[MERGE - 1].get, slots[MERGE].get
        self.outbound = stored[: isa.CHUNK_BITS]

    def runs(self, stage: int, *ops: AddOp) -> Value:
        return self.slots[stage].valid & is_any_of(self.code[stage].op, ops)

    def _issue(self, issuer: UrgentIssuer, rom: Record) -> None:
        entering, slot, code = self.slots[0], self.slots[DECODE], self.code[DECODE]
        instruction = fetched(self, rom, isa.Add, self._checks, slot.from_rom)
        self.comb += [
            rom.address.eq(issuer.address),
            issuer.stall.eq(self.access.valid),
            entering.valid.eq(issuer.issuing | self.access.valid),
            entering.from_rom.eq(issuer.issuing),
            entering.put.eq(self.access.put),
            entering.get.eq(self.access.get),
            entering.context.eq(Mux(self.access.valid, self.access.context, issuer.context)),
            entering.offset.eq(self.access.offset),
            entering.unit.eq(issuer.unit),
            entering.position.eq(issuer.position),
            code.raw_bits().eq(instruction.raw_bits()),
        ]
        # The port's accesses run as loads and stores that name no register.
        following = self.code[READ]
        self.sync += If(
            ~slot.from_rom,
            following.op.eq(Mux(slot.get, AddOp.ADD, AddOp.STORE)),
            following.source.eq(Mux(slot.get, Source.MEMORY, Source.ZERO)),
            following.y.eq(isa.ZERO),
        )

    def _address(self, constants: Record) -> tuple[Signal, Signal, Signal, Signal]:
        """At READ: the offset in memory, a scalar's bit's place, the digit's sign and parity."""
        slot, code = self.slots[DECODE], self.code[DECODE]
        digit = self.digits.read(slot.context)
        indices = {
            Index.NONE: Constant(0),
            Index.DIGIT: digit.index,
            Index.LOW: slot.position[: isa.INDEX_BITS],
            Index.HIGH: slot.position[isa.INDEX_BITS :],
        }
        index = Signal(isa.DIGIT_BITS, name="address_index")
        address = Signal(len(code.address))
        bit = Signal(isa.POSITION_BITS)
        self.comb += [
            index.eq(Array(indices[i] for i in Index)[code.index]),
            address.eq(code.address + index),
            bit.eq(code.address + Mux(code.index != Index.NONE, slot.position, 0)),
        ]
        offset = Signal(OFFSET_BITS)
        scalar_offsets = Array(isa.SCALAR_ADDRESS + i for i in range(1 << len(bit) - PLACE_BITS))
        self.sync += [
            constants.address.eq(address),
            If(~slot.from_rom, offset.eq(slot.offset))
            .Elif(is_any_of(code.op, isa.READS_SCALAR), offset.eq(scalar_offsets[bit[PLACE_BITS:]]))
            .Else(offset.eq(address)),
        ]
        place = registered(self, bit[:PLACE_BITS], "bit_place")
        positive = registered(self, digit.positive, "digit_positive")
        return offset, place, positive, registered(self, digit.index[0], "digit_odd")

    def _add(
        self, registers: RegisterFile, constants: Record, offset: Value, positive: Value, odd: Value
    ) -> tuple[Value, Value]:
        """Returns the word from memory at MERGE, and the sum at WRITE.

        Countermeasure CONSTANT_TIME_SELECT: a secret only clears or inverts what is read anyway.
        """
        slot, code = self.slots[READ], self.code[READ]
        flag = Mux(code.op == AddOp.SELECT, self.flags.read(slot.context).set, odd)
        selecting = is_any_of(code.op, isa.SELECTIONS)
        use_x = slot.valid & ~(selecting & ~flag)
        use_y = slot.valid & ~(selecting & flag) & ~code.y[-1]

        address = within_context(slot.context, offset, isa.MEMORY_WORDS)
        is_constant = use_x & (code.source == Source.CONSTANT)
        stored = self.memory.read(address, use_x & (code.source == Source.MEMORY))
        inbound = Mux(self.slots[MERGE - 1].put, self.inbound, 0) | self.drained
        any_x = (
            registers.read(slot.context, code.address, use_x & (code.source == Source.REGISTER))
            | stored
            | checked_output(self, constants.word, is_constant, self._checks, "constant")
            | registered(self, inbound, "inbound_word")
        )
        any_y = self.register_word
        self.comb += any_y.eq(registers.read(slot.context, code.y, use_y))

        subtracts_x = self.runs(READ, AddOp.SUBTRACT_X, AddOp.LESS, AddOp.REQUIRE)
        negate = Cat(
            subtracts_x | self.runs(READ, AddOp.APPLY_SIGN) & ~positive,
            self.runs(READ, AddOp.SUBTRACT_Y),
        )
        for _ in range(READ_CYCLES):
            negate = registered(self, negate, "negate")
        x, y = data_register(isa.WORD_BITS, "addend_x"), data_register(isa.WORD_BITS, "addend_y")
        self.sync += [
            x.eq(any_x ^ Replicate(negate[0], len(x))),
            y.eq(
                Mux(self.code[MERGE].shift, Cat(0, any_y[:-1]), any_y)
                ^ Replicate(negate[1], len(y))
            ),
        ]
        digits = [slice(i, i + COLUMN_BITS) for i in range(0, isa.WORD_BITS, COLUMN_BITS)]
        carry = registered(self, negate != 0, "carry_in")
        self.submodules.adder = CarryLookahead([(x[d], y[d]) for d in digits], "added", carry)
        self.busy = [(self.adder, [self.slots[stage].valid for stage in range(ADD - 1, WRITE)])]
        return stored, self.adder.value[: isa.WORD_BITS]

    def _write(self, registers: RegisterFile, offset: Value, result: Value) -> None:
        stage = WRITE - 1
        slot, word = self.slots[stage], with_parity(self, result)
        self.sync += self.slots[READ + 1].offset.eq(offset)
        registers.add_bank.write(
            self.runs(stage, *isa.WRITES_REGISTER) & slot.from_rom,
            within_context(slot.context, self.code[stage].destination, isa.REGISTERS),
            word,
        )
        address = within_context(slot.context, slot.offset, isa.MEMORY_WORDS)
        self.memory.write(self.runs(stage, AddOp.STORE), address, word)
        self.flags.write(self.runs(WRITE, AddOp.LESS), self.slots[WRITE].context, result[-1])

    def _take_digit(self, word: Value, place: Value) -> None:
        """Picks the bits that GATHER takes, then one of those, and starts or extends the digit."""
        for _ in range(MERGE - READ):
            place = registered(self, place, "bit_place")
        low = log2_int(isa.GATHER_STRIDE)
        rows = (word[i : i + isa.GATHER_STRIDE] for i in range(0, len(word), isa.GATHER_STRIDE))
        column = registered(self, Cat(*(Array(row)[place[:low]] for row in rows)), "bit_column")
        place = registered(self, place[low:], "bit_place")
        self.scalar_bit = bit = registered(self, Array(column)[place], "scalar_bit")
        differences = column[:-1] ^ Replicate(column[-1], isa.DIGIT_BITS)
        gathered = registered(self, Cat(differences, column[-1]), "gathered")

        stage = MERGE + 2
        context, op = self.slots[stage].context, self.code[stage].op
        digit = self.digits.read(context)
        extended = Cat(bit ^ digit.positive, digit.index[:-1], digit.positive)
        started = Cat(Constant(0, isa.DIGIT_BITS), bit)
        updated = Signal(len(digit), name="next_digit")
        self.comb += updated.eq(
            Mux(op == AddOp.GATHER, gathered, Mux(op == AddOp.SIGN_BIT, started, extended))
        )
        self.digits.write(self.runs(stage, *isa.READS_SCALAR), context, updated)

    def _require(self, negative: Value) -> None:
        layout = [("code", STATUS_BITS)]
        self.submodules.statuses = ContextRam(layout, self._zeroizer, self._checks, "status")
        slot = self.slots[WRITE]
        status = self.statuses.read(slot.context).code
        fails = self.runs(WRITE, AddOp.REQUIRE) & negative & (status == Status.OK)
        updated = Signal(STATUS_BITS, name="next_status")
        self.comb += updated.eq(Mux(slot.put, self.inbound_status, self.code[WRITE].destination))
        self.statuses.write(fails | slot.put, slot.context, updated)
