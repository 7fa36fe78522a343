"""A clean Debian 12, made once with debootstrap."""

import subprocess

import pytest

from tests.packages.system import entered, run_as_root

RELEASE = "bookworm"
# All that the README takes for granted.
PACKAGES = "ca-certificates,git,make,sudo"
# How this machine reaches its package sources.
NETWORK_SETTINGS = "/etc/hosts /etc/pip.conf /usr/local/share/ca-certificates"


def mirror():
    fields = ("--format", "$(REPO_URI)", "Label: Debian", f"Codename: {RELEASE}")
    return subprocess.check_output(["apt-get", "indextargets", *fields], text=True).split()[0]


def remove(root):
    run_as_root('rm -rf --one-file-system "$1"', root)


@pytest.fixture(scope="session")
def bootstrapped(tmp_path_factory):
    root = tmp_path_factory.mktemp("bootstrapped") / "root"
    try:
        run_as_root(
            f"""
            unshare --mount debootstrap --variant=minbase --include={PACKAGES} {RELEASE} "$1" "$2"
            for path in {NETWORK_SETTINGS}; do
                [ ! -e $path ] || cp -RL --parents $path "$1"
            done
            echo force-unsafe-io >"$1/etc/dpkg/dpkg.cfg.d/unsafe-io"
            """,
            root,
            mirror(),
        )
        with entered(root) as system:
            system.run("update-ca-certificates; apt-get clean", "root")
            system.add_user()
        yield root
    finally:
        remove(root)


@pytest.fixture(scope="module")
def clean_root(bootstrapped, tmp_path_factory):
    """A copy that the tests of one file may change."""
    root = tmp_path_factory.mktemp("clean") / "root"
    run_as_root('cp -a "$1" "$2"', bootstrapped, root)
    yield root
    remove(root)
