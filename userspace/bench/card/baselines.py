"""The CPU and the software that the card is compared with. `eccp speed` times OpenSSL itself."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from gateware.contract.curves import Curve
from userspace.bench.command import BUILD, output_of


@dataclass(frozen=True)
class AwsLc:
    version: str
    rates: dict[tuple[str, str], float]  # by the names of the curve and the operation


def measure_aws_lc(curves: Iterable[Curve]) -> AwsLc:
    names = {curve.openssl_name: curve.name for curve in curves}
    found = json.loads(output_of(BUILD / "bench/aws-lc-rates", *names))
    rates = {
        (names[curve], op): rate
        for curve, by_op in found["rates"].items()
        for op, rate in by_op.items()
    }
    return AwsLc(found["version"], rates)


def openssl_version() -> str:
    return " ".join(output_of("openssl", "version").split()[:2])


def cpu_name() -> str:
    name = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return name[1] if name else "unnamed CPU"
