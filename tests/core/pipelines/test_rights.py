import pytest
from scrapy.http import HtmlResponse

import crawler
from crawler.core.metadata.rights import Statement, header_statements, rights_of

CC = "https://creativecommons.org/licenses/by/4.0/"


def uses(rights):
    return rights["ai_train"], rights["ai_input"], rights["search"]


@pytest.mark.parametrize(
    ("html", "wanted"),
    [
        ("<p>We write about noai and tdm-reservation.", (None, None, None)),
        ('<meta name="ROBOTS" content="index,NoAI, noimageai">', (False, None, None)),
        ('<meta name="robots" content="noimageai"><meta name="otherbot" content="noai">', (None, None, None)),
        ('<meta name="tdm-reservation" content=" 1">', (False, False, None)),
        ('<meta name="tdm-reservation" content="0">', (True, True, None)),
        ('<meta name="tdm-reservation" content="2">', (None, None, None)),
        ('<meta name="tdm-reservation" content="0"><meta name="robots" content="noai">', (False, True, None)),
    ],
)
def test_what_a_page_says(html, wanted):
    assert uses(crawler.distill(html)["rights"]) == wanted


@pytest.mark.parametrize(
    ("name", "value", "wanted"),
    [
        ("X-Robots-Tag", "max-snippet: 9, noai", (False, None, None)),
        ("X-Robots-Tag", "otherbot: noindex, noai", (None, None, None)),
        ("TDM-Reservation", "1, 1", (False, False, None)),
        ("Content-Signal", "Search = YES,ai-train=no, ai-input=maybe", (False, None, True)),
    ],
)
def test_what_a_header_says(name, value, wanted):
    assert uses(crawler.distill(HtmlResponse("https://example.org/", headers={name: value}))["rights"]) == wanted


def test_a_tag_supersedes_a_header_and_that_the_file():
    said = [
        Statement(where, "tdm-reservation", n) for where, n in [("tdmrep.json", "1"), ("header", "0"), ("html", "1")]
    ]
    assert [rights_of(said[:count])["ai_train"] for count in (1, 2, 3)] == [False, True, False]


@pytest.mark.parametrize(
    ("html", "wanted"),
    [
        ('<link rel="license" href="/terms"><a rel="license" href="/other">', "https://example.org/terms"),
        (f'<script type="application/ld+json">{{"@type": "Article", "license": {{"url": "{CC}"}}}}</script>', CC),
        ('<meta name="DCTERMS.license" content="CC BY 4.0">', "CC BY 4.0"),
        (f'<footer><a rel="noopener license" href="{CC}">CC</a></footer>', CC),
        (f'<figure><figcaption><a rel="license" href="{CC}">CC</a></figure><a href="{CC}">On licences</a>', None),
    ],
)
def test_the_licence(html, wanted):
    assert crawler.distill(html, "https://example.org/a")["rights"]["licence"] == wanted


def test_a_licence_in_a_link_header():
    headers = [("Link", f'</a.css>; rel=preload, <{CC}>; title="CC"; rel="license"')]
    assert rights_of(header_statements(headers, "https://example.org/"))["licence"] == CC
