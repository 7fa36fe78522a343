"""What the host's benchmark found, as it is kept in JSON: each round, and the figures."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from statistics import fmean, median, quantiles
from typing import Any, Self

MOST_LATENESS = 0.10  # of a board's round trip; past it, the paced card was the bound
LEAST_FAIR_SHARE = 0.80  # of the mean


@dataclass(frozen=True)
class Series:
    """One caller's rounds. The times are for each request or handshake."""

    count: int
    cpu_us: list[float] = field(default_factory=list)
    wall_us: list[float] = field(default_factory=list)
    # The paced card's, from the rounds in which it had such work.
    lateness: list[float] = field(default_factory=list)  # as a share of a board's round trips
    keys_late_us: list[float] = field(default_factory=list)  # of a batch that is made ahead

    @property
    def per_second(self) -> float:
        return 1e6 / median(self.wall_us)


@dataclass(frozen=True)
class Comparison:
    name: str
    table: str
    labels: list[str]
    candidate: Series
    baseline: Series
    target: float | None

    @property
    def shares(self) -> list[float]:
        pairs = zip(self.candidate.cpu_us, self.baseline.cpu_us, strict=True)
        return [ours / theirs for ours, theirs in pairs]

    @property
    def share(self) -> float:
        return median(self.shares)

    @property
    def quartiles(self) -> tuple[float, float]:
        lower, _, upper = quantiles(self.shares, method="inclusive")
        return lower, upper

    @property
    def met(self) -> bool | None:
        return None if self.target is None else self.share <= self.target

    @property
    def lateness(self) -> float | None:
        return median(self.candidate.lateness) if self.candidate.lateness else None

    @property
    def at_board_pace(self) -> bool | None:
        return None if self.lateness is None else self.lateness <= MOST_LATENESS

    def as_json(self) -> dict[str, Any]:
        figures = ("share", "quartiles", "met", "lateness", "at_board_pace")
        return asdict(self) | {name: getattr(self, name) for name in figures}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        data = data | {side: Series(**data[side]) for side in ("candidate", "baseline")}
        return cls(**{each.name: data[each.name] for each in fields(cls)})


@dataclass(frozen=True)
class Fairness:
    name: str
    labels: list[str]
    requests: list[int]  # by worker

    @property
    def least(self) -> float:
        return min(self.requests) / fmean(self.requests)

    @property
    def most(self) -> float:
        return max(self.requests) / fmean(self.requests)

    @property
    def met(self) -> bool:
        return self.least >= LEAST_FAIR_SHARE


@dataclass(frozen=True)
class Results:
    cpu: str
    cpus: int
    openssl: str
    pace: dict[str, Any]  # as the paced card read it
    comparisons: list[Comparison]
    fairness: list[Fairness]

    def save(self, path: Path) -> None:
        data = asdict(self) | {"comparisons": [each.as_json() for each in self.comparisons]}
        path.write_text(json.dumps(data, indent=2) + "\n")

    @classmethod
    def load(cls, path: Path) -> Self:
        data = json.loads(path.read_text())
        data["comparisons"] = [Comparison.from_json(each) for each in data["comparisons"]]
        data["fairness"] = [Fairness(**each) for each in data["fairness"]]
        return cls(**data)
