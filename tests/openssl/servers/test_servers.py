"""nginx and HAProxy, unmodified, with the shipped configuration."""

import contextlib
import json
import pwd
import socket
import subprocess

import pytest

from tests.openssl.installation import STOCK, overlapped, with_eccp
from tests.openssl.processes import as_root, descriptors, status, usage
from tests.openssl.servers.pausing import (
    begin_handshakes,
    fetch_all,
    frozen,
    kilobytes,
    may_pause,
    pause_handshakes,
    warm_up,
)
from tests.openssl.servers.running import PAGE, USER, Haproxy, Nginx, NginxDaemon
from tests.support.card import BUILD, Counts, SimulatedCard
from tests.support.waiting import wait_until

SERVERS = [Haproxy, Nginx]


@pytest.fixture
def signing(module, spare_card, tmp_path):
    """Offloads only the signature, so a handshake that waits is in mid-signature."""
    return with_eccp(module, spare_card.path).with_settings(tmp_path / "cnf", "operations = sign")


def queue_count(card):
    listing = subprocess.check_output([BUILD / "bin/eccp", "list", "--json"], env=card.env)
    return json.loads(listing)[0]["queues"]


@pytest.mark.parametrize("kind", SERVERS)
def test_both_versions_with_client_certificates_and_a_compressed_key(kind, openssl, card, pki):
    key_file = pki.server.key_file
    key_file.write_bytes(STOCK("ec", "-in", key_file, "-conv_form", "compressed"))
    # Without the CA in the file, a server would verify its own certificate to build a chain.
    with pki.server.certificate.open("ab") as chain:
        chain.write(pki.ca.certificate.read_bytes())
    with kind(openssl, pki, client_certificates=True) as server:
        before = card.counts()
        assert overlapped(server.curl, ["1.2", "1.3"]) == [PAGE, PAGE]
        assert card.counts() - before == Counts(sign=2, verify=4, keygen=2, ecdh=2)
        assert status(server.master, "Uid") == 0
        assert {status(pid, "Uid") for pid in server.workers()} == {pwd.getpwnam(USER).pw_uid}
        if kind is Haproxy:
            (worker,) = server.workers()
            assert as_root("readlink", f"/proc/{worker}/root") == f"{server.jail}\n"


def test_nginx_with_more_workers_than_the_card_has_queues(openssl, card, pki):
    with Nginx(openssl, pki) as nginx:
        before = card.counts()
        fetch_all(begin_handshakes(nginx, 24))
        assert card.counts() - before == Counts(sign=24, keygen=24, ecdh=24)
        assert len(usage(nginx.workers())) > queue_count(card)


@pytest.mark.parametrize("kind", SERVERS)
def test_a_reload_while_old_workers_wait_for_the_card(kind, signing, spare_card, pki):
    with kind(signing, pki) as server:
        old = server.workers()
        with frozen(spare_card):
            if kind is Haproxy:
                in_flight = pause_handshakes(server, 8)
            else:
                in_flight = begin_handshakes(server, 1)
                wait_until(lambda: any(status(pid, "Threads") == 2 for pid in old))
            server.reload()
            assert old & server.workers()
        fetch_all(in_flight)
        wait_until(lambda: not old & server.workers())
        fetch_all(begin_handshakes(server, 4))
        assert spare_card.counts() == Counts(sign=len(in_flight) + 4)


def test_nginx_stays_on_the_card_when_it_is_upgraded(signing, spare_card, pki):
    with NginxDaemon(signing, pki) as nginx:
        nginx.upgrade()
        assert nginx.curl() == PAGE
    assert spare_card.counts() == Counts(sign=1)


@pytest.mark.parametrize("module", ["provider"])
def test_haproxy_takes_far_more_handshakes_than_may_pause(signing, spare_card, pki):
    with Haproxy(signing, pki) as haproxy:
        (worker,) = haproxy.workers()
        is_idle = warm_up(haproxy)
        sizes = []
        # The first flood grows the pools of HAProxy and OpenSSL, which keep their memory.
        for unpaused in (100, 0):
            with frozen(spare_card):
                handshakes = pause_handshakes(haproxy, may_pause())
                handshakes += begin_handshakes(haproxy, unpaused)
            fetch_all(handshakes)
            wait_until(is_idle)
            sizes.append(kilobytes(worker))
    assert spare_card.counts() == Counts(sign=1 + 2 * may_pause() + 100)
    assert sizes[1] - sizes[0] < 200


@pytest.mark.parametrize("module", ["provider"])
def test_clients_that_leave_nginx_in_mid_signature(signing, spare_card, pki):
    with Nginx(signing, pki) as nginx:
        workers = nginx.workers()
        while len(usage(workers)) < len(workers):
            fetch_all(begin_handshakes(nginx, len(workers)))
        before = {pid: (len(descriptors(pid)), kilobytes(pid)) for pid in workers}
        with frozen(spare_card):
            for number, handshake in enumerate(begin_handshakes(nginx, 32)):
                handshake.hang_up(reset=number % 2)
        assert nginx.curl() == PAGE
        wait_until(lambda: all(len(descriptors(pid)) <= before[pid][0] for pid in workers))
        assert nginx.workers() == workers
        assert max(kilobytes(pid) - before[pid][1] for pid in workers) < 64


def test_haproxy_outlives_its_card_and_says_so_once(signing, spare_card, pki):
    openssl = signing.with_env(ECCP_FALLBACK=None)
    with Haproxy(openssl, pki) as haproxy, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as log:
        log.bind(str(haproxy.jail / "dev/log"))
        (haproxy.jail / "dev/log").chmod(0o666)
        warm_up(haproxy)
        with frozen(spare_card):
            in_flight = pause_handshakes(haproxy, 8)
            spare_card.process.kill()
        fetch_all(in_flight)
        assert haproxy.curl() == PAGE

        (counts,) = usage(haproxy.workers())
        assert Counts(**counts["on_card"]) == Counts(sign=1)
        assert Counts(**counts["in_software"]) == Counts(sign=9)
        log.setblocking(False)
        messages = []
        with contextlib.suppress(BlockingIOError):
            while True:
                messages.append(log.recv(4096).decode())
        (message,) = [message for message in messages if "eccp:" in message]
        assert "eccp: falling back to software: " in message
        assert str(spare_card.path) in message


def test_haproxy_returns_to_its_card_although_it_may_start_no_thread(signing, spare_card, pki):
    with Haproxy(signing, pki) as haproxy:
        assert haproxy.curl() == PAGE
        spare_card.stop()
        inside = haproxy.jail / spare_card.path.relative_to("/")
        inside.parent.mkdir(parents=True)
        with SimulatedCard(inside) as returned:
            inside.chmod(0o666)
            assert haproxy.curl() == PAGE
            assert returned.counts() == Counts(sign=1)
