"""What travels between the dispatcher and a core: a record whose header also says how to run it."""

from gateware import contract, isa
from gateware.processor.pipeline import Layout
from gateware.streams.records import RECORD_LAYOUT

DWORD_BITS = dict(RECORD_LAYOUT)["data"]
QUEUE_BITS = dict(RECORD_LAYOUT)["queue"]
CHUNK_DWORDS = isa.CHUNK_BITS // DWORD_BITS
MAX_RESULTS = isa.MEMORY_WORDS - isa.RESULT_ADDRESS

JOB_STREAM = [("data", DWORD_BITS)]

HEADER: Layout = [(field.name, 8 * field.size) for field in contract.HEADER[:6]]
HEADER.append(("reserved", 128))

# These take the place of the header's reserved field, until the completion leaves the core.
ROUTING: Layout = [
    ("pc", isa.PC_BITS),
    ("wide", 1),
    ("results", MAX_RESULTS.bit_length()),  # chunks
    ("queue", QUEUE_BITS),
]
JOB_HEADER = [*HEADER[:-1], *ROUTING]
