"""A record travels a dword at a time, ends with `last`, and names the queue that it belongs to."""

from gateware.contract import HEADER, HEADER_BYTES, RECORD_ALIGN

DWORD_BYTES = 4
DWORD_BITS = 8 * DWORD_BYTES
QUEUE_BITS = 4

HEADER_DWORDS = HEADER_BYTES // DWORD_BYTES
DWORDS_PER_UNIT = RECORD_ALIGN // DWORD_BYTES

RECORD_LAYOUT = [("data", DWORD_BITS), ("queue", QUEUE_BITS)]
HEADER_LAYOUT = [(field.name, 8 * field.size) for field in HEADER]
