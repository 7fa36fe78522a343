"""eccp-sim as a program: its command, its socket and its errors."""

import signal
import socket
import stat
import subprocess
from pathlib import Path

import pytest

from gateware.contract import Op
from tests.card.rig import ECCP_SIM, PATIENCE, Simulator, record
from tests.support.waiting import wait_until


def run(*arguments):
    command = [ECCP_SIM, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)


def assert_one_line_error(result, cause, status=2):
    assert result.returncode == status
    (line,) = result.stderr.splitlines()
    assert line.startswith("eccp-sim: ")
    assert cause in line


@pytest.mark.parametrize(("script", "status"), [("true", 0), ("exit 7", 7), ("kill -9 $$", 137)])
def test_it_exits_with_the_commands_status(script, status):
    assert run("--", "sh", "-c", script).returncode == status


def test_the_command_finds_a_socket_that_is_gone_afterwards():
    result = run("--", "sh", "-c", 'test -S "$ECCP_DEVICE" && echo "$ECCP_DEVICE"')
    assert (result.returncode, result.stderr) == (0, "")
    assert not Path(result.stdout.strip()).parent.exists()


def test_signals_reach_the_command():
    script = "trap 'exit 42' TERM; echo ready; while :; do sleep 0.05; done"
    with subprocess.Popen([ECCP_SIM, "--", "sh", "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait(PATIENCE) == 42


def test_help():
    result = run("--help")
    assert result.returncode == 0
    assert "--socket PATH" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause", "status"),
    [
        ([], "a command or --socket", 2),
        (["--socket", "card", "true"], "a command or --socket", 2),
        (["--socket"], "--socket needs a value", 2),
        (["--bogus"], "unknown option --bogus", 2),
        (["--profile", "huge", "true"], "no profile 'huge'", 2),
        (["--profile", "\x1b\u009b\u202e", "true"], r"'\x1b\xc2\x9b\xe2\x80\xae'", 2),
        (["--host", "mars", "true"], "unknown host 'mars'", 2),
        (["--fault", "lost@", "true"], "bad fault 'lost@'", 2),
        (["--fault", "gremlin@1", "true"], "bad fault 'gremlin@1'", 2),
        (["--fault", "lost:3@1", "true"], "bad fault 'lost:3@1'", 2),
        (["--fault", "flipped:x@1", "true"], "bad fault 'flipped:x@1'", 2),
        (["--iommu", "4096,256", "true"], "--iommu needs a page's address and a bus", 2),
        (["--iommu", "4097,1", "true"], "--iommu needs a page's address and a bus", 2),
        (["--iommu", "4096,1", "true"], "--iommu needs --qemu", 2),
        (["--random-faults", "-1", "true"], "--random-faults needs a number", 2),
        (["--fault-interval", "0", "true"], "--fault-interval needs a number from 1", 2),
        (["--fault-file", "/nonexistent/faults", "true"], "cannot read /nonexistent/faults", 2),
        (["--socket", "a,b"], "ECCP_DEVICE cannot name 'a,b'", 2),
        (["--socket", "card "], "ECCP_DEVICE cannot name 'card '", 2),
        (["--socket", "/nonexistent/card"], "No such file", 2),
        (["--socket", "x" * 200], "longer than", 2),
        (["--", "/nonexistent/command"], "cannot run /nonexistent/command", 127),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(arguments, cause, status):
    assert_one_line_error(run(*arguments), cause, status)


def test_a_report_that_cannot_be_written_is_refused_before_the_run():
    result = run("--report", "/nonexistent/report", "echo", "ran")
    assert_one_line_error(result, "cannot write /nonexistent/report: No such file")
    assert result.stdout == ""


def test_the_socket_is_private_and_goes_with_the_simulator(simulator):
    assert stat.S_IMODE(simulator.path.stat().st_mode) == 0o600
    simulator.stop()
    assert {path.name for path in simulator.path.parent.iterdir()} == {
        "faults",
        "log",
        "report.json",
    }


def test_a_live_socket_is_left_alone(simulator):
    assert_one_line_error(run("--socket", simulator.path), "is in use")
    assert simulator.connect().ask(record(Op.NOP, 1)).tag == 1


def test_another_file_is_left_alone(short_path):
    path = short_path / "notes"
    path.write_text("precious")
    assert_one_line_error(run("--socket", path), "is not a socket")
    assert path.read_text() == "precious"


def test_a_stale_socket_is_replaced(short_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as stale:
        stale.bind(str(short_path / "card"))
    simulator = Simulator(short_path)
    with simulator.process, socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as probe:
        try:
            wait_until(lambda: probe.connect_ex(str(simulator.path)) == 0)
            assert simulator.connect().ask(record(Op.NOP, 1)).tag == 1
        finally:
            simulator.process.kill()
