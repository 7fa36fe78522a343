"""What the card's counters show when a process verifies again and again with one P-256 key."""

from contextlib import contextmanager
from functools import cache

from gateware.contract import Op
from gateware.contract.curves import P256
from gateware.isa import Action
from gateware.isa.simulator import Simulator
from gateware.microcode.program import compile_program
from tests.support.card import Counts


@cache
def products_of(op):
    program = compile_program((P256,))
    return Simulator(program, program.entries[P256.id, op], []).run().slots[Action.MULTIPLY]


@contextmanager
def expect_one_key(card, verifications):
    """One at a time, the first two go the long way, and the second brings the table."""
    products, counts = card.stats()["products"], card.counts()
    yield
    assert card.counts() - counts == Counts(verify=verifications)
    long_way = 2 * products_of(Op.VERIFY) + products_of(Op.KEY_TABLE)
    short_way = (verifications - 2) * products_of(Op.VERIFY_BY_TABLE)
    assert card.stats()["products"] - products == long_way + short_way
