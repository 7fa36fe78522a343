"""Ed25519 in the provider, with plain and wrapped keys."""

import json
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import ed25519

from tests.java import jdk
from tests.java.identity import save_both_forms
from tests.support.card import Counts
from tests.vectors import wycheproof


def test_services(keyed_card, tmp_path):
    files = save_both_forms(tmp_path, ed25519.Ed25519PrivateKey.generate())
    before = keyed_card.counts()
    jdk.junit("eccp.tests.Ed25519Test", env=keyed_card.env, flags=[files])
    assert keyed_card.counts() - before == Counts(sign=12, verify=10, keygen=6)


if wycheproof.FOLDER:

    def test_wycheproof(card, report):
        document = json.loads(Path(wycheproof.FOLDER, "ed25519_test.json").read_bytes())
        vectors = [(group, test) for group in document["testGroups"] for test in group["tests"]]
        requests = [
            {
                "algorithm": "Ed25519",
                "key": group["publicKeyDer"],
                "message": test["msg"],
                "signature": test["sig"],
            }
            for group, test in vectors
        ]
        before = card.counts()
        verdicts = json.loads(
            jdk.java("eccp.tests.Vectors", env=card.env, input=json.dumps(requests))
        )
        assert verdicts == [test["result"] == "valid" for _, test in vectors]
        assert (card.counts() - before).verify > sum(verdicts) > 0
        report(f"JCA, Wycheproof Ed25519: {len(vectors)}")
