"""Clients in the guest that make one TLS handshake after another, until they are told to stop."""

import os
import socket
import ssl
from collections import Counter
from pathlib import Path

from tests.support.card import PATIENCE_SECONDS

OUTCOMES, STOP = Path("/run/outcomes"), Path("/run/stop")
SERVED = "served"


def fetch(context, address):
    with socket.create_connection(address, PATIENCE_SECONDS) as connection:
        tls = context.wrap_socket(connection, server_hostname=address[0])
        with tls, tls.makefile("rb") as answer:
            tls.sendall(b"GET / HTTP/1.0\r\n\r\n")
            status = answer.readline()
    return SERVED if status == b"HTTP/1.1 200 OK\r\n" else repr(status)


def browse(context, address):
    with OUTCOMES.open("a", buffering=1) as outcomes:
        while not STOP.exists():
            try:
                outcomes.write(f"{fetch(context, address)}\n")
            except OSError as error:
                outcomes.write(f"{error!r}\n")


def start(count, address, authority):
    """Leaves the clients running, and returns their process ids."""
    context, clients = ssl.create_default_context(cafile=authority), []
    context.set_ecdh_curve("prime256v1")
    OUTCOMES.touch()
    for _ in range(count):
        if client := os.fork():
            clients.append(client)
            continue
        try:
            browse(context, address)
        finally:
            os._exit(0)
    return clients


def outcomes():
    return Counter(OUTCOMES.read_text().splitlines())


def have_ended(clients):
    """Nobody reaps them, so they end as zombies."""
    stats = [Path(f"/proc/{client}/stat") for client in clients]
    return all(not stat.exists() or stat.read_text().split()[2] == "Z" for stat in stats)
