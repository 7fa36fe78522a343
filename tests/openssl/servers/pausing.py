"""Handshakes that wait for a frozen card."""

import contextlib
from pathlib import Path

from tests.openssl.processes import descriptors, status
from tests.openssl.servers.handshake import Handshake, client_context
from tests.openssl.servers.running import PAGE
from tests.support.waiting import wait_until

# libeccp numbers its channels and its other descriptors from here.
LIBRARYS_OWN = 512


@contextlib.contextmanager
def frozen(card):
    card.freeze()
    try:
        yield
    finally:
        card.thaw()


def may_pause(abandoned=0):
    """How many jobs, as the manual gives it."""
    return (8 * 1024 - 24 * abandoned) // 80


def begin_handshakes(server, count, group="prime256v1"):
    context = client_context(server.pki, group)
    return [Handshake(context, server.port) for _ in range(count)]


def wait_descriptors(pid):
    """They are epoll sets. So is the poller that each of HAProxy's threads makes as it starts."""
    threads = [name.read_text() for name in Path(f"/proc/{pid}/task").glob("*/comm")]
    pollers = len(threads) - threads.count("eccp\n")
    return descriptors(pid, LIBRARYS_OWN).count("anon_inode:[eventpoll]") - pollers


def pause_handshakes(haproxy, count, group="prime256v1"):
    """Returns when all wait for the frozen card at once, which blocked threads could not."""
    (worker,) = haproxy.workers()
    handshakes = begin_handshakes(haproxy, count, group)
    wait_until(lambda: wait_descriptors(worker) == count)
    return handshakes


def kilobytes(pid):
    return status(pid, "RssAnon")


def warm_up(haproxy):
    """Has the worker use the card. Returns a check that it holds no more descriptors than then."""
    (worker,) = haproxy.workers()
    fetch_all(begin_handshakes(haproxy, 1))
    wait_until(lambda: wait_descriptors(worker) == 0)
    idle = len(descriptors(worker, LIBRARYS_OWN))  # the handshake's socket may still be among them
    return lambda: wait_descriptors(worker) == 0 and len(descriptors(worker, LIBRARYS_OWN)) <= idle


def fetch_all(handshakes):
    assert [handshake.fetch() for handshake in handshakes] == [PAGE] * len(handshakes)
