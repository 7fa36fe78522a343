"""The design that the simulator runs also elaborates for each board."""

import re
import subprocess
import sys

import pytest

from gateware.boards import BOARDS
from gateware.shell.registers import PCI_DEVICE_ID
from tests.card.rig import ROOT


@pytest.mark.parametrize("board", BOARDS)
def test_a_board_gets_its_phy_clocks_and_constraints(board, tmp_path):
    generate = [sys.executable, "-m", "gateware.generate", "--output", tmp_path]
    subprocess.run([*generate, "--profile", board, "--target", board], cwd=ROOT, check=True)
    verilog, constraints, script = (
        (tmp_path / f"eccp_card.{kind}").read_text() for kind in ("v", "xdc", "tcl")
    )

    for module in ("pcie_s7", "PLLE2_ADV", "eccp_core"):
        assert re.search(rf"^{module}\b", verilog, re.MULTILINE)
    crossings = [line for line in constraints.splitlines() if "-asynchronous" in line]
    for other in ("proc_clk", "pcie_clk"):
        assert any("sys_clk" in line and other in line for line in crossings)
    assert f"CONFIG.Device_ID {{{PCI_DEVICE_ID:04X}}}" in script
    assert "eccp_core.v" in script
