"""The eccp command on /dev/eccp0, and who may use it."""

import json
import subprocess

from tests.card import privileges
from tests.support.card import BUILD
from tests.vm import inside, scenarios
from tests.vm.inside import MEMBER, OUTSIDER


def test_the_node_belongs_to_the_group(guest):
    assert guest.run("stat -c '%F %a %U %G' /dev/eccp0").stdout == (
        "character special file 660 root eccp\n"
    )


def test_a_member_passes_the_selftest(guest):
    before = guest.counts()
    assert "checks passed" in guest.run("eccp selftest", user=MEMBER).stdout
    moved = guest.counts() - before
    assert min(moved.sign, moved.verify, moved.keygen, moved.ecdh, moved.refused) > 0


def test_an_outsider_is_told_what_to_do(guest):
    done = guest.run("eccp selftest", user=OUTSIDER, check=False)
    assert done.returncode == 2
    assert "/dev/eccp0" in done.stderr
    assert "group eccp" in done.stderr


def test_only_an_administrator_gets_administrative_operations(guest):
    assert guest.call(scenarios.administer_as_everyone) == privileges.EXPECTED
    assert guest.call(scenarios.administer_from_a_user_namespace) == {privileges.REFUSED}


def test_a_node_describes_the_card_as_a_socket_does(guest, card):
    (node,) = json.loads(guest.run("eccp list --json", user=MEMBER).stdout)
    (socket,) = json.loads(
        subprocess.check_output([BUILD / "bin/eccp", "list", "--json"], env=card.env)
    )
    assert node == socket | {"path": "/dev/eccp0"}
    for name in ("contract_version", "cores", "queues", "clock_hz"):
        assert guest.read(inside.sysfs() / name) == str(node[name])
    for name in ("curves", "rsa"):
        assert set(guest.read(inside.sysfs() / name).split()) == set(node[name])
    assert guest.read(inside.sysfs() / "state") == "running"


def test_stats_agree_with_sysfs(guest):
    (stats,) = json.loads(guest.run("eccp stats --json", user=MEMBER).stdout)
    assert guest.call(inside.counters) == {**stats["completed"], "refused": stats["refused"]}
    for name in ("pending", "resets"):
        assert int(guest.read(inside.sysfs() / name)) == stats[name]
    for name in ("busy_cycles", "products"):
        assert int(guest.read(inside.sysfs() / "counters" / name)) == stats[name] > 0
