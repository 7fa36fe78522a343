"""Each board's Vivado project, as far as it can be tried without Vivado."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from gateware.boards.catalogue import BOARDS
from gateware.profiles import PROFILES
from gateware.shell.registers import PCI_DEVICE_ID
from tests.card.rig import ROOT

VIVADO = Path(__file__).with_name("vivado_stub.tcl")
GOOD_REPORTS = {
    "TIMING_SUMMARY": "All user specified timing constraints are met.",
    "BUS_SKEW": "Slack (MET) : 3.1ns",
}


def make_bitstream(board, projects, vivado="no-such-program"):
    command = ["make", "bitstream", f"BOARD={board}", f"PROJECTS={projects}", f"VIVADO={vivado}"]
    command += ["--assume-old=build/stamps/build-tools"]
    environment = os.environ | GOOD_REPORTS | {"MAKEFLAGS": ""}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


class Project:
    """Written without Vivado, and then moved, as it would be to another machine."""

    def __init__(self, board, projects):
        self.board, self.projects = board, projects
        self.made = make_bitstream(board, projects)
        assert self.made.returncode == 0, self.made.stderr
        self.folder = shutil.copytree(projects / board, projects / "elsewhere")
        self.verilog = (self.folder / "eccp_card.v").read_text()

    def run(self, **reports):
        command = [VIVADO, "-mode", "batch", "-source", "eccp_card.tcl"]
        environment = os.environ | GOOD_REPORTS | reports
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        return done, (self.folder / "calls.log").read_text()


@pytest.fixture(scope="module", params=BOARDS)
def project(request, tmp_path_factory):
    return Project(request.param, tmp_path_factory.mktemp("projects"))


@pytest.fixture
def calls(project):
    done, calls = project.run()
    assert done.returncode == 0, done.stderr
    return calls


def test_without_vivado_make_says_what_it_has_not_done(project):
    assert f"project is in {project.projects / project.board}" in project.made.stdout
    assert "No bitstream was built" in project.made.stdout


def test_with_vivado_make_runs_it(project):
    made = make_bitstream(project.board, project.projects, VIVADO)
    assert made.returncode == 0, made.stderr
    calls = (project.projects / project.board / "calls.log").read_text()
    assert re.search(r"^write_bitstream .*^write_cfgmem .*eccp_card\.mcs", calls, re.M | re.S)


def test_an_unknown_board_is_refused(tmp_path):
    made = make_bitstream("walnut", tmp_path)
    assert made.returncode != 0
    assert all(board in made.stderr for board in BOARDS)


def test_the_project_stands_alone(project):
    for script in (*project.folder.glob("*.tcl"), *project.folder.glob("*.xdc")):
        assert str(project.projects) not in script.read_text()
        assert str(ROOT) not in script.read_text()


def test_the_design_has_its_cores_and_its_identity(project, calls):
    cores = re.findall(r"^eccp_core ", project.verilog, re.M)
    assert len(cores) == PROFILES[project.board].cores
    assert re.search(rf"CONFIG\.\w*Device_ID {{?{PCI_DEVICE_ID:04X}", calls, re.I)


def test_the_pll_makes_the_clock_that_the_card_reports(project, calls):
    def parameter(name):  # the processor's PLL comes first
        return float(re.search(rf"\.{name}(?:_F)? +\((?:\d+'d)?([\d.]+)\)", project.verilog)[1])

    period_ns = float(re.search(r"^create_clock -name clk\w+ -period (\S+)", calls, re.M)[1])
    factor = parameter("CLKFBOUT_MULT") / parameter("DIVCLK_DIVIDE") / parameter("CLKOUT0_DIVIDE")
    assert factor / period_ns * 1e9 == pytest.approx(PROFILES[project.board].clock_hz, rel=1e-3)


def test_every_port_has_a_pin_of_its_own(project, calls):
    ports = re.findall(r"^ +(?:in|out)put +\w+ +(?:\[(\d+):0\] )?(\w+)", project.verilog, re.M)
    bits = [
        f"{name}[{bit}]" if top else name for top, name in ports for bit in range(int(top or 0) + 1)
    ]
    placed = re.findall(r"^set_property LOC (\w+) (\S+)$", calls, re.M)
    assert sorted(port for _, port in placed) == sorted(bits)
    assert len({pin for pin, _ in placed}) == len(bits)


def test_the_crossings_are_timed_and_nothing_outranks_that(project, calls):
    before, _, after = calls.partition("\nsynth_design ")
    for sender, receiver in ("sys_clk", "proc_clk"), ("proc_clk", "sys_clk"):
        assert f"set_max_delay -datapath_only -from {sender} -to {receiver} 5.0\n" in after
    pointers = re.findall(r"^reg .* (\w*graycounter\d*_q) ", project.verilog, re.M)
    assert pointers
    assert sorted(re.findall(r"^set_bus_skew -from {?(\w+)_reg", after, re.M)) == sorted(pointers)
    assert "set_false_path" not in before
    assert all("FDPE" in path for path in re.findall(r"^set_false_path.*", after, re.M))


def test_registers_stay_as_written_and_are_repeated_before_routing(calls):
    options = re.search(r"^synth_design (.*)", calls, re.M)[1].split()
    assert {"-no_srlextract", "-keep_equivalent_registers"} <= set(options)
    assert re.search(r"^place_design .*^phys_opt_design .*^route_design ", calls, re.M | re.S)


@pytest.mark.parametrize(
    "report",
    [{"TIMING_SUMMARY": "Timing constraints are not met."}, {"BUS_SKEW": "Slack (VIOLATED)"}],
    ids=["timing", "skew"],
)
def test_a_design_that_misses_its_timing_gets_no_bitstream(project, report):
    done, calls = project.run(**report)
    assert done.returncode != 0
    assert "there is no bitstream" in done.stderr
    assert "route_design" in calls
    assert "write_bitstream" not in calls
