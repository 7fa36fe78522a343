"""The life of a server, by the manual's commands: install, serve TLS, reboot, and purge."""

import re

from tests.packages.soak.debian_guest import booted, make_disk, prepare
from tests.packages.soak.nginx import check_nginx, configure_nginx

# What the system itself keeps, DKMS's signing key among it, and the manual's test site.
NOT_THE_PACKAGES = re.compile(
    r"/(home|tmp|var/(cache|log|tmp|lib/(apt|nginx|private|sudo|systemd|dkms/mok)))"
    r"|/etc/(ssl/site\.pem|nginx/conf\.d/trial\.conf|systemd/system/nginx\.service\.d$)"
)


def files(system):
    paths = system.run("find / -xdev", "root").splitlines()
    return {path for path in paths if not NOT_THE_PACKAGES.match(path)}


def install(system):
    assert system.attempt("sudo modprobe eccp").returncode != 0
    system.follow("install.md", "Debian packages", 1)
    assert re.fullmatch(r"eccp/.*: installed", system.run("sudo dkms status"))
    assert "checks passed" in system.follow("install.md", "The driver")
    assert system.run("dpkg --verify openssl") == ""


def check_driver(system):
    assert system.run("cat /sys/class/misc/eccp0/state") == "running"
    assert system.run("stat -c '%a %U %G' /dev/eccp0") == "660 root eccp"
    assert "/dev/eccp0" in system.run("eccp list")
    assert system.attempt("eccp list", "www-data").returncode != 0


def purge(system):
    system.follow("tls.md", "Turning it off")
    system.follow("install.md", "Removing the packages")
    mentions = "grep -l eccp /etc/group /etc/ld.so.cache /lib/modules/*/modules.*"
    assert system.attempt(mentions).stdout == ""


def test_from_install_to_purge(clean_root, tmp_path):
    prepare(clean_root)
    make_disk(clean_root, tmp_path)
    with booted(tmp_path) as system:
        before = files(system)
        install(system)
        configure_nginx(system)
        check_nginx(system)
    with booted(tmp_path) as system:
        check_driver(system)
        check_nginx(system)
        purge(system)
        assert files(system) ^ before == set()
