"""Signing with a key that stays in a PKCS#11 token, which is SoftHSM's."""

import json

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from tests.java.identity import ALIAS, PASSPHRASE, make_identity
from tests.java.signer.signing import (
    CSV,
    PDF,
    SAMPLES,
    XML,
    cms_is_valid,
    pdf_verdicts,
    sign,
    xml_is_valid,
)
from tests.java.signer.softhsm import MODULE, make_token

pytestmark = pytest.mark.soak_only  # the verifier's tests have a token sign too


@pytest.mark.parametrize("kind", ["P-384", "RSA"])
def test_a_token_signs(kind, tmp_path):
    key = rsa.generate_private_key(65537, 2048) if kind == "RSA" else None
    identity = make_identity(tmp_path, key or ec.generate_private_key(ec.SECP384R1()))
    env, out = make_token(tmp_path, identity), tmp_path / "out"
    token = "--token", MODULE, "--alias", ALIAS, "--passphrase-file", identity.passphrase_file
    done = sign(None, SAMPLES, out, env, *token, "--audit-log", tmp_path / "log")
    assert done.stdout.endswith(f"Signed 3 of 3 into {out}: 3 in the token.\n")
    assert pdf_verdicts(out / PDF) == ["Signature is Valid"]
    assert xml_is_valid(out / XML, identity)
    assert cms_is_valid(out / f"{CSV}.p7s", SAMPLES / CSV, identity)
    lines = (tmp_path / "log").read_text().splitlines()
    assert [json.loads(line)["signed_on"] for line in lines] == ["token"] * 3


@pytest.mark.parametrize(
    ("pin", "options", "complaint"),
    [
        ("wrong", (MODULE,), "wrong PIN"),
        (PASSPHRASE, (MODULE,), "no private key with a certificate"),
        (PASSPHRASE, (MODULE, "--slot", "9"), "only has 2 slots"),
        (PASSPHRASE, (SAMPLES / CSV,), "cannot be used"),
        (PASSPHRASE, (MODULE, "--key", "key.pem"), "not both"),
    ],
)
def test_a_token_that_cannot_sign(pin, options, complaint, tmp_path):
    (tmp_path / "pin").write_text(pin)
    options = "--passphrase-file", tmp_path / "pin", "--token", *options
    done = sign(None, SAMPLES, tmp_path / "out", make_token(tmp_path), *options, status=2)
    assert complaint in done.stderr
