"""Input past a limit is refused unread. Below it, memory decides how much is in work."""

import os
from dataclasses import replace
from pathlib import Path

import pytest

from tests.java import jdk
from tests.java.identity import PASSPHRASE
from tests.java.signer import pdfs
from tests.java.signer.signing import (
    CSV,
    SAMPLES,
    cms_is_valid,
    pdf_verdicts,
    sign,
    sign_batch,
    signer,
    xml_is_valid,
)

MIB = 2**20
THAI = '<?xml version="1.0" encoding="TIS-620"?>'  # grows threefold as UTF-8
SMALL_HEAP = {"JAVA_TOOL_OPTIONS": "-Xmx96m"}


def sparse(path, size):
    path.parent.mkdir(exist_ok=True)
    path.touch()
    os.truncate(path, size)
    return path


def test_a_document_past_its_limit_is_refused_and_a_detached_one_has_none(clerk, tmp_path):
    sparse(tmp_path / "inbox/large.pdf", 1024 * MIB + 1)
    sparse(tmp_path / "inbox/large.xml", 128 * MIB + 1)
    data = sparse(tmp_path / "inbox/large.bin", 100 * MIB)
    batch = sign_batch(clerk, {}, tmp_path, **SMALL_HEAP)
    assert "larger than 1024 MiB, the limit for a PDF" in batch.refusal("large.pdf")
    assert "larger than 128 MiB, the limit for an XML" in batch.refusal("large.xml")
    assert cms_is_valid(batch.out / "large.bin.p7s", data, clerk)


@pytest.mark.parametrize("endless", [False, True])
@pytest.mark.parametrize(("role", "limit"), [("store", "1 MiB"), ("passphrase_file", "4 KiB")])
def test_a_huge_key_or_passphrase_file_is_refused(clerk, software, tmp_path, role, limit, endless):
    huge = Path("/dev/zero") if endless else sparse(tmp_path / "huge", 3 * 1024 * MIB)
    done = sign(replace(clerk, **{role: huge}), SAMPLES, tmp_path / "out", software, status=2)
    assert f"{huge} is larger than {limit}" in done.stderr.splitlines()[-1]


def test_the_key_and_its_passphrase_may_come_through_pipes(clerk, software, tmp_path):
    key, passphrase = os.pipe(), os.pipe()
    os.write(key[1], clerk.store.read_bytes())
    os.close(key[1])
    os.write(passphrase[1], f"{PASSPHRASE}\n".encode())  # and it stays open
    piped = replace(clerk, store=f"/dev/fd/{key[0]}", passphrase_file=f"/dev/fd/{passphrase[0]}")
    command = signer(piped, SAMPLES / CSV, tmp_path / "out")
    jdk.run(*command, env=software, pass_fds=(key[0], passphrase[0]))
    for descriptor in (key[0], *passphrase):
        os.close(descriptor)
    assert cms_is_valid(tmp_path / "out" / f"{CSV}.p7s", SAMPLES / CSV, clerk)


def test_documents_take_turns_in_a_heap_that_holds_only_one(clerk, tmp_path):
    fitting = {
        "elements.xml": b"<r>%b</r>" % (b"<a/>x" * 130_000),
        "text.xml": f"<r>€{'text' * 600_000}</r>".encode(),
        "thai.xml": f"{THAI}<r a='{'ก' * 1_400_000}'/>".encode("tis-620"),
        "scan.pdf": pdfs.with_table(pdfs.stream(bytes(8 * MIB))),
        "objects.pdf": pdfs.with_streams(b"[%b]" % (b"[]" * 600_000)),
    }
    too_large = {
        "more thai.xml": f"{THAI}<r a='{'ก' * 2_600_000}'/>".encode("tis-620"),
        "more elements.xml": b"<r>%b</r>" % (b"<a/>x" * 600_000),
        "larger scan.pdf": pdfs.with_table(pdfs.stream(bytes(30 * MIB))),
        "more objects.pdf": pdfs.with_table(b"[%b]" % (b"[]" * 2_000_000)),
        "object bomb.pdf": pdfs.with_streams(b"[%b]" % (b"[]" * 5_000_000)),
        "table bomb.pdf": pdfs.with_streams(padding=100 * MIB),
    }
    copies = {f"{copy} {name}": content for copy in range(2) for name, content in fitting.items()}
    batch = sign_batch(clerk, copies | too_large, tmp_path, "--jobs", "32", **SMALL_HEAP)
    assert {batch.outcomes[name] for name in copies} == {"XAdES", "PAdES"}
    assert xml_is_valid(batch.out / "0 text.xml", clerk)
    assert pdf_verdicts(batch.out / "0 scan.pdf") == ["Signature is Valid"]
    for name in too_large:
        assert "it needs more than the" in batch.refusal(name)
