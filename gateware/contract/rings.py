"""The rings in host memory. Each queue has one for requests and one for completions."""

from gateware.contract.records import MAX_COMPLETION_BYTES, MAX_REQUEST_BYTES

# A ring is aligned to its size, so an address is a base and an offset side by side.
RING_BYTES = 1 << 18
POSITION_BITS = 16  # positions run freely and wrap, so a full ring differs from an empty one

# A slot is one PCIe packet of the smallest Max Payload Size, so every host accepts it.
COMPLETION_SLOT_BYTES = 128
COMPLETION_SLOTS = RING_BYTES // COMPLETION_SLOT_BYTES

MAX_QUEUES = 16
# A queue has in flight twice the requests that the card's cores hold, within these bounds.
SMALL_CARD_DEPTH, QUEUE_DEPTH = 256, 1024
REQUEST_COUNT_BITS = QUEUE_DEPTH.bit_length()  # the doorbell's count of requests wraps too

# Before each interrupt, the card writes here whether it has halted, and then each queue's
# completion tail. Each has POSITION_BITS. The block is aligned to its size.
STATUS_BLOCK_BYTES = 64

# An administrator's request has its queue's token in the upper bits of its tag.
ADMIN_TOKEN_BITS = 32

if max(MAX_REQUEST_BYTES, MAX_COMPLETION_BYTES) > RING_BYTES:
    raise ValueError("a record does not fit a ring")
