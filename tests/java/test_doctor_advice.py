"""What `eccp doctor --pid` tells the owner of a JVM that does not use the card."""

import os
import shlex
import shutil
import subprocess
import zipfile

import pytest

from tests.cli.doctor import Report
from tests.cli.user import ECCP, User
from tests.java import jdk

AGENT = f"-javaagent:{jdk.JAR}"
MAIN = "eccp/tests/WaitingApplication"


@pytest.fixture
def examine(card, tmp_path):
    """Starts an application with `java -jar`, which takes no class path."""
    archive = tmp_path / "application.jar"
    with zipfile.ZipFile(archive, "w") as contents:
        contents.writestr("META-INF/MANIFEST.MF", f"Main-Class: {MAIN.replace('/', '.')}\n")
        contents.write(jdk.TESTS / f"classes/{MAIN}.class", f"{MAIN}.class")

    def run(options, algorithm="EC", java=jdk.HOME / "bin/java", **variables):
        env = {**card.env, "JAVA_TOOL_OPTIONS": options, **variables}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([java, "-jar", archive, algorithm], env=env, **pipes) as server:
            assert server.stdout.readline() == b"ready\n"
            return Report.of(User(card).run(f"doctor --json --pid {server.pid}", program=ECCP))

    return run


def test_the_advice_works_and_keeps_other_options(card, examine):
    (advice,) = examine("-Xmx64m").says("broken", "runs Java without ECCP")
    options = shlex.split(advice)[0].removeprefix("JAVA_TOOL_OPTIONS=")
    assert options.startswith("-Xmx64m ")
    before = card.counts()
    examine(options).says("ok", "Operations: 1,")
    assert (card.counts() - before).keygen == 1


def test_a_native_library_that_did_not_load(examine):
    options = f"{AGENT} -Djava.io.tmpdir=/proc -Djava.library.path="
    (advice,) = examine(options).says("broken", "native library did not load")
    examine(f"{options} {advice}").says("ok", "Operations: 1,")


def test_openssls_configuration_is_not_blamed(examine):
    report = examine(AGENT, "DH", OPENSSL_CONF=os.devnull)
    report.says("unknown", "has loaded ECCP, but has done no operation")


def test_a_java_that_is_too_old(examine, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "lib").symlink_to(jdk.HOME / "lib")
    (tmp_path / "release").write_text('JAVA_VERSION="11.0.2"\n')
    java = shutil.copy(jdk.HOME / "bin/java", tmp_path / "bin")
    examine("", java=java).says("broken", "too old")
