"""Signs a file on each NIST curve, and has the card and stock OpenSSL check each other."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from gateware.contract import Op, record_format
from gateware.contract.curves import P192, P224, P256, P384, P521, Curve
from gateware.isa import CONTEXTS
from gateware.profiles import PROFILES
from userspace.bench import command

HASHES: dict[Curve, str] = {
    P192: "sha256",
    P224: "sha224",
    P256: "sha256",
    P384: "sha384",
    P521: "sha512",
}
SIMULATED, BOARD = PROFILES["small"], PROFILES["acorn"]
BATCHES = 4


def openssl(*arguments: str | Path) -> str:
    return subprocess.check_output(["openssl", *arguments], text=True).strip()


def cycles_for(*arguments: str | Path) -> int:
    before = command.counters()["busy_cycles"]
    command.eccp(*arguments)
    return command.counters()["busy_cycles"] - before


def cross_check(curve: Curve, document: Path, folder: Path) -> None:
    key, public, ours, theirs = (folder / f"{curve.name}.{end}" for end in ("key", "pub", "a", "b"))
    digest = HASHES[curve]
    command.eccp("keygen", "--curve", curve.name, "--out", key)
    openssl("pkey", "-in", key, "-pubout", "-out", public)

    signing = cycles_for("sign", "--key", key, "--hash", digest, "--out", ours, document)
    verdict = openssl("dgst", f"-{digest}", "-verify", public, "-signature", ours, document)
    print(f"{curve.name}  the card signs in    {signing:>7,} cycles; openssl says: {verdict}")

    openssl("dgst", f"-{digest}", "-sign", key, "-out", theirs, document)
    checking = cycles_for(
        "verify", "--key", public, "--hash", digest, "--signature", theirs, document
    )
    print(f"{'':5}  the card verifies in {checking:>7,} cycles what openssl signed")


def show_rates() -> None:
    print(f"\nWith the card kept full ({SIMULATED.cores} cores, simulated):\n")
    print(f"{'':13}{'card cycles':>12}{'board ops/s':>13}{'CPU ops/s':>11}{'simulator':>11}")
    print(f"{'':13}{'(measured)':>12}{'(projected)':>13}{'(measured)':>11}{'ops/s':>11}")
    for curve in HASHES:
        chunks = record_format(Op.KEYGEN, curve).operands[0].chunks
        count = SIMULATED.cores * CONTEXTS * BATCHES // chunks**2
        for op in ("sign", "verify"):
            row = command.speed(curve.name, op, max(count, SIMULATED.cores * CONTEXTS))
            board = row.projected_per_second * BOARD.cores / row.cores
            print(
                f"{curve.name} {op:7}{row.cycles_per_op:>12,.0f}{board:>13,.0f}"
                f"{row.cpu_per_second:>11,.0f}{row.wall_per_second:>11,.1f}"
            )
    print(
        f"\nThe board's rate is a projection, scaled from this {SIMULATED.name} profile to the "
        f"Acorn's {BOARD.cores} cores\nat {row.clock_hz / 1e6:.0f} MHz; `make bench` measures the "
        "Acorn's own cycles. The CPU is OpenSSL on one core.\nNothing here has run on a board."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("document", type=Path)
    document = parser.parse_args().document.absolute()

    print(f"\nSigning {document.name} on the simulated card, one request at a time:\n")
    with tempfile.TemporaryDirectory() as folder:
        for curve in HASHES:
            cross_check(curve, document, Path(folder))
    show_rates()


if __name__ == "__main__":
    main()
