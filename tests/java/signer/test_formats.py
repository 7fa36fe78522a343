"""Detached XAdES and ASiC-E containers, which take any file as it is."""

import io
import zipfile

import pytest
from lxml import etree

from tests.java.signer.signing import PDF, SAMPLES, extend_batch, sign_batch
from tests.java.signer.validators import cades_level, xades_level

MEDIA_TYPE = b"application/vnd.etsi.asic-e+zip"
MANIFEST = "{urn:oasis:names:tc:opendocument:xmlns:manifest:1.0}"
DOCTYPE = b'<!DOCTYPE r [<!ENTITY e "entity">]><r>&e;</r>'
ODD_NAME = "a;b [1] 100%25 + é&.xml"


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


CONTAINED = {
    "doctype.xml": DOCTYPE,
    ODD_NAME: b"not even XML",
    "zeros": bytes(2_000_000),
    "letter.odt": zipped({"mimetype": "application/vnd.oasis.opendocument.text"}),
}


def container_level(container, name, identity, pki, folder):
    assert container.read_bytes()[30:].startswith(b"mimetype" + MEDIA_TYPE)
    with zipfile.ZipFile(container) as archive:
        assert archive.read(name) == CONTAINED[name]
        archive.extractall(folder)
    entries = etree.parse(folder / "META-INF/manifest.xml").getroot()
    assert [entry.get(f"{MANIFEST}full-path") for entry in entries] == ["/", name]
    signatures = folder / "META-INF/signatures001.xml"
    root = etree.parse(signatures).getroot()
    assert root.tag == "{http://uri.etsi.org/02918/v1.2.1#}XAdESSignatures"
    return xades_level(signatures, identity, pki, folder / name)


@pytest.fixture(scope="module")
def detached(pki, notary, tmp_path_factory):
    documents = {"doctype.xml": DOCTYPE, ODD_NAME: b"", PDF: (SAMPLES / PDF).read_bytes()}
    return sign_batch(notary, documents, tmp_path_factory.mktemp("detached"), "--detached")


@pytest.fixture(scope="module")
def containers(pki, notary, tmp_path_factory):
    options = ("--format", "asic-e", *pki.options("LTA"))
    documents = CONTAINED | {"mimetype": b"", "12:00": b""}
    return sign_batch(notary, documents, tmp_path_factory.mktemp("containers"), *options)


def test_detached_signatures(detached, pki, notary):
    for name in ("doctype.xml", ODD_NAME):
        assert (
            xades_level(detached.out / f"{name}.xades", notary, pki, detached.inbox / name) == "B"
        )
    assert cades_level(detached.out / f"{PDF}.p7s", SAMPLES / PDF, notary, pki) == "B"


@pytest.mark.parametrize("name", CONTAINED)
def test_a_container_holds_the_original_and_its_signature(containers, pki, notary, tmp_path, name):
    assert containers.outcomes[name] == "ASiC-E B-LTA"
    assert container_level(containers.out / f"{name}.asice", name, notary, pki, tmp_path) == "LTA"


def test_names_that_a_container_cannot_hold(containers):
    assert "cannot hold a file of this name" in containers.refusal("mimetype")
    assert "rename it, or use --format cades" in containers.refusal("12:00")


@pytest.mark.soak_only
def test_extending_containers_and_detached_signatures(detached, containers, pki, notary, tmp_path):
    documents = {path.name: path.read_bytes() for path in detached.out.iterdir()} | {
        "renewed.asice": (containers.out / "doctype.xml.asice").read_bytes(),
        "bomb.asice": zipped({"mimetype": MEDIA_TYPE, "zeros": bytes(5_000_000)}),
        "text.asice": b"not a container",
    }
    batch = extend_batch(documents, tmp_path, *pki.options("LTA"), "--originals", detached.inbox)
    for name in ("doctype.xml", ODD_NAME):
        assert xades_level(batch.out / f"{name}.xades", notary, pki, detached.inbox / name) == "LTA"
    assert cades_level(batch.out / f"{PDF}.p7s", SAMPLES / PDF, notary, pki) == "LTA"
    unpacked = tmp_path / "unpacked"
    assert (
        container_level(batch.out / "renewed.asice", "doctype.xml", notary, pki, unpacked) == "LTA"
    )
    assert (unpacked / "META-INF/signatures001.xml").read_text().count("ArchiveTimeStamp>") == 2
    assert "unpacks to over 100 times its size" in batch.refusal("bomb.asice")
    assert "damaged container" in batch.refusal("text.asice")
