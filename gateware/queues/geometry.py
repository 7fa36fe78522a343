"""The pieces in which the card moves the rings' contents."""

from gateware.contract import RECORD_ALIGN

UNIT_BYTES = RECORD_ALIGN  # request positions count these

MAX_READ_BYTES = 512  # the most that LitePCIe's PHYs negotiate
READS_IN_FLIGHT = 8
WINDOW_UNITS = 32  # how far the card fetches ahead in each request ring
WINDOW_POSITION_BITS = WINDOW_UNITS.bit_length()
