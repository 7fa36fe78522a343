"""Countermeasure SECURE_WIPE: every request ends by clearing all that it owns, used or not."""

from gateware import isa
from gateware.compiler.encoder import Instructions
from gateware.isa import Add, AddOp, Multiply, MultiplyOp, Source
from gateware.isa.reductions import HELD_SUMS, REDUCTIONS


def in_bursts(instructions: Instructions) -> list[Instructions]:
    starts = range(0, len(instructions), isa.MAX_BURST)
    return [instructions[start : start + isa.MAX_BURST] for start in starts]


def wipe(contexts: int, kept_words: set[int]) -> list[Instructions]:
    """The kept words are wiped as they leave the core."""
    registers = range(contexts * isa.REGISTERS)
    memory = [word for word in range(contexts * isa.MEMORY_WORDS) if word not in kept_words]

    def zero(op: MultiplyOp, destination: int = 0) -> Multiply:
        return Multiply(isa.ADD_BANK, isa.ADD_BANK, op=op, destination=destination)

    # A reduction's pipeline only moves when it is used, so it still holds its last sum.
    flush = [zero(MultiplyOp.HOLD)] * HELD_SUMS + [
        zero(ending)
        for op, reduction in REDUCTIONS.items()
        for ending in [MultiplyOp.HOLD] * (len(reduction.limbs) - 1) + [op]
    ]
    conditions = [Add(AddOp.SIGN_BIT, Source.MEMORY, y=isa.ZERO), Add(AddOp.LESS, y=isa.ZERO)]
    return [
        *in_bursts([Add(AddOp.STORE, address=word, y=isa.ZERO) for word in memory]),
        *in_bursts([Add(AddOp.ADD, y=isa.ZERO, destination=r) for r in registers] + conditions),
        *in_bursts(flush + [zero(MultiplyOp.LOW, r) for r in registers]),
    ]
