"""Countermeasure SECURE_WIPE: every request ends by clearing all that it owns, used or not."""

from dataclasses import replace

from gateware import isa
from gateware.compiler.encoder import Instructions
from gateware.isa import Add, AddOp, Multiply, MultiplyOp, Source
from gateware.isa.reductions import HELD_SUMS, REDUCTIONS


def in_bursts(instructions: Instructions) -> list[Instructions]:
    starts = range(0, len(instructions), isa.MAX_BURST)
    return [instructions[start : start + isa.MAX_BURST] for start in starts]


def multiply_lane_wipe(registers: int) -> list[Multiply]:
    """Runs every reduction on zeros, since its pipeline holds its last sum until it is next used.

    Most of them then give zero, and so clear a register on the way.
    """
    leading, clearing = [MultiplyOp.HOLD] * HELD_SUMS, []
    for op, reduction in REDUCTIONS.items():
        slots = [MultiplyOp.HOLD] * (len(reduction.limbs) - 1) + [op]
        if any(limb.constant for limb in reduction.limbs):
            leading += slots
        else:
            clearing += slots
    clearing += [MultiplyOp.LOW] * (registers - len(clearing))
    zero = Multiply(isa.ADD_BANK, isa.ADD_BANK)
    return [
        *(replace(zero, op=op) for op in leading),
        *(replace(zero, op=op, destination=i % registers) for i, op in enumerate(clearing)),
    ]


def wipe(contexts: int, kept_words: set[int]) -> list[Instructions]:
    """The kept words are wiped as they leave the core."""
    registers = contexts * isa.REGISTERS
    memory = [word for word in range(contexts * isa.MEMORY_WORDS) if word not in kept_words]
    add_bank = [Add(AddOp.ADD, y=isa.ZERO, destination=r) for r in range(registers)]
    conditions = [Add(AddOp.SIGN_BIT, Source.MEMORY, y=isa.ZERO), Add(AddOp.LESS, y=isa.ZERO)]
    return [
        *in_bursts([Add(AddOp.STORE, address=word, y=isa.ZERO) for word in memory]),
        *in_bursts(add_bank + conditions),
        *in_bursts(multiply_lane_wipe(registers)),
    ]
