"""Every relative link of the manual leads to a file, and to a heading if it names one."""

from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.pages import Page, manual


def resolves(page, link):
    url = urlsplit(link)
    target = page.path.parent / unquote(url.path) if url.path else page.path
    return target.exists() and (not url.fragment or unquote(url.fragment) in Page(target).anchors)


def broken_links(path):
    page = Page(path)
    return [link for link in page.links if not urlsplit(link).scheme and not resolves(page, link)]


@pytest.mark.parametrize("path", manual(), ids=lambda path: path.name)
def test_links_resolve(path):
    assert broken_links(path) == []


def test_broken_links_are_found(tmp_path):
    (tmp_path / "a.md").write_text(
        "# The `eccp` command, again\n"
        "[a](#the-eccp-command-again) [b](a.md#gone) ![c](gone.svg) `[d](code)`\n\n"
        "| Table |\n| --- |\n| [e](gone.md) |\n"
    )
    assert broken_links(tmp_path / "a.md") == ["a.md#gone", "gone.svg", "gone.md"]
