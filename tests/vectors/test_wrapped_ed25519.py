"""Ed25519's published signatures, from wrapped keys: the card does the hashing too."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.key_unit.requests import ask, ed25519_signature, signing_message
from tests.support.card import Counts
from tests.support.wrapping import wrap
from tests.vectors import rfc8032


def test_wrapped_keys_give_the_published_signatures(keyed_card, soak, report):
    published = list(rfc8032.vectors())
    vectors = [each for each in published if soak or each.in_the_rfc]
    blobs = [wrap(Ed25519PrivateKey.from_private_bytes(each.seed)) for each in vectors]
    before = keyed_card.counts()
    answers = ask(keyed_card, *map(signing_message, blobs, (each.message for each in vectors)))
    assert list(map(ed25519_signature, answers)) == [each.signature for each in vectors]
    assert keyed_card.counts() - before == Counts(sign=len(vectors))
    report(f"RFC 8032, wrapped: {len(vectors)} of {len(published)} run, 0 wrong")
