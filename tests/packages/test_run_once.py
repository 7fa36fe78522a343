"""scripts/run-once, which lets the soak go on where it stopped."""

import subprocess
import sys

import pytest

from tests.support.card import ROOT


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sources").mkdir()
    (tmp_path / "sources/a file").write_text("one")
    (tmp_path / "runs").touch()
    return tmp_path


def run_once(folder, script="echo first; echo last"):
    command = ["sh", "-c", f"echo >>runs; {script}"]
    words = [ROOT / "scripts/run-once", "logs/part", "sources", "--", *command]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True)


def runs(folder):
    return (folder / "runs").read_text().count("\n")


def test_what_has_passed_is_reported_and_not_run_again(folder):
    run_once(folder)
    (folder / "sources/a file").touch()
    again = run_once(folder)
    assert (again.returncode, again.stdout, runs(folder)) == (0, "logs/part.log: last\n", 1)


@pytest.mark.parametrize("change", ["echo >>'a file'", "touch new", "mv 'a file' b", "rm 'a file'"])
def test_a_change_to_the_files_has_it_run_again(folder, change):
    run_once(folder)
    subprocess.run(change, shell=True, cwd=folder / "sources", check=True)
    run_once(folder)
    assert runs(folder) == 2


@pytest.mark.parametrize(("change", "again"), [("true", 0), ("echo >>page", 1), ("rm page", 1)])
def test_a_change_to_a_file_that_it_read_has_it_run_again(folder, change, again):
    (folder / "page").touch()
    script = '[ ! -f page ] || echo page >>"$FILES_READ"'
    run_once(folder, script)
    subprocess.run(change, shell=True, cwd=folder, check=True)
    assert (run_once(folder, script).returncode, runs(folder)) == (0, 1 + again)


def test_pytest_names_the_pages_and_the_other_folders_modules_that_it_read(folder):
    (folder / "test_reader.py").write_text(
        "from tests.cli.user import User\n"
        "def test_read():\n"
        "    assert open('docs/testing.md').read()\n"
    )
    pytest_command = f"{sys.executable} -m pytest -p tests.support.files_read -p no:cacheprovider"
    done = run_once(folder, f"cd {ROOT} && {pytest_command} {folder}/test_reader.py")
    assert done.returncode == 0, done.stdout
    read = set((folder / "logs/part.read").read_text().splitlines())
    assert {str(ROOT / "docs/testing.md"), str(ROOT / "tests/cli/user.py")} <= read
    assert str(ROOT / "README.md") not in read


def test_a_failure_is_shown_whole_and_undoes_an_earlier_pass(folder):
    run_once(folder)
    for _ in range(2):
        failed = run_once(folder, "echo why; echo so >&2; false")
        assert (failed.returncode, failed.stdout.splitlines()[1:]) == (1, ["why", "so"])
    run_once(folder)
    assert runs(folder) == 4
