"""Handshakes that wait for a frozen card."""

import contextlib

from tests.openssl.processes import descriptors, status
from tests.openssl.servers.handshake import Handshake, client_context
from tests.openssl.servers.running import PAGE
from tests.support.waiting import wait_until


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


def eventfds(pid):
    return descriptors(pid).count("anon_inode:[eventfd]")


def pause_handshakes(haproxy, count, group="prime256v1"):
    """Returns when all wait for the frozen card at once, which blocked threads could not."""
    (worker,) = haproxy.workers()
    idle = eventfds(worker)
    handshakes = begin_handshakes(haproxy, count, group)
    wait_until(lambda: eventfds(worker) == idle + count)
    return handshakes


def kilobytes(pid):
    return status(pid, "RssAnon")


def warm_up(haproxy):
    """Has the worker use the card. Returns a check that it holds no more descriptors than then."""
    (worker,) = haproxy.workers()
    unused = eventfds(worker)
    fetch_all(begin_handshakes(haproxy, 1))
    wait_until(lambda: eventfds(worker) == unused)
    idle = len(descriptors(worker))  # the handshake's socket may still be among them
    return lambda: eventfds(worker) == unused and len(descriptors(worker)) <= idle


def fetch_all(handshakes):
    assert [handshake.fetch() for handshake in handshakes] == [PAGE] * len(handshakes)
