"""nginx on the card, by the manual's commands."""

from tests.packages.system import MANUAL
from tests.support.card import Counts


def configure_nginx(system, manual=MANUAL):
    system.follow("tls.md", "Preparing", 0, manual)
    system.follow("tls.md", "Preparing", 1, manual)
    system.follow("tls.md", "nginx", 0, manual)
    system.follow("tls.md", "Starting the server", 0, manual)
    system.follow("tls.md", "Starting the server", 1, manual)


def check_nginx(system):
    workers = "$(cat /proc/$master/task/$master/children)"
    users = f"master=$(cat /run/nginx.pid); for id in {workers}; do stat -c %U /proc/$id; done"
    assert set(system.run(users, "root").split()) == {"www-data"}
    before = system.counts()
    assert "Hello over TLS" in system.follow("tls.md", "Confirming it")
    assert system.counts() - before == Counts(sign=1, keygen=1, ecdh=1)
