"""Decides whether a page is about one product, and weighs its markup against what it shows."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import TypedDict

from crawler.core.dom.document import Document
from crawler.core.dom.visible_text import VisibleText
from crawler.core.structure.entities.entity import Entity
from crawler.core.structure.entities.prices import currency_code, find_prices
from crawler.core.structure.products.declared import DeclaredProduct, declared_product
from crawler.core.structure.products.placed import NOT_PLACED, Placed
from crawler.core.structure.products.shown import Price, ShownProduct
from crawler.core.values.locale import Locale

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
    sku: str | None
    brand: str | None
    availability: str | None


def read_product(
    visible: VisibleText,
    url: str | None,
    title: str,
    headline: int,
    entities: Sequence[Entity],
    locale: Locale,
    page_type: str = "",
    placed: Placed = NOT_PLACED,
) -> Product | None:
    """``headline`` is where the title is in the visible text."""
    declared, display = declared_product(visible.document, title), ShownProduct(visible, headline)
    shown = display.prices(entities)
    if placed.price and not declared.prices:
        shown = [Price(placed.price, None, _HEADLINE_PRICE, False), *shown]
    is_sold = page_type == "product" and bool(shown and shown[0].score >= 0)
    is_known = declared.single or is_sold or bool(placed.price or placed.sku)
    if not (is_known or _stands_out(shown) or (not declared.several and _is_for_sale(declared, display, shown))):
        return None
    price = _price(declared, shown)
    signs = [
        *declared.currencies,
        *[p.currency for p in shown if p.currency and price and Decimal(p.amount) == Decimal(price)],
    ]
    return {
        "name": next(iter(declared.names), title or None),
        "price": price and _with_cents(price),
        "currency": next(filter(None, (currency_code(sign, locale) for sign in signs)), None),
        "sku": _sku(declared, display, visible, url, placed.sku),
        "brand": next(iter(declared.brands), None) or display.brand(),
        "availability": next(iter(declared.availability), None) or display.availability(),
    }


def sure_fields(visible: VisibleText, title: str, headline: int, locale: Locale) -> Placed:
    """Give the price and the code that a page declares, or shows beyond doubt."""
    declared, display = declared_product(visible.document, title), ShownProduct(visible, headline)
    shown = display.prices(find_prices(visible.text[: headline + _REACH], locale, visible.borders))
    if not declared.single and not _stands_out(shown):
        return NOT_PLACED
    price = _price(declared, shown) if declared.prices or _stands_out(shown) else None
    return Placed(price, next(iter(declared.skus), None) or display.code("sku_labels"))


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


def _with_cents(amount: str) -> str:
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
