"""An archive with a shop of three layouts, a thread, a document, a rendered page, and text that is hard to find."""

import json

from crawler.store.warc.origin import MADE_PREFIX, MADE_TYPE, ORIGIN_FIELD
from crawler.tools.report.summary import name_of
from tests import documents, warcs
from tests.shop import shop, story
from tests.web import page, prose

SHOP, CLUB = "https://shop.example", "https://club.example"
ITEMS = 8
LONG_TITLE = "The minutes of a meeting at which " + "the committee talked at very great length and " * 3 + "adjourned"
ODD = (
    "Zoë’s “crème brûlée” is sold in the Straße, by l’Œuvre of Łódź. 東京都の天気は晴れです。 ΟΔΟΣ किताब 𠮷田 Ｗｉｄｅ"
)
PRODUCT = {"@type": "Product", "name": "Sack number 0", "offers": {"@type": "Offer", "price": "3.50"}}
ARTICLE = {"@type": "Article", "author": {"@type": "Person", "name": "Ada Quill"}}


def inspector_of(out, url):
    return out / "report" / "pages" / f"{name_of(url)}.html"


def _declaring(item):
    return f'<script type="application/ld+json">{json.dumps(item, indent=1)}</script>'


def _thread():
    posts = (
        f'<div class="post" id="p{n}"><p class="author"><a href="/user/{name}" class="username">{name}</a> '
        f'<time datetime="2024-05-0{n}">{n} May 2024</time></p><div class="content"><p>{prose(name)}</p></div></div>'
        for n, name in enumerate(["ann", "bob", "cyd", "dee"], 1)
    )
    return f'<title>Damp flour - Forum</title><body class="viewtopic"><h1>Damp flour</h1>{"".join(posts)}'


def _rendered(url):
    pointer = {"file": "town.warc", "offset": 0, "length": 0, "record_id": None, "content_type": "text/html"}
    origin = pointer | {"made_by": "Chromium 140", "status": 200, "headers": [], "warnings": []}
    fields = {"Content-Type": MADE_TYPE, ORIGIN_FIELD: json.dumps(origin)}
    return warcs.warc("resource", MADE_PREFIX + url, page("app").encode(), **fields)


def write_town(path):
    pages = {SHOP + path: html for path, html in shop(ITEMS).items()}
    pages[f"{SHOP}/item/0"] += _declaring(PRODUCT) + "\t" * 40 + "<!-- Indented -->"
    head = _declaring(ARTICLE) + '<meta name="robots" content="noai"><meta name="date" content="2024-03-09">'
    pages[f"{CLUB}/odd"] = page("odd", text=f"{prose('odd')} {ODD}", head=head)
    pages[f"{CLUB}/{'minutes' * 20}"] = story(LONG_TITLE)
    pages[f"{CLUB}/viewtopic.php?t=1"] = _thread()
    pdf = warcs.http(documents.report(1), media="application/pdf")
    others = [warcs.warc("response", f"{CLUB}/report.pdf", pdf), _rendered(f"{CLUB}/app")]
    warcs.write(path, [*(warcs.response(url, html) for url, html in pages.items()), *others])
