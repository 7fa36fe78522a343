"""A CA's key, used again and again, takes the card's short way with no change to the program."""

from tests.openssl.material import Identity, new_key
from tests.support.seen_keys import expect_one_key


def test_certificates_of_one_issuer(openssl, card, tmp_path):
    (tmp_path / "forger").mkdir()
    ca, forger = (Identity(f, "ca", new_key("P-256")) for f in (tmp_path, tmp_path / "forger"))
    issuers = {"first": ca, "second": ca, "third": ca, "forged": forger, "last": ca}
    files = [Identity(tmp_path, n, new_key("P-256"), by).certificate for n, by in issuers.items()]
    with expect_one_key(card, verifications=len(files)):
        done = openssl.attempt("verify", "-CAfile", ca.certificate, *files)
    assert done.stdout.decode().splitlines() == [f"{f}: OK" for f in files if f.stem != "forged"]
    assert b"certificate signature failure" in done.stderr
