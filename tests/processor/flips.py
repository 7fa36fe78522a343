"""A seeded campaign of single flipped bits in the RTL of a core that is signing."""

import json
import random
from collections import Counter

from gateware import isa
from gateware.contract import Op, Status, operand_chunks
from gateware.microcode.program import compile_program
from tests.processor import bench
from tests.processor.reference import signature
from tests.processor.requests import request

KINDS = ("pipeline", "storage", "control")
CANDIDATES = 40  # for a flip of data, which must hit a word that is not zero
ENDINGS = ("finished", "halted", "hung")


class Campaign:
    """Every flip hits a copy of one run, in which the core is full of signatures."""

    def __init__(self, directory, curve, seed):
        self._directory, self._rng = directory, random.Random(seed)
        self._state = json.loads((bench.BENCH.parent / "state.json").read_text())
        self._requests, self._expected = [], []
        for _ in range(isa.CONTEXTS // min(operand_chunks(curve), 2)):
            key, nonce, digest, blind = (self._rng.randrange(1, curve.n) for _ in range(4))
            operands = {"key": key, "nonce": nonce, "digest": digest, "blind": blind % 2**256}
            self._requests.append(request(curve, Op.SIGN, **operands))
            self._expected.append(signature(curve, key, nonce, digest))
        self._jobs = [each.job(tag, compile_program()) for tag, each in enumerate(self._requests)]
        completions = bench.run(directory, compile_program(), self._jobs)
        self.last_cycle = max(completion.cycles for completion in completions.values())

    def run(self, kind, count):
        """How many flips had each outcome."""
        return self.run_at((self._moment() for _ in range(count)), kind)

    def run_at(self, moments, kind, among="", defects=()):
        """The flips hit only names that contain `among`."""
        widths = {name: bits for name, bits in self._state[kind].items() if among in name}
        flips = [f"flip {moment} {self._target(kind, widths)}" for moment in moments]
        output = bench.exchange(self._directory, compile_program(), [*defects, *flips, *self._jobs])
        outcomes, before, copy = Counter(), [], None
        for event, *words in output[:-1]:
            if event == "flipped":
                assert kind == "control" or words[-1] == "live"
                copy = list(before)
            elif event in ENDINGS:
                outcomes[self._judge(event, copy)] += 1
                copy = None
            else:
                (before if copy is None else copy).append(bench.completion_of(*words))
        assert outcomes.total() == len(flips)
        return outcomes

    def _moment(self):
        """Half fall in the first and last twentieth, where operands and results are handled."""
        share = self._rng.random() if self._rng.random() < 0.5 else self._rng.uniform(-0.05, 0.05)
        return 100 + int(share % 1 * (self.last_cycle - 200))

    def _target(self, kind, widths):
        """Data is drawn bit by bit. Control is drawn by register, so that short ones get hit."""
        if kind == "control":
            names = [self._rng.choice(list(widths))]
        else:
            names = self._rng.choices(list(widths), list(widths.values()), k=CANDIDATES)
            names.append("memory")  # holds something while any request does
        bits = " ".join(f"{name} {self._rng.randrange(widths.get(name, 1))}" for name in names)
        return f"{self._rng.randrange(1 << 30)} {bits}"

    def _judge(self, ending, completions):
        tags = [tag for tag, _ in completions]
        if len(set(tags)) < len(tags) or not set(tags) <= set(range(len(self._requests))):
            return "wrong"
        refused = False
        for tag, completion in completions:
            if completion.status != Status.OK:
                refused = True
                if completion.words != [0]:
                    return "wrong"
            elif self._requests[tag].outcome(completion) != self._expected[tag]:
                return "wrong"
        if ending == "finished":
            return "refused" if refused else "harmless"
        return ending
