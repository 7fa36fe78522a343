"""Certificates that limit an RSA key to PSS, as RFC 4055 lets them."""

import base64

import pytest
from asn1crypto import algos, cms, keys, pem
from asn1crypto.x509 import Certificate
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding
from lxml import etree

from tests.java import jdk
from tests.java.identity import ALIAS, Identity
from tests.java.pki import DER, Holder
from tests.java.signer.signing import (
    CSV,
    KEY_CHECK,
    PDF,
    SAMPLES,
    XML,
    cms_is_valid,
    in_software,
    pdf_verdicts,
    sign,
    sign_batch,
)
from tests.java.signer.softhsm import MODULE, make_token
from tests.java.signer.test_pem_keys import DOCUMENTS, in_pem
from tests.java.signer.validators import cades_level, canonical, pdf_status
from tests.support import wrapping
from tests.support.card import Counts


def limits(hash_name, mgf1_hash, salt_length):
    mask = {"algorithm": "mgf1", "parameters": {"algorithm": mgf1_hash}}
    return algos.RSASSAPSSParams(
        {
            "hash_algorithm": {"algorithm": hash_name},
            "mask_gen_algorithm": mask,
            "salt_length": salt_length,
        }
    )


def pss_signer(pki, key, parameters):
    certificate = Certificate.load(pki.signer(key=key).certificate.public_bytes(DER))
    body = certificate["tbs_certificate"]
    body["subject_public_key_info"]["algorithm"] = keys.PublicKeyAlgorithm(
        {"algorithm": "rsassa_pss", "parameters": parameters}
    )
    signed = body.dump(force=True)
    certificate["signature_value"] = pki.issuer.key.sign(signed, ec.ECDSA(hashes.SHA256()))
    return Holder(key, x509.load_der_x509_certificate(certificate.dump(force=True)))


def check_samples(out, identity, key, digest, pki):
    """xmlsec1 1.2 has no PSS."""
    assert pdf_status(out / PDF, pki).bottom_line
    assert cades_level(out / f"{CSV}.p7s", SAMPLES / CSV, identity, pki) == "B"
    (signer,) = cms.ContentInfo.load((out / f"{CSV}.p7s").read_bytes())["content"]["signer_infos"]
    assert signer["signature_algorithm"].signature_algo == "rsassa_pss"
    tree = etree.parse(out / XML)
    assert tree.find(".//{*}SignatureMethod").get("Algorithm").endswith(f"#{digest.name}-rsa-MGF1")
    value = base64.b64decode(tree.findtext(".//{*}SignatureValue"))
    scheme = padding.PSS(padding.MGF1(digest), digest.digest_size)
    key.public_key().verify(value, canonical(tree.find(".//{*}SignedInfo")), scheme, digest)


def test_a_plain_key_signs_with_the_certificates_hash(pki, rsa_key, tmp_path):
    signer = pss_signer(pki, rsa_key, limits("sha384", "sha384", 48))
    identity = in_pem(pki, signer, tmp_path, "pkey")
    batch = sign_batch(identity, DOCUMENTS, tmp_path, "--certificate", identity.certificate)
    check_samples(batch.out, identity, rsa_key, hashes.SHA384(), pki)


@pytest.mark.soak_only
def test_a_pss_key_with_an_ordinary_certificate_signs_with_pss(pki, rsa_key, tmp_path):
    """The only PSS that pdfsig can judge, since it takes no certificate of the type RSA-PSS."""
    identity = in_pem(pki, pki.signer(key=rsa_key), tmp_path, "pkey")
    key = keys.PrivateKeyInfo.load(pem.unarmor(identity.store.read_bytes())[2])
    key["private_key_algorithm"] = {"algorithm": "rsassa_pss"}
    identity.store.write_bytes(pem.armor("PRIVATE KEY", key.dump()))
    batch = sign_batch(identity, DOCUMENTS, tmp_path, "--certificate", identity.certificate)
    check_samples(batch.out, identity, rsa_key, hashes.SHA256(), pki)
    assert pdf_verdicts(batch.out / PDF) == ["Signature is Valid"]


@pytest.mark.soak_only
def test_a_wrapped_key_signs(keyed_card, pki, rsa_key, tmp_path):
    identity = in_pem(pki, pss_signer(pki, rsa_key, None), tmp_path, "pkey")
    identity.store.write_bytes(wrapping.wrap(rsa_key).pem())
    before = keyed_card.counts()
    options = "--certificate", identity.certificate
    batch = sign_batch(identity, DOCUMENTS, tmp_path, *options, **keyed_card.env)
    assert keyed_card.counts() - before == Counts(sign=KEY_CHECK.sign + len(DOCUMENTS))
    check_samples(batch.out, identity, rsa_key, hashes.SHA256(), pki)


@pytest.mark.soak_only
def test_a_token_signs(pki, rsa_key, tmp_path):
    env = make_token(tmp_path, pki.identity(tmp_path, pki.signer(key=rsa_key)))
    identity = in_pem(pki, pss_signer(pki, rsa_key, None), tmp_path, "pkey")
    token = "--token", MODULE, "--passphrase-file", identity.passphrase_file, "--alias", ALIAS
    sign(None, SAMPLES, tmp_path / "out", env, *token, "--certificate", identity.certificate)
    check_samples(tmp_path / "out", identity, rsa_key, hashes.SHA256(), pki)


@pytest.mark.soak_only
@pytest.mark.parametrize("form", ["pem", "p12"])
def test_openssls_key_of_the_type_rsa_pss_signs(form, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    identity = Identity(tmp_path / f"key.{form}", certificate, tmp_path / "passphrase")
    identity.passphrase_file.write_text("word")
    settings = "keygen_md:sha512", "keygen_mgf1_md:sha512", "keygen_saltlen:20"
    options = [word for each in settings for word in ("-pkeyopt", f"rsa_pss_{each}")]
    new = "-newkey", "RSA-PSS", *options, "-noenc", "-keyout", key, "-out", certificate
    jdk.run("openssl", "req", "-x509", "-subj", "/CN=a", "-sha512", *new)
    both = "-inkey", key, "-in", certificate, "-out", tmp_path / "key.p12"
    jdk.run("openssl", "pkcs12", "-export", "-passout", "pass:word", *both)
    batch = sign_batch(identity, {CSV: DOCUMENTS[CSV]}, tmp_path, "--certificate", certificate)
    assert cms_is_valid(batch.out / f"{CSV}.p7s", SAMPLES / CSV, identity)


@pytest.mark.soak_only
@pytest.mark.parametrize(
    "parameters", [("sha1", "sha1", 20), ("sha256", "sha1", 32), ("sha256", "sha256", 33)], ids=str
)
def test_other_limits_are_refused(pki, rsa_key, parameters, tmp_path):
    identity = in_pem(pki, pss_signer(pki, rsa_key, limits(*parameters)), tmp_path, "pkey")
    options = "--certificate", identity.certificate
    done = sign(identity, SAMPLES, tmp_path / "out", in_software(tmp_path), *options, status=2)
    assert "limits its key to other PSS parameters" in done.stderr
