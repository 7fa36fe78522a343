"""Signed XML has exactly its original's content. Python's codecs and parser say what that is."""

import random
import re
from xml.etree.ElementTree import canonicalize

import pytest

from tests.java.signer.signing import sign_batch, xml_is_valid

DSIG = "http://www.w3.org/2000/09/xmldsig#"
PEN = "\U0001f58b"


def declared(encoding, text="Müller", version="1.0"):
    return f'<?xml version="{version}" encoding="{encoding}"?><r>{text}</r>'


def signed_by_another(uri, transform):
    reference = f'<Reference URI="{uri}"><Transforms>{transform}</Transforms></Reference>'
    signature = f'<Signature xmlns="{DSIG}"><SignedInfo>{reference}</SignedInfo></Signature>'
    return f'<r ID="all">{signature}</r>'.encode()


ENCODED = {
    "windows-31j": (declared("Windows-31J", "髙橋"), "cp932"),
    "shift-jis": (declared("Shift_JIS", "高橋"), "shift_jis"),
    "iso-2022-jp": (declared("ISO-2022-JP", "高橋"), "iso2022_jp"),
    "euc-kr": (declared("EUC-KR", "서울"), "euc_kr"),
    "gb18030": (declared("GB18030", "镕" + PEN), "gb18030"),
    "big5": (declared("Big5", "臺北"), "big5"),
    "windows-1252": (declared("windows-1252", "5 €"), "cp1252"),
    "latin-1": (declared("iso-8859-1").replace('"', "'"), "latin-1"),
    "ebcdic": (declared("IBM500", "[Müller]"), "cp500"),
    "utf8": (declared("utf8"), "utf-8"),
    "marked": (declared("UTF-8"), "utf-8-sig"),
    "marked ascii": (declared("ISO-8859-1", "Miller"), "utf-8-sig"),
    "utf-16": (declared("UTF-16", PEN), "utf-16"),
    "utf-16 undeclared": (f"<r>{PEN}</r>\r\n", "utf-16"),
    "utf-16be": (declared("UTF-16BE", PEN), "utf-16-be"),
    "utf-16le unmarked": (declared("UTF-16", PEN), "utf-16-le"),
    "utf-32": (declared("UTF-32", PEN), "utf-32"),
}
AWKWARD = {
    "escaping": "<r><?javax.xml.transform.disable-output-escaping?>&lt;paid&gt;1&lt;/paid&gt;</r>",
    "reserved name": '<r><b xmlnsfoo="1"/></r>',
    "reserved prefix": '<r xmlns:xmlnsx="urn:x" xmlnsx:b="urn:b"/>',
    "outside": "<?a b?>\n<!-- </r> --><r></r ><!--></r>--><?c <?d </r>?>\n",
    "empty root": '<?a b?><p:r xmlns:p="urn:p" a="/>" /> <?c />?><!-- /> -->',
    "references": '<r a="1&#10;2&#9;&#13;\t\n">&#13;\r\n\r&#x85;\x85\u2028\ufffd</r>',
    "cdata": "<r><![CDATA[</r><!--]]]]><![CDATA[>]]></r>",
    "astral": f'<r a="{PEN * 9000}"><!--{PEN}--><?p {PEN}?><![CDATA[{PEN}]]>{PEN * 9000}</r>',
    "prefixes": '<r xmlns="urn:a" xmlns:ds="urn:b" xmlns:xades="urn:c" xml:lang="fr"><ds:a/></r>',
    "entities": f"<r>{'&amp;' * 150_000}</r>",
    "deep": "<a>" * 200 + "</a>" * 200,
    "version 1.1": declared("UTF-8", version="1.1"),
}
PIECES = (
    *(
        "text",
        " ",
        "\r\n",
        "\r",
        "\t",
        "&#13;",
        "&lt;/r>",
        PEN,
        "\x85",
        "<!--</r>-->",
        "<?p </r>?>",
    ),
    *("<![CDATA[<?]]>", "<e/>", '<e xmlns="">x</e>', '<q:e xmlns:q="urn:q" q:b="&#9;" a="/>"/>'),
)
OUTSIDE = ("\n", "<!--<r/>-->", "<?p <!-- ?>", "<?q?>")


def random_document(seed):
    choose = random.Random(seed).choices
    parts = (*choose(OUTSIDE, k=2), '<r xmlns="urn:r">', *choose(PIECES, k=12), "</r>")
    return "".join((*parts, *choose(OUTSIDE, k=2)))


SOUND = {
    **ENCODED,
    **{name: (text, "utf-8") for name, text in AWKWARD.items()},
    **{f"random {seed}": (random_document(seed), "utf-8") for seed in range(10)},
}
ENVELOPED = f'<Transform Algorithm="{DSIG}enveloped-signature"/>'
ONLY_ITSELF = "<Transform><XPath>count(here()/ancestor::ds:Signature[1])</XPath></Transform>"
BY_ITS_ID = "<Transform><XPath>//ds:Signature[@Id='first']</XPath></Transform>"
REFUSED = {
    "cp932": (declared("Shift_JIS", "\n髙橋").encode("cp932"), "on line 2 is not valid Shift_JIS"),
    "cp949": (declared("EUC-KR", "똠방").encode("cp949"), "0x8C on line 1 is not valid EUC-KR"),
    "gbk": (declared("GB2312", "镕").encode("gbk"), "not valid GB2312"),
    "not utf8": (declared("utf8").encode("latin-1"), "0xFC on line 1 is not valid UTF-8"),
    "undeclared": ("<r>Müller</r>".encode("latin-1"), "not valid UTF-8"),
    "not ascii": (declared("US-ASCII").encode(), "not valid US-ASCII"),
    "gap": (declared("windows-1252", "\x81").encode("latin-1"), "not valid windows-1252"),
    "half a pair": ("<r>\ud83d</r>".encode("utf-16", "surrogatepass"), "not valid UTF-16"),
    "mark or label": (declared("ISO-8859-1").encode("utf-8-sig"), "but is saved as UTF-8"),
    "wide": (declared("UTF-8").encode("utf-16"), "declares UTF-8, but is saved as UTF-16"),
    "narrow": (declared("utf-16").encode(), "declares utf-16, but is not saved in it"),
    "relative": (b'<a xmlns="permits"><b/></a>', '"permits" is a relative URI'),
    "relative, unused": (b'<a><b xmlns:c="../c"/></a>', '"../c" is a relative URI'),
    "doctype": (b"<!DOCTYPE r><r/>", "would not cover; sign it with --detached or --format asic-e"),
    "1.1 control": (declared("UTF-8", "&#1;", "1.1").encode(), "needs XML 1.1"),
    "1.1 line end": (declared("UTF-8", "\x85", "1.1").encode(), "needs XML 1.1"),
    "too deep": (b"<a>" * 100_000 + b"</a>" * 100_000, "depth"),
    "a signature": (f'<Signature xmlns="{DSIG}"/>'.encode(), "itself a signature"),
    "enveloped": (signed_by_another("", ENVELOPED), "a second one would break"),
    "enveloped by id": (signed_by_another("#all", ENVELOPED), "a second one would break"),
    "enveloped by name": (signed_by_another("", BY_ITS_ID), "a second one would break"),
    "enveloped by xpath": (signed_by_another("", ONLY_ITSELF), "a second one would break"),
}


@pytest.fixture(scope="module")
def batch(clerk, tmp_path_factory):
    documents = {f"{name}.xml": text.encode(codec) for name, (text, codec) in SOUND.items()}
    documents |= {f"{name}.xml": content for name, (content, _) in REFUSED.items()}
    return sign_batch(clerk, documents, tmp_path_factory.mktemp("xml"))


def content(xml):
    return canonicalize(xml, with_comments=True, exclude_tags=[f"{{{DSIG}}}Signature"])


@pytest.mark.parametrize("name", SOUND)
def test_the_content_is_the_originals_and_the_signature_is_valid(batch, clerk, name):
    assert batch.outcomes[f"{name}.xml"] == "XAdES"
    signed = batch.out / f"{name}.xml"
    assert content(signed.read_bytes()) == content(SOUND[name][0])
    assert xml_is_valid(signed, clerk)


def test_nothing_but_the_signature_is_added(batch):
    for name in ("outside", "references", "cdata", "version 1.1"):
        signed = (batch.out / f"{name}.xml").read_bytes().decode()
        assert re.sub("<ds:Signature .*</ds:Signature>", "", signed, flags=re.S) == AWKWARD[name]


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_the_cause(batch, name):
    assert REFUSED[name][1] in batch.refusal(f"{name}.xml")


def test_both_of_two_signatures_are_valid(batch, clerk, tmp_path):
    again = sign_batch(clerk, {"twice.xml": (batch.out / "outside.xml").read_bytes()}, tmp_path)
    for position in (1, 2):
        node = f"/*/*[local-name()='Signature'][{position}]"
        assert xml_is_valid(again.out / "twice.xml", clerk, "--node-xpath", node)
