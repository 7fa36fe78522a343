"""The allocation of a core's contexts, and what is kept of each request until it is answered."""

from migen import Cat, Module, Mux, Record, Signal

from gateware import isa
from gateware.processor.job import DESCRIPTOR
from gateware.processor.parity import ParityChecks
from gateware.processor.pipeline import Value, registered
from gateware.processor.storage import CONTEXT_BITS, ContextRam, Zeroizer

# The part of its descriptor that a request's completion needs.
JOB = [(name, width) for name, width in DESCRIPTOR if name in ("wide", "result_words", "queue")]


class Contexts(Module):
    def __init__(self, zeroizer: Zeroizer, checks: ParityChecks) -> None:
        self.submodules.jobs = ContextRam(JOB, zeroizer, checks, "jobs")
        self.taken = Signal(isa.CONTEXTS)
        self.claim, self.release = (
            Record([("valid", 1), ("context", CONTEXT_BITS), ("wide", 1)], name=name)
            for name in ("claim", "release")
        )
        self.sync += self.taken.eq(self.taken & ~self._mask(self.release) | self._mask(self.claim))
        every_pair = (1 << isa.CONTEXTS) // 3  # the first bit of each
        pairs_taken = (self.taken | self.taken >> 1) & every_pair
        self.room = Signal(2)  # for a narrow request, and for a wide one
        self.occupied = Signal()
        self.sync += [
            self.room.eq(Cat(self.taken != (1 << isa.CONTEXTS) - 1, pairs_taken != every_pair)),
            self.occupied.eq(self.taken != 0),
        ]

    def _mask(self, change: Record) -> Signal:
        """The contexts of the previous cycle's change."""
        mask = Signal(isa.CONTEXTS, name="context_mask")
        pair = registered(self, Cat(change.valid, change.valid & change.wide), "changed_pair")
        self.comb += mask.eq(pair << registered(self, change.context, "changed_context"))
        return mask

    def is_free(self, context: Value, wide: Value) -> Value:
        taken = Signal(2, name="contexts_taken")
        self.comb += taken.eq(self.taken >> context)
        return Mux(wide, ~context[0] & (taken == 0), ~taken[0])
