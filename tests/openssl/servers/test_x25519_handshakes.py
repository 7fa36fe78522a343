"""The group that clients pick by default. HAProxy runs it in async jobs."""

import pytest

from tests.openssl.installation import overlapped
from tests.openssl.servers.running import PAGE, Haproxy, Nginx
from tests.support.card import Counts


@pytest.mark.parametrize("kind", [Haproxy, Nginx])
def test_curl_gets_every_step_from_the_card(kind, openssl, card, pki):
    # In TLS 1.2, the list must also allow the certificate's curve.
    offers = [("1.3", "X25519"), ("1.2", "X25519:P-256")]
    with kind(openssl, pki) as server:
        before = card.counts()
        assert overlapped(lambda offer: server.curl(*offer), offers) == [PAGE, PAGE]
        assert card.counts() - before == Counts(sign=2, keygen=2, ecdh=2)
