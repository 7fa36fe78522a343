"""Documents a second, CPU time for each, and the verifier's memory, on the paced card.

Usage: documents RESULTS CLASS_PATH
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from tests.java import jdk
from tests.java.identity import PASSPHRASE
from tests.java.pki import Pki
from tests.java.signer.signing import PDF, SAMPLES, XML, in_software, sign
from tests.java.signer.verifying import verifier
from tests.support.card import BUILD

PACED = "env", "ECCP_FALLBACK=off", BUILD / "bench/paced-card", "--"
WARM_UP_ROUNDS, ROUNDS, DOCUMENTS_A_ROUND = 4, 5, 40
BATCH_SIZES = 200, 2000
FIGURES = "cpu_ms", "per_second", "on_card"
NOTE = "ECCP's figures are from the paced card: software that answers at the gateware's pace."


def rates(class_path: str, arguments: list[Any]) -> list[dict[str, Any]]:
    """The median of each figure, for each job and provider."""
    java = jdk.HOME / "bin/java", "-cp", class_path, "DocumentLoop"
    counts = str(WARM_UP_ROUNDS + ROUNDS), str(DOCUMENTS_A_ROUND)
    rounds: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for line in subprocess.check_output([*PACED, *java, *counts, *arguments]).splitlines():
        result = json.loads(line)
        rounds.setdefault((result["job"], result["provider"]), []).append(result)
    return [
        {"job": job, "provider": provider}
        | {key: statistics.median(each[key] for each in results[-ROUNDS:]) for key in FIGURES}
        | {"cpu_ms_rounds": [each["cpu_ms"] for each in results[-ROUNDS:]]}
        for (job, provider), results in rounds.items()
    ]


def batch(folder: Path, count: int, signed: list[Path], trust: Path) -> dict[str, float]:
    """One run of the command, from its start to its end."""
    inbox, collections, usage = folder / str(count), folder / "collections", folder / "usage"
    inbox.mkdir()
    for index in range(count):
        source = signed[index % len(signed)]
        shutil.copy(source, inbox / f"{index}{source.suffix}")
    measured = "time", "--format=%M %U %S", f"--output={usage}"
    command = [*PACED, *measured, *verifier("--trust", trust, "--report", folder / "report", inbox)]
    env = os.environ | {"JDK_JAVA_OPTIONS": f"-Xlog:gc:file={collections}"}
    subprocess.run(command, env=env, stdout=subprocess.DEVNULL, check=True)
    resident_kib, user, system = map(float, usage.read_text().split())
    return {
        "documents": count,
        "peak_resident_mib": resident_kib / 1024,
        "heap_after_collection_mib": max(
            map(int, re.findall(r"->(\d+)M", collections.read_text()))
        ),
        "cpu_seconds": user + system,
    }


def measure(folder: Path, class_path: str) -> dict[str, Any]:
    with Pki(folder / "authority") as pki:
        identity = pki.identity(folder / "clerk")
        sign(identity, SAMPLES, folder / "signed", in_software(folder), *pki.options("LTA"))
    signed = [folder / "signed" / name for name in (PDF, XML)]
    load = os.getloadavg()[0]
    return {
        "note": NOTE,
        "jdk": jdk.VERSION,
        "processors": os.cpu_count(),
        "load_before": load,
        "rates": rates(class_path, [pki.trust, identity.store, PASSPHRASE, SAMPLES / PDF, *signed]),
        "batches": [batch(folder, count, signed, pki.trust) for count in BATCH_SIZES],
    }


def main(path: str, class_path: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        results = measure(Path(folder), class_path)
    Path(path).write_text(json.dumps(results, indent=2) + "\n")
    print(NOTE, f"The load before was {results['load_before']:.1f}.")
    for rate in results["rates"]:
        print(
            "{job:8} {provider:5} {cpu_ms:6.1f} ms of CPU each, {per_second:5.0f} a second, "
            "{on_card:4.1f} operations each on the paced card".format(**rate)
        )
    for run in results["batches"]:
        print(
            "{documents:5} documents on the paced card: {peak_resident_mib:.0f} MiB resident, "
            "{heap_after_collection_mib} MiB of heap in use, {cpu_seconds:.0f} s of CPU".format(
                **run
            )
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
