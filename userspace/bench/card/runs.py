"""Sizes a run of `eccp speed`, and turns what it counted into a row of results."""

from dataclasses import dataclass
from statistics import fmean

from gateware.contract.rsa import Rsa
from gateware.profiles import PROFILES
from userspace.bench import command
from userspace.bench.card import link
from userspace.bench.card.baselines import Library
from userspace.bench.card.results import Row
from userspace.bench.card.tasks import RSA_PER_CORE, Task, work_of

# The card fills and drains once in each run, and those cycles count too. Longer runs dilute them.
CYCLES_PER_RUN = 1_000_000
MIN_BATCHES = 2
ROUNDS_AT_DEPTH = 3


@dataclass(frozen=True)
class Run:
    profile: str
    tasks: tuple[Task, ...]  # taken in turn
    count: int
    depth: int | None = None
    wrapped: bool = False

    def __str__(self) -> str:
        what = self.tasks[0] if len(self.tasks) == 1 else "the mix"
        depth = f", {self.depth} at a time" if self.depth else ""
        return f"{what} on {self.profile}: {self.count}{depth}{', wrapped' * self.wrapped}"

    def options(self) -> list[str]:
        mix = ",".join(f"{task.curve.name}:{task.op.counted_as.name}" for task in self.tasks)
        depth = [f"--depth={self.depth}"] if self.depth else []
        # The card opens a blob anew for each request, and wrapping thousands is slow to simulate.
        reuses_key = self.wrapped or any(task.reuses_key for task in self.tasks)
        one_key = ["--one-key"] if reuses_key else []
        wrapped = ["--wrapped"] if self.wrapped else []
        return [f"--mix={mix}", f"--count={self.count}", *depth, *one_key, *wrapped]


def kept_full(profile: str, *tasks: Task) -> Run:
    """Every profile gets equally many full batches, so that their rows can be compared."""
    cores = PROFILES[profile].cores
    if isinstance(tasks[0].curve, Rsa):  # one batch is about CYCLES_PER_RUN, or more
        return Run(profile, tasks, MIN_BATCHES * RSA_PER_CORE * cores)
    works = [work_of(task) for task in tasks]
    per_core = max(work.per_core for work in works)
    batch_cycles = per_core * fmean(max(work.products, work.additions) for work in works)
    batches = max(round(CYCLES_PER_RUN / batch_cycles), MIN_BATCHES)
    count = batches * per_core * cores
    return Run(profile, tasks, count + -count % len(tasks))


def at_depth(profile: str, task: Task, depth: int) -> Run:
    return Run(profile, (task,), ROUNDS_AT_DEPTH * depth, depth)


def measure(run: Run, aws_lc: Library, crypto_mb: Library) -> Row:
    speed, simulator_rate = command.speed_on_own_card(run.profile, *run.options())
    core_cycles = speed.cycles_per_op * speed.cores
    return Row(
        profile=run.profile,
        cores=speed.cores,
        clock_hz=speed.clock_hz,
        curve=speed.curve,
        op=run.tasks[0].names[1] if len(run.tasks) == 1 else speed.op,
        count=speed.count,
        depth=speed.depth,
        cycles_per_op=speed.cycles_per_op,
        multiplier_bound_cycles=speed.products_per_op / speed.cores,
        multiplier_use=speed.products_per_op / core_cycles,
        adder_use=speed.additions_per_op / core_cycles,
        stalls={cause: cycles / core_cycles for cause, cycles in speed.stalls_per_op.items()},
        projected_per_second=min(speed.projected_per_second, link.limit_per_second(*run.tasks)),
        openssl_per_second=speed.cpu_per_second,
        aws_lc_per_second=aws_lc.rates.get((speed.curve, speed.op)),
        crypto_mb_per_second=crypto_mb.rates.get((speed.curve, speed.op)),
        simulated_per_second=speed.wall_per_second,
        simulated_cycles_per_cpu_second=simulator_rate,
    )
