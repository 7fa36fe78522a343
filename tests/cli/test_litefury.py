"""The LiteFury's profile, which is the one card that lacks some curves."""

import pytest

from gateware.profiles import NOT_ON_LITEFURY
from tests.cli.user import ECCP
from tests.openssl.installation import with_eccp
from tests.support.card import SimulatedCard

pytestmark = pytest.mark.soak_only


@pytest.fixture(scope="module")
def card(socket_paths):
    with SimulatedCard(next(socket_paths), "--profile", "litefury") as litefury:
        yield litefury


def test_all_that_it_has_passes_the_self_test(user, card):
    before = card.counts()
    assert b" checks passed" in user.eccp("selftest", program=ECCP)
    assert (card.counts() - before).sign > 0


@pytest.mark.parametrize("curve", [each.name for each in NOT_ON_LITEFURY])
def test_eccp_refuses_the_other_curves_and_the_provider_falls_back(user, card, curve):
    assert curve.encode() not in user.eccp("list")
    user.make_key(curve)
    before = card.counts()
    user.fails("sign --key key.pem --out sig message", f"no card has sign on {curve}")

    provider = with_eccp("provider", card.path).with_env(ECCP_FALLBACK=None)
    provider("dgst", "-sha256", "-sign", "key.pem", "-out", "sig", "message")
    assert user.openssl_accepts()
    assert (card.counts() - before).sign == 0
