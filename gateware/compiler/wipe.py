"""The code that ends every request. It wipes all that a request owns, used or not."""

from gateware.compiler.encoder import Instructions
from gateware.processor import isa
from gateware.processor.isa import Add, AddOp, Finish, Multiply, Source
from gateware.processor.reductions import HELD_SUMS, REDUCTIONS


def in_bursts(instructions: Instructions) -> list[Instructions]:
    starts = range(0, len(instructions), isa.MAX_BURST)
    return [instructions[start : start + isa.MAX_BURST] for start in starts]


def wipe(contexts: int, kept_words: set[int]) -> list[Instructions]:
    """The kept words are wiped as they leave the core."""
    registers = range(contexts * isa.REGISTERS)
    memory = [word for word in range(contexts * isa.MEMORY_WORDS) if word not in kept_words]

    def zero(finish: Finish, destination: int = 0) -> Multiply:
        return Multiply(isa.ADD_BANK, isa.ADD_BANK, finish=finish, destination=destination)

    flush = [
        zero(ending)
        for finish, reduction in REDUCTIONS.items()
        for ending in [Finish.HOLD] * (len(reduction.limbs) - 1) + [finish]
    ]
    return [
        *in_bursts([Add(AddOp.STORE, address=word, y=isa.ZERO) for word in memory]),
        *in_bursts([Add(AddOp.ADD, y=isa.ZERO, destination=r) for r in registers]),
        [Add(AddOp.SIGN_BIT, Source.MEMORY, y=isa.ZERO), Add(AddOp.LESS, y=isa.ZERO)],
        # A fold's pipeline only moves when it is used, so it keeps its last number until then.
        [zero(Finish.HOLD)] * HELD_SUMS + flush,
        *in_bursts([zero(Finish.LOW, r) for r in registers]),
    ]
