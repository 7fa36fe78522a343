"""Sizes of the card. Profiles differ in counts alone."""

from dataclasses import dataclass

PROCESSOR_HZ = 200_000_000  # `make synth` fails unless the logic delay allows it
PCIE_HZ = 125_000_000


@dataclass(frozen=True)
class Profile:
    name: str
    cores: int
    queues: int


PROFILES = {
    profile.name: profile
    for profile in (
        Profile("small", cores=2, queues=4),
        Profile("acorn", cores=4, queues=4),
    )
}
