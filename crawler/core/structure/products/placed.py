"""Finds where a page has its price and its code: for the other pages of its layout, and for the record's sources."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block
from crawler.core.layout.template.spots import Finder, Spot, literal, read_spots, spot_of
from crawler.core.metadata.sources import source_of
from crawler.core.structure.entities.prices import read_amount, read_machine_amount

# The facts of a product are within so many blocks after its headline, or before it.
_AFTER, _BEFORE = 300, 10
# A line with a price has no more words than this.
_WORDS = 8

_AMOUNT = re.compile(r"\d+(?:[.,' \u00a0]\d{3})*(?:[.,]\d+)?")
# A price may have its currency before it, but no word.
_PRICE = re.compile(rf"\W*(?:[^\W\d]{{1,3}}\W*)?({_AMOUNT.pattern})(?! ?%)")
_CODE = re.compile(r"\s*([^\W_][\w./-]{1,38}[^\W_])\s*(?:$|[|·,;])")
_DECLARING = {
    "price": ("price", "lowPrice", "product:sale_price:amount", "product:price:amount", "og:price:amount"),
    "sku": ("sku", "productID", "productGroupID", "mpn", "product:retailer_item_id", "product:sku"),
    "brand": ("brand", "manufacturer", "product:brand", "og:brand"),
    "currency": ("priceCurrency", "product:price:currency", "og:price:currency"),
    "name": ("name",),
}


class Placed(NamedTuple):
    price: str | None
    sku: str | None


NOT_PLACED = Placed(None, None)


def spots_of(document: Document, headline: int, sure: Placed) -> dict[str, Spot]:
    lines = _near(document, headline)
    found = {
        "price": sure.price and spot_of(document, _same_amount(sure.price), lines),
        "sku": sure.sku and spot_of(document, literal(sure.sku), lines[1:]),
    }
    return {field: spot for field, spot in found.items() if spot}


def read_placed(document: Document, siblings: Sequence[Mapping[str, Spot]]) -> Placed:
    def first(field: str, form: re.Pattern[str]) -> str | None:
        texts = (shown.text for shown in read_spots(document, [spots.get(field) for spots in siblings]))
        return next((match[1] for text in texts if (match := form.match(text))), None)

    amount = read_amount(first("price", _PRICE) or "")
    return Placed(amount if amount and float(amount) else None, first("sku", _CODE))


def product_sources(document: Document, headline: int, product: Mapping[str, Any]) -> dict[str, list[int]]:
    lines, sources = _near(document, headline), {}
    for field, names in _DECLARING.items():
        find = product[field] and (_same_amount if field == "price" else literal)(product[field])
        if find and (source := source_of(document, names, find, lines)):
            sources[f"product.{field}"] = source
    return sources


def _near(document: Document, headline: int) -> list[Block]:
    blocks = document.blocks[headline : headline + _AFTER] + document.blocks[max(headline - _BEFORE, 0) : headline]
    return [block for block in blocks if not block.hidden]


def _same_amount(amount: str) -> Finder:
    def find(text: str) -> tuple[int, int] | None:
        for number in _AMOUNT.finditer(text):
            readings = filter(None, (read_amount(number[0]), read_machine_amount(number[0])))
            # In a sentence, the same number is there by chance.
            if Decimal(amount) in map(Decimal, readings) and text.count(" ") <= _WORDS:
                return number.span()
        return None

    return find
