"""Sizes of the rings in host memory, and of the pieces in which the card moves them."""

from gateware.contract import MAX_COMPLETION_BYTES, RECORD_ALIGN
from gateware.streams.records import DWORD_BYTES, QUEUE_BITS

# A ring is aligned to its size, so an address is a base and an offset side by side.
RING_BYTES = 1 << 16
COMPLETION_SLOTS = RING_BYTES // MAX_COMPLETION_BYTES
POSITION_BITS = 16  # positions run freely and wrap, so a full ring differs from an empty one

UNIT_BYTES = RECORD_ALIGN  # request positions count these
BEAT_BYTES = 16  # what the PCIe side moves in a cycle
BEATS_PER_UNIT = UNIT_BYTES // BEAT_BYTES
DWORDS_PER_BEAT = BEAT_BYTES // DWORD_BYTES
DWORDS_PER_UNIT = UNIT_BYTES // DWORD_BYTES

MAX_READ_BYTES = 512  # the most that LitePCIe's PHYs negotiate
READS_IN_FLIGHT = 8
WINDOW_UNITS = 32  # how far the card fetches ahead in each request ring
WINDOW_POSITION_BITS = WINDOW_UNITS.bit_length()

MAX_QUEUES = 1 << QUEUE_BITS
