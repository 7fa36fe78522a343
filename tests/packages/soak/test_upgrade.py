"""From release 0.1.0's packages and card to today's, under a running nginx."""

import re
from contextlib import contextmanager

from tests.packages.soak.debian_guest import booted, make_disk, offer_packages, prepare
from tests.packages.soak.nginx import check_nginx, configure_nginx
from tests.packages.system import DEBS, entered
from tests.support.card import BUILD
from tests.support.waiting import wait_until

PREVIOUS = BUILD / "previous-release"
CONFIGURATION = "/etc/nginx /etc/ssl/eccp.cnf /etc/ssl/site.* /etc/systemd/system/nginx.service.d"
FETCH = "curl --silent --show-error --cacert /etc/ssl/site.pem https://localhost/"
PAGE = "Hello over TLS"


def install_previous_release(root):
    """Before the guest boots, because DKMS is slow under emulation."""
    offer_packages(root, PREVIOUS / "build/deb")
    with entered(root) as system:
        system.follow("install.md", "Debian packages", 1, PREVIOUS / "docs")
    offer_packages(root, DEBS)


def configuration(system):
    return system.run(f"find {CONFIGURATION} -type f | sort | xargs sha256sum", "root")


def versions(system):
    listing = system.run("dpkg-query --show 'eccp-*' 'libeccp*'")
    return {line.split()[1] for line in listing.splitlines()}


def signatures(system):
    """Both releases' drivers count them here."""
    return int(system.run("cat /sys/class/misc/eccp0/counters/sign", "root"))


@contextmanager
def handshakes(system, report):
    """A client makes them throughout the block. The card must sign every one."""

    def answers():
        return system.run("cat answers").splitlines()

    before = signatures(system)
    client = f"until [ -e stop ]; do {FETCH}; sleep 5; done; rm stop"
    system.run(f"touch answers; sh -c '{client}' &>>answers &")
    wait_until(answers)
    yield
    system.run("touch stop; while [ -e stop ]; do sleep 1; done")
    assert set(answers()) == {PAGE}
    assert signatures(system) - before == len(answers()) > 1
    report(f"nginx, during the upgrade: {len(answers())} handshakes, all signed on the card")


def upgrade_packages(system, report):
    master = system.run("cat /run/nginx.pid")
    assert versions(system) == {"0.1.0"}
    with handshakes(system, report):
        system.follow("install.md", "Upgrading from 0.1.0")
        system.run("sudo systemctl reload nginx")
    assert system.run("cat /run/nginx.pid") == master

    (version,) = versions(system)
    assert version != "0.1.0"
    assert re.fullmatch(f"eccp/{version}, .*: installed", system.run("sudo dkms status"))


def check_that_releases_do_not_mix(system):
    """What the manual warns of. Fallback is off."""
    before = signatures(system)
    assert system.attempt(f"sudo systemctl restart nginx; {FETCH}").returncode != 0
    assert signatures(system) == before

    system.run("systemctl stop nginx; modprobe --remove eccp; modprobe eccp", "root")
    assert "another release's" in system.run("dmesg", "root")
    assert system.attempt("test -e /dev/eccp0").returncode != 0


def test_nginx_offloads_again_with_its_old_configuration(clean_root, tmp_path, report):
    prepare(clean_root)
    install_previous_release(clean_root)
    make_disk(clean_root, tmp_path)
    with booted(tmp_path, PREVIOUS / "build/bin/eccp-sim") as system:
        wait_until(lambda: system.attempt("test -e /dev/eccp0").returncode == 0)
        configure_nginx(system, PREVIOUS / "docs")
        before = configuration(system)
        upgrade_packages(system, report)
        check_that_releases_do_not_mix(system)
    # Today's simulator stands for the new bitstream.
    with booted(tmp_path) as system:
        check_nginx(system)
        assert configuration(system) == before
