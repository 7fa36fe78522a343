"""A core's port: checksums, records of the wrong length, and the descriptor."""

import random
from dataclasses import replace

import pytest

from gateware import isa
from gateware.compiler.linker import Linker
from gateware.contract import CHUNK_BYTES, RECORD_ALIGN, Op, Status, formats_of, header_field
from gateware.contract.checksum import completion_is_intact, is_checksummed, seal_request
from gateware.contract.curves import P192, P521, X25519
from gateware.contract.records import header_bytes
from gateware.microcode.program import compile_program
from gateware.processor.job import DESCRIPTOR_BITS
from tests.processor import bench
from tests.processor.requests import example, name_of, program_for
from tests.processor.rsa_reference import SHORT_RSA

LONGEST_RECORD = 8192
TAG = header_bytes("tag")
each_format = pytest.mark.parametrize(
    "form", formats_of([P192, P521, X25519, SHORT_RSA]), ids=name_of
)


def flipped(record, bit):
    changed = bytearray(record)
    changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)


def checked_bits(record):
    return [bit for bit in range(8 * len(record)) if not TAG.start <= bit // 8 < TAG.stop]


def assert_corrupted(completion):
    assert (completion.status, completion.words) == (Status.CORRUPTED, [0])
    assert header_field(completion.record, "length") == RECORD_ALIGN


@each_format
def test_a_checksum_is_optional_and_changes_no_result(form, tmp_path):
    program, (each, expected) = program_for(form.algorithm), example(form.algorithm, form.op)
    jobs = [each.job(1, program), each.job(2, program, checksum=False)]
    completions = bench.run(tmp_path, program, jobs)
    assert each.outcome(completions[1]) == each.outcome(completions[2]) == expected
    assert completion_is_intact(completions[1].record, each.record(1))
    assert not completion_is_intact(completions[1].record, each.record(3))
    fields = {"op": form.op, "curve": form.algorithm.id, "tag": 2}
    assert completions[2].record == bench.record(completions[2].words, **fields)


@each_format
def test_a_corrupted_request_gets_no_result(form, tmp_path):
    program, (each, _) = program_for(form.algorithm), example(form.algorithm, form.op)
    bits = random.Random(1).sample(checked_bits(each.record(0)), 4)
    jobs = [bench.job(each.entry(program), flipped(each.record(bit), bit)) for bit in bits]
    for completion in bench.run(tmp_path, program, jobs).values():
        assert_corrupted(completion)


@pytest.fixture
def idle():
    """A program that only wipes, and an entry to it for three chunks of operands."""
    program = Linker().link()
    return program, replace(program.refusal, operand_words=3)


def sealed(tag, words=3):
    rng = random.Random(tag)
    chunks = [rng.getrandbits(isa.CHUNK_BITS) for _ in range(words)]
    return seal_request(bench.record(chunks, tag=tag), sequence=tag)


def test_every_bit_of_a_request_but_the_tag_is_checked(idle, tmp_path):
    program, entry = idle
    bits = checked_bits(sealed(0))
    jobs = [bench.job(entry, flipped(sealed(bit), bit)) for bit in bits]
    completions = bench.run(tmp_path, program, [*jobs, bench.job(entry, sealed(5000))])
    assert completions.pop(5000).status == Status.OK
    assert sorted(completions) == bits
    for bit, completion in completions.items():
        assert_corrupted(completion)
        received = flipped(sealed(bit), bit)
        assert completion_is_intact(completion.record, received) == is_checksummed(received)


def test_every_bit_of_a_descriptor_is_checked(idle, tmp_path):
    program, entry = idle
    bench.write_roms(tmp_path, program)
    descriptor, *rest = bench.job_beats(entry, sealed(0))
    for bit in range(DESCRIPTOR_BITS):
        line = bench.line_of([descriptor ^ 1 << bit, *rest])
        assert bench.exchange(tmp_path, [line]) == [["halted"]]


def test_a_beat_that_is_lost_or_gained_halts_the_core(idle, tmp_path):
    program, entry = idle
    bench.write_roms(tmp_path, program)
    beats = bench.job_beats(entry, sealed(0))
    for changed in (beats[:-1], [*beats, 0]):
        assert bench.exchange(tmp_path, [bench.line_of(changed)]) == [["halted"]]


@pytest.mark.parametrize("refused", [False, True])
@pytest.mark.parametrize("length", [64, 256, 2112, LONGEST_RECORD])
def test_a_record_of_the_wrong_length_is_drained_and_harms_no_other(length, refused, tmp_path):
    """Its checksum is right. A short job keeps the first context for it, below the others."""
    program, (each, expected) = compile_program(), example(P192, Op.KEYGEN)
    entry = program.refusal if refused else each.entry(program)
    odd = sealed(100, length // CHUNK_BYTES - 1)
    others = [each.job(tag, program) for tag in range(isa.CONTEXTS - 1)]
    jobs = [bench.job(program.refusal, sealed(99, 1)), *others, bench.job(entry, odd, refused)]
    completions = bench.run(tmp_path, program, jobs)
    assert_corrupted(completions[100])
    assert completion_is_intact(completions[100].record, odd)
    assert {each.outcome(completions[tag]) for tag in range(isa.CONTEXTS - 1)} == {expected}


def test_nothing_of_a_corrupted_request_stays_in_memory(tmp_path):
    """The next job takes the same context, runs nothing, and gets the words where results lie."""
    program, (each, _) = compile_program(), example(P192, Op.KEYGEN)
    end = next(pc for pc, step in enumerate(program.steps) if step.flow == isa.Flow.END)
    peek = isa.Entry(end, result_words=isa.MAX_RESULT_WORDS)
    corrupted = flipped(each.record(100), 8 * header_bytes("checksum").start)
    jobs = [bench.job(each.entry(program), corrupted), bench.DRAIN, bench.job(peek, sealed(1, 1))]
    completions = bench.run(tmp_path, program, jobs)
    assert_corrupted(completions[100])
    assert (completions[1].status, set(completions[1].words)) == (Status.OK, {0})
