import pytest

from tests.reading import article, shown

ONE, TWO = "<pre>sift rye</pre>", "<pre>roll oats</pre>"
TABS = {
    "aria": f"<div role=tablist><button role=tab aria-controls=a>Rye</button><button role=tab aria-controls=b>"
    f"Oats</button></div><div id=a>{ONE}</div><div id=b hidden>{TWO}</div>",
    "labelled panels": f"<div><a role=tab id=a>Rye</a><a role=tab id=b>Oats</a></div>"
    f"<section role=tabpanel aria-labelledby=a>{ONE}</section>"
    f"<section role=tabpanel aria-labelledby=b hidden>{TWO}</section>",
    "docusaurus": f"<ul role=tablist><li role=tab>Rye<li role=tab>Oats</ul><div><div role=tabpanel>{ONE}</div>"
    f"<div role=tabpanel hidden>{TWO}</div></div>",
    "material": f"<div class=tabbed-set><input type=radio><div class=tabbed-labels><label>Rye</label><label>"
    f"Oats</label></div><div class=tabbed-content><div class=tabbed-block>{ONE}</div>"
    f"<div class=tabbed-block>{TWO}</div></div></div>",
    "vitepress": f"<div class=vp-code-group><div class=tabs><input><label>Rye</label><input><label>"
    f"Oats</label></div><div class=blocks><div>{ONE}</div><div>{TWO}</div></div></div>",
    "bootstrap": f"<ul class='nav nav-tabs'><li><a data-toggle=tab href=#a>Rye</a><li>"
    f"<a data-toggle=tab href=#b>Oats</a></ul><div class=tab-content><div class=tab-pane id=a>{ONE}</div>"
    f"<div class=tab-pane id=b>{TWO}</div></div>",
    "sphinx-design": f"<div class=sd-tab-set><input type=radio><label class=sd-tab-label>Rye</label>"
    f"<div class=sd-tab-content>{ONE}</div><input type=radio><label class=sd-tab-label>Oats</label>"
    f"<div class=sd-tab-content>{TWO}</div></div>",
}


@pytest.mark.parametrize("name", TABS)
def test_each_panel_is_under_its_label(name):
    page = article(f"<div>{TABS[name]}</div>")
    assert "Rye\n\nsift rye\n\nOats\n\nroll oats" in page["text"]
    assert "**Rye**\n\n```\nsift rye\n```\n\n**Oats**\n\n```\nroll oats\n```" in page["markdown"]
    placed = {page.source[slice(*block["source"])] for block in page["blocks"]}
    assert {"Rye", "sift rye", "Oats", "roll oats"} <= placed


def test_tabs_that_are_links_to_other_pages_stay_where_they_are():
    assert shown("<ul class=nav-tabs><li><a href=/a>Rye</a><li><a href=/b>Oats</a></ul><p>Text") == [
        "Rye",
        "Oats",
        "Text",
    ]
