"""Code that names no provider gets the same results after EccpProvider.install() as before."""

import json

import pytest

from tests.java import jdk
from tests.java.identity import save_both_forms
from tests.support.card import environment

# Operations on the card, whichever provider ECCP displaces. Any other call does none.
ON_CARD = {
    "EC key by name": 1,
    "EC key by parameters": 1,
    "EC key of size 256": 1,
    "EC key after a refusal": 1,
    "XDH key from a seed": 1,
    "XDH key by name": 1,
    "X25519 key by default": 1,
    "signature on P-256": 2,
    "signature of nothing": 2,
    "signature with parameters": 2,
    "agreement on P-256": 1,
    "agreement on X25519": 1,
    "agreement for TlsPremasterSecret": 1,
    "agreement for AES": 1,
    "agreement for AES[128]": 1,
    "agreement for DESede": 1,
    "agreement read twice": 1,
    "agreement with a second peer": 1,
    "agreement reused across curves": 1,
    "Ed25519 key": 1,
    "EdDSA key by default": 1,
    "XDH key by default": 1,
    "Ed25519": 2,
    "Ed25519 with pure parameters first": 2,
    "Ed25519 with pure parameters second": 3,
}
WITH_BOUNCY_CASTLE = {
    "absent": {"EC key by default": 1, "signature reused across curves": 2},
    "last": {"EC key by default": 1, "signature reused across curves": 2},
    "first": {"signature reused across curves": 4},
}

# The next provider throws, and ECCP goes on to a later one that can do it.
NEWLY_POSSIBLE = {
    "absent": set(),
    "last": {"RSASSA-PSS with MD5 parameters first"},
    "first": {f"Ed25519 with {each} parameters second" for each in ("pure", "prehash", "context")},
}


def compare(place, rsa_key, folder, env):
    flags = [save_both_forms(folder, rsa_key)]
    calls = json.loads(jdk.java("eccp.tests.Transparency", place, env=env, flags=flags))
    changed = {name: call for name, call in calls.items() if call["before"] != call["after"]}
    assert set(changed) == NEWLY_POSSIBLE[place], changed
    return calls


@pytest.mark.parametrize("place", WITH_BOUNCY_CASTLE)
def test_installing_changes_no_outcome(card, rsa_key, tmp_path, place):
    before = card.counts()
    calls = compare(place, rsa_key, tmp_path, card.env)
    expected = ON_CARD | WITH_BOUNCY_CASTLE[place]
    assert {name: call["onCard"] for name, call in calls.items() if call["onCard"]} == expected
    assert (card.counts() - before).total == sum(expected.values())


@pytest.mark.parametrize("place", [pytest.param("absent", marks=pytest.mark.soak_only), "first"])
def test_nor_does_sending_plain_rsa_to_libeccp(rsa_key, tmp_path, place):
    settings = {"ECCP_FALLBACK": "on", "ECCP_PLAIN_RSA": "card"}
    compare(place, rsa_key, tmp_path, environment(tmp_path / "unplugged") | settings)
