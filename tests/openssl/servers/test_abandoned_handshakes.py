"""Clients that leave while HAProxy's handshakes wait for the card. A reset loses the job."""

import socket
import subprocess
import sys
import time

import pytest

from tests.openssl.installation import with_eccp
from tests.openssl.processes import AS_ROOT, status
from tests.openssl.servers.handshake import Handshake, client_context
from tests.openssl.servers.pausing import frozen, kilobytes, may_pause, pause_handshakes, warm_up
from tests.openssl.servers.running import PAGE, Haproxy
from tests.support.card import ROOT, Counts
from tests.support.relay import Relay, Tap
from tests.support.waiting import wait_until

GROWTH_KILOBYTES = 16 * 1000 * 1000 // 1024
DUMP = """
import sys, types
from tests.support.memory import read_memory
sys.stdout.buffer.write(read_memory(types.SimpleNamespace(pid=sys.argv[1])))
"""


def memory_of(pid):
    return subprocess.check_output([*AS_ROOT, sys.executable, "-B", "-c", DUMP, str(pid)], cwd=ROOT)


def leave(haproxy, card, count, reset):
    with frozen(card):
        for handshake in pause_handshakes(haproxy, count):
            handshake.hang_up(reset)


def test_clients_that_close_cost_nothing(module, spare_card, pki, tmp_path):
    count = 32
    openssl = with_eccp(module, spare_card.path).with_settings(tmp_path / "c", "operations = sign")
    with Haproxy(openssl, pki) as haproxy:
        (worker,) = haproxy.workers()
        is_idle = warm_up(haproxy)
        sizes = []
        for _ in range(4):
            leave(haproxy, spare_card, count, reset=False)
            wait_until(is_idle)
            sizes.append(kilobytes(worker))
        assert haproxy.curl() == PAGE
    assert spare_card.counts() == Counts(sign=4 * count + 2)
    assert (sizes[3] - sizes[1]) / (2 * count) < 2


@pytest.mark.parametrize(
    ("operation", "group"), [("sign", None), ("ecdh", "prime256v1"), ("ecdh", None)], ids=str
)
def test_a_reset_leaves_no_copy_of_a_key(
    module, spare_card, socket_paths, pki, tmp_path, operation, group
):
    """OpenSSL's own copy is little-endian. With no group named, the client offers X25519."""
    tap = Tap()
    with Relay(next(socket_paths), spare_card, on_request=tap) as relay:
        openssl = with_eccp(module, relay.path)
        openssl = openssl.with_settings(tmp_path / "cnf", f"operations = {operation}")
        with Haproxy(openssl, pki) as haproxy:
            (worker,) = haproxy.workers()
            is_idle = warm_up(haproxy)
            before = memory_of(worker)
            tap.secrets.clear()
            with frozen(spare_card):
                handshakes = pause_handshakes(haproxy, 8, group)
                in_flight = memory_of(worker)
                for handshake in handshakes:
                    handshake.hang_up(reset=True)
            wait_until(is_idle)
            keys = [secret for name, secret in tap.secrets.items() if name.startswith("key")]

            # A cancelled request is wiped when the card has answered it.
            def keys_are_wiped():
                memory = memory_of(worker)
                return all(memory.count(key) <= before.count(key) for key in keys)

            wait_until(keys_are_wiped)
            after = memory_of(worker)
    assert len(keys) == 8
    for key in keys:
        assert in_flight.count(key) > before.count(key) >= after.count(key)
        assert after.count(key[::-1]) <= max(before.count(key[::-1]), 1)


def test_no_number_of_resets_exhausts_the_memory(module, spare_card, pki, report):
    with (
        Haproxy(with_eccp(module, spare_card.path), pki) as haproxy,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as log,
    ):
        log.bind(str(haproxy.jail / "dev/log"))
        (haproxy.jail / "dev/log").chmod(0o666)
        (worker,) = haproxy.workers()
        is_idle = warm_up(haproxy)
        start = status(worker, "VmRSS")
        # Each wave is all that may still pause, until nothing may.
        lost = 0
        while wave := may_pause(lost):
            leave(haproxy, spare_card, wave, reset=True)
            wait_until(is_idle)
            lost += wave
        assert f"abandoned {lost} async jobs" in log.recv(4096, socket.MSG_DONTWAIT).decode()

        context = client_context(pki)
        for _ in range(20):
            handshakes = [Handshake(context, haproxy.port) for _ in range(100)]
            time.sleep(0.05)
            for handshake in handshakes:
                handshake.hang_up(reset=True)
        before = spare_card.counts()
        assert haproxy.curl() == PAGE
        assert (spare_card.counts() - before).sign >= 1
        growth = status(worker, "VmHWM") - start
    report(f"HAProxy with the {module}: {growth} kB more after {lost + 2000} reset handshakes")
    assert growth < GROWTH_KILOBYTES
