"""RSA's published vectors on the RTL: a few of 2,048 bits, or with --soak all of them."""

import random
from collections import Counter

import pytest

from gateware.contract.rsa import PUBLIC_EXPONENT, RSA2048, RSA_SIZES
from tests.library.keys import Bytes, key_from, new_key, numbers_of, output_of
from tests.support.card import Counts
from tests.support.libeccp import Call, Outcome
from tests.support.wrapping import curve_of, plaintext_of, public_operands_of
from tests.vectors import rsa, wycheproof

SEED = 186
SUITES = {"CAVP SigGen15": rsa.nist_pkcs1, "CAVP SigGenPSS": rsa.nist_pss}
if wycheproof.FOLDER:
    SUITES |= {"Wycheproof PKCS #1": rsa.wycheproof_pkcs1, "Wycheproof OAEP": rsa.wycheproof_oaep}


@pytest.fixture
def library(libeccp):
    """With plain RSA keys sent to the card."""
    setting = libeccp.c.eccp_plain_rsa_on_card()
    libeccp.c.eccp_set_plain_rsa_on_card(1)
    yield libeccp
    libeccp.c.eccp_set_plain_rsa_on_card(setting)


def is_served(key):
    n = numbers_of(key)
    shape = n["e"], n["n"].bit_length(), n["p"].bit_length(), n["q"].bit_length()
    return shape in [(PUBLIC_EXPONENT, s.bits, s.prime_bits, s.prime_bits) for s in RSA_SIZES]


def sample(vectors):
    valid = [v for v in vectors if curve_of(v.key) == RSA2048 and v.expect.statuses == ("OK",)]
    return [random.Random(SEED).choice(valid)]


def call_for(c, vector):
    size, block = curve_of(vector.key), vector.data
    if vector.digest:
        _, public = new_key(c, size, public=public_operands_of(vector.key.public_key()))
        _, block = output_of(c.eccp_rsa_pad_pkcs1, public, vector.digest.encode(), Bytes.of(block))
        c.eccp_key_free(public)
    return Call("sign", size, (plaintext_of(vector.key), block))


def unpadded(c, vector, outcome):
    if not vector.oaep or outcome.status != "OK":
        return outcome
    digest, mgf1, label = vector.oaep
    arguments = digest.encode(), mgf1.encode(), Bytes.of(label), Bytes.of(outcome.result)
    return Outcome(*output_of(c.eccp_rsa_unpad_oaep, *arguments))


def test_the_published_answers(card, library, soak, report):
    """All suites share one batch, since the simulator takes as long for one request as for four."""
    c, chosen = library.c, []
    for suite, load in SUITES.items():
        published = list(load())
        served = [vector for vector in published if is_served(vector.key)]
        others = [vector for vector in published if not is_served(vector.key)]
        assert all(key_from(c, numbers_of(each.key))[0] == "RSA_SHAPE" for each in others)
        vectors = served if soak else sample(served)
        chosen += vectors
        sizes = Counter(vector.key.key_size for vector in vectors)
        report(
            f"RSA, {suite}: {len(vectors)} of {len(published)} run "
            f"({', '.join(f'{count} of {bits} bits' for bits, count in sorted(sizes.items()))}), "
            f"{len(others)} with keys that libeccp leaves to software"
        )

    before = card.counts()
    outcomes = library.run([call_for(c, vector) for vector in chosen])
    pairs = zip(chosen, outcomes, strict=True)
    assert [v.name for v, outcome in pairs if not v.expect.allows(unpadded(c, v, outcome))] == []
    sent = sum(outcome.status == "OK" for outcome in outcomes)
    assert card.counts() - before == Counts(sign=sent) != Counts()
