import pytest

from crawler.core.content.key_facts import restore_key_facts
from crawler.core.dom.document import Document

CARD = '<li><a href="/oats"><img src="oats.jpg"></a><h3><a href="/oats">Oats</a></h3><p class="price">£2.10</p></li>'
EVENT = '<div class="event-date"><p>26 July, 9:00</p></div><p>Come and see.</p><p class="venue-name">The old mill</p>'


def restored(html, kind, kept=()):
    document = Document(html)
    reasons = ["content" if block.text in kept else "template" for block in document.blocks]
    headline = next(block.index for block in document.blocks if block.tag == "h1")
    restore_key_facts(document, reasons, kind, headline)
    return [block.text for block, reason in zip(document.blocks, reasons, strict=True) if reason == "content"]


@pytest.mark.parametrize(
    ("html", "wanted"),
    [
        ('<div class="price-box"><span>£4.20</span></div><p class="price">£39 a sack</p>', ["£4.20"]),
        ('<p class="productAvailability"><label>Stock:</label> 3 left</p>', ["Stock: 3 left"]),
        ('<p itemprop="price">4,20</p><p class="out-of-stock">Sold out</p>', ["4,20", "Sold out"]),
        (f"<ul>{CARD}</ul>", []),
        ('<div><button class="in-stock">Add to basket</button></div><p class="price">Price</p>', []),
        ('<p class="stockists">Find a shop</p><p class="price" hidden>£0.00</p>', []),
    ],
)
def test_a_product_keeps_its_own_price_and_stock(html, wanted):
    assert restored(f"<h1>Rye flour</h1>{html}", "product") == wanted
    assert restored(f"<h1>Rye flour</h1>{html}", "article") == []


def test_no_second_price_comes_back():
    html = '<h1>Rye flour</h1><p class="old price">£5.00</p><p class="price">£4.20</p>'
    assert restored(html, "product", kept=["£4.20"]) == ["£4.20"]


def test_an_event_keeps_its_date_and_place_and_an_article_does_not():
    assert restored(f'<div class="event"><h1>Open day</h1>{EVENT}</div>', "article") == [
        "26 July, 9:00",
        "The old mill",
    ]
    assert restored(f'<div class="post tag-events"><h1>Open day</h1>{EVENT}</div>', "article") == []
