"""What the dispatcher sends a core: a descriptor of one beat, and then the request as it came."""

from gateware import isa
from gateware.contract import CHUNK_BYTES, HEADER_BYTES
from gateware.processor.pipeline import Layout
from gateware.streams.records import BEAT_BITS, DWORD_BITS, QUEUE_BITS

assert isa.CHUNK_BITS == 8 * CHUNK_BYTES == 8 * HEADER_BYTES
CHUNK_DWORDS = isa.CHUNK_BITS // DWORD_BITS
CHUNK_BEATS = isa.CHUNK_BITS // BEAT_BITS
OFFSET_BITS = (isa.MAX_CONTEXTS * isa.MEMORY_WORDS - 1).bit_length()

JOB_STREAM = [("data", BEAT_BITS)]

# Countermeasure DESCRIPTOR_PARITY: no checksum covers a descriptor, so it has even parity.
DESCRIPTOR: Layout = [
    # An isa.Entry, each field as wide as the compiler's limit on it.
    ("pc", isa.PC_BITS),
    ("wide", 1),
    ("operand_words", OFFSET_BITS),
    ("result_words", isa.MAX_RESULT_WORDS.bit_length()),
    ("refused", 1),
    ("queue", QUEUE_BITS),
    ("parity", 1),
]
DESCRIPTOR_BITS = sum(width for _, width in DESCRIPTOR)  # the rest of its beat means nothing


def descriptor_of(entry: isa.Entry, refused: bool = False, queue: int = 0) -> int:
    values, word = vars(entry) | {"refused": refused, "queue": queue}, 0
    values["parity"] = sum(value.bit_count() for value in values.values()) % 2
    for name, width in reversed(DESCRIPTOR):
        if values[name] >> width:
            raise isa.LimitError(f"{name} does not fit {width} bits in {entry}")
        word = word << width | values[name]
    return word
