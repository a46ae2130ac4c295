"""What the inspector offers is pasted into a profile, and the page extracted again."""

import json
import random
import tomllib

import pytest

import crawler
from crawler.core.profiles.profile import load_profile
from crawler.tools.report.inspector import inspect
from demo.site import build
from tests.tools.report.browsing import data_of
from tests.web import prose

URL = "https://www.mill.example:8080/story"
AWKWARD = f"""<h1>A story</h1>Loose text
<div id="post-12345" class="md:flex 1st">{prose(1)}<br><br><b>{prose(2)}</b></div>
<table><tr><td>One<td class="größe">Two</tr>Moved out</table><o:p><p>In a Word tag</p></o:p>
<p>Open<div>Closes it</div></p><b>Bold<p>Still bold</b> and not</p><a href="/"><div>A card</div></a>
<div hidden><p>Hidden</p><p hidden>Twice</p></div><noscript><p>No script</p></noscript>
<ul class="a b"><li>x<li class="b">y<ul><li>z</ul></ul><svg><text>Drawn</text></svg>"""


def profile_with(toml, base=""):
    """Give the profile in which the pasted lines replace those of the same table."""
    table = {"pipelines": ["template", "content"], "sites": {}} | tomllib.loads(base)
    pasted = tomllib.loads(toml)
    table["content"] = table.get("content", {}) | pasted.get("content", {})
    for site, steps in pasted.get("sites", {}).items():
        table["sites"][site] = {"content": table["sites"].get(site, {}).get("content", {}) | steps["content"]}
    return json.dumps(table)


def offers_of(html, base="", url=URL, known=True):
    page = crawler.distill(html, url, profile=profile_with("", base))
    stage = load_profile(profile_with("", base)).stages[-1] if known else None
    return page, [block["offers"] for block in data_of(inspect(page, stage=stage))["blocks"]]


def changed_by(offer, page, base=""):
    again = crawler.distill(page.source, page.url, profile=profile_with(offer["toml"], base))
    return set(page.selection.kept) ^ set(again.selection.kept)


@pytest.mark.parametrize("engine", ["learned", "verbatim"])
@pytest.mark.parametrize("html", [build()["/journal/dressing-a-millstone"], AWKWARD], ids=["demo", "awkward"])
def test_every_offer_reverses_its_block(html, engine):
    page, offered = offers_of(html, base := f'content.engine = "{engine}"')
    for index, offers in enumerate(offered):
        assert offers
        for offer in offers:
            changed = changed_by(offer, page, base)
            assert index in changed, (page.document.blocks[index].text, offer)
            assert len(changed) <= offer["blocks"]


def test_offers_work_on_random_tag_soup():
    parts = ["<div>", "</div>", "<p>", "</p>", "<b>", "</b>", "<li>", "<table>", "<td>", "</table>", "<br><br>"]
    parts += ['<div class="a">', '<span id="b">', "</span>", "<section hidden>", "</section>", *[" word "] * 7]
    for seed in range(40):
        html = "".join(random.Random(seed).choices(parts, k=25))
        page, offered = offers_of(html, base := 'content.engine = "verbatim"')
        for index, offers in enumerate(offered):
            assert all(index in changed_by(offer, page, base) for offer in offers), (html, index)


@pytest.mark.parametrize("table", ["content", 'sites."mill.example".content'])
def test_an_offer_keeps_the_rules_and_options_in_force(table):
    html = "<h1>Name</h1><nav><p>One<p>Two</nav><p class=x>Three<p><em>Four</em><p class=y>Five<footer>Six</footer>"
    base = f'[{table}]\nengine = "verbatim"\nheadline = true\ndrop = ["nav", ".x", "em"]\nkeep = ["//p[@class=\'y\']"]'
    page, offered = offers_of(html, base)
    assert page["text"].split() == ["Name", "Five", "Six"]
    assert [changed_by(offers[0], page, base) for offers in offered] == [{index} for index in range(7)]


def test_a_page_with_no_host_gets_the_profiles_own_table():
    page, (_, (offer, *_)) = offers_of(f"<p>{prose(1)}<footer>Imprint</footer>", url="file:///a.html", known=False)
    assert offer["toml"] == '[content]\nkeep = ["footer"]'
    assert changed_by(offer, page) == {1}


def test_a_general_offer_covers_all_like_parts_but_never_all_content():
    html = "<main><p>Story" + "<div class=ad><p>Buy<p>Now</div>" * 2
    _, (story, advert, *_) = offers_of(html, 'content.engine = "verbatim"', url=None)
    assert [offer["scope"] for offer in story] == ["exact"]
    assert advert[1] == {"scope": "general", "blocks": 4, "toml": '[content]\ndrop = ["div.ad"]'}
