"""The manual's page on mending, with the clicks that it describes."""

import re

import pytest

from tests.conftest import ROOT
from tests.manual import BLOCK, follow

pytestmark = pytest.mark.xdist_group("browser")


def test_the_report_offers_what_the_page_shows(show, tmp_path):
    follow("mending.md", tmp_path)
    blocks = dict(BLOCK.findall((ROOT / "docs" / "mending.md").read_text()))
    tab = show(tmp_path / "work" / "corpus" / "report" / "index.html")
    tab.get_by_role("link", name="The winter flood").first.click()
    tab.frame_locator("#page").get_by_text("By Ines Calder").click()
    tab.get_by_text("Take this rule").first.click()

    seen = re.sub(r"(?<=127.0.0.1:)\d+", "8471", " ".join(tab.inner_text("body").split()))
    for shown in blocks["text"], blocks["toml"].partition("\n")[2]:
        assert " ".join(shown.split()) in seen
