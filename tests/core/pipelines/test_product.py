import json

import pytest

from tests.mining import mine

NAME = "<h1>Enamel Mug</h1>"
BUY = "<button>Add to basket</button>"


def product(html):
    return mine(html)["metadata"]["product"]


def json_ld(*items):
    return f'<script type="application/ld+json">{json.dumps(items)}</script>'


def item(name="Enamel Mug", price=12.5, **more):
    offer = {"price": price, "priceCurrency": "GBP", "availability": "https://schema.org/InStock"}
    return {"@type": "Product", "name": name, "offers": offer, **more}


MUG = {
    "name": "Enamel Mug",
    "price": "12.50",
    "currency": "GBP",
    "sku": "EM-12",
    "brand": "Tern",
    "availability": "InStock",
}


@pytest.mark.parametrize(
    "html",
    [
        json_ld(item(sku="EM-12", brand={"@type": "Brand", "name": "Tern"})) + NAME,
        """<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Enamel Mug</h1>
        <meta itemprop="sku" content="EM-12"><b itemprop="brand">Tern</b>
        <p itemprop="offers" itemscope><b itemprop="price">£12,50</b>
        <link itemprop="availability" href="InStock"></p></div>""",
        """<meta property="og:type" content="product"><meta property="product:price:amount" content="12.5">
        <meta property="product:price:currency" content="gbp"><meta property="product:retailer_item_id" content="EM-12">
        <meta property="product:brand" content="Tern"><meta property="product:availability" content="in stock">"""
        + NAME,
        f"""<p>Free delivery over £40</p>{NAME}<p class="price"><del>£15.00</del> £12.50</p>{BUY}
        <dl><dt>Brand</dt><dd>Tern</dd><dt>Product code:</dt><dd>EM-12</dd></dl>
        <div class="related"><a href="/jug">Jug <span class="price">£20.00</span></a></div>""",
    ],
    ids=["json-ld", "microdata", "opengraph", "visible"],
)
def test_each_source_alone(html):
    assert product(html) == MUG


def test_the_product_named_in_the_headline_beats_recommendations():
    assert product(json_ld(item("Glass Jug", 20), item(), item("Tea Towel", 6)) + NAME)["price"] == "12.50"


def test_a_sale_beats_stale_markup():
    assert product(json_ld(item(price=15)) + NAME + '<p class="price"><s>£15.00</s> £12.50</p>')["price"] == "12.50"


@pytest.mark.parametrize(
    "shown",
    [
        f"<p class=price><span>£15.00</span> <span>£12.50</span></p>{BUY}",
        f"{json_ld(item(price=15))}<p class=price>£15.00 -17%</p><p class=price>£12.50</p>",
        f"<p class=price>£12.50</p><p class=price>Ex Tax: £10.42</p>{BUY}",
        "<p class=price>£12.50</p>",
        f"<p class=price-old>£12.50</p>{BUY}",
        f"<p class=price>£12.50</p>{BUY * 5}{json_ld(item('Glass Jug', 20), item('Tea Towel', 6))}",
    ],
    ids=[
        "struck by a style sheet",
        "badge",
        "without tax",
        "no button",
        "old with no new",
        "only recommendations are declared",
    ],
)
def test_the_price_that_a_customer_would_pay(shown):
    assert product(NAME + shown)["price"] == "12.50"


def test_a_voucher_is_no_product_code():
    assert product(json_ld(item()) + NAME + "<p>Use code SPRING26 today</p>")["sku"] is None


def test_the_shown_code_beats_a_database_key():
    assert product(json_ld(item(sku="99001")) + NAME + "<p>Item no. EM-12</p>")["sku"] == "EM-12"


def test_zero_is_no_price():
    assert product(json_ld(item(price="0.00")) + NAME)["price"] is None


def test_sold_out():
    assert product(f'{NAME}<p class="price">£12.50</p><p>Sold out</p><p>SKU: EM-12</p>')["availability"] == "OutOfStock"


@pytest.mark.parametrize(
    "html",
    [
        "<h1>The price of tea</h1><p>A pot now costs £3.20 in most of the town's cafés.</p>",
        json_ld(item(), item("Glass Jug", 20)) + "<h1>Kitchen</h1>",
        "<h1>Kitchen</h1>" + "".join(f'<div><h3>Mug {n}</h3><p class="price">£{n}</p>{BUY}</div>' for n in (4, 5, 6)),
        json_ld({"@type": "Review", "itemReviewed": {"@type": "Product", "name": "Enamel Mug"}}) + NAME,
    ],
    ids=["article", "declared listing", "plain listing", "review"],
)
def test_other_pages_have_no_product(html):
    assert product(html) is None
