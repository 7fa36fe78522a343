"""The RTL against the Python simulator, with many programs interleaved in one core."""

import random

import pytest

from gateware import isa
from gateware.contract import Status
from gateware.isa.simulator import Simulator
from tests.processor import bench
from tests.processor.random_programs import CHECKSUMS, Generator

PROGRAMS = 48
RESULTS = 2 * CHECKSUMS


def random_jobs(seed, count):
    rng = random.Random(seed)
    generator = Generator(rng)
    entries = [generator.add_program(wide=rng.random() < 0.4) for _ in range(PROGRAMS)]
    return generator.program, [(rng.choice(entries), generator.inputs()) for _ in range(count)]


def lines_of(jobs, first_tag=0):
    tagged = enumerate(jobs, first_tag)
    return [bench.job(entry, bench.record(words, tag=tag)) for tag, (entry, words) in tagged]


def assert_as_simulated(program, jobs, completions):
    assert len(completions) == len(jobs)
    for tag, (entry, words) in enumerate(jobs):
        model = Simulator(program, entry, [0, *words]).run()
        results = [model.memory(isa.RESULT_ADDRESS + i) % 2**isa.CHUNK_BITS for i in range(RESULTS)]
        expected = [*results, 0] if model.status == Status.OK else [0]
        assert (completions[tag].status, completions[tag].words) == (model.status, expected), tag


@pytest.mark.parametrize("seed", range(6))
def test_interleaved_programs_match_the_simulator(seed, tmp_path):
    program, jobs = random_jobs(seed, 200)
    assert_as_simulated(program, jobs, bench.run(tmp_path, program, lines_of(jobs)))


@pytest.mark.parametrize("seed", range(6, 9))
def test_a_lone_program_never_reads_a_result_too_early(seed, tmp_path):
    program, jobs = random_jobs(seed, 60)
    lines = [line for job in lines_of(jobs) for line in (job, bench.DRAIN)]
    assert_as_simulated(program, jobs, bench.run(tmp_path, program, lines))


def test_a_reset_leaves_nothing_of_the_requests_in_flight(tmp_path):
    program, jobs = random_jobs(9, 100)
    doomed = lines_of(jobs, first_tag=1000)
    completions = bench.run(tmp_path, program, [*doomed, "reset 5", *lines_of(jobs)])
    assert len(completions) < 2 * len(jobs)
    assert_as_simulated(program, jobs, {t: c for t, c in completions.items() if t < 1000})
