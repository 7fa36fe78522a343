"""The pieces in which the card moves the rings' contents."""

from gateware.contract import RECORD_ALIGN
from gateware.streams.records import DWORD_BYTES

UNIT_BYTES = RECORD_ALIGN  # request positions count these
BEAT_BYTES = 16  # what the PCIe side moves in a cycle
BEATS_PER_UNIT = UNIT_BYTES // BEAT_BYTES
DWORDS_PER_BEAT = BEAT_BYTES // DWORD_BYTES

MAX_READ_BYTES = 512  # the most that LitePCIe's PHYs negotiate
READS_IN_FLIGHT = 8
WINDOW_UNITS = 32  # how far the card fetches ahead in each request ring
WINDOW_POSITION_BITS = WINDOW_UNITS.bit_length()
