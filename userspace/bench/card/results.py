"""What the benchmark found, as it is kept in JSON."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from userspace.bench.card.tasks import Task


@dataclass(frozen=True)
class Row:
    """One run of `eccp speed`."""

    profile: str
    cores: int
    clock_hz: int  # as the card describes itself
    curve: str
    op: str
    count: int
    depth: int
    cycles_per_op: float
    multiplier_bound_cycles: float  # its products, over the cores
    multiplier_use: float  # this and the next two are shares of all cores' cycles
    adder_use: float
    stalls: dict[str, float]
    projected_per_second: float
    openssl_per_second: float
    aws_lc_per_second: float | None
    crypto_mb_per_second: float | None
    simulated_per_second: float
    simulated_cycles_per_cpu_second: float

    @property
    def one_at_a_time_per_second(self) -> float:
        """Of the libraries that need no batch."""
        return max(self.openssl_per_second, self.aws_lc_per_second or 0)

    @property
    def cpu_per_second(self) -> float:
        return max(self.one_at_a_time_per_second, self.crypto_mb_per_second or 0)

    @property
    def fastest_library(self) -> str:
        rates = {self.aws_lc_per_second: "AWS-LC", self.crypto_mb_per_second: "crypto_mb"}
        return rates.get(self.cpu_per_second, "OpenSSL")

    @property
    def latency_cycles(self) -> float:
        """By Little's law."""
        return self.depth * self.cycles_per_op


@dataclass(frozen=True)
class Flood:
    """A P-256 request on one queue, while another is full of long requests."""

    of: str
    op: str
    alone_cycles: int
    delay_cycles: int
    bound_cycles: int


@dataclass(frozen=True)
class Share:
    """A queue that is kept full of P-256 requests, while another user floods the card with RSA."""

    op: str
    rsa_first: bool  # then RSA has its largest quota, until the requests in the card end
    alone_cycles: int
    flooded_cycles: int

    @property
    def kept(self) -> float:
        return self.alone_cycles / self.flooded_cycles


ROW_LISTS = ("throughput", "wrapped", "lone", "depths", "scaling", "simulator")


@dataclass(frozen=True)
class Results:
    cpu: str
    openssl: str
    aws_lc: str
    crypto_mb: str
    crypto_mb_from_another_run: bool
    empty_per_second: float
    floods: list[Flood]
    shares: list[Share]
    mix: Row
    throughput: list[Row]
    wrapped: list[Row]  # full rows, and then lone ones
    lone: list[Row]
    depths: list[Row]
    scaling: list[Row]  # for each task, by rising cores
    simulator: list[Row]

    @property
    def clock_hz(self) -> int:
        return self.mix.clock_hz

    def full(self, task: Task) -> Row:
        (row,) = rows_of(self.throughput, task)
        return row

    def plain(self, wrapped: Row) -> Row:
        """The same load with plain keys."""
        run = wrapped.curve, wrapped.op, wrapped.depth
        (row,) = (r for r in (*self.throughput, *self.lone) if (r.curve, r.op, r.depth) == run)
        return row

    def wrapping_cost(self, wrapped: Row) -> float:
        return wrapped.cycles_per_op / self.plain(wrapped).cycles_per_op - 1

    def microseconds(self, cycles: float) -> float:
        return cycles / self.clock_hz * 1e6

    def scaling_efficiency(self, row: Row) -> float:
        """What each core gives in a row of `scaling`, against the row with the fewest."""
        least = next(r for r in self.scaling if (r.curve, r.op) == (row.curve, row.op))
        return least.cycles_per_op * least.cores / (row.cycles_per_op * row.cores)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=2) + "\n")

    @classmethod
    def load(cls, path: Path) -> Self:
        data = json.loads(path.read_text())
        data |= {name: [Row(**row) for row in data[name]] for name in ROW_LISTS}
        data |= {"mix": Row(**data["mix"]), "floods": [Flood(**f) for f in data["floods"]]}
        data |= {"shares": [Share(**share) for share in data["shares"]]}
        return cls(**data)


def rows_of(rows: Iterable[Row], task: Task) -> list[Row]:
    return [row for row in rows if (row.curve, row.op) == task.names]
