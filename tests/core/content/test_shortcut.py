"""A page that fits its layout is judged by the template alone, and any other page by its words too."""

import pytest

import crawler
from crawler.core.content.model.weights import Model
from crawler.core.content.types.model import chances_of
from crawler.core.pipelines import content
from tests.web import prose

NAMES = ["Bellows", "Chisel", "Drill", "Easel", "File"]
MENU = "<nav>" + "".join(f'<a href="/{name}">{name}</a> ' for name in ("Home", "Tools", "Offers", "Help")) + "</nav>"


def post(name, within="", after="", beside=""):
    body = f"<p>{prose(name, 3)}</p>{within}<p>{prose(name + 's', 3)}</p><p>{prose(name + 'z', 2)}</p>"
    aside = f'<aside class="side"><ul><li><a href="/a">Older posts</a><li><a href="/b">Tags</a></ul>{beside}</aside>'
    article = f'<article><h1>{name}</h1><div class="body">{body}</div>{after}</article>'
    return f"<title>{name}</title>{MENU}<main>{article}{aside}</main><footer><p>The Smithy, since 1890</footer>"


@pytest.fixture
def distill(monkeypatch):
    """Give a page's record, and whether the networks have read that page. They read each sibling once."""
    calls, alone = [], Model.alone
    monkeypatch.setattr(Model, "alone", lambda *arguments: calls.append(1) or alone(*arguments))

    def run(html, names=NAMES, profile="text"):
        calls.clear()
        return crawler.distill(html, siblings=map(post, names), profile=profile), len(calls) > len(names)

    return run


def test_a_page_like_its_siblings_needs_no_network_and_gets_the_same_record(distill):
    quick, was_read = distill(post("Anvil"))
    assert not was_read
    full, was_read = distill(post("Anvil"), NAMES[:3])
    assert was_read
    assert quick["text"] == full["text"] == "\n\n".join([prose("Anvil", 3), prose("Anvils", 3), prose("Anvilz", 2)])
    assert quick["page_type"] == full["page_type"]
    assert quick["confidence"] > 0.8


def test_markup_that_only_this_author_uses_is_kept_amid_the_text(distill):
    record, _ = distill(post("Anvil", within="<blockquote><p>Strike while the iron is hot.</blockquote>"))
    assert "Strike while the iron is hot." in record["text"]


def test_a_part_that_no_sibling_has_is_judged_by_its_words(distill):
    record, was_read = distill(post("Anvil", after=f"<section><p>{prose('update', 4)}</section>"))
    assert was_read
    assert prose("update", 4) in record["text"]


def test_new_prose_in_a_margin_is_not_dropped_unread(distill):
    assert distill(post("Anvil", beside=f"<div><p>{prose('margin', 4)}</div>"))[1]


def test_a_redesigned_page_takes_the_full_way(distill):
    html = f"<title>Anvil</title>{MENU}<table><tr><td><h1>Anvil</h1><p>{prose('Anvil', 4)}</table>"
    record, was_read = distill(html)
    assert was_read
    assert record["text"] == prose("Anvil", 4)


def test_leaning_to_one_side_takes_the_full_way(distill, tmp_path):
    (profile := tmp_path / "recall.toml").write_text('extends = "text"\n[content]\nlean = "recall"\n')
    assert distill(post("Anvil"), profile=profile)[1]


def test_pages_that_share_only_a_few_words_are_judged_as_if_alone():
    words = "<p>Home<p>Contact"
    page = f"<title>Anvil</title><div class=a><h1>Anvil</h1><p>{prose('Anvil', 4)}</div><div class=b>{words}</div>"
    other = f"<title>Rye</title><table><tr><td><center>{words}</center><td class=c><p>{prose('Rye', 4)}<p>Ask.</table>"
    alone, beside = (crawler.distill(page, siblings=siblings, profile="text") for siblings in ([], [other]))
    assert beside["template"]["siblings"]
    assert beside.selection.scores == alone.selection.scores


def test_a_page_with_a_url_is_typed_by_itself_where_its_siblings_have_none(monkeypatch):
    asked = []
    monkeypatch.setattr(content, "chances_of", lambda *given: asked.append(given[1]) or chances_of(*given))
    for url in None, "https://example.org/product/anvil":
        crawler.distill(post("Anvil"), url, map(post, NAMES), "text")
    assert asked == [None] * 2 * len(NAMES) + [url]
