"""Java programs on a card whose link flips bits."""

import json

from gateware.contract import Op, header_field
from tests.java import jdk
from tests.java.identity import make_identity
from tests.java.signer.signing import CSV, KEY_CHECK, SAMPLES, cms_is_valid, sign
from tests.support.card import environment
from tests.support.relay import Relay


def flipping(card, op, faults):
    """Has the card suffer `faults[n]` on the request for `op` that has n others before it."""
    seen = []

    def on_request(request):
        if header_field(request, "op") == op:
            if fault := faults.get(len(seen)):
                card.inject(fault)
            seen.append(request)

    return on_request


def test_the_signer_saves_a_signature_that_verifies(spare_card, socket_paths, tmp_path):
    identity, out = make_identity(tmp_path), tmp_path / "out"
    faults = {KEY_CHECK.sign: "flipped", KEY_CHECK.sign + 1: "flipped-completion"}
    with Relay(next(socket_paths), spare_card, flipping(spare_card, Op.SIGN, faults)) as relay:
        sign(identity, SAMPLES / CSV, out, environment(relay.path))
    assert cms_is_valid(out / f"{CSV}.p7s", SAMPLES / CSV, identity)
    stats = spare_card.stats()
    assert (stats["checksum_errors"], stats["corrupted"]) == (2, 1)


def test_results_are_right_and_health_counts_the_errors(spare_card, socket_paths, tmp_path):
    faults = {0: "flipped", 1: "flipped-completion"}
    with Relay(next(socket_paths), spare_card, flipping(spare_card, Op.ECDH, faults)) as relay:
        report = jdk.java(
            "eccp.tests.PlainApplication",
            env=environment(relay.path),
            flags=[jdk.eccp_first(tmp_path)],
        )
    assert json.loads(report)["checksum_errors"] == [2, 2, 1]
