"""No flipped bit between the link and a core gives a wrong result, or a false refusal."""

import pytest

from tests.card.flips.campaign import OUTCOMES, Campaign, curve_requests, router_requests
from tests.card.flips.key_unit import Ed25519Campaign, KeyUnitCampaign
from tests.card.flips.top import PARTS


def check(campaign, part, count, report, among=""):
    outcomes, culprits = campaign.run(part, count, among)
    counts = ", ".join(f"{outcomes[name]} {name}" for name in OUTCOMES)
    report(f"{count} flipped bits in the {part}{among and f' ({among})'}: {counts}")
    assert culprits == []
    return outcomes


@pytest.mark.parametrize("part", [part for part in PARTS if part != "key unit"])
def test_with_every_operation_in_flight(part, soak, report):
    campaign = Campaign(part, curve_requests() + router_requests())
    check(campaign, part, 400 if soak else 24, report)


@pytest.mark.parametrize("part", ["endpoint", "queues", "router"])
def test_with_only_the_routers_own_answers(part, soak, report):
    """No run waits for a core, so these can be many more."""
    outcomes = check(Campaign(part, router_requests()), part, 10_000 if soak else 300, report)
    assert outcomes["retried"] > 0 and outcomes["reset"] > 0


def test_in_the_key_unit(soak, report):
    outcomes = check(KeyUnitCampaign(), "key unit", 3000 if soak else 100, report)
    assert outcomes["reset"] > 0


def test_in_the_key_unit_while_it_signs_with_ed25519(soak, report):
    """The hash and the lanes' accumulators have no parity, so only the second run shows a flip."""
    campaign = Ed25519Campaign()
    for among in ("", "sha2", "accumulator"):
        check(campaign, "key unit", 1000 if soak else 20, report, among)


def test_in_the_key_units_tables(soak, report):
    """Such a flip lasts, so a second run would repeat it."""
    campaign = Ed25519Campaign()
    for table in ("sha2_constants", "s_boxes"):
        assert check(campaign, "key unit", 300 if soak else 12, report, table)["reset"] > 0


def test_the_same_flips_give_wrong_results_without_checksums():
    """So the campaign can fail."""
    guarded, bare = (
        Campaign(1, router_requests(), checksums).run("router", 100)[0]
        for checksums in (True, False)
    )
    assert guarded["wrong"] == 0 < bare["wrong"]
