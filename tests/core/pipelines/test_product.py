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
    assert product(html).items() >= MUG.items()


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


@pytest.mark.parametrize(
    "others",
    [
        '<h2>Others liked</h2><div><a href="/jug">Glass Jug</a> <b class="price">£20.00</b> Sold out</div>',
        '<div><a href="/jug"><img src="j.jpg"></a><p><a href="/jug">Jug</a><p class=price>£20<p>SKU: GJ-1</div>',
        "<ul>" + '<li><a href="/jug">Glass Jug</a> <b itemprop="price" class="price">£20.00</b>' * 2 + "</ul>",
        json_ld(item("Glass Jug", 20)) + '<p><a href="/jug">Glass Jug</a>',
    ],
    ids=["under a heading", "with a picture", "two alike", "declared"],
)
def test_a_product_with_no_price_takes_nothing_from_another(others):
    found = product(f'<body class="single-product">{NAME}<p>Ask us for a price.</p>{others}')
    assert [found[key] for key in ("name", "price", "sku", "availability")] == ["Enamel Mug", None, None, None]


def test_a_link_to_the_brand_makes_no_card():
    html = f'{NAME}<div><h2><a href="/tern">Tern</a></h2><p class="price">£12.50</p></div>{BUY}'
    assert product(html)["price"] == "12.50"


@pytest.mark.parametrize(
    ("declared", "name"),
    [("Enamel", "Enamel Mug"), ("Enamel Mug | Shop", "Enamel Mug"), ("Cup &amp;amp; Lid", "Cup & Lid")],
)
def test_the_name_is_the_headline_unless_that_is_another_one(declared, name):
    assert product(json_ld(item(declared)) + NAME)["name"] == name


FORMER = {"price": 12.5, "priceSpecification": {"priceType": "https://schema.org/StrikethroughPrice", "price": 15}}


@pytest.mark.parametrize(
    ("shown", "old"),
    [
        ("<p class=price>£12.50 <del>£15.00</del></p>", "15.00"),
        ("<p class=price><span>£15.00</span> <span>£12.50</span></p>", "15.00"),
        ("<p>RRP: £15.00<p class=price>£12.50", "15.00"),
        (json_ld(item(offers=FORMER)), "15.00"),
        ("<p class=price>£12.50<p>Delivery £15.00", None),
        ("<p class=price><s>£12.50</s> £12.50", None),
        ("<p class=price>£12.50<h2>Also</h2><p><a href=/jug>Jug</a> <del>£15.00</del> £14.00", None),
    ],
)
def test_the_old_price(shown, old):
    found = product(f"{NAME}{shown}{BUY}")
    assert (found["price"], found["old_price"]) == ("12.50", old)


WOO = [
    {"attributes": {"attribute_size": size}, "display_price": price, "is_in_stock": True}
    for size, price in [("s", 12.5), ("l", 14)]
]
SHOPIFY = {"variants": [{"id": 7, "title": "Small", "price": 1250}, {"id": 8, "title": "Large", "price": 1400}]}
OTHER = {"variants": [{"id": n, "title": f"Jug {n}", "price": 2000, "sku": "", "available": True} for n in (1, 2)]}


@pytest.mark.parametrize(
    "html",
    [
        json_ld({"@type": "ProductGroup", "name": "Enamel Mug", "hasVariant": [item("Small"), item("Large", 14)]}),
        json_ld(item(offers=[{"name": "Small", "price": 12.5}, {"name": "Large", "price": "14"}])),
        f"<form data-product_variations='{json.dumps(WOO)}'><select><option value=s>Small<option value=l>Large",
        f"<script>a = {json.dumps(OTHER)}; b = {json.dumps(SHOPIFY)}</script><form><input name=id value=7></form>",
        '<select><option value="">Choose<option>Small - £12.50<option>Large - £14.00</select>',
        "<select name=qty><option>1<option>2</select><select><option>Small<option>Large (+£1.50)</select>",
        "<label><input type=radio name=a> Small: £12.50</label><label><input type=radio name=a> Large: £14</label>",
    ],
    ids=["group", "offers", "woocommerce", "shopify", "options", "surcharges", "radio buttons"],
)
def test_variants_have_their_prices(html):
    found = product(f"{NAME}<p class=price>£12.50</p>{BUY}{html}")["variants"]
    assert [(one["name"], one["price"]) for one in found] == [("Small", "12.50"), ("Large", "14.00")]


def test_the_picture_the_specifications_and_the_description():
    about = "It is steel under two coats of enamel, so it goes on a camp fire and survives a fall from the table."
    declared = item(additionalProperty=[{"name": "Weight", "value": 180, "unitText": "g"}])
    found = product(
        f"""{json_ld(declared)}<header><a href="/"><img src="/shop.png"></a></header><main><img src="/mug.jpg">{NAME}
        <p class=price>£12.50</p><p>SKU: EM-12</p>{BUY}<p>{about}</p><p>Note: the rim may chip.</p><h2>Details</h2>
        <table><tr><th>Holds<td>350 ml<tr><th>Colour:<td>White</table><dl><dt>Made in<dd>Poland</dl>
        <ul><li>Height: 8 cm<li>Width: 9 cm</ul></main><footer><table><tr><td>Monday<td>9 to 5</table></footer>"""
    )
    assert found["specifications"] == {
        "Holds": "350 ml",
        "Colour": "White",
        "Made in": "Poland",
        "Height": "8 cm",
        "Width": "9 cm",
        "Weight": "180 g",
    }
    assert (found["image"], found["variants"]) == ("https://example.com/mug.jpg", [])
    assert found["description"] == f"{about}\nNote: the rim may chip."
