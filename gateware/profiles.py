"""The configurations in which the card is built."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum

from gateware.contract import NO_ALGORITHM, PUBLIC_KEY_ALGORITHMS, Algorithm, Engine
from gateware.contract.curves import BRAINPOOL384, BRAINPOOL512, P192, P224, SECP256K1
from gateware.contract.hashes import HASHES

PROCESSOR_HZ = 225_000_000  # the Acorn's; `make synth` fails unless the logic delay allows it
PCIE_HZ = 125_000_000


class Family(Enum):
    """Each family of FPGAs has its own PCIe block. The values are Yosys's names."""

    SERIES_7 = "xc7"
    ULTRASCALE_PLUS = "xcup"


@dataclass(frozen=True)
class Profile:
    name: str
    cores: int
    queues: int
    clock_hz: int  # the processor's
    family: Family
    hops: int = 0  # registers between the dispatcher and each core, to cross from die to die
    # A core pauses after each word of a completion, and meanwhile holds the path that all cores
    # share. With many cores that would bound signing, so each can gather a signature first.
    gathers: bool = False
    algorithms: tuple[Algorithm, ...] = PUBLIC_KEY_ALGORITHMS  # wrapping keys arrive by X25519

    @property
    def engines(self) -> Mapping[Engine, tuple[Algorithm, ...]]:
        return {
            Engine.PROCESSOR: self.algorithms,
            Engine.KEY_UNIT: (NO_ALGORITHM, *self.algorithms, *HASHES),
        }


ACORN = Profile("acorn", cores=4, queues=4, clock_hz=PROCESSOR_HZ, family=Family.SERIES_7)
# Without these the ROM of steps is half as deep, and the block RAM is enough.
NOT_ON_LITEFURY = (P192, P224, BRAINPOOL384, BRAINPOOL512, SECP256K1)
LITEFURY = replace(
    ACORN,
    name="litefury",
    cores=1,
    clock_hz=200_000_000,  # a slower grade
    algorithms=tuple(each for each in PUBLIC_KEY_ALGORITHMS if each not in NOT_ON_LITEFURY),
)
# Yosys cannot time this family, so the clock is assumed.
U250 = Profile(
    "u250",
    cores=24,
    queues=4,
    clock_hz=250_000_000,
    family=Family.ULTRASCALE_PLUS,
    hops=3,
    gathers=True,
)

PROFILES = {
    profile.name: profile
    for profile in (
        ACORN,
        replace(ACORN, name="small", cores=2),
        replace(ACORN, name="single", cores=1),
        LITEFURY,
        U250,
        replace(U250, name="small-u250", cores=1),
    )
}
