"""Visible PDF signatures, as Poppler draws them."""

import io
from pathlib import Path

import matplotlib
import pytest
from PIL import Image, ImageChops
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields

from tests.java import jdk
from tests.java.signer import pdfs
from tests.java.signer.signing import SAMPLES, sign, sign_batch
from tests.java.signer.validators import pdf_signatures, pdf_status

DEJAVU = Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf"
NAME = "Živa Ødegård-Иванова"


def two_pages(rotation=0):
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Resources<<>>/Rotate %d>>" % rotation
    pages = b"<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>>"
    return pdfs.with_table(page, objects=(pdfs.OBJECTS[0], pages, page))


def with_field(pdf, name, box):
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    fields.append_signature_field(writer, fields.SigFieldSpec(name, on_page=1, box=box))
    writer.write(result := io.BytesIO())
    return result.getvalue()


def inked(path, page):
    """The box around all that the page shows, in points from its top left corner."""
    picture = path.with_suffix("")
    jdk.run("pdftoppm", "-gray", "-r", "72", "-f", str(page), "-singlefile", path, picture)
    return ImageChops.invert(Image.open(f"{picture}.pgm")).getbbox()


def check_fills(path, left, top, right, bottom):
    assert inked(path, 1) is None
    ink = inked(path, 2)
    assert left <= ink[0] and top <= ink[1] and ink[2] <= right + 1 and ink[3] <= bottom + 1
    assert ink[2] - ink[0] > (right - left) / 2


@pytest.fixture(scope="module")
def placed(pki, tmp_path_factory):
    folder = tmp_path_factory.mktemp("placed")
    documents = {
        "upright.pdf": with_field(two_pages(), "mayor", (20, 20, 220, 70)),
        "turned.pdf": two_pages(90),
        "short.pdf": pdfs.with_table(),
        "taken.pdf": with_field(two_pages(), "mayor", (0, 0, 300, 300)),
    }
    identity = pki.identity(folder, pki.signer(NAME))
    return sign_batch(identity, documents, folder, "--place", "2,50,100,200,50")


@pytest.mark.parametrize("name", ["upright.pdf", "turned.pdf"])
def test_at_a_place(placed, pki, name):
    check_fills(placed.out / name, 50, 100, 250, 150)
    assert NAME in jdk.run("pdftotext", placed.out / name, "-").stdout
    assert pdf_status(placed.out / name, pki).bottom_line
    jdk.run("qpdf", "--check", placed.out / name)


def test_a_place_that_is_missing_or_taken(placed):
    assert "the PDF has no page 2" in placed.refusal("short.pdf")
    assert "overlaps" in placed.refusal("taken.pdf")


def test_in_a_field_in_a_script_that_joins_its_letters(placed, pki, tmp_path):
    documents = {
        "form.pdf": with_field(two_pages(), "mayor", (20, 20, 220, 70)),
        "second.pdf": (placed.out / "upright.pdf").read_bytes(),
        "other.pdf": with_field(two_pages(), "clerk", (20, 20, 220, 70)),
    }
    identity = pki.identity(tmp_path, pki.signer("ليلى عبد الله"))
    batch = sign_batch(identity, documents, tmp_path, "--field", "mayor", "--font", DEJAVU)
    check_fills(batch.out / "form.pdf", 20, 230, 220, 280)
    assert [each.field_name for each in pdf_signatures(batch.out / "form.pdf")] == ["mayor"]
    assert all(pdf_status(batch.out / "second.pdf", pki, n).bottom_line for n in (0, 1))
    assert 'no empty signature field "mayor"; it has [clerk]' in batch.refusal("other.pdf")


@pytest.mark.soak_only
def test_a_name_that_the_font_lacks(pki, software, tmp_path):
    identity = pki.identity(tmp_path, pki.signer("高橋"))
    done = sign(identity, SAMPLES, tmp_path / "out", software, "--field", "mayor", status=2)
    assert 'the default font has no "高" (U+9AD8); give --font' in done.stderr
