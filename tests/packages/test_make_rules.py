"""The functions of mk/rules, on a small project: a generated header, two C files and a script."""

import os
import re
import shutil
import subprocess
import sys
import time

import pytest

from tests.support.card import ROOT

FILES = {
    "requirements.txt": "",
    "mk/setup.mk": f"PYTHON := {sys.executable}\n",
    "mk/part.mk": """
SOURCES := main.c other.c
HEADER := $(GENERATED)/answer.h
FLAGS := -Wall -I$(GENERATED)
all: $(BUILD)/program
$(call generated,$(HEADER),$(STAMPS)/answer.stamp)
$(STAMPS)/answer.stamp:
\t$(GENERATE) --stdout $(HEADER) generator
$(call compile,$(SOURCES),FLAGS,$(HEADER))
$(BUILD)/program: $(call objects,$(BUILD),$(SOURCES))
\t$(LINK)
$(call clang-tidy,part,$(SOURCES),checks.yaml,FLAGS,$(HEADER))
$(call shellcheck,part,script)
""",
    "generator.py": "import tens\nprint('#define ANSWER', tens.TENS + int(open('units').read()))\n",
    "tens.py": "TENS = 40\n",
    "units": "2\n",
    "main.c": '#include "answer.h"\nint main(void) { return ANSWER; }\n',
    "other.c": '#include "other.h"\n',
    "other.h": "int other(void);\n",
    "checks.yaml": "Checks: bugprone-*\nWarningsAsErrors: '*'\nHeaderFilterRegex: '.*'\n",
    "script": "#!/bin/sh\n",
}
STEP = re.compile(r"(?: -c|^clang-tidy|^shellcheck|--stdout \S+) (\S+)", re.MULTILINE)


class Project:
    def __init__(self, folder):
        self.folder = folder
        shutil.copytree(ROOT / "mk/rules", folder / "mk/rules")
        shutil.copy(ROOT / "Makefile", folder)
        for name, text in FILES.items():
            self.write(name, text)

    def write(self, name, text):
        """With the exact time: the kernel's own lags by up to a tick."""
        (self.folder / name).write_text(text)
        os.utime(self.folder / name, ns=(time.time_ns(),) * 2)

    def make(self, *arguments):
        """Returns what was generated, compiled or checked."""
        # Python would take a cached module for current if an edit kept its size and second.
        environment = {"PATH": os.environ["PATH"], "PYTHONDONTWRITEBYTECODE": "1"}
        command = ["make", *arguments]
        output = subprocess.check_output(command, cwd=self.folder, env=environment, text=True)
        return set(STEP.findall(output))

    def answer(self):
        return subprocess.run(self.folder / "build/program").returncode


@pytest.fixture
def project(tmp_path):
    built = Project(tmp_path)
    assert built.make() == {"generator", "main.c", "other.c"}
    assert built.answer() == 42
    return built


@pytest.mark.parametrize(
    ("name", "text", "answer"), [("tens.py", "TENS = 50", 52), ("units", "7", 47)]
)
def test_a_change_to_what_a_generator_read_reaches_the_program(project, name, text, answer):
    project.write(name, text)
    assert project.make() == {"generator", "main.c"}
    assert project.answer() == answer


def test_nothing_is_rebuilt_from_output_that_came_out_the_same(project):
    project.write("tens.py", "TENS = 4 * 10")
    assert project.make() == {"generator"}
    assert project.make("--dry-run") == project.make() == set()


def test_a_failed_generator_runs_again_and_costs_no_rebuild(project):
    project.write("units", "two")
    for _ in range(2):
        with pytest.raises(subprocess.CalledProcessError):
            project.make()
    project.write("units", "2")
    assert project.make() == {"generator"}


def test_a_generators_input_may_be_removed(project):
    (project.folder / "tens.py").unlink()
    project.write("generator.py", "print('#define ANSWER 1')")
    project.make()
    assert project.answer() == 1


def test_a_removed_output_comes_back(project):
    header = project.folder / "build/generated/answer.h"
    header.unlink()
    assert "generator" in project.make()
    assert header.exists()


def test_an_output_that_is_no_longer_written_is_removed(project):
    project.write("generator.py", FILES["generator.py"] + "open('build/rom.init', 'w').close()")
    project.make()
    assert (project.folder / "build/rom.init").exists()
    project.write("generator.py", FILES["generator.py"])
    project.make()
    assert not (project.folder / "build/rom.init").exists()


def test_a_header_recompiles_only_the_files_that_include_it(project):
    project.write("other.h", "long other(void);\n")
    assert project.make() == {"other.c"}


def test_lint_repeats_only_what_changed(project):
    assert project.make("lint") == {"main.c", "other.c", "script"}
    assert project.make("lint") == set()
    for name, checked in [
        ("other.h", {"other.c"}),
        ("checks.yaml", {"main.c", "other.c"}),
        ("script", {"script"}),
        ("mk/part.mk", {"main.c", "other.c", "script"}),
    ]:
        project.write(name, FILES[name])
        assert project.make("lint") == checked


@pytest.mark.parametrize(
    ("name", "text"), [("other.h", "#define TWICE(x) x * 2\n"), ("script", "#!/bin/sh\nrm $1\n")]
)
def test_a_finding_fails_every_lint_until_it_is_fixed(project, name, text):
    project.make("lint")
    project.write(name, text)
    for _ in range(2):
        with pytest.raises(subprocess.CalledProcessError):
            project.make("lint")
    project.write(name, FILES[name])
    assert len(project.make("lint")) == 1
