"""The project's own rules, as `make test` has just followed them. Nothing here builds."""

import os
import re
import subprocess

import pytest

from tests.support.card import ROOT

PARTS = sorted(path.stem for path in (ROOT / "mk").glob("*.mk"))
CARD_VERILOG = "build/sim/small/verilog/eccp_card.v"
CORE_VERILOG = "build/sim/small/verilog/eccp_core.v"
CORE_BENCH_VERILOG = "build/tests/core/bench.v"


def question(*arguments):
    command = ["make", "--question", *arguments]
    environment = {"PATH": os.environ["PATH"]}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def database(parts):
    """Each variable, and each rule with its recipe. Prerequisites come in any order."""
    text = question("--print-data-base", f"PARTS={' '.join(parts)}", "Makefile").stdout
    text = re.sub(
        r"^(#|(MAKEFILE_LIST|MAKEFLAGS|PARTS|-\*-command-variables-\*-) ).*\n", "", text, flags=re.M
    )
    entries = re.findall(r"^(\S.*)\n((?:\t.*\n)*)", text, re.M)
    return sorted(
        (line if "=" in line else str(sorted(line.split())), recipe) for line, recipe in entries
    )


@pytest.mark.parametrize("part", PARTS)
def test_a_part_requires_those_whose_variables_it_uses(part):
    """Otherwise a prerequisite is silently empty, and a fresh parallel build races."""
    done = question("--warn-undefined-variables", f"PARTS={part}", "Makefile")
    assert (done.returncode, done.stderr) == (0, "")


def test_the_order_of_the_parts_does_not_matter():
    forward = database(PARTS)
    assert any("verilator" in recipe for _, recipe in forward)
    assert database(reversed(PARTS)) == forward


@pytest.mark.parametrize(
    ("target", "read", "not_read"),
    [
        (CARD_VERILOG, "gateware/processor/activity.py", "gateware/references.py"),
        (CORE_BENCH_VERILOG, "gateware/contract/records.py", "gateware/queues/fetcher.py"),
        (
            "build/generated/eccp_formats.h",
            "gateware/bindings/eccp_formats.h.in",
            "gateware/card.py",
        ),
        ("build/include/eccp.h", "gateware/contract/curves.py", "gateware/bindings/java.py"),
        ("build/lib/libeccp.so", "driver/uapi/eccp_channel.h", "driver/core/ring.h"),
    ],
)
def test_a_target_depends_on_what_it_was_made_from(target, read, not_read):
    assert (ROOT / not_read).exists()
    assert question(f"--what-if={not_read}", target).returncode == 0
    assert question(f"--what-if={read}", target).returncode == 1


@pytest.mark.parametrize("verilog", [CARD_VERILOG, CORE_VERILOG, CORE_BENCH_VERILOG])
def test_verilog_has_no_date_or_commit(verilog):
    """With either, Verilator would run again on the same design."""
    assert not re.findall(r"\d{4}-\d\d-\d\d|sha1", (ROOT / verilog).read_text())
