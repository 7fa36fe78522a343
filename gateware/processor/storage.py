"""A core's memories. Each is zeroized after a reset and checked on every read."""

from migen import READ_FIRST, Cat, If, Memory, Module, Record, Signal
from migen.genlib.fifo import SyncFIFO

from gateware import isa
from gateware.processor.parity import STORED_BITS, ParityChecks, with_parity
from gateware.processor.pipeline import Layout, Value, data_register, registered, spread

CONTEXT_BITS = (isa.CONTEXTS - 1).bit_length()
REGISTER_WORDS = isa.CONTEXTS * isa.REGISTERS
MEMORY_WORDS = isa.CONTEXTS * isa.MEMORY_WORDS
READ_CYCLES = 2  # the block RAM, and a register behind it


def within_context(context: Value, offset: Value, words: int) -> Value:
    """A pair of contexts is aligned, so an offset into the second needs no adder."""
    low = (words - 1).bit_length()
    return Cat(offset[:low], context[0] | offset[low], context[1:])


class Zeroizer(Module):
    """Countermeasure RESET_ZEROIZATION: overwrites whatever the requests in flight left."""

    FLUSH_CYCLES = 32  # for each reduction to run on zeros, and again for the lanes to drain

    def __init__(self) -> None:
        self.active = Signal(reset=1, name="zeroizing")
        self.flushing = Signal(reset=1)
        self.address = Signal(max=2 * MEMORY_WORDS, name="zeroize_address")
        self.sync += If(
            self.active,
            self.address.eq(self.address + 1),
            If(self.address == self.FLUSH_CYCLES, self.flushing.eq(0)),
            If(self.address == MEMORY_WORDS + 2 * self.FLUSH_CYCLES, self.active.eq(0)),
        )


class WordRam(Module):
    """Words in block RAM, one copy for each reader."""

    def __init__(self, depth: int, zeroizer: Zeroizer, checks: ParityChecks, name: str) -> None:
        self._depth, self._zeroizer, self._checks, self._name = depth, zeroizer, checks, name
        self._enable = Signal(name_override=f"{name}_write")
        self._address = Signal(max=depth, name_override=f"{name}_write_address")
        self._word = Signal(STORED_BITS, name_override=f"{name}_write_word")

    def write(self, enable: Value, address: Value, word: Value) -> None:
        """The word, with its parity, comes one cycle after the enable and the address."""
        self.comb += self._word.eq(word)
        self.sync += [
            self._enable.eq(enable | self._zeroizer.active),
            If(self._zeroizer.active, self._address.eq(self._zeroizer.address)).Else(
                self._address.eq(address)
            ),
        ]

    def read(self, address: Value, wanted: Value) -> Value:
        """The word READ_CYCLES later, or zero if it is not wanted."""
        word = self._block_ram(self._name, self._enable, self._address, self._word, address)
        return checked_output(self, word, wanted, self._checks, f"{self._name}_out")

    def _block_ram(self, name: str, enable: Value, place: Value, word: Value, read: Value) -> Value:
        memory = Memory(len(word), self._depth, name=name)
        writer = memory.get_port(write_capable=True, mode=READ_FIRST)
        reader = memory.get_port(mode=READ_FIRST)
        self.specials += memory, writer, reader
        self.comb += [
            writer.we.eq(enable),
            writer.adr.eq(place),
            writer.dat_w.eq(word),
            reader.adr.eq(read),
        ]
        return reader.dat_r


class DeepWordRam(WordRam):
    """Its blocks lie too far apart to reach after a parity tree, so parity runs a cycle behind."""

    def read(self, address: Value, wanted: Value) -> Value:
        name, (data, bits) = self._name, (self._word[: isa.WORD_BITS], self._word[isa.WORD_BITS :])
        word = self._block_ram(name, self._enable, self._address, data, address)
        late = (
            registered(self, each, f"{name}_late")
            for each in (self._enable, self._address, bits, address)
        )
        parity = registered(self, self._block_ram(f"{name}_parity", *late), f"{name}_out_parity")
        return checked_output(self, word, wanted, self._checks, f"{name}_out", parity)


def checked_output(
    module: Module,
    word: Value,
    wanted: Value,
    checks: ParityChecks,
    name: str,
    parity: Value = None,
) -> Value:
    """The register behind a block RAM; `wanted` comes with the address, `parity` after the word."""
    arriving = registered(module, wanted, f"{name}_wanted")
    output = data_register(len(word), name)
    for part, unwanted in spread(module, ~wanted, len(word), f"{name}_unwanted"):
        module.sync += If(unwanted, output[part].eq(0)).Else(output[part].eq(word[part]))
    checks.watch(output, registered(module, arriving, f"{name}_held"), parity)
    return output[: isa.WORD_BITS]


class RegisterFile(Module):
    """Each lane writes its own bank, so no table has to remember who wrote a register last."""

    def __init__(self, zeroizer: Zeroizer, checks: ParityChecks) -> None:
        self.submodules.multiply_bank = WordRam(REGISTER_WORDS, zeroizer, checks, "multiply_bank")
        self.submodules.add_bank = WordRam(REGISTER_WORDS, zeroizer, checks, "add_bank")

    def read(self, context: Value, register: Value, wanted: Value) -> Value:
        address = within_context(context, register, isa.REGISTERS)
        in_add_bank = register[isa.REGISTER_BITS]
        return self.multiply_bank.read(address, wanted & ~in_add_bank) | self.add_bank.read(
            address, wanted & in_add_bank
        )


class ContextRam(Module):
    """A few bits for each context, in LUT RAM, which reads without a clock."""

    def __init__(self, layout: Layout, zeroizer: Zeroizer, checks: ParityChecks, name: str) -> None:
        self._layout, self._zeroizer, self._checks, self._name = layout, zeroizer, checks, name
        width = sum(bits for _, bits in layout) + 1
        self.specials.memory = Memory(width, isa.CONTEXTS, name=name)

    def write(self, enable: Value, context: Value, value: Value) -> None:
        port = self.memory.get_port(write_capable=True, async_read=True)
        self.specials += port
        self.comb += [
            port.we.eq(enable | self._zeroizer.active),
            If(self._zeroizer.active, port.adr.eq(self._zeroizer.address)).Else(
                port.adr.eq(context), port.dat_w.eq(with_parity(self, value))
            ),
        ]

    def read(self, context: Value) -> Record:
        port = self.memory.get_port(async_read=True)
        self.specials += port
        record = Record(self._layout, name=self._name)
        self.comb += [port.adr.eq(context), record.raw_bits().eq(port.dat_r)]
        self._checks.watch(registered(self, port.dat_r, f"{self._name}_seen"))
        return record


class ContextQueue(Module):
    """Has a place for every context, so it is never full."""

    def __init__(self, layout: Layout, checks: ParityChecks, name: str) -> None:
        self.tail, self.head = Record(layout, name=f"{name}_in"), Record(layout, name=name)
        self.submodules.fifo = fifo = SyncFIFO(len(self.head) + 1, isa.CONTEXTS)
        self.push, self.pop, self.waiting = fifo.we, fifo.re, fifo.readable
        self.comb += [
            fifo.din.eq(with_parity(self, self.tail.raw_bits())),
            self.head.raw_bits().eq(fifo.dout),
        ]
        popped = registered(self, self.pop & self.waiting, f"{name}_popped")
        checks.watch(registered(self, fifo.dout, f"{name}_seen"), popped)
