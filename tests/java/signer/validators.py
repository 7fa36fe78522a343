"""What pyHanko, OpenSSL and libxml2 make of time-stamped and long-term signatures, offline."""

import asyncio
import base64
import hashlib
import io
from copy import deepcopy
from urllib.parse import unquote

from asn1crypto import cms, x509
from lxml import etree
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.validation import (
    DocumentSecurityStore,
    ades,
    async_validate_detached_cms,
    validate_pdf_signature,
)
from pyhanko.sign.validation.policy_decl import (
    PdfSignatureValidationSpec,
    RevinfoOnlineFetchingRule,
    RevocationInfoGatheringSpec,
    SignatureValidationSpec,
)
from pyhanko_certvalidator import ValidationContext
from pyhanko_certvalidator.context import CertValidationPolicySpec
from pyhanko_certvalidator.ltv.types import ValidationTimingInfo
from pyhanko_certvalidator.policy_decl import NO_REVOCATION, REQUIRE_REVINFO, CertRevTrustPolicy
from pyhanko_certvalidator.registry import SimpleTrustManager

from tests.java import jdk
from tests.java.pki import DER, PEM
from tests.java.signer.signing import CSV, PDF, SAMPLES, XML

ARCHIVE_STAMP = "0.4.0.1733.2.4"
HASH_INDEX = "0.4.0.19122.1.5"


def root_of(pki):
    return x509.Certificate.load(pki.root.certificate.public_bytes(DER))


def pdf_signatures(path):
    return PdfFileReader(io.BytesIO(path.read_bytes())).embedded_regular_signatures


def pdf_status(path, pki, position=-1):
    """Without regard to revocation."""
    context = ValidationContext([root_of(pki)], revocation_mode="none")
    return validate_pdf_signature(pdf_signatures(path)[position], context, context)


def pdf_status_from_its_own_data(path, pki):
    (signature,) = pdf_signatures(path)
    settings = {"trust_roots": [root_of(pki)], "revocation_mode": "require"}
    context = DocumentSecurityStore.read_dss(signature.reader).as_validation_context(settings)
    return validate_pdf_signature(signature, context, context)


def pdf_indication(path, pki, moment, position=-1):
    """By ETSI EN 319 102-1. The signer's whole path needs revocation data from the file itself."""
    trust = SimpleTrustManager.build([root_of(pki)])
    spec = SignatureValidationSpec(
        CertValidationPolicySpec(trust, CertRevTrustPolicy(REQUIRE_REVINFO)),
        RevocationInfoGatheringSpec(RevinfoOnlineFetchingRule.LOCAL_ONLY),
        # No file can hold a later status for its own last time stamp.
        CertValidationPolicySpec(trust, CertRevTrustPolicy(NO_REVOCATION)),
    )
    validation = ades.ades_lta_validation(
        pdf_signatures(path)[position],
        PdfSignatureValidationSpec(spec),
        ValidationTimingInfo(moment, moment, True),
    )
    return asyncio.run(validation).ades_subindic.name


def check_stamp(token, data, pki):
    path = pki.folder / "token"
    path.write_bytes(token)
    digest = hashlib.sha256(data).hexdigest()
    stamp = ("-in", path, "-token_in", "-digest", digest)
    jdk.run("openssl", "ts", "-verify", *stamp, "-CAfile", pki.trust)


def check_status(response, certificate, pki):
    """That an OCSP response calls a signer's certificate good."""
    path, issuer = pki.folder / "response", pki.folder / "issuer.pem"
    path.write_bytes(response)
    issuer.write_bytes(pki.issuer.certificate.public_bytes(PEM))
    subject = ("-issuer", issuer, "-cert", certificate, "-no_nonce", "-verify_other", issuer)
    done = jdk.run("openssl", "ocsp", "-respin", path, *subject, "-CAfile", pki.trust, status=None)
    return done.returncode == 0 and f"{certificate}: good" in done.stdout


def cades_level(signature, content, identity, pki):
    """Checks each part that it finds. An archive time stamp is as in ETSI EN 319 122-1, 5.5.3."""
    files = ("-inform", "DER", "-in", signature, "-content", content, "-CAfile", pki.trust)
    jdk.run("openssl", "cms", "-verify", "-cades", "-binary", "-purpose", "any", *files)
    signed = cms.ContentInfo.load(signature.read_bytes())["content"]
    (signer,) = signed["signer_infos"]
    unsigned = {each["type"].native: each["values"][0] for each in signer["unsigned_attrs"] or ()}
    if not unsigned:
        return "B"
    check_stamp(unsigned["signature_time_stamp_token"].dump(), signer["signature"].native, pki)
    if not signed["crls"]:
        return "T"
    responses = [each.chosen["other_rev_info"] for each in signed["crls"] if each.name == "other"]
    assert any(check_status(each.dump(), identity.certificate, pki) for each in responses)
    assert "crl" in [each.name for each in signed["crls"]]
    if ARCHIVE_STAMP not in unsigned:
        return "LT"
    token = cms.ContentInfo.load(unsigned[ARCHIVE_STAMP].dump())
    (index,) = token["content"]["signer_infos"][0]["unsigned_attrs"]
    assert index["type"].dotted == HASH_INDEX
    index = index["values"][0].dump()
    assert all(hashlib.sha256(each.dump()).digest() in index for each in signed["crls"])
    covered = [
        signed["encap_content_info"]["content_type"].dump(),
        hashlib.sha256(content.read_bytes()).digest(),
        *(signer[name].dump() for name in signer if name != "unsigned_attrs"),
        index,
    ]
    check_stamp(token.dump(), b"".join(covered), pki)
    return "LTA"


def canonical(node):
    return etree.tostring(node, method="c14n", exclusive=True, with_comments=False)


def xades_level(path, identity, pki, content=None, position=-1):
    """Checks each part that it finds. An archive time stamp is as in ETSI EN 319 132-1, 5.5.2."""
    tree = etree.parse(path)
    signature = list(tree.iter("{*}Signature"))[position]
    options = ["--trusted-pem", pki.trust, "--id-attr:Id", "SignedProperties"]
    options += ["--id-attr:Id", "Signature", "--node-id", signature.get("Id")]
    # In the original's folder, where xmlsec1 looks for what a detached signature names.
    jdk.run("xmlsec1", "--verify", *options, path, cwd=content and content.parent)

    if content:  # xmlsec1 would find it even if its name were escaped twice
        assert unquote(signature.find(".//{*}Reference").get("URI")) == content.name

    def decoded(within, name):
        return [base64.b64decode(each.text) for each in within.iter(f"{{*}}{name}")]

    unsigned = signature.find(".//{*}UnsignedSignatureProperties")
    if unsigned is None:
        return "B"
    value = canonical(signature.find("{*}SignatureValue"))
    check_stamp(decoded(unsigned, "EncapsulatedTimeStamp")[0], value, pki)
    if not (responses := decoded(unsigned, "EncapsulatedOCSPValue")):
        return "T"
    assert any(check_status(each, identity.certificate, pki) for each in responses)
    assert decoded(unsigned, "EncapsulatedCRLValue")
    if not (stamps := unsigned.findall("{*}ArchiveTimeStamp")):
        return "LT"
    document = deepcopy(tree)
    etree.strip_elements(document, "{*}Signature", with_tail=False)
    parts = (".//{*}SignedProperties", "{*}SignedInfo", "{*}SignatureValue", "{*}KeyInfo")
    for stamp in stamps:
        nodes = [*map(signature.find, parts), *unsigned[: unsigned.index(stamp)]]
        covered = content.read_bytes() if content else canonical(document)
        covered += b"".join(map(canonical, nodes))
        check_stamp(decoded(stamp, "EncapsulatedTimeStamp")[0], covered, pki)
    return "LTA"


def check_ed25519_samples(folder, public_key, pki):
    """Neither xmlsec1 1.2 nor `openssl cms` 3.0 has Ed25519."""
    assert pdf_status(folder / PDF, pki).bottom_line
    signed = cms.ContentInfo.load((folder / f"{CSV}.p7s").read_bytes())["content"]
    context = ValidationContext([root_of(pki)])
    status = asyncio.run(async_validate_detached_cms((SAMPLES / CSV).read_bytes(), signed, context))
    assert status.bottom_line
    tree = etree.parse(folder / XML)
    assert tree.find(".//{*}SignatureMethod").get("Algorithm").endswith("#eddsa-ed25519")
    value = base64.b64decode(tree.findtext(".//{*}SignatureValue"))
    public_key.verify(value, canonical(tree.find(".//{*}SignedInfo")))
    digest = hashlib.sha512(canonical(etree.parse(SAMPLES / XML))).digest()
    assert base64.b64decode(tree.findtext(".//{*}DigestValue")) == digest
