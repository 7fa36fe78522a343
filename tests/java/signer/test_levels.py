"""Time-stamped and long-term signatures, made on the card and judged by other programs."""

import hashlib
import json
import re
import shutil
import stat
from datetime import datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes

from tests.java import jdk
from tests.java.pki import DAY, SIGNER_DAYS, now
from tests.java.signer import pdfs
from tests.java.signer.others import by_pyhanko
from tests.java.signer.signing import (
    CSV,
    KEY_CHECK,
    PDF,
    SAMPLES,
    XML,
    extend_batch,
    pdf_verdicts,
    sign_batch,
)
from tests.java.signer.test_xml import AWKWARD
from tests.java.signer.validators import (
    cades_level,
    pdf_indication,
    pdf_status,
    pdf_status_from_its_own_data,
    xades_level,
)
from tests.support.card import Counts

DOCUMENTS = {name: (SAMPLES / name).read_bytes() for name in (PDF, XML, CSV)}
P7S = f"{CSV}.p7s"
# DSS's serializer changes the first two.
AWKWARD_NAMES = "escaping", "reserved name", "outside", "empty root", "references", "prefixes"
AFTER_EXPIRY = (SIGNER_DAYS + 365) * DAY


def signed_by_pyhanko(identity):
    return by_pyhanko(DOCUMENTS[PDF], identity)


def sign_on_card(card, identity, documents, folder, *options):
    before = card.counts()
    batch = sign_batch(identity, documents, folder, *options, **card.env)
    assert card.counts() - before - KEY_CHECK == Counts(sign=len(documents))
    return batch


def without_signatures(path):
    return re.sub(b"<ds:Signature .*</ds:Signature>", b"", path.read_bytes(), flags=re.S)


@pytest.fixture(scope="module")
def stamped(card, pki, notary, tmp_path_factory):
    return sign_on_card(card, notary, DOCUMENTS, tmp_path_factory.mktemp("t"), *pki.options("T"))


@pytest.fixture(scope="module")
def archived(card, pki, notary, clerk, stamped, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lta")
    documents = DOCUMENTS | {f"{name}.xml": AWKWARD[name].encode() for name in AWKWARD_NAMES}
    documents |= {
        "free entries.pdf": pdfs.with_table(free=20),
        "from a stranger.pdf": signed_by_pyhanko(clerk),
        "second.xml": (stamped.out / XML).read_bytes(),
        'a "name"\\.txt': b"",
    }
    log = ("--audit-log", folder / "log")
    return sign_on_card(card, notary, documents, folder, *pki.options("LTA"), *log)


def test_level_t(stamped, pki, notary):
    assert stamped.outcomes == {PDF: "PAdES B-T", XML: "XAdES B-T", CSV: "CAdES B-T"}
    status = pdf_status(stamped.out / PDF, pki)
    assert status.bottom_line
    assert status.timestamp_validity.trusted
    assert xades_level(stamped.out / XML, notary, pki) == "T"
    assert cades_level(stamped.out / P7S, SAMPLES / CSV, notary, pki) == "T"


@pytest.mark.soak_only
def test_level_lt(card, pki, notary, tmp_path):
    before = pki.requests.copy()
    batch = sign_on_card(card, notary, DOCUMENTS, tmp_path, *pki.options("LT"))
    # A status for each signature, since it must be newer than the time stamp, and each CRL once.
    assert pki.requests - before == {"tsa": 3, "ocsp/issuer": 3, "ocsp/root": 3, "crl/root": 1}
    assert pdf_status_from_its_own_data(batch.out / PDF, pki).bottom_line
    assert xades_level(batch.out / XML, notary, pki) == "LT"
    assert cades_level(batch.out / P7S, SAMPLES / CSV, notary, pki) == "LT"


def test_level_lta(archived, pki, notary):
    assert xades_level(archived.out / XML, notary, pki) == "LTA"
    assert cades_level(archived.out / P7S, SAMPLES / CSV, notary, pki) == "LTA"
    for name in (PDF, "free entries.pdf"):
        assert (archived.out / name).read_bytes().startswith((archived.inbox / name).read_bytes())
        assert pdf_verdicts(archived.out / name)[0] == "Signature is Valid"
        jdk.run("qpdf", "--check", archived.out / name)


def test_lta_validates_offline_after_the_certificate_has_expired(archived, stamped, pki):
    before = pki.requests.copy()
    assert pdf_indication(archived.out / PDF, pki, now() + AFTER_EXPIRY) == "OK"
    assert pdf_indication(stamped.out / PDF, pki, now() + AFTER_EXPIRY) != "OK"
    assert pki.requests == before


@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_an_archive_time_stamp_covers_the_unchanged_xml(archived, pki, notary, name):
    signed = archived.out / f"{name}.xml"
    assert xades_level(signed, notary, pki) == "LTA"
    assert name == "empty root" or without_signatures(signed) == AWKWARD[name].encode()


def test_earlier_signatures_stay_valid_and_need_no_trust(archived, pki, notary):
    countersigned = archived.out / "from a stranger.pdf"
    assert pdf_indication(countersigned, pki, now() + AFTER_EXPIRY) == "OK"
    assert pdf_verdicts(countersigned)[:2] == ["Signature is Valid"] * 2
    twice = archived.out / "second.xml"
    assert [xades_level(twice, notary, pki, position=n) for n in (0, 1)] == ["T", "LTA"]


def test_the_audit_log(archived, notary):
    log = archived.out.parent / "log"
    assert stat.S_IMODE(log.stat().st_mode) == 0o600
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert sorted(line["result"] for line in lines) == sorted(map(str, archived.out.iterdir()))
    assert {line["document"]: line["sha256"] for line in lines} == {
        str(path): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in archived.inbox.iterdir()
    }
    certificate = x509.load_pem_x509_certificate(notary.certificate.read_bytes())
    for line in lines:
        assert (line["level"], line["signed_on"]) == ("LTA", "card")
        assert abs(now() - datetime.fromisoformat(line["time"])) < DAY
        assert line["certificate"] == {
            "subject": "CN=Town clerk",
            "issuer": "CN=Test issuer",
            "serial": f"{certificate.serial_number:x}",
            "sha256": certificate.fingerprint(hashes.SHA256()).hex(),
        }


@pytest.mark.soak_only
def test_a_result_counts_as_done_only_if_it_is_what_was_asked(
    archived, stamped, pki, notary, tmp_path
):
    out = shutil.copytree(archived.out, tmp_path / "out")
    inbox = shutil.copytree(archived.inbox, tmp_path / "inbox")
    shutil.copy(stamped.out / XML, out)
    shutil.copy(inbox / "second.xml", out)
    changed = {CSV: b"new", "outside.xml": b"<new/>", "free entries.pdf": pdfs.with_streams()}
    before = pki.requests.copy()
    batch = sign_batch(notary, changed, tmp_path, *pki.options("LT"))
    assert pki.requests == before
    reasons = {
        XML: "its signature is below level LT",
        "second.xml": "it has no new signature with this certificate",
        CSV: "does not match the document",
        "outside.xml": "it is another document",
        "free entries.pdf": "it is another document",
    }
    for name, outcome in batch.outcomes.items():
        assert outcome.endswith(reasons.get(name, "B-LT, signed already")), name


@pytest.fixture(scope="module")
def extended(stamped, archived, pki, notary, clerk, tmp_path_factory):
    stamped_xml = (stamped.out / XML).read_bytes()
    unstamped = re.sub(b"<xades:UnsignedProperties.*</xades:UnsignedProperties>", b"", stamped_xml)
    documents = {name: (stamped.out / name).read_bytes() for name in (PDF, XML, P7S)} | {
        CSV: DOCUMENTS[CSV],
        "level B.xml": unstamped,
        "by pyHanko.pdf": signed_by_pyhanko(notary),
        "renewed.xml": (archived.out / "escaping.xml").read_bytes(),
        "renewed.pdf": (archived.out / PDF).read_bytes(),
        "unsigned.pdf": DOCUMENTS[PDF],
        "changed.xml": stamped_xml.replace(b"A sample", b"A simple"),
        "program.xml": stamped_xml.replace(
            b"2002/06/xmldsig-filter2", b"TR/1999/REC-xslt-19991116", 1
        ),
        "stranger.pdf": signed_by_pyhanko(clerk),
        "alone.p7s": (stamped.out / P7S).read_bytes(),
        "notes.txt": b"",
    }
    return extend_batch(documents, tmp_path_factory.mktemp("extended"), *pki.options("LTA"))


def test_extending(extended, pki, notary):
    assert CSV not in extended.outcomes
    assert cades_level(extended.out / P7S, SAMPLES / CSV, notary, pki) == "LTA"
    for name in (XML, "level B.xml", "renewed.xml"):
        assert xades_level(extended.out / name, notary, pki) == "LTA"
        assert without_signatures(extended.out / name) == without_signatures(extended.inbox / name)
    for name in (PDF, "renewed.pdf"):
        assert pdf_indication(extended.out / name, pki, now() + AFTER_EXPIRY) == "OK"
    # From level B a PDF gets a document time stamp, which pyHanko's ETSI validation does not take.
    assert pdf_status_from_its_own_data(extended.out / "by pyHanko.pdf", pki).bottom_line
    assert (extended.out / "renewed.xml").read_text().count("ArchiveTimeStamp>") == 2
    for name in ("by pyHanko.pdf", "renewed.pdf"):
        assert (extended.out / name).read_bytes().count(b"/ETSI.RFC3161") == 2


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("unsigned.pdf", "it has no signature"),
        ("changed.xml", 'the signature of "Town clerk" does not match the document'),
        ("program.xml", "has an XSLT transform"),
        ("stranger.pdf", "is self-signed"),
        ("alone.p7s", "name its folder with --originals"),
        ("notes.txt", "its name does not end in"),
    ],
)
def test_what_cannot_be_extended(extended, name, reason):
    assert reason in extended.refusal(name)
