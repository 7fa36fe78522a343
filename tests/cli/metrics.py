"""Reads Prometheus's text format, after promtool has approved of it."""

import json
import re
import subprocess

from tests.support.card import BUILD

PROMTOOL = BUILD / "prometheus/usr/bin/promtool"


def metrics(text):
    checked = subprocess.run([PROMTOOL, "check", "metrics"], input=text, capture_output=True)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, b"")
    samples = re.findall(r"^(eccp_.*) (-?[\d.]+)$", text.decode(), re.MULTILINE)
    assert len(dict(samples)) == len(samples)
    return {name: json.loads(value) for name, value in samples}
