"""The rules themselves."""

import os
import subprocess

from tests.support.card import ROOT


def test_no_rule_names_a_variable_that_a_later_file_defines():
    """Such a prerequisite is silently empty, and a fresh parallel build then races."""
    command = ["make", "--warn-undefined-variables", "--question", "Makefile"]
    done = subprocess.run(
        command, cwd=ROOT, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
