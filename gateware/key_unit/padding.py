"""Works out SHA-512's padding for a message of any length, since a lane cannot shift or add."""

from litex.gen import LiteXModule, reverse_bytes
from migen import Cat, Constant, If, Signal, log2_int

from gateware.contract import CHUNK_BYTES
from gateware.contract.hashes import SHA512
from gateware.key_unit.instructions import DATA_LENGTH, DATA_WORDS, HashDrain
from gateware.key_unit.interfaces import WORD_BITS, WORD_BYTES
from gateware.processor.pipeline import Value

BLOCK_WORDS = SHA512.block_bytes // WORD_BYTES
FIXED_WORDS = 1 + SHA512.length_bytes // WORD_BYTES  # the marker's, and the length's


class Padding(LiteXModule):
    """On `measure`, the message is so many `chunks`, and then the data of this `header` word."""

    def __init__(self, measure: Value, chunks: Value, header: Value) -> None:
        length = Signal(len(header[DATA_LENGTH]), name="message_length")
        self.sync += If(measure, length.eq(header[DATA_LENGTH] + (chunks << log2_int(CHUNK_BYTES))))

        odd_bytes, words = length[: log2_int(WORD_BYTES)], length[log2_int(WORD_BYTES) :]
        zero_words, bits = Signal(max=BLOCK_WORDS), Signal(WORD_BITS)
        self.comb += zero_words.eq(BLOCK_WORDS - FIXED_WORDS - words), bits.eq(length << 3)
        marker = Cat(Cat(Constant(0, 7), odd_bytes == i) for i in range(WORD_BYTES))
        self.words = {
            HashDrain.ODD_BYTES: odd_bytes << DATA_WORDS.start,
            HashDrain.MARKER: marker,
            HashDrain.ZERO_WORDS: zero_words << DATA_WORDS.start,
            HashDrain.BIT_LENGTH: reverse_bytes(bits),
        }
