"""Each board's Vivado project, as far as it can be tried without Vivado."""

import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from gateware.boards.catalogue import BOARDS
from gateware.boards.oscillators import RINGS, STAGES
from gateware.profiles import PROFILES, Family
from gateware.shell.registers import PCI_DEVICE_ID
from tests.card.rig import ECCP_SIM, ROOT
from tests.cli.user import ECCP
from tests.support import bitstreams
from tests.support.bitstreams import Boot

VIVADO = Path(__file__).with_name("vivado_stub.tcl")


def power_report(amperes):
    """The rows of its table of supplies, at 0.85 V."""
    rows = [
        ("Source", "Voltage (V)", "Total (A)"),
        ("Vccint_io", 0.85, 999),
        ("Vccint", 0.85, amperes),
    ]
    return "".join(f"| {source:10} | {volts:>11} | {total:>9} |\n" for source, volts, total in rows)


GOOD_REPORTS = {
    "POWER": power_report(9.4),
    "TIMING_SUMMARY": "All user specified timing constraints are met.",
    "BUS_SKEW": "Slack (MET) : 3.1ns",
}


def make_bitstream(board, projects, vivado="no-such-program", options=()):
    command = ["make", "bitstream", f"BOARD={board}", f"PROJECTS={projects}", f"VIVADO={vivado}"]
    command += ["--assume-old=build/stamps/build-tools", *options]
    environment = os.environ | GOOD_REPORTS | {"MAKEFLAGS": ""}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


# By the names of their folders.
CHOICES = {
    **{board: ((), PROFILES[board]) for board in BOARDS},
    "acorn-x3-150mhz": (
        ("CORES=3", "CLOCK_MHZ=150"),
        replace(PROFILES["acorn"], cores=3, clock_hz=150_000_000),
    ),
}


class Project:
    """Written without Vivado, and then moved, as it would be to another machine."""

    def __init__(self, name, projects):
        self.name, self.projects = name, projects
        self.options, self.profile = CHOICES[name]
        self.board = self.profile.name
        self.made = make_bitstream(self.board, projects, options=self.options)
        assert self.made.returncode == 0, self.made.stderr
        self.folder = shutil.copytree(projects / name, projects / "elsewhere")
        self.verilog = (self.folder / "eccp_card.v").read_text()

    def run(self, **reports):
        command = [VIVADO, "-mode", "batch", "-source", "eccp_card.tcl"]
        environment = os.environ | GOOD_REPORTS | reports
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        return done, (self.folder / "calls.log").read_text()


@pytest.fixture(scope="module", params=CHOICES)
def project(request, tmp_path_factory):
    return Project(request.param, tmp_path_factory.mktemp("projects"))


@pytest.fixture
def calls(project):
    done, calls = project.run()
    assert done.returncode == 0, done.stderr
    return calls


def test_without_vivado_make_says_what_it_has_not_done(project):
    assert f"project is in {project.projects / project.name}." in project.made.stdout
    assert "No bitstream was built" in project.made.stdout


def test_with_vivado_make_runs_it(project):
    made = make_bitstream(project.board, project.projects, VIVADO, project.options)
    assert made.returncode == 0, made.stderr
    calls = (project.projects / project.name / "calls.log").read_text()
    assert re.search(r"^write_bitstream .*^write_cfgmem .*eccp_card\.mcs", calls, re.M | re.S)


@pytest.fixture
def earlier_bitstream(tmp_path):
    path = tmp_path / "acorn-x2/eccp_card.bit"
    path.parent.mkdir()
    path.touch()
    return path


@pytest.mark.parametrize("board", ["walnut", "", ".", "acorn ", "acorn u250", "acorn-x2"])
def test_an_unknown_board_is_refused(board, tmp_path, earlier_bitstream):
    made = make_bitstream(board, tmp_path)
    assert made.returncode != 0
    assert all(known in made.stderr for known in BOARDS)
    assert earlier_bitstream.exists()


def test_a_new_project_keeps_no_bitstream_of_another_design(tmp_path, earlier_bitstream):
    made = make_bitstream("acorn", tmp_path, options=["CORES=2"])
    assert made.returncode == 0, made.stderr
    assert not earlier_bitstream.exists()


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("CORES=0", "from 1 to 4 cores"),
        ("CORES=5", "from 1 to 4 cores"),
        ("CORES=1 2", "'1 2'"),
        ("CLOCK_MHZ=99", "from 100 to 225 MHz"),
        ("CLOCK_MHZ=fast", "'fast'"),
        ("CLOCK_MHZ=211", "cannot make 211 MHz"),
    ],
)
def test_a_choice_that_cannot_be_built_is_refused(option, cause, tmp_path, earlier_bitstream):
    made = make_bitstream("acorn", tmp_path, options=[option])
    assert made.returncode != 0
    assert cause in made.stderr and "Traceback" not in made.stderr
    assert earlier_bitstream.exists()


def test_the_project_stands_alone(project):
    for script in (*project.folder.glob("*.tcl"), *project.folder.glob("*.xdc")):
        assert str(project.projects) not in script.read_text()
        assert str(ROOT) not in script.read_text()


def test_the_design_has_its_cores_and_its_identity(project, calls):
    cores = re.findall(r"^eccp_core ", project.verilog, re.M)
    assert len(cores) == project.profile.cores
    assert re.search(rf"CONFIG\.\w*Device_ID {{?{PCI_DEVICE_ID:04X}", calls, re.I)


def test_the_pll_makes_the_clock_that_the_card_reports(project, calls):
    def parameter(name):  # the processor's PLL comes first
        return float(re.search(rf"\.{name}(?:_F)? +\((?:\d+'d)?([\d.]+)\)", project.verilog)[1])

    period_ns = float(re.search(r"^create_clock -name clk\w+ -period (\S+)", calls, re.M)[1])
    factor = parameter("CLKFBOUT_MULT") / parameter("DIVCLK_DIVIDE") / parameter("CLKOUT0_DIVIDE")
    assert factor / period_ns * 1e9 == pytest.approx(project.profile.clock_hz, rel=1e-3)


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
    false_paths = re.findall(r"^set_false_path.*", after, re.M)
    assert all("FDPE" in path or path.endswith("-through ring_oscillators") for path in false_paths)


def test_the_ring_oscillators_are_kept_and_their_loops_allowed(project, calls):
    assert len(re.findall(r"dont_touch.*\n(?://.*\n)*LUT[12] ", project.verilog)) == RINGS * STAGES
    assert "set_property ALLOW_COMBINATORIAL_LOOPS TRUE ring_oscillators\n" in calls


def test_registers_stay_as_written_and_are_repeated_before_routing(calls):
    options = re.search(r"^synth_design (.*)", calls, re.M)[1].split()
    assert {"-no_srlextract", "-keep_equivalent_registers"} <= set(options)
    assert re.search(r"^place_design .*^phys_opt_design .*^route_design ", calls, re.M | re.S)


def test_placing_and_routing_are_directed_by_timing(calls):
    assert "\nplace_design -directive ExtraTimingOpt" in calls
    assert "\nroute_design -directive AggressiveExplore" in calls


@pytest.mark.parametrize("project", ["acorn", "litefury"], indirect=True)
def test_the_fpga_loads_on_four_lines_at_the_oscillators_speed(calls):
    before, _, _ = calls.partition("\nwrite_bitstream ")
    for setting in "EXTMASTERCCLK_EN Div-1", "SPI_FALL_EDGE Yes", "SPI_BUSWIDTH 4":
        assert f"\nset_property BITSTREAM.CONFIG.{setting} " in before


def test_the_fpga_shuts_down_when_it_is_too_hot(calls):
    before, _, _ = calls.partition("\nwrite_bitstream ")
    assert re.search(r"^set_property \S+\.OVERTEMP(POWER|SHUT)DOWN enable", before, re.M | re.I)


def test_the_system_monitor_is_within_its_clock_limit(project):
    limits = {"XADC": 26e6, "SYSMONE4": 5.2e6}  # DS181 and DS923
    ((primitive, setting),) = re.findall(
        r"^(XADC|SYSMONE4) .*?\.INIT_42 +\(\d+'d(\d+)\)", project.verilog, re.M | re.S
    )
    assert 1e6 <= 125e6 / (int(setting) >> 8) <= limits[primitive]


def test_the_system_monitor_shuts_down_at_125_degrees(project):
    ((primitive, setting),) = re.findall(
        r"^(XADC|SYSMONE4) .*?\.INIT_53 +\(\d+'d(\d+)\)", project.verilog, re.M | re.S
    )
    span, offset = {"XADC": (503.975, 273.15), "SYSMONE4": (509.314, 280.231)}[primitive]
    limit, enabling = divmod(int(setting), 16)
    assert (round(limit * span / 4096 - offset), enabling) == (125, 0b0011)


def test_the_build_is_named_in_the_bitstream_and_not_in_the_design(project, calls):
    (build,) = re.findall(r"Its build is (\w{7})\.", project.made.stdout)
    before, _, _ = calls.partition("\nwrite_bitstream eccp_card.bit")
    assert f"USR_ACCESS 0xe{build} " in before
    assert build not in project.verilog


def images_of(calls, idcode):
    """Tiny streams, with the properties that each of the script's bitstreams has."""
    images, properties = {}, {}
    for command, name, value in re.findall(r"^(\w+) (\S+) ?(\S*)", calls, re.M):
        if command == "set_property":
            properties[name.removeprefix("BITSTREAM.CONFIG.")] = value
        elif command == "write_bitstream":
            read = 0x26C if properties.get("SPI_32BIT_ADDR") == "Yes" else 0x26B
            images[name] = bitstreams.stream(
                int(properties["USR_ACCESS"], 16), idcode=idcode, read=read
            )
    return images


def test_the_factory_image_boots_and_takes_the_update(project, calls, tmp_path):
    """The simulated card is an Acorn, so it refuses an update for another FPGA."""
    if project.profile.family is not Family.SERIES_7:
        assert "eccp_factory.bin" not in calls
        return
    known = {"acorn": bitstreams.XC7A200T, "litefury": bitstreams.XC7A100T}
    idcode = known.get(project.board, BOARDS[project.board].idcode)
    assert f"= {idcode.bit_length()}'d{idcode};" in project.verilog
    build = int((project.folder / "build-id").read_text(), 16)
    images = images_of(calls, idcode)
    images["eccp_label.bin"] = (project.folder / "eccp_label.bin").read_bytes()
    (command,) = re.findall(r"^write_cfgmem .* eccp_factory.bin (.*)", calls, re.M)
    parts = {int(at, 16): images[name] for at, name in re.findall(r"up (\w+) (\S+)", command)}
    factory = bitstreams.flash_with(parts)
    assert bitstreams.boot(factory, idcode) == Boot(bitstreams.FALLBACK | build)

    # Vivado's programmer erases only the sectors that the file names, and a new board is not blank.
    assert min(parts) == 0

    flash, update = tmp_path / "flash", tmp_path / "eccp_card.bit"
    flash.write_bytes(factory)
    update.write_bytes(bitstreams.bit_file(images[update.name]))
    flashing = [ECCP_SIM, "--flash", flash, "--", ECCP, "flash", update]
    done = subprocess.run(flashing, capture_output=True, text=True)
    if idcode != bitstreams.XC7A200T:
        assert "XC7A200T" in done.stderr and flash.read_bytes() == factory
        return
    assert bitstreams.boot(flash.read_bytes()) == Boot(bitstreams.UPDATE | build), done.stderr
    fallback_end = max(parts) + (project.folder / "eccp_fallback.bit").stat().st_size
    assert flash.read_bytes().index(images[update.name]) == -(-fallback_end // 65536) * 65536 + 256


def test_no_buffer_stands_before_the_lanes_clock_multiplexer(project):
    multiplexers = re.findall(r"^BUFGCTRL BUFGCTRL\(.*?^\);", project.verilog, re.M | re.S)
    assert len(multiplexers) == (project.profile.family is Family.SERIES_7)
    clocks = re.findall(r"\.I[01] +\((\w+)\)", "".join(multiplexers))
    assert len(clocks) == 2 * len(multiplexers)
    for clock in clocks:
        (source,) = re.findall(rf"^assign {clock} = (\w+);", project.verilog, re.M)
        assert re.search(rf"\.CLKOUT\d +\({source}\)", project.verilog)


def test_a_design_past_the_boards_power_gets_no_bitstream(project):
    allowed = BOARDS[project.board].vccint_watts
    for report, cause in (
        (power_report((allowed + 0.2) / 0.85), f"takes {allowed + 0.2:.1f} W of the board's"),
        ("", "no line for Vccint"),
    ):
        done, calls = project.run(POWER=report)
        assert done.returncode != 0 and cause in done.stderr
        assert "write_bitstream" not in calls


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
