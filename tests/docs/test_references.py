"""The generated pages that are committed, so that the repository's readers see them."""

import pytest

from gateware.references import PAGES, write_pages
from tests.support.card import ROOT


@pytest.mark.parametrize("name", PAGES)
def test_the_page_is_what_the_gateware_says(name, tmp_path):
    write_pages(tmp_path)
    committed = (ROOT / "docs" / name).read_text()
    assert committed == (tmp_path / name).read_text(), "run `make references`"
