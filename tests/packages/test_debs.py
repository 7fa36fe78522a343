"""What `make deb` has written."""

import fnmatch
import os
import re
import subprocess

from tests.packages.system import DEBS
from tests.support.card import BUILD, ROOT


def deb(package):
    (path,) = DEBS.glob(f"{package}_*.deb")
    return path


def output(*command):
    return subprocess.check_output(command, text=True)


def test_lintian_has_no_complaint():
    (changes,) = DEBS.glob("*.changes")
    command = ["lintian", "--no-cfg", "--allow-root", "--fail-on", "error,warning", changes]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr


def test_the_programs_and_the_manual_have_the_changelogs_version():
    version = output("dpkg-deb", "--field", deb("eccp-tools"), "Version").strip()
    assert version in output(BUILD / "bin/eccp", "--version").split()
    assert version in output(BUILD / "bin/eccp-sim", "--version").split()
    assert f"<version>{version}</version>" in (ROOT / "docs/java.md").read_text()


def test_a_plain_dpkg_buildpackage_has_all_that_make_would_install():
    show = "show: ; @echo $(BUILD_PACKAGES) $(JAVA_BUILD_PACKAGES)"
    needed = set(output("make", "--silent", "-C", ROOT, "--eval", show, "show").split())
    source = (ROOT / "debian/control").read_text().partition("\n\n")[0]
    declared = set(re.findall(r"^ ([^ ,]+)", source, re.MULTILINE))
    assert needed - declared == {"g++"}  # from build-essential


def test_no_package_has_a_file_in_etc():
    listings = [output("dpkg-deb", "--contents", path) for path in DEBS.glob("*.deb")]
    assert len(listings) == (ROOT / "debian/control").read_text().count("\nPackage: ")
    assert not any(" ./etc/" in listing for listing in listings)


def test_each_bundled_jar_has_its_licence_stated():
    folder = "share/java/eccp-sign-documents/"
    jars = re.findall(f"{folder}(.+)", output("dpkg-deb", "-c", deb("eccp-sign-documents")))
    patterns = re.findall(f" build/{folder}(.+)", (ROOT / "debian/copyright").read_text())
    matches = [fnmatch.filter(jars, pattern) for pattern in patterns]
    assert all(matches)
    assert {jar for match in matches for jar in match} == set(jars) != set()


def test_the_dkms_source_builds_by_itself(tmp_path):
    output("dpkg-deb", "--extract", deb("eccp-dkms"), tmp_path)
    (source,) = tmp_path.glob("usr/src/eccp-*")
    make = ["make", "-C", BUILD / "kernels/6.1/headers", "CONFIG_DEBUG_INFO_BTF_MODULES="]
    subprocess.run([*make, f"M={source}"], env={"PATH": os.environ["PATH"]}, check=True)
    assert "pci:v000010EEd0000ECC0" in output("/sbin/modinfo", "-F", "alias", source / "eccp.ko")
