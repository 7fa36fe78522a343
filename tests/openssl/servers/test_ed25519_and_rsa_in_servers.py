"""Servers with Ed25519 and RSA certificates. Their clients know nothing of eccp."""

import re

import pytest

from tests.openssl.installation import STOCK, overlapped, with_eccp
from tests.openssl.material import HOST, Identity, new_key
from tests.openssl.servers.running import PAGE, Haproxy, Nginx
from tests.support.card import ROOT, Counts


@pytest.fixture
def openssl(keyed_card):
    return with_eccp("provider", keyed_card.path)


@pytest.fixture
def wrapped_rsa(pki, tmp_path):
    pki.server = Identity(tmp_path, "rsa", new_key("RSA-2048"), pki.ca)
    pki.server.wrap()
    return pki


@pytest.mark.parametrize("is_wrapped", [False, True], ids=["plain", "wrapped"])
def test_tls_13_with_ed25519(openssl, keyed_card, pki, tmp_path, is_wrapped):
    pki.server = Identity(tmp_path, "ed25519", new_key("Ed25519"), pki.ca)
    if is_wrapped:
        pki.server.wrap()
    before = keyed_card.counts()
    with Nginx(openssl, pki) as nginx:
        assert nginx.curl("1.3", "X25519") == PAGE
    assert keyed_card.counts() - before == Counts(sign=1, keygen=1, ecdh=1)


def test_both_versions_with_a_wrapped_rsa_key(openssl, keyed_card, wrapped_rsa, soak):
    for kind in (Nginx, Haproxy) if soak else (Nginx,):
        before = keyed_card.counts()
        with kind(openssl, wrapped_rsa) as server:
            assert overlapped(server.curl, ["1.2", "1.3"]) == [PAGE, PAGE]
        assert keyed_card.counts() - before == Counts(sign=2, keygen=2, ecdh=2)


def test_a_client_that_offers_only_rsa_key_exchange(openssl, keyed_card, wrapped_rsa, capfd):
    def alert(directives):
        with Nginx(openssl, wrapped_rsa, directives=directives) as nginx:
            options = ("-connect", f"{HOST}:{nginx.port}", "-tls1_2", "-cipher", "kRSA")
            return re.search(
                "alert ([a-z ]+):", STOCK.attempt("s_client", *options).stderr.decode()
            )[1]

    before = keyed_card.counts()
    assert alert("") == "decrypt error"
    assert "it decrypts only OAEP" in capfd.readouterr().err
    documented = re.search("ssl_ciphers .*;", (ROOT / "docs/tls.md").read_text())[0]
    assert alert(documented) == "handshake failure"
    assert keyed_card.counts() == before
