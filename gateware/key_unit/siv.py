"""AES-256-SIV (RFC 5297), with one associated datum, on whole blocks."""

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import Cat, If, Memory, Mux, Signal, log2_int

from gateware.key_unit.aes import BLOCK_BITS, Aes, bytes_of
from gateware.key_unit.interfaces import SIV_LAYOUT, WORD_BITS, WORD_LAYOUT, SivCommand
from gateware.key_unit.slots import SPARE, Half, KeyLoader, KeyMemory
from gateware.processor.pipeline import Value, data_register, is_any_of

OUTPUT_WORDS = 4
WIPE_CYCLES = 2 + OUTPUT_WORDS  # zeros reach the output, and fill its FIFO
TAKING_ROUND = 7  # late enough for a CRYPT after its COUNTER, and early enough for the next block
COUNT_BITS = 32


class Output(LiteXModule):
    """A FIFO in which a block reserves its place before it is made."""

    def __init__(self, word: Value, wiping: Signal, wiped: Value) -> None:
        self.source = source = stream.Endpoint(WORD_LAYOUT)
        self.reserve, self.push = Signal(), Signal()

        bits = log2_int(OUTPUT_WORDS)
        head, tail, reserved = Signal(bits + 1), Signal(bits + 1), Signal(bits)
        self.has_room = reserved != head[1:] ^ (1 << bits - 1)
        self.drained = reserved == head[1:]
        self.words = Memory(WORD_BITS, OUTPUT_WORDS, name="siv_output")
        writer = self.words.get_port(write_capable=True, async_read=True)
        reader = self.words.get_port(async_read=True)
        self.specials += writer, reader
        self.comb += [
            writer.we.eq(self.push | wiping),
            writer.adr.eq(Mux(wiping, wiped[:bits], tail[:bits])),
            writer.dat_w.eq(word),
            reader.adr.eq(head[:bits]),
            source.data.eq(reader.dat_r),
            source.valid.eq(head != tail),
        ]
        self.sync += [
            If(self.reserve, reserved.eq(reserved + 1)),
            If(self.push, tail.eq(tail + 1)),
            If(source.valid & source.ready, head.eq(head + 1)),
        ]


class Siv(LiteXModule):
    """Runs each SivCommand in order, at 15 cycles a block. No timing depends on data.

    One block waits at the input, and two at the output. FORGET and ERASE wait until those two have
    been drained. No other command may come within a block, an ASSOCIATED or a PLAINTEXT, and only
    COUNTER and CRYPT between those two.

    A reset does what FORGET does, or what ERASE does if `erase_on_reset` is high as it ends.
    `error` rises at most three cycles after a flipped bit was read from a slot or an S-box.
    """

    def __init__(self) -> None:
        self.sink = stream.Endpoint(SIV_LAYOUT)
        self.erase_on_reset = Signal()

        # The block at the input. A reset leaves a FORGET there.
        self._block = data_register(BLOCK_BITS, "siv_block")
        self._command = Signal(len(self.sink.command), reset=SivCommand.FORGET.value)
        self._slot, self._last = Signal.like(self.sink.slot), Signal()
        self._has_word, self._has_block = Signal(), Signal(reset=1)
        self._wiping = wiping = Signal(reset=1)
        # What AES made for later use: the associated datum's CMAC, or a key's constant.
        self._kept, self._keeps = data_register(BLOCK_BITS, "siv_kept"), Signal()
        # What a block of keystream is to be added to. Otherwise zero.
        self._text = data_register(BLOCK_BITS, "siv_text")

        wiped, result = Signal(max=WIPE_CYCLES), Signal(WORD_BITS)
        self.memory = KeyMemory(wiping)
        self.loader = KeyLoader(self.memory, self._block[:WORD_BITS], self._kept, wiping)
        self.aes = Aes(self.memory.round_key, wiping)
        self.output = Output(result, wiping, wiped)
        self.source, self.error = self.output.source, Signal()
        tables = Cat(self.aes.s_boxes.flipped, self.loader.expansion.flipped)
        self.comb += self.error.eq(self.memory.error | (tables != 0))
        self.comb += result.eq(self.aes.word ^ self._text[:WORD_BITS])
        self.datapath = {self._block, self._kept, self._text}
        self.datapath |= self.memory.datapath | self.loader.datapath | self.aes.datapath

        self._starts_counter, self._taken = Signal(), Signal()
        self._receive()
        self._schedule()
        self._feed_cipher()
        self._deliver(result)
        self._wipe(wiped)

    def _is(self, *commands: SivCommand) -> Value:
        return is_any_of(self._command, commands)

    def _ends(self, command: SivCommand) -> Value:
        return self._is(command) & self._last

    def _receive(self) -> None:
        sink, block, loader = self.sink, self._block, self.loader
        accepted, in_counter = (
            sink.valid & sink.ready,
            self._has_word & self._is(SivCommand.COUNTER),
        )
        is_whole = is_any_of(sink.command, (SivCommand.FORGET, SivCommand.ERASE))
        self.comb += [
            sink.ready.eq(~self._has_block & ~(in_counter & self.aes.busy)),
            self._starts_counter.eq(in_counter & ~self.aes.busy & sink.valid),
            loader.loading.eq(self._has_block & self._is(SivCommand.KEY)),
            loader.slot.eq(self._slot),
            loader.waiting.eq(self._keeps),
        ]
        self.sync += [
            If(
                accepted,
                self._command.eq(sink.command),
                self._slot.eq(sink.slot),
                self._last.eq(sink.last),
                self._has_word.eq(~self._has_word & ~is_whole),
                self._has_block.eq((self._has_word & ~in_counter) | is_whole),
            ),
            If(self._taken | loader.release, self._has_block.eq(0)),
            If(self._wiping, block.eq(0)).Elif(
                accepted | self._taken | loader.next_word,
                block.eq(Cat(block[WORD_BITS:], sink.data)),
            ),
        ]

    def _schedule(self) -> None:
        """A block starts AES, and leaves the input in TAKING_ROUND.

        To save time, COUNTER starts the first block of keystream. If no CRYPT has come to take
        that, it is dropped.
        """
        aes, address, output = self.aes, self.memory.address, self.output
        gives = self._is(SivCommand.CRYPT) | self._ends(SivCommand.PLAINTEXT)
        may_run = (
            self._has_block
            & self._is(SivCommand.CRYPT, SivCommand.ASSOCIATED, SivCommand.PLAINTEXT)
            & (output.has_room | ~gives)
            & ~(self._ends(SivCommand.PLAINTEXT) & self._keeps)
        )
        half = Mux(self._is(SivCommand.COUNTER, SivCommand.CRYPT), Half.COUNTER_MODE, Half.MAC)
        wanted_key, key = Cat(half, self._slot), Signal(3)
        self._half = key[0]
        self.comb += [
            aes.start.eq((may_run & ~aes.busy) | self._starts_counter | self.loader.encrypt),
            output.reserve.eq(self._taken & gives),
            self.memory.read.eq(aes.start | aes.busy),
            address.round.eq(aes.round),
            address.half.eq(Mux(aes.busy, self._half, half)),
            address.slot.eq(Mux(aes.busy, key[1:], self._slot)),
            If(
                ~aes.busy,
                If(
                    self._ends(SivCommand.ASSOCIATED)
                    | (self._is(SivCommand.KEY) & self.loader.half),
                    address.round.eq(SPARE),
                ),
                If(
                    self._ends(SivCommand.PLAINTEXT),
                    address.round.eq(SPARE),
                    address.half.eq(Half.COUNTER_MODE),
                ),
            ),
        ]
        self.sync += [
            If(~aes.busy, key.eq(wanted_key)),
            self._taken.eq(may_run & (aes.round == TAKING_ROUND) & (key == wanted_key)),
        ]

    def _feed_cipher(self) -> None:
        aes, idle = self.aes, ~self.aes.busy
        is_mac = self._is(SivCommand.ASSOCIATED, SivCommand.PLAINTEXT)
        self.sync += If(self._taken, aes.chain.eq(is_mac & ~self._last))
        self._offer(aes.plaintexts[0], self._block, idle & is_mac)
        self._offer(aes.plaintexts[1], self._kept, idle & self._ends(SivCommand.PLAINTEXT))

        # Bits 31 and 63 of the IV are cleared, so that 32 bits can count.
        iv = [*bytes_of(self._block)[-WORD_BITS // 8 :], *bytes_of(self.sink.data)]
        high, low = iv[:-4], iv[-4:]
        high[-4], low[0] = Cat(high[-4][:7], 0), Cat(low[0][:7], 0)
        prefix = data_register(BLOCK_BITS - COUNT_BITS, "siv_counter_prefix")
        count = data_register(COUNT_BITS, "siv_count")
        self.datapath |= {prefix, count}
        self.sync += (
            If(self._wiping, prefix.eq(0), count.eq(0))
            .Elif(self._starts_counter, prefix.eq(Cat(high)), count.eq(Cat(reversed(low))))
            .Elif(self._taken & self._is(SivCommand.CRYPT), count.eq(count + 1))
        )
        counter = Cat(prefix, *reversed(bytes_of(count)))
        self._offer(aes.late_plaintext, counter, aes.s_boxes.zero & self._half)

    def _offer(self, register: Signal, value: Value, when: Value) -> None:
        """A flip-flop clears for free, which spares the cipher's input a multiplexer."""
        register.reset_less = True
        self.datapath.add(register)
        withheld = Signal()
        self.comb += withheld.eq(~when)
        self.sync += If(withheld, register.eq(0)).Else(register.eq(value))

    def _deliver(self, result: Signal) -> None:
        aes, text, kept = self.aes, self._text, self._kept
        has_result = aes.first_word | aes.second_word
        gives, takes_second = Signal(), Signal()
        takes_first = self._taken & self._is(SivCommand.CRYPT)
        self.comb += self.output.push.eq(has_result & gives)
        self.sync += [
            takes_second.eq(takes_first),
            If(aes.second_word, gives.eq(0), self._keeps.eq(0)),
            If(self.output.reserve, gives.eq(1)),
            If(
                (self._taken & self._ends(SivCommand.ASSOCIATED)) | self.loader.encrypt,
                self._keeps.eq(1),
            ),
            If(self._wiping, kept.eq(0)).Elif(
                has_result & self._keeps, kept.eq(Cat(kept[WORD_BITS:], result))
            ),
            If(
                takes_first | takes_second | has_result,
                text.eq(Cat(text[WORD_BITS:], self._block[:WORD_BITS])),
            ),
            If(has_result | self._wiping, text[WORD_BITS:].eq(0)),
            If(self._wiping, text[:WORD_BITS].eq(0)),
        ]

    def _wipe(self, wiped: Signal) -> None:
        """ERASE is a wipe that repeats until the loader has written its zeros to every slot."""
        loader, wiping = self.loader, self._wiping
        after_reset, asked = Signal(reset=1), Signal(reset_less=True)
        is_due = self._has_block & self._is(SivCommand.FORGET, SivCommand.ERASE)
        is_done = wiped == WIPE_CYCLES - 1
        self.comb += loader.erase.eq(is_done & self._is(SivCommand.ERASE))
        self.sync += [
            after_reset.eq(0),
            asked.eq(self.erase_on_reset),
            If(after_reset & (asked | self.erase_on_reset), self._command.eq(SivCommand.ERASE)),
            If(is_due & ~self.aes.busy & self.output.drained, wiping.eq(1)),
            If(wiping, wiped.eq(wiped + 1), self.aes.chain.eq(0)),
            If(is_done, wiped.eq(0), self._command.eq(SivCommand.FORGET)),
            If(is_done & ~loader.erase & ~loader.erasing, wiping.eq(0), self._has_block.eq(0)),
        ]
