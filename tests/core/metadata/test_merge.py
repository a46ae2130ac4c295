import json

import pytest

from crawler.core.content.selection import Selection
from crawler.core.content.title import find_title
from crawler.core.page import Page
from crawler.core.pipelines.metadata import Metadata

PROSE = "<p>" + "The mill has ground rye since 3 March 1921, by hand at first. " * 4


def metadata(html, url="https://mill.example/rye", header="", **options):
    page = Page(html, url)
    kept = [block.index for block in page.document.blocks if len(block.text) > 200]
    page.selection = Selection(kept, [], 1.0, headline=find_title(page.document).block)
    page.robots_header = header
    return Metadata(**options).process_item(page)["metadata"]


def script(data):
    return f"<script type=application/ld+json>{json.dumps(data)}</script>"


def metas(tags):
    return "".join(f'<meta name="{name}" content="{value}">' for name, value in tags.items())


def test_json_ld_fills_every_field():
    article = {
        "@type": "NewsArticle",
        "author": [{"@id": "#ann"}, "Bo Ek"],
        "datePublished": "2024-05-01T08:00:00+02:00",
        "dateModified": "2024-05-02",
        "expires": "2025-05-01",
        "articleSection": ["Grain"],
        "description": "Rye &amp; oats",
        "publisher": {"name": "Mill News"},
        "copyrightHolder": {"name": "The Mill"},
        "copyrightYear": 2024,
        "image": {"url": "/rye.jpg", "width": {"value": 640}, "caption": "Rye"},
    }
    graph = [
        {"@type": "WebSite", "description": "A site"},
        article,
        {"@type": "Person", "@id": "#ann", "name": "Ann Lee"},
    ]
    tags = {"og:image": "/rye.jpg", "og:image:secure_url": "https://cdn.example/r", "og:image:type": "image/jpeg"}
    html = (
        script({"@graph": graph}) + metas(tags | {"robots": "NOINDEX, max-snippet:20"}) + "<link rel=canonical href=/r>"
    )
    image = {"url": "https://mill.example/rye.jpg", "secure_url": "https://cdn.example/r", "type": "image/jpeg"}
    assert metadata(html, header="noarchive\notherbot: nofollow, nosnippet") == {
        "authors": ["Ann Lee", "Bo Ek"],
        "published": "2024-05-01T08:00:00+02:00",
        "modified": "2024-05-02",
        "expires": "2025-05-01",
        "section": "Grain",
        "description": "Rye & oats",
        "publisher": "Mill News",
        "copyright": "© 2024 The Mill",
        "type": "article",
        "canonical": "https://mill.example/r",
        "images": [image | {"caption": "Rye", "width": 640, "height": None}],
        "robots": ["noindex", "max-snippet:20", "noarchive"],
        "product": None,
    }


SOURCES = [
    script({"@type": "Article", "author": "Ann Aa", "datePublished": "2021-01-01"}),
    metas({"article:author": "Ann Bb", "article:published_time": "2020-01-02"}),
    "<div itemscope itemtype=https://schema.org/Article><meta itemprop=author content='Ann Cc'>"
    "<meta itemprop=datePublished content=2020-01-03></div>",
    metas({"author": "Ann Dd", "displaydate": "January 4, 2020"}),
    metas({"DC.creator": "Ann Ee", "DC.date": "2020-01-05"}),
    metas({"citation_author": "Ff, Ann", "citation_date": "2020/01/06"}),
    "<h1>Rye</h1><p>By Ann Gg, 7 January 2020",
]


@pytest.mark.parametrize("first", range(len(SOURCES)))
def test_sources_are_trusted_in_order(first):
    found = metadata("".join(reversed(SOURCES[first:])))
    assert found["authors"] == [["Ann Aa", "Ann Bb", "Ann Cc", "Ann Dd", "Ann Ee", "Ff, Ann", "Ann Gg"][first]]
    assert found["published"].endswith(f"-01-0{first + 1}")


@pytest.mark.parametrize(
    ("byline", "authors", "published"),
    [
        ("<p>By Ann Lee and Bo van Ek | May 1, 2024", ["Ann Lee", "Bo van Ek"], "2024-05-01"),
        ("<p>Posted on <time datetime=2024-05-01>Monday</time> by <a href=/a>ann</a> in Grain", ["ann"], "2024-05-01"),
        ("<p>Von Ann Lee, Redakteurin<p>01.05.2024", ["Ann Lee"], "2024-05-01"),
        ("<p>Written by<p>Ann Lee, PhD<p>Reviewed by Bo Ek", ["Ann Lee, PhD"], None),
        ("<p class=byline-name>Ann Lee<p>Updated 3 June 2024<p>Published 1 May 2024", ["Ann Lee"], "2024-05-01"),
        ("<p>Ann Lee<p>1 May 2024", ["Ann Lee"], "2024-05-01"),
        ("<p>Photo by Bo Ek<p>01/05/2024", [], None),
        ("<p>By the way, it rained.", [], None),
        ("<div class=comment><p>By Bo Ek, 3 June 2024</div>", [], None),
    ],
)
def test_the_byline_is_read(byline, authors, published):
    found = metadata(f"<h1>Rye</h1>{byline}{PROSE}")
    assert (found["authors"], found["published"]) == (authors, published)


@pytest.mark.parametrize("declared", ["Mill News", "admin", "alee7", "https://social.example/ann"])
def test_a_person_in_the_byline_beats_a_site_or_an_account(declared):
    html = metas({"author": declared, "og:site_name": "Mill News"}) + "<h1>Rye</h1><p>By Ann Lee"
    assert metadata(html)["authors"] == ["Ann Lee"]


def test_the_entries_of_a_listing_do_not_speak_for_it():
    entries = [{"@type": "BlogPosting", "author": "Ann Lee", "datePublished": f"2024-05-0{day}"} for day in range(1, 6)]
    found = metadata(script(entries))
    assert (found["authors"], found["published"]) == ([], None)


def test_the_url_may_have_the_date():
    assert metadata(PROSE, "https://mill.example/2024/05/01/rye")["published"] == "2024-05-01"


@pytest.mark.parametrize(("fallback", "wanted"), [("never", None), ("articles", "2024-05-01")])
def test_htmldate_is_asked_about_a_silent_article(fallback, wanted):
    html = "<html><head>" + metas({"og:type": "article", "timestamp": "2024-05-01"}) + "</head><body>" + PROSE
    assert metadata(html, fallback=fallback)["published"] == wanted


def test_the_fallback_does_not_guess_either():
    html = f"<html><body><h1>Rye</h1><p class=date>01/05/2024{PROSE}"
    assert metadata(html, fallback="always")["published"] is None


@pytest.mark.parametrize(
    "value", [None, 7, True, [], [[]], {}, {"name": {"name": []}}, {"@id": []}, [None, {"url": 3}]]
)
def test_broken_markup_gives_empty_fields(value):
    names = ["author", "datePublished", "image", "mainEntity", "@id"]
    found = metadata(
        script({"@type": ["Article", value]} | dict.fromkeys(names, value)) + "<link rel=canonical href=//[>"
    )
    assert (found["authors"], found["published"], found["images"], found["canonical"]) == ([], None, [], None)


@pytest.mark.parametrize(
    "html",
    [
        script({"@type": "Article", "author": {"@type": "Person", "givenName": "Ann", "familyName": "Lee"}}),
        metas({"og:type": "profile", "profile:first_name": "Ann", "profile:last_name": "Lee"}),
    ],
)
def test_a_name_in_two_parts(html):
    assert metadata(html + PROSE)["authors"] == ["Ann Lee"]


def test_reading_view_names_the_publisher_in_an_attribute():
    assert metadata(f"<div source_organization='Mill News'>{PROSE}</div>")["publisher"] == "Mill News"
