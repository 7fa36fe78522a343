"""PDF files as users have them, judged by pdfsig and qpdf."""

import codecs

import pytest

from tests.java import jdk
from tests.java.signer import pdfs
from tests.java.signer.signing import pdf_verdicts, sign_batch

PLAIN = pdfs.with_table()
HTTP = b"HTTP/1.1 200 OK\r\n2026: a line\r\n\r\n"
KEPT_WHOLE = {
    "table.pdf": PLAIN,
    "streams.pdf": pdfs.with_streams(),
    "free entries.pdf": pdfs.with_table(free=20),
    "padded.pdf": PLAIN + bytes(3000),
    "padded streams.pdf": pdfs.with_streams() + bytes(70_000),
    "web page after.pdf": PLAIN + b"<html><body>Thank you</body></html>",
    "binary after.pdf": PLAIN.rstrip() + bytes(range(256)),
}
LEADING = {"mark.pdf": codecs.BOM_UTF8, "line.pdf": b"\n", "http.pdf": HTTP}
COUNTED = {f"counted {name}": pdfs.with_table(start=start) for name, start in LEADING.items()}
TO_A_CERTIFICATE = pdfs.with_table(
    b"<</Filter/Adobe.PubSec/SubFilter/adbe.pkcs7.s4/V 2/Length 128/Recipients[<3000>]>>",
    trailer=b"/Encrypt 4 0 R/ID[<00><00>]",
)
UPDATE = b"4 0 obj\n<</Length 5000>>\nstream\nBT"
REFUSED = {
    "certificate.pdf": (TO_A_CERTIFICATE, "not signed: the PDF is encrypted to a certificate"),
    "marked certificate.pdf": (b"\n" + TO_A_CERTIFICATE, "is encrypted to a certificate"),
    "rights.pdf": (TO_A_CERTIFICATE.replace(b"Adobe.PubSec", b"Other.Rights"), "Other.Rights"),
    "cut update.pdf": (PLAIN + UPDATE, "damaged PDF: it is cut short"),
    "cut and padded.pdf": (PLAIN + UPDATE + bytes(5000), "damaged PDF: it is cut short"),
    "cut table.pdf": (PLAIN + b"xref\n0 1\n", "damaged PDF: it is cut short"),
    "marked and damaged.pdf": (b"\n" + PLAIN.replace(b"2 0 obj", bytes(7)), "damaged PDF"),
    "far in.pdf": (bytes(2000) + PLAIN, "does not start with %PDF"),
    "nested.pdf": (pdfs.with_table(b"[" * 100_000 + b"]" * 100_000), "damaged PDF"),
}


@pytest.fixture(scope="module")
def batch(clerk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pdf")
    (folder / "plain.pdf").write_bytes(PLAIN)
    (folder / "inbox").mkdir()
    for name, options in {
        "password.pdf": ("--encrypt", "user", "owner", "256", "--"),
        "restricted.pdf": ("--encrypt", "", "owner", "256", "--", "--object-streams=generate"),
        "linearized.pdf": ("--linearize", "--object-streams=generate"),
    }.items():
        jdk.run("qpdf", *options, folder / "plain.pdf", folder / "inbox" / name)
    documents = KEPT_WHOLE | COUNTED | {name: start + PLAIN for name, start in LEADING.items()}
    return sign_batch(clerk, documents | {name: pdf for name, (pdf, _) in REFUSED.items()}, folder)


def check(path, signatures=1):
    assert pdf_verdicts(path) == ["Signature is Valid"] * signatures
    assert f" - {path.stat().st_size}]" in jdk.run("pdfsig", "-nocert", path, status=None).stdout
    jdk.run("qpdf", "--check", path)


@pytest.mark.parametrize("name", [*KEPT_WHOLE, "restricted.pdf", "linearized.pdf"])
def test_every_byte_is_kept_and_the_result_is_sound(batch, name):
    assert batch.outcomes[name] == "PAdES"
    original = (batch.out.parent / "inbox" / name).read_bytes()
    assert (batch.out / name).read_bytes().startswith(original)
    check(batch.out / name)


@pytest.mark.parametrize("name", LEADING)
def test_bytes_before_the_header_are_left_out_and_reported(batch, name):
    for each in (name, f"counted {name}"):
        assert f"without the {len(LEADING[name])} stray byte" in batch.outcomes[each]
        check(batch.out / each)
    assert (batch.out / name).read_bytes().startswith(PLAIN)
    header, _, rest = (batch.out / f"counted {name}").read_bytes().partition(b"\n")
    assert header == b"%PDF-1.5"
    assert rest.lstrip().startswith(COUNTED[f"counted {name}"].partition(b"%PDF-1.5\n")[2])


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_cause(batch, name):
    assert REFUSED[name][1] in batch.refusal(name)


def test_a_password_is_not_damage(batch):
    assert batch.refusal("password.pdf") == "not signed: the PDF needs a password"


def test_an_earlier_signature_stays_valid_or_the_file_is_refused(batch, clerk, tmp_path):
    signed = (batch.out / "streams.pdf").read_bytes()
    kept = {"again.pdf": signed, "wrapped.pdf": HTTP + signed + bytes(3000)}
    # As if another program had signed it with the line break in place.
    counted = (batch.out / "counted line.pdf").read_bytes()
    covered = counted.replace(b"%PDF-1.5\n", b"\n%PDF-1.5", 1)
    again = sign_batch(clerk, kept | {"covered.pdf": covered}, tmp_path)
    for name in kept:
        check(again.out / name, signatures=2)
    assert "an earlier signature covers" in again.refusal("covered.pdf")
