"""Reads the report of `eccp doctor --json`."""

import json
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Report:
    status: int
    findings: list[dict[str, str]]

    @classmethod
    def of(cls, done):
        assert not done.stderr
        return cls(done.returncode, json.loads(done.stdout))

    @property
    def verdicts(self):
        return {finding["link"]: finding["verdict"] for finding in self.findings}

    def says(self, verdict, text):
        """Returns the `quoted` parts of that finding's remedy."""
        assert self.status == (0 if verdict in ("ok", "note") else 1), self
        matches = [f for f in self.findings if f["verdict"] == verdict and text in f["finding"]]
        assert matches, self
        return re.findall(r"`(.*?)`", matches[0]["remedy"])
