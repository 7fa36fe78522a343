"""AES-256 (FIPS 197), for encryption only. A block's first byte is in its lowest bits."""

from functools import reduce
from operator import xor

from litex.gen import LiteXModule
from migen import READ_FIRST, Cat, If, Memory, Mux, Signal

from gateware.contract.wrapping import BLOCK_BYTES
from gateware.key_unit.interfaces import WORD_BITS
from gateware.key_unit.store import rom
from gateware.processor.parity import parity
from gateware.processor.pipeline import Value, data_register

BLOCK_BITS = 8 * BLOCK_BYTES
ROUNDS = 14
ROWS = 4
POLYNOMIAL = 0x11B


def multiply(a: int, b: int) -> int:
    """In GF(2^8)."""
    product = 0
    for bit in reversed(range(8)):
        product = product << 1 ^ (product >> 7) * POLYNOMIAL ^ (b >> bit & 1) * a
    return product


def s_box() -> list[int]:
    powers = [1]
    while len(powers) < 255:
        powers.append(multiply(powers[-1], 3))  # 3 generates the field
    inverses = {0: 0} | {power: powers[-n] for n, power in enumerate(powers)}

    def affine(byte: int) -> int:
        rotations = ((byte << n | byte >> 8 - n) & 0xFF for n in range(5))
        return reduce(xor, rotations, 0x63)

    return [affine(inverses[byte]) for byte in range(256)]


S_BOX = s_box()


def bytes_of(value: Value) -> list[Value]:
    return [value[start : start + 8] for start in range(0, len(value), 8)]


class SBoxes(LiteXModule):
    """SubBytes, with the multiples that MixColumns needs: `outputs[byte][factor]`, a cycle later.

    The three multiples have only 18 distinct bits, so two bytes share an 18 Kb block RAM.
    Its upper half holds the zeros that `zero` selects.

    A flipped bit in a table would last, and mislead each check alike. But a byte's three multiples
    add up to zero, so `flipped` marks each byte whose outputs did not, a cycle after them.
    """

    FACTORS = 1, 3, 2

    def __init__(self) -> None:
        self.enable, self.zero = Signal(), Signal()
        self.inputs = [Signal(8, name_override="s_box_input") for _ in range(BLOCK_BYTES)]

        multiples = {factor: [multiply(s, factor) for s in S_BOX] for factor in self.FACTORS}
        columns = {
            factor: [tuple(product >> bit & 1 for product in products) for bit in range(8)]
            for factor, products in multiples.items()
        }
        distinct = list(dict.fromkeys(column for each in columns.values() for column in each))
        rows = [sum(bit << n for n, bit in enumerate(row)) for row in zip(*distinct, strict=True)]
        places = {factor: list(map(distinct.index, each)) for factor, each in columns.items()}

        self.outputs: list[dict[int, Value]] = []
        for pair in zip(self.inputs[::2], self.inputs[1::2], strict=True):
            table = Memory(len(distinct), 2 * len(rows), rows + [0] * len(rows), name="s_boxes")
            self.specials += table
            for byte in pair:
                port = table.get_port(has_re=True, mode=READ_FIRST)
                self.specials += port
                self.comb += port.adr.eq(Cat(byte, self.zero)), port.re.eq(self.enable)
                self.outputs.append(
                    {factor: Cat(port.dat_r[n] for n in bits) for factor, bits in places.items()}
                )
        self.flipped = data_register(BLOCK_BYTES, "s_boxes_flipped")
        self.sync += self.flipped.eq(Cat(reduce(xor, each.values()) != 0 for each in self.outputs))


class Aes(LiteXModule):
    """A block in 15 cycles, one for each round key, which is due a cycle after its `round`.

    `start`, while not `busy`, is round 0. The plaintext is the XOR of both `plaintexts` a cycle
    later, `late_plaintext` two cycles later, and the last ciphertext if `chain` came with `start`.
    Those three inputs must be zero in the later rounds. So each bit of a round is one LUT between
    block RAMs, and one more on the way of its key.

    `word` has the ciphertext's words while `first_word` and `second_word`, from the second cycle
    after round 14 on.
    """

    def __init__(self, round_key: Value, clear: Signal) -> None:
        self.start, self.chain, self.busy = Signal(), Signal(), Signal()
        self.round = Signal(max=ROUNDS + 1)
        self.plaintexts = Signal(BLOCK_BITS), Signal(BLOCK_BITS)
        self.late_plaintext = Signal(BLOCK_BITS)
        self.first_word, self.second_word = Signal(), Signal()
        self.s_boxes = s_boxes = SBoxes()

        chained, ending = Signal(), Signal()
        self.sync += [
            If(self.start, self.busy.eq(1)),
            If(self.start | self.busy, self.round.eq(self.round + 1)),
            If(self.round == ROUNDS, self.busy.eq(0), self.round.eq(0)),
            s_boxes.enable.eq(self.start | self.busy | clear),
            s_boxes.zero.eq(~self.busy),
            chained.eq(self.chain & ~self.busy),
            ending.eq(self.round == ROUNDS),
            self.first_word.eq(ending),
            self.second_word.eq(self.first_word),
        ]

        def shifted(row: int, column: int) -> dict[int, Value]:
            row %= ROWS
            return s_boxes.outputs[(ROWS * (column + row) + row) % BLOCK_BYTES]

        key = data_register(BLOCK_BITS, "aes_round_key")
        cells = [(row, column) for column in range(ROWS) for row in range(ROWS)]
        for (row, column), byte, key_byte, late in zip(
            cells, s_boxes.inputs, bytes_of(key), bytes_of(self.late_plaintext), strict=True
        ):
            terms = (shifted(row + n, column)[factor] for n, factor in enumerate((2, 3, 1, 1)))
            self.comb += byte.eq(reduce(xor, terms) ^ key_byte ^ late)

        # The last round has no MixColumns. Between blocks, the tables and the key hold its terms.
        substituted = [shifted(row, column)[1] for row, column in cells]
        addend = reduce(xor, self.plaintexts, round_key)
        self.sync += If(clear, key.eq(0)).Elif(
            s_boxes.enable, key.eq(addend ^ Mux(chained, Cat(substituted) ^ key, 0))
        )

        # The terms wait apart, because flip-flops are cheaper than LUTs.
        half = BLOCK_BYTES // 2
        terms_now = Cat(substituted[half:]), key[WORD_BITS:]
        waiting = [data_register(WORD_BITS, "aes_second_word") for _ in terms_now]
        for register, term in zip(waiting, terms_now, strict=True):
            self.sync += If(clear, register.eq(0)).Elif(self.first_word, register.eq(term))
        first = Cat(substituted[:half]) ^ key[:WORD_BITS]
        self.word = Mux(self.second_word, reduce(xor, waiting), first)
        self.datapath = {key, *waiting, s_boxes.flipped}


class KeyExpansion(LiteXModule):
    """A byte at a time. `expanded` is byte `index` of round key `round`, from round 2 on.

    `shift` takes `byte` as the next one, and `round_key` is the last 16 that were taken.
    `flipped` rises a cycle after the S-box's row has had odd parity.
    """

    def __init__(self, round: Value, index: Value, clear: Signal) -> None:
        self.shift, self.byte = Signal(), Signal(8)
        history = data_register(2 * BLOCK_BITS, "aes_key_history")
        self.sync += If(clear, history.eq(0)).Elif(
            self.shift, history.eq(Cat(history[8:], self.byte))
        )
        self.flipped = data_register(1, "key_s_box_flipped")
        self.round_key, self.datapath = history[BLOCK_BITS:], {history, self.flipped}

        table = rom(S_BOX, 8, "key_s_box")
        port = table.get_port(async_read=True)
        self.specials += table, port
        self.sync += self.flipped.eq(parity(self, port.dat_r))

        earlier = bytes_of(history)
        in_last_word = earlier[-ROWS]
        in_last_row = Signal()  # a register, because the way through the S-box is the longest
        self.sync += If(self.shift, in_last_row.eq(index[:2] == ROWS - 2))
        rotated = Mux(in_last_row, earlier[1 - 2 * ROWS], earlier[1 - ROWS])
        self.comb += port.adr.eq(Mux(round[0], in_last_word, rotated))
        constant = Cat((round == n) & (index == 0) for n in range(2, ROUNDS + 1, 2))
        self.expanded = earlier[0] ^ Mux(index[2:] == 0, port.dat_r[:8] ^ constant, in_last_word)
