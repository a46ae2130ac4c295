"""Decides whether a page is about one product, and weighs its markup against what it shows."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import TypedDict

from crawler.core.declared.meta_tags import meta_tags
from crawler.core.dom.document import Document
from crawler.core.dom.visible_text import VisibleText, visible_text
from crawler.core.lexicon import terms
from crawler.core.structure.entities.entity import Entity
from crawler.core.structure.entities.prices import currency_code, find_prices
from crawler.core.structure.products.area import Area
from crawler.core.structure.products.declared import DeclaredProduct, Variant, declared_product, is_alike
from crawler.core.structure.products.details import description, picture
from crawler.core.structure.products.placed import NOT_PLACED, Placed
from crawler.core.structure.products.shown import Price, ShownProduct, is_other_price, labelled, names_price
from crawler.core.structure.products.specifications import Specification, specifications
from crawler.core.structure.products.variants import variants
from crawler.core.values.locale import Locale, locale_of

# With no markup, a page is a product's only if it shows a price that is at least this plain.
_PLAIN_PRICE = 1.0
# A price that is classed as one and stands alone by the headline scores this, and needs no button to be believed.
_HEADLINE_PRICE = 3.0
# It must be this far ahead of the page's other prices.
_LEAD = 0.7
# A longer "code" is the product's name, put in the wrong place.
_LONGEST_CODE = 40
# A price that is beyond doubt is so near to the headline.
_REACH = 2000

_URL_NUMBER = re.compile(r"(?<![0-9])[0-9]{5,14}(?![0-9])")


class Product(TypedDict):
    name: str | None
    price: str | None
    currency: str | None
    old_price: str | None
    sku: str | None
    brand: str | None
    availability: str | None
    image: str | None
    description: str | None
    specifications: dict[str, str]
    variants: list[Variant]


def read_product(
    area: Area,
    title: str,
    locale: Locale,
    page_type: str = "",
    placed: Placed = NOT_PLACED,
    pictures: Sequence[frozenset[int]] = (),
) -> Product | None:
    """``pictures`` are those of the page's siblings."""
    visible = area.visible
    declared, display = declared_product(visible.document, title), ShownProduct(visible, area.headline, area.text)
    shown, said = display.prices(area.prices), _said_type(area.document)
    if not declared.single:
        if said == "collection":
            return None
        # Markup with no product around it may stand in a card.
        others = _amounts(area.other_prices) - _amounts(area.prices)
        declared.prices = [amount for amount in declared.prices if Decimal(amount) not in others]
    if placed.price and not declared.prices:
        shown = [Price(placed.price, None, _HEADLINE_PRICE, False), *shown]
    is_sold = page_type == "product" and bool(shown and shown[0].score >= 0)
    is_known = declared.single or is_sold or said == "product" or bool(placed.price or placed.sku)
    if not (is_known or _stands_out(shown) or (not declared.several and _is_for_sale(declared, display, shown))):
        return None
    specified = specifications(area)
    if not (price := _price(declared, shown)) and (shown := _specified_prices(specified, locale)):
        price = shown[0].amount
    signs = [
        *declared.currencies,
        *[p.currency for p in shown if p.currency and price and Decimal(p.amount) == Decimal(price)],
    ]
    higher = (amount for amount in declared.old_prices if price and Decimal(amount) > Decimal(price))
    old_price = price and (display.former_price(area.prices, price) or next(higher, None))
    sku = _sku(declared, display, visible, area.url, placed.sku)
    brand = next(iter(declared.brands), None) or display.brand()
    facts = {*filter(None, (sku, brand, title)), *(f"{one.name}:" for one in specified)}
    facts |= {*terms("products", "in_stock"), *terms("products", "out_of_stock")}
    described = description(area, {index for one in specified for index in one.blocks}, [f.lower() for f in facts])
    pairs: dict[str, tuple[str, str]] = {}
    for name, value in [*(one[:2] for one in specified), *declared.properties]:
        pairs.setdefault(name.casefold(), (name, value))
    for variant in (choices := variants(area, declared.variants, price, locale)):
        variant["price"] = _with_cents(variant["price"])
    return {
        "name": _name(area, declared, title),
        "price": _with_cents(price),
        "currency": next(filter(None, (currency_code(sign, locale) for sign in signs)), None),
        "old_price": _with_cents(old_price),
        "sku": sku,
        "brand": brand,
        "availability": next(iter(declared.availability), None) or display.availability(),
        "image": picture(area, declared.images, meta_tags(area.document).all("og:image"), pictures),
        "description": described or next(iter(declared.descriptions), None),
        "specifications": dict(pairs.values()),
        "variants": choices,
    }


def may_sell(document: Document, url: str | None) -> bool:
    """Tell quickly whether a page declares a product, or shows any price or code."""
    text = visible_text(document).text
    if _said_type(document) == "product" or declared_product(document, document.title).single:
        return True
    return any(labelled(text, "sku_labels")) or any(find_prices(text, locale_of(document, url)))


def sure_fields(visible: VisibleText, title: str, headline: int, locale: Locale) -> Placed:
    """Give the price and the code that a page declares, or shows beyond doubt."""
    declared, display = declared_product(visible.document, title), ShownProduct(visible, headline)
    shown = display.prices(find_prices(visible.text[: headline + _REACH], locale, visible.borders))
    if not declared.single and not _stands_out(shown):
        return NOT_PLACED
    price = _price(declared, shown) if declared.prices or _stands_out(shown) else None
    return Placed(price, next(iter(declared.skus), None) or display.code("sku_labels"))


def _said_type(document: Document) -> str | None:
    classes = {token for body in document.find("body") for token in body.classes.split()}
    if classes & terms("products", "list_pages"):
        return "collection"
    return "product" if classes & terms("products", "product_pages") else None


def _name(area: Area, declared: DeclaredProduct, title: str) -> str | None:
    """The headline tells sizes apart that share a declared name, and has no words that are only for search engines."""
    name, block = next(iter(declared.names), None), area.headline_block
    heading = block and next((box for box in (block.element, *block.element.ancestors()) if box.tag == "h1"), None)
    is_shown = area.has_headline and block is not None and area.document.text_of(heading or block.element) == title
    return title or None if not name or (is_shown and is_alike(name, title)) else name


def _amounts(prices: Sequence[Entity]) -> set[Decimal]:
    return {Decimal(price.value["amount"] or 0) for price in prices if isinstance(price.value, dict)}


def _specified_prices(specified: Sequence[Specification], locale: Locale) -> list[Price]:
    """A catalogue that sells nothing may give a price among the specifications."""
    rows = (one for one in specified if names_price(one.name) and not is_other_price(one.name))
    found = (price.value for one in rows for price in find_prices(one.value, locale))
    return [Price(v["amount"], v["currency"], 0, False) for v in found if isinstance(v, dict) and v["amount"]]


def _stands_out(shown: list[Price]) -> bool:
    """Tell whether one price is right by the headline, and no other is its like, as on a list of offers."""
    if not shown or shown[0].score < _HEADLINE_PRICE:
        return False
    rivals = {price.amount for price in shown if price.score > shown[0].score - _LEAD}
    return len(rivals) == 1


def _is_for_sale(declared: DeclaredProduct, display: ShownProduct, shown: list[Price]) -> bool:
    if not declared.prices and not (shown and shown[0].score >= _PLAIN_PRICE):
        return display.stated_stock() == "OutOfStock" and display.code("sku_labels") is not None
    return display.has_buy_button() or display.code("sku_labels") is not None


def _price(declared: DeclaredProduct, shown: list[Price]) -> str | None:
    """Of several declared prices, the one that is shown best is the one that applies."""
    amounts = {Decimal(amount) for amount in declared.prices}
    likely = [price.amount for price in shown if price.score >= 0 and not price.struck]
    confirmed = (amount for amount in likely if Decimal(amount) in amounts)
    # Markup is often left at the price before a sale.
    former = {
        Decimal(price.amount)
        for price in shown
        if price.struck and likely and Decimal(likely[0]) < Decimal(price.amount)
    }
    current = [amount for amount in declared.prices if Decimal(amount) not in former]
    return next(confirmed, None) or next(iter([*current, *likely]), None)


def _with_cents(amount: str | None) -> str | None:
    if not amount:
        return None
    whole, _, cents = amount.partition(".")
    return f"{whole}.{cents.rstrip('0'):0<2}"


def _sku(
    declared: DeclaredProduct, display: ShownProduct, visible: VisibleText, url: str | None, placed: str | None
) -> str | None:
    """The code that customers see comes before one that only the markup has, which is often a database's key."""
    skus, codes = ([code for code in found if len(code) <= _LONGEST_CODE] for found in (declared.skus, declared.codes))
    label = display.code("sku_labels")
    return (
        next((sku for sku in skus[:1] if " " not in sku and sku in visible.text), None)
        or next((sku for sku in skus[:1] if label and label in sku.split()), label)
        or next(iter(skus), None)
        or placed
        or _by_class(visible.document)
        or next((code for code in codes if " " not in code), None)
        or display.code("other_labels")
        or _in_url_and_form(visible.document, url)
    )


def _by_class(document: Document) -> str | None:
    texts = (document.text_of(element) for element in document.select(".sku, .product-sku, .product-code")[:1])
    return next((text for text in texts if re.fullmatch(r"[\w.-]{3,40}", text)), None)


def _in_url_and_form(document: Document, url: str | None) -> str | None:
    """A number in the address is the product's if it is also the value of an attribute, as in the cart's form."""
    numbers = _URL_NUMBER.findall((url or "").partition("?")[0])
    return next((number for number in numbers[:-3:-1] if f'="{number}"' in document.source), None)
