"""The last commit on a clean Debian 12, which shows any step of set-up that is missing."""

import re
import subprocess

import pytest

from tests.packages.system import HOME, USER, entered, run_as_root
from tests.support.card import ROOT


@pytest.fixture(scope="module")
def system(clean_root, tmp_path_factory):
    """Its user has a clone in ~/eccp."""
    origin = tmp_path_factory.mktemp("origin") / "eccp.git"
    subprocess.run(["git", "clone", "--quiet", "--bare", "--no-local", ROOT, origin], check=True)
    run_as_root('cp -R "$1" "$2"', origin, f"{clean_root}{HOME}")
    with entered(clean_root) as system:
        system.run(f"chown -R {USER}: {HOME}", "root")
        system.run(f"git clone file://{HOME}/eccp.git")
        yield system


def test_make_demo_does_all_its_own_set_up(system):
    assert system.attempt("command -v cc python3 verilator").returncode != 0
    output = system.run("cd eccp; make demo")
    assert re.search(r"the card signs in +[1-9][\d,]+ cycles; openssl says: Verified OK", output)
    assert system.run("cd eccp; git status --short; find . -user root") == ""
