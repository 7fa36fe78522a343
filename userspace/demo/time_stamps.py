"""The second half of `make demo-java`: long-term signatures, with their servers on loopback.

Usage: time_stamps FOLDER, with a card attached.
"""

import logging
import os
import subprocess
import sys
from pathlib import Path

from tests.java.pki import DAY, SIGNER_DAYS, Pki, now
from tests.java.signer.signing import CSV, PDF, SAMPLES, XML, signer
from tests.java.signer.validators import cades_level, pdf_indication, xades_level
from tests.java.signer.verifying import verifier

YEARS_LATER = 5


def main(folder: Path) -> None:
    out = folder / "archived"
    on_card_only = os.environ | {"ECCP_FALLBACK": "off"}
    with Pki(folder / "authority") as pki:
        print(f"== A certificate authority, a time-stamp server and OCSP responders at {pki.url}")
        identity = pki.identity(folder / "clerk")
        print(f"== Signing with {' '.join(map(str, pki.options('LTA')))}")
        command = signer(identity, SAMPLES, out, *pki.options("LTA"))
        subprocess.run(command, env=on_card_only, check=True)
        print("Requests:", ", ".join(f"{count} /{path}" for path, count in pki.requests.items()))

    print("== With the servers stopped: xmlsec1, openssl cms, openssl ts and openssl ocsp")
    level = xades_level(out / XML, identity, pki)
    print(f"{XML}: valid at level {level}")
    level = cades_level(out / f"{CSV}.p7s", SAMPLES / CSV, identity, pki)
    print(f"{CSV}.p7s: valid at level {level}")

    later = now() + YEARS_LATER * 365 * DAY
    print(f"== The verifier, {YEARS_LATER} years later; the certificate lasts {SIGNER_DAYS} days")
    options = "--trust", pki.trust, "--originals", SAMPLES, "--report", folder / "report"
    command = verifier(*options, "--at", str(later.date()), out.name)
    subprocess.run(command, env=on_card_only, cwd=folder, check=True)
    print(f"The report is {folder}/report/report.html")

    print("== pyHanko, at the same time")
    logging.disable()  # it reports each step that it retries at an earlier time
    indication = pdf_indication(out / PDF, pki, later)
    print(f"{PDF}: {indication}")
    sys.exit(indication != "OK")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
