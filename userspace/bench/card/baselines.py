"""The CPU and the software that the card is compared with. `eccp speed` times OpenSSL itself."""

import json
import platform
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from gateware.contract import Algorithm
from gateware.contract.rsa import Rsa
from userspace.bench.command import BUILD, output_of


@dataclass(frozen=True)
class Library:
    version: str
    rates: dict[tuple[str, str], float]  # by the names of the curve and the operation
    from_another_run: bool = False


# For a CPU that cannot run it. These too are eight to a call, by the thread's CPU time.
RECORDED_CRYPTO_MB = Library(
    "crypto_mb 2.3.0 on one Zen 4 core",
    {
        ("P-256", "sign"): 165_000,
        ("P-256", "verify"): 49_000,
        ("P-256", "keygen"): 223_000,
        ("P-256", "ecdh"): 62_000,
        ("P-384", "sign"): 52_000,
        ("P-384", "verify"): 14_700,
        ("P-521", "sign"): 31_000,
        ("P-521", "verify"): 9_800,
        ("X25519", "keygen"): 233_000,
        ("X25519", "ecdh"): 145_000,
        ("Ed25519", "sign"): 252_000,
        ("Ed25519", "verify"): 83_000,
        ("RSA-2048", "sign"): 7_200,
        ("RSA-3072", "sign"): 870,
        ("RSA-4096", "sign"): 680,
    },
    from_another_run=True,
)
CANNOT_RUN = "This CPU cannot run crypto_mb, which needs AVX-512 IFMA."


def timed_by(program: str, names: dict[str, str]) -> Library:
    """The program is given the algorithms that it knows by other `names`."""
    found = json.loads(output_of(BUILD / "bench" / program, *names))
    rates = {
        (names.get(curve, curve), op): rate
        for curve, by_op in found["rates"].items()
        for op, rate in by_op.items()
    }
    return Library(found["version"], rates)


def measure_aws_lc(algorithms: Iterable[Algorithm]) -> Library:
    names = {a.name if isinstance(a, Rsa) else a.openssl_name: a.name for a in algorithms}
    return timed_by("aws-lc-rates", names)


def measure_crypto_mb() -> Library:
    if platform.machine() == "x86_64" and (found := timed_by("crypto-mb-rates", {})).rates:
        return found
    print(f"{CANNOT_RUN} Its figures are from another run: {RECORDED_CRYPTO_MB.version}.")
    return RECORDED_CRYPTO_MB


def openssl_version() -> str:
    return " ".join(output_of("openssl", "version").split()[:2])


def cpu_name() -> str:
    name = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return name[1] if name else "unnamed CPU"
