"""A seeded campaign of single flipped bits in the RTL of a core that is full of one operation."""

import json
import random
from collections import Counter

from gateware import isa
from gateware.contract import Family, Status, record_format
from gateware.contract.checksum import completion_is_intact
from tests.processor import bench
from tests.processor.requests import DIGEST, example, program_for

KINDS = ("port", "control", "storage", "pipeline")
DATA_KINDS = ("storage", "pipeline")
CANDIDATES = 40  # for a flip of data, which must hit a word that is not zero
ENDINGS = ("finished", "halted", "hung")
UNLOAD_CYCLES = 150

# From the best to the worst. A run counts as the worst that befell any of its requests.
OUTCOMES = (
    "harmless",
    "retried",  # a checksum was wrong, so the host would send the request again
    "refused",  # by the program, with FAULT
    "halted",
    "misreported",  # no result, but a status that blames the operands
    "hung",
    "wrong",
)


class Campaign:
    """Every flip hits a copy of one run."""

    def __init__(self, directory, curve, op, checksum=True):
        self._directory, self._checksum = directory, checksum
        self._seed = f"{curve.name} {op.name}"
        self._rng = random.Random(self._seed)
        self._state = json.loads((bench.BENCH.parent / "state.json").read_text())
        program = program_for(curve)
        count = isa.CONTEXTS // (1 + program.entries[curve.id, op].wide)
        self._cases = [self._draw(curve, op) for _ in range(count)]
        self._jobs = [each.job(tag, program, checksum) for tag, (each, _) in enumerate(self._cases)]
        completions = bench.run(directory, program, self._jobs).values()
        assert self._judge("finished", completions) == "harmless"
        self._ends = sorted(completion.cycles for completion in completions)
        self.last_cycle = self._ends[-1]

    def _draw(self, curve, op):
        """With the second digest, a verification meets a forgery."""
        if curve.family == Family.RSA:
            return example(curve, op, nonce=self._rng.random(), blind=self._rng.getrandbits(256))
        limits = dict.fromkeys(("key", "nonce", "digest"), curve.n)
        if curve.family == Family.EDWARDS:  # the core reduces its scalars
            fields = record_format(op, curve).operands
            limits |= {field.name: 1 << field.bits for field in fields if field.name in limits}
        key, nonce, digest = (self._rng.randrange(1, limit) for limit in limits.values())
        digest, blind = self._rng.choice((DIGEST, digest)), self._rng.randrange(1, 2**160)
        return example(curve, op, key=key, nonce=nonce, digest=digest, blind=blind)

    def run(self, kind, count):
        """How many flips had each outcome."""
        self._rng.seed(f"{self._seed} {kind}")
        moment = self._moment_in_port if kind == "port" else self._moment
        return self.run_at((moment() for _ in range(count)), kind)

    def run_at(self, moments, kind, among="", defects=()):
        """The flips hit only names that contain `among`."""
        widths = {name: bits for name, bits in self._state[kind].items() if among in name}
        flips = [f"flip {moment} {self._target(kind, widths)}" for moment in moments]
        output = bench.exchange(self._directory, [*defects, *flips, *self._jobs])
        outcomes, before, copy = Counter(), [], None
        for event, *words in output[:-1]:
            if event == "flipped":
                assert kind not in DATA_KINDS or words[-1] == "live"
                copy = list(before)
            elif event in ENDINGS:
                outcomes[self._judge(event, copy)] += 1
                copy = None
            else:
                (before if copy is None else copy).append(bench.Completion.parse(*words))
        assert outcomes.total() == len(flips)
        return outcomes

    def _moment(self):
        """Half fall in the first and last twentieth, where operands and results are handled."""
        share = self._rng.random() if self._rng.random() < 0.5 else self._rng.uniform(-0.05, 0.05)
        return 100 + int(share % 1 * (self.last_cycle - 200))

    def _moment_in_port(self):
        """While requests arrive, at a dword in two cycles or so, or while a completion leaves."""
        if self._rng.random() < 0.5:
            return self._rng.randrange(1, 2 * sum(len(job.split()) for job in self._jobs))
        return self._rng.choice(self._ends) - self._rng.randrange(1, UNLOAD_CYCLES)

    def _target(self, kind, widths):
        """Data is drawn bit by bit. The rest is drawn by register, so that short ones get hit."""
        if kind in DATA_KINDS:
            names = self._rng.choices(list(widths), list(widths.values()), k=CANDIDATES)
            names.append("memory")  # holds something while any request does
        else:
            names = [self._rng.choice(list(widths))]
        bits = " ".join(f"{name} {self._rng.randrange(widths.get(name, 1))}" for name in names)
        return f"{self._rng.randrange(1 << 30)} {bits}"

    def _judge(self, ending, completions):
        tags = [completion.tag for completion in completions if self._is_accepted(completion)]
        if len(set(tags)) < len(tags):
            return "wrong"
        own = "harmless" if ending == "finished" else ending
        return max([own, *map(self._judge_one, completions)], key=OUTCOMES.index)

    def _is_accepted(self, completion):
        """As by the driver, which must know the tag, and then checks what is bound to it."""
        if completion.tag >= len(self._cases):
            return False
        sent = self._cases[completion.tag][0].record(completion.tag)
        return not self._checksum or completion_is_intact(completion.record, sent)

    def _judge_one(self, completion):
        if not self._is_accepted(completion):
            return "retried"
        each, expected = self._cases[completion.tag]
        if not each.is_well_formed(completion):
            return "wrong"
        if each.outcome(completion) == expected:
            return "harmless"
        by_status = {Status.OK: "wrong", Status.CORRUPTED: "retried", Status.FAULT: "refused"}
        return by_status.get(completion.status, "misreported")
