"""An application that names no provider, with parts of the installation missing."""

import json
import os
import shutil
import zipfile

import pytest

from tests.java import jdk
from tests.support.card import BUILD, ROOT, Counts, environment

ONE_OF_EACH = {"SIGN": 1, "VERIFY": 1, "KEYGEN": 1, "ECDH": 1}
NONE = dict.fromkeys(ONE_OF_EACH, 0)


@pytest.fixture
def application(tmp_path):
    def run(env, *flags, jar=jdk.JAR):
        flags = (jdk.eccp_first(tmp_path), *flags)
        return json.loads(jdk.java("eccp.tests.PlainApplication", env=env, flags=flags, jar=jar))

    return run


@pytest.fixture
def no_card(tmp_path):
    return {**environment(tmp_path / "unplugged"), "ECCP_FALLBACK": "on"}


@pytest.fixture
def bare_jar(tmp_path):
    """The jar without its native libraries."""
    path = tmp_path / "bare.jar"
    with zipfile.ZipFile(jdk.JAR) as whole, zipfile.ZipFile(path, "w") as bare:
        for name in whole.namelist():
            if ".so" not in name:
                bare.writestr(name, whole.read(name))
    return path


def assert_in_software(report):
    assert report["used"] == ["ECCP"] * 3
    assert (report["state"], report["on_card"]) == ("SOFTWARE", NONE)
    assert report["in_software"] == ONE_OF_EACH
    assert "unplugged" in report["trouble"]


def test_the_jar_alone_is_enough_and_leaves_no_files(card, application, tmp_path):
    jar = shutil.copy(jdk.JAR, tmp_path / "où ça.jar")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    before = card.counts()
    env = {**card.env, "LC_ALL": "C.UTF-8"}
    report = application(env, f"-Djava.io.tmpdir={scratch}", jar=jar)
    assert card.counts() - before == Counts(sign=1, verify=1, keygen=1, ecdh=1)
    assert (report["state"], report["preferred"], report["used"]) == ("CARD", True, ["ECCP"] * 3)
    assert (report["on_card"], report["in_software"]) == (ONE_OF_EACH, NONE)
    assert list(scratch.iterdir()) == []


def test_no_card_means_software(application, no_card):
    assert_in_software(application(no_card))


@pytest.mark.parametrize("module", ["engine", "provider"])
def test_fallback_does_not_reenter_our_openssl_modules(application, no_card, module):
    system_default = {
        "OPENSSL_CONF": f"{ROOT}/openssl_engine/conf/{module}.cnf",
        "OPENSSL_ENGINES": f"{BUILD}/lib/engines-3",
        "OPENSSL_MODULES": f"{BUILD}/lib/ossl-modules",
    }
    # The setting is live: with it, openssl cannot make a key unless something falls back.
    keygen = ("openssl", "genpkey", "-algorithm", "EC", "-pkeyopt", "group:P-256")
    jdk.run(*keygen, env={**no_card, **system_default, "ECCP_FALLBACK": "off"}, status=1)
    assert_in_software(application(no_card | system_default))


def test_no_card_and_no_fallback_is_an_error(tmp_path):
    done = jdk.run(
        jdk.HOME / "bin/java",
        *(jdk.eccp_first(tmp_path), "-cp", f"{jdk.JAR}:{jdk.TESTS}/classes:{jdk.TESTS}/jars/*"),
        "eccp.tests.PlainApplication",
        env=environment(tmp_path / "unplugged"),
        status=1,
    )
    assert "ProviderException: eccp: no card can be reached" in done.stderr
    assert "unplugged" in done.stderr


def test_no_native_library_means_no_services(card, application, bare_jar):
    report = application(card.env, jar=bare_jar)
    assert (report["first"], report["services"], report["preferred"]) == ("ECCP", 0, False)
    assert (report["state"], report["used"]) == ("UNAVAILABLE", ["SunEC"] * 3)
    assert "native library did not load" in report["trouble"]


def test_an_installed_native_library_is_found(application, no_card, bare_jar):
    assert_in_software(application(no_card, f"-Djava.library.path={BUILD}/lib", jar=bare_jar))


def test_the_jar_reports_its_health(card, tmp_path):
    command = (jdk.HOME / "bin/java", "-jar", jdk.JAR)
    both = environment(card.path, tmp_path / os.fsdecode(b"not utf-8 \xff\x1b[2J"))
    report = jdk.run(*command, env=both).stdout
    assert "state: CARD\n" in report
    assert f"card {card.path}: simulated, [P-192, " in report
    assert "?[2J: No such file or directory" in report
    assert "\x1b" not in report
    report = jdk.run(*command, env=environment(tmp_path / "unplugged"), status=1).stdout
    assert "state: FAILING" in report
