"""A program that does not fit a core is refused, by the name of the operation at fault."""

import random
from dataclasses import replace

import pytest

from gateware import isa
from gateware.compiler.graph import Cell, Table
from gateware.compiler.linker import Linker
from gateware.compiler.memory import Operation
from gateware.compiler.tracer import ZERO, constant, trace
from gateware.contract import Op, Size, Status
from gateware.contract.curves import X25519
from gateware.contract.operations import DATA, Operand
from gateware.isa import Index, LimitError
from gateware.microcode import x25519
from gateware.microcode.program import compile_program
from gateware.processor.job import descriptor_of


def link(body=lambda t: None, operands=1, results=0, contexts=1):
    def describe(t):
        inputs = [Cell(f"in{i}", address=isa.OPERAND_ADDRESS + i) for i in range(operands)]
        outputs = [Cell(f"out{i}", address=isa.RESULT_ADDRESS + i) for i in range(results)]
        with t.procedure("body") as procedure:
            body(t)
            for cell in outputs:
                t.store(cell, ZERO)
        return Operation("TOO_MUCH", inputs, [procedure], outputs)

    linker = Linker()
    linker.add_algorithm(1, {1: trace(describe)}, contexts)
    return linker.link().entries[1, 1]


@pytest.mark.parametrize(
    ("contexts", "kind", "most"),
    [(1, "operands", 63), (2, "operands", 127), (1, "results", 33), (2, "results", 33)],
)
def test_operands_and_results_fit_a_requests_memory_and_its_descriptor(contexts, kind, most):
    descriptor_of(link(contexts=contexts, **{kind: most}))
    with pytest.raises(LimitError, match=f"TOO_MUCH: its {kind} take {most + 1} words"):
        link(contexts=contexts, **{kind: most + 1})


def too_much_memory(t):
    t.store(Cell("array", isa.MEMORY_WORDS), ZERO)


def past_the_context(t):
    t.store(Cell("pinned", address=isa.MEMORY_WORDS), ZERO)


def too_many_registers(t):
    t.keep(*map(constant, range(1, 2 + isa.REGISTERS)))
    with t.repeat(2):
        for value in range(1, 2 + isa.REGISTERS):
            t.store(Cell("sink"), constant(value))


def too_many_constants(t):
    t.store(Cell("sink"), t.load(Table(tuple(range(4097))), Index.LOW))


def too_many_steps(t):
    with t.each([isa.Counters()] * (1 << isa.PC_BITS)):
        t.store(Cell("sink"), ZERO)


def too_many_adds(t):
    """The instructions could address them, but the Acorn could not hold them."""
    rng, cells = random.Random(1), [Cell(f"sink{i}") for i in range(isa.MAX_BURST)]
    for _ in range(isa.MAX_ROM_WORDS // len(cells)):
        for cell in rng.sample(cells, len(cells)):
            t.store(cell, ZERO)
        t.barrier()


def too_long_a_loop(t):
    with t.repeat(1 + (1 << isa.REPEAT_BITS)):
        t.store(Cell("sink"), ZERO)


def too_large_a_status(t):
    t.require_at_least(t.load(Table((1, 2))), ZERO, 1 << isa.REGISTER_BITS)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (too_much_memory, "no room for array"),
        (past_the_context, "no room for pinned"),
        (too_many_registers, "does not fit 16 registers"),
        (too_many_constants, "ROM of constants is full"),
        (too_many_adds, "ROM of adds is full, at 8192 words"),
        (too_long_a_loop, "repeats does not fit"),
        (too_large_a_status, "destination does not fit"),
    ],
)
def test_microcode_that_needs_more_than_a_core_has(body, cause):
    with pytest.raises(LimitError, match=f"TOO_MUCH: .*{cause}"):
        link(body)


def test_more_steps_than_their_rom_holds():
    """They are counted once the whole program is linked, so no one operation is at fault."""
    with pytest.raises(LimitError, match="ROM of steps is full"):
        link(too_many_steps)


def test_a_request_has_two_contexts_at_most():
    with pytest.raises(LimitError, match="TOO_MUCH: a request has 2 contexts"):
        link(contexts=3)


def test_an_entry_that_overflows_its_descriptor():
    with pytest.raises(LimitError, match="pc does not fit"):
        descriptor_of(isa.Entry(1 << isa.PC_BITS))


TOO_MANY = tuple(Operand(name, Size.CHUNK) for name in ("x", "y", *map(str, range(32))))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"results": TOO_MANY}, "its results take 34 words"),
        ({"results": (*TOO_MANY[:2], DATA)}, "no data of varying length"),
        ({"statuses": ()}, f"the contract lacks its status {Status.BAD_RANDOM.name}"),
    ],
)
def test_a_table_entry_that_its_microcode_cannot_serve(change, cause, monkeypatch):
    prototypes = Op.KEYGEN.definition.prototypes
    monkeypatch.setitem(prototypes, X25519.family, replace(prototypes[X25519.family], **change))
    with pytest.raises(ValueError, match=f"KEYGEN on X25519: .*{cause}"):
        compile_program.__wrapped__((X25519,))


def test_a_table_entry_without_microcode(monkeypatch):
    monkeypatch.delitem(x25519.OPERATIONS, Op.ECDH)
    with pytest.raises(ValueError, match="ECDH on X25519: there is no microcode"):
        compile_program.__wrapped__((X25519,))
