"""RSA in the provider. The simulated card takes seconds for each operation."""

import pytest

from tests.java import jdk
from tests.java.identity import save_both_forms
from tests.support.card import Counts, environment

PADDED_OPERATIONS = 24


def try_every_padding(form, key, folder, env):
    flags = save_both_forms(folder, key), f"-Dform={form}", f"-Doperations={PADDED_OPERATIONS}"
    jdk.junit("eccp.tests.RsaPaddingTest", env=env, flags=flags)


def test_services(keyed_card, rsa_key, tmp_path):
    flags = save_both_forms(tmp_path, rsa_key), "-Deccp.plainRsa=card"
    before = keyed_card.counts()
    jdk.junit("eccp.tests.RsaTest", env=keyed_card.env, flags=flags)
    assert keyed_card.counts() - before == Counts(sign=4)


def test_every_padding_with_fallback_in_place_of_the_card(rsa_key, tmp_path):
    settings = {"ECCP_FALLBACK": "on", "ECCP_PLAIN_RSA": "card"}
    try_every_padding("plain", rsa_key, tmp_path, environment(tmp_path / "unplugged") | settings)


@pytest.mark.soak_only
def test_every_padding_with_a_wrapped_key(keyed_card, rsa_key, tmp_path):
    before = keyed_card.counts()
    try_every_padding("wrapped", rsa_key, tmp_path, keyed_card.env)
    assert keyed_card.counts() - before == Counts(sign=PADDED_OPERATIONS)
