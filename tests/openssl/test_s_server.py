"""TLS between `s_server` and `s_client`, with client certificates."""

import contextlib
import subprocess

import pytest

from tests.openssl.installation import PROGRAM, RELEASE, STOCK, overlapped
from tests.openssl.material import HOST, Identity, new_key
from tests.openssl.processes import free_port, wait_until_listening
from tests.support.card import PATIENCE_SECONDS, Counts

VERSIONS = ["1.2", "1.3"]


def credentials(pki, identity):
    files = ("-cert", identity.certificate, "-key", identity.key_file)
    return (*files, "-CAfile", pki.ca.certificate, "-verify_return_error")


@contextlib.contextmanager
def s_server(openssl, pki, *options):
    """Serves one client, after the probe that sees it listening, and must then exit cleanly."""
    port = free_port()
    command = [PROGRAM, "s_server", "-accept", f"{HOST}:{port}", "-www", "-naccept", "2"]
    command += [*credentials(pki, pki.server), "-Verify", "1", "-no_ticket", *options]
    with subprocess.Popen(command, env=openssl.env, stdin=subprocess.DEVNULL) as server:
        try:
            wait_until_listening(server, port)
            yield port
            assert server.wait(PATIENCE_SECONDS) == 0
        finally:
            server.kill()


def exchange(server, client, pki, version, groups, server_options=()):
    # With a store to build a chain from, each side would also verify its own certificate.
    own_chain = ("-cert_chain", pki.ca.certificate)
    with s_server(server, pki, *own_chain, *server_options) as port:
        options = (f"-tls{version.replace('.', '_')}", "-groups", groups, "-ign_eof", *own_chain)
        connect = ("s_client", "-connect", f"{HOST}:{port}", *credentials(pki, pki.client))
        page = client(*connect, *options, stdin=b"GET / HTTP/1.0\r\n\r\n").decode()
    assert f"Protocol  : TLSv{version}" in page
    assert "Client certificate\n" in page


@pytest.mark.parametrize("side", ["server", "async_server", "client"])
def test_both_versions_with_every_step_on_the_card(openssl, card, pki, side):
    server, client = (STOCK, openssl.sanitized()) if side == "client" else (openssl, STOCK)
    if side == "server":
        server = server.sanitized()
    options = ["-async"] * (side == "async_server")
    before = card.counts()
    overlapped(lambda version: exchange(server, client, pki, version, "P-256", options), VERSIONS)
    assert card.counts() - before == Counts(sign=2, verify=4, keygen=2, ecdh=2)


# Each group, and whether the card does its elliptic-curve half.
GROUPS = {"X25519": True, "X448": False, "P-384": True}
if RELEASE:
    GROUPS |= {"X25519MLKEM768": True, "SecP256r1MLKEM768": True, "brainpoolP256r1tls13": True}


def test_which_key_exchanges_are_on_the_card(openssl, card, pki):
    for group, offloaded in GROUPS.items():
        before = card.counts()
        exchange(openssl, STOCK, pki, "1.3", group, ["-groups", group])
        expected = Counts(sign=1, verify=2, keygen=offloaded, ecdh=offloaded)
        assert card.counts() - before == expected, group


def test_a_client_with_its_default_groups(openssl, card, pki):
    before = card.counts()
    exchange(STOCK, openssl, pki, "1.3", "DEFAULT" if RELEASE else "X25519:P-256")
    # From 3.5 on, it sends a share for X25519MLKEM768 and one for X25519.
    assert card.counts() - before == Counts(sign=1, verify=2, keygen=2 if RELEASE else 1, ecdh=1)


def test_an_rsa_certificate_signs_in_software(openssl, card, pki, tmp_path):
    pki.server = Identity(tmp_path, "rsa", new_key("RSA-2048"), pki.ca)
    before = card.counts()
    overlapped(lambda version: exchange(openssl, STOCK, pki, version, "P-256"), VERSIONS)
    assert card.counts() - before == Counts(verify=4, keygen=2, ecdh=2)
