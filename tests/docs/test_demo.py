"""The README's first command."""

import os
import re
import subprocess

from tests.support.card import PATIENCE_SECONDS, ROOT

NIST_CURVES = ["P-192", "P-224", "P-256", "P-384", "P-521"]


def test_make_demo():
    # It builds nothing, since other tests are using what is built.
    command = ["make", "--old-file=sim-small", "--old-file=build/bin/eccp", "demo"]
    output = subprocess.check_output(
        command, cwd=ROOT, env={"PATH": os.environ["PATH"]}, text=True, timeout=PATIENCE_SECONDS
    )
    assert re.findall(r"^(\S+) .* openssl says: Verified OK$", output, re.MULTILINE) == NIST_CURVES
    assert re.findall(r"^(\S+) verify +[1-9][\d,]+ ", output, re.MULTILINE) == NIST_CURVES
