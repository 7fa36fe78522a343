"""What a core's multiplier does in a cycle: it starts a product, or it stalls for one cause."""

from enum import IntEnum


class Activity(IntEnum):
    EMPTY = 0
    PORT = 1
    ADDER = 2
    LATENCY = 3
    PRODUCT = 4


STALLS = {
    Activity.EMPTY: "the core held no request",
    Activity.PORT: "its requests were all moving in or out",
    Activity.ADDER: "requests queued for the add lane",
    Activity.LATENCY: "its requests all waited for their own results",
}
