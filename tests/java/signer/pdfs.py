"""Small PDF files, written out so that a test can choose each detail."""

import struct
import zlib

OBJECTS = (
    b"<</Type/Catalog/Pages 2 0 R>>",
    b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
    b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Resources<<>>>>",
)


def stream(content, entries=b""):
    return b"<<%b/Length %d>>\nstream\n%b\nendstream" % (entries, len(content), content)


def body(objects, start):
    pdf, offsets = start + b"%PDF-1.5\n", []
    for number, content in enumerate(objects, 1):
        offsets.append(len(pdf))
        pdf += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    return pdf, offsets


def with_table(*more, start=b"", free=0, trailer=b"", objects=OBJECTS):
    """Its offsets count the bytes of `start`."""
    pdf, offsets = body(objects + more, start)
    size = 1 + len(offsets) + free
    table = b"xref\n0 %d\n0000000000 65535 f \n" % size
    table += b"".join(b"%010d 00000 n \n" % offset for offset in offsets)
    table += b"0000000000 00001 f \n" * free
    table += b"trailer\n<</Size %d/Root 1 0 R%b>>\n" % (size, trailer)
    return pdf + table + b"startxref\n%d\n%%%%EOF\n" % len(pdf)


def with_streams(packed=b"(packed)", padding=0):
    """Has `packed` in an object stream, and a cross-reference stream that `padding` lengthens."""
    entries = b"/Type/ObjStm/N 1/First 4/Filter/FlateDecode"
    pdf, offsets = body((*OBJECTS, stream(zlib.compress(b"5 0 " + packed), entries)), b"")
    rows = [(0, 0, 255), *((1, offset, 0) for offset in offsets), (2, 4, 0), (1, len(pdf), 0)]
    table = b"".join(struct.pack(">BIB", *row) for row in rows) + bytes(padding)
    entries = b"/Type/XRef/Size 7/W[1 4 1]/Root 1 0 R/Filter/FlateDecode"
    xref = b"6 0 obj\n%b\nendobj\n" % stream(zlib.compress(table), entries)
    return pdf + xref + b"startxref\n%d\n%%%%EOF\n" % len(pdf)
