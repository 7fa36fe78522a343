"""The command on a card whose link flips bits."""

import pytest

from gateware.contract import MAX_REQUEST_BYTES
from tests.cli.metrics import metrics


@pytest.fixture
def card(spare_card):
    """Its counters start from zero, and no other test meets its faults."""
    return spare_card


@pytest.mark.parametrize(("fault", "corrupted"), [("flipped", 1), ("flipped-completion", 0)])
def test_keygen_saves_a_valid_key_and_the_error_is_counted(user, card, fault, corrupted):
    user.eccp("sign --key key.pem --out sig message")  # the card's self-test is over
    card.inject(fault)
    user.eccp("keygen --out new.pem")
    assert b"Key is valid" in user.openssl("pkey -in new.pem -check -noout")

    stats, samples = card.stats(), metrics(user.eccp("stats --prometheus"))
    for name, count in {"checksum_errors": 1, "corrupted": corrupted, "resets": 0}.items():
        assert stats[name] == samples[f'eccp_card_{name}_total{{path="{card.path}"}}'] == count


def test_selftest_reports_a_flip_at_the_end_of_the_longest_record(user, card):
    user.eccp("sign --key key.pem --out sig message")
    card.inject(f"flipped:{8 * MAX_REQUEST_BYTES - 1}")
    assert user.eccp("selftest").endswith(b" checks passed; checksum errors: 1\n")
