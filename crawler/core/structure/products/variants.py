"""Reads a product's sizes and colours from what its page's scripts are given, or else from its form."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any

from crawler.core.declared.schema import as_text
from crawler.core.dom.nodes import Element
from crawler.core.structure.entities.prices import find_prices, read_machine_amount
from crawler.core.structure.products.area import Area
from crawler.core.structure.products.declared import MAX_VARIANTS, Variant
from crawler.core.values.locale import Locale

_LIST = re.compile(r'"variants"\s*:\s*(?=\[)')
# A page may carry the data of each product that it recommends.
_MAX_LISTS = 50
_NO_CHOICE = re.compile(r"qty|quantity|rating|sort|order|currency|country|language|search|shipping", re.I)
_CHOICE = re.compile("size|colou?r|variant|variation|option|attribute|cart|basket", re.I)
_NO_VALUE = ("", "0", "-1")


def variants(area: Area, declared: list[Variant], price: str | None, locale: Locale) -> list[Variant]:
    """Of several sources, the one that says most is taken. A product with one variant has none."""
    sources = [declared, list(_in_attribute(area)), list(_in_script(area)), list(_in_form(area, price, locale))]
    found = [source for source in map(_distinct, sources) if len(source) > 1]
    return max(found, key=lambda ones: (all(o["price"] for o in ones), all(o["name"] for o in ones)), default=[])


def _distinct(listed: list[Variant]) -> list[Variant]:
    """A page may have its form twice, for two sizes of screen."""
    found: dict[object, Variant] = {}
    for one in listed[:MAX_VARIANTS]:
        found.setdefault((one["name"], one["sku"]), one)
    return list(found.values())


def _in_attribute(area: Area) -> Iterator[Variant]:
    """WooCommerce names each choice by the value of its option."""
    for form in [form for form in area.document.select("[data-product_variations]") if area.is_own(form)][:1]:
        labels = {option.get("value"): _text(option) for option in area.document.descendants(form, "option")}
        for entry in _entries(form.get("data-product_variations"), 0):
            chosen = entry.get("attributes")
            values = map(str, filter(None, chosen.values())) if isinstance(chosen, dict) else ()
            name = " / ".join(labels.get(value, value) for value in values)
            yield _variant(name, entry, as_text(entry.get("display_price")), entry.get("is_in_stock"))


def _in_script(area: Area) -> Iterator[Variant]:
    """Shopify lists them with the ids that the cart's form sends, and with their prices in cents."""
    document = area.document
    fields = [field for field in document.select("[name=id]") if area.is_own(field) and area.box.contains(field)]
    ids = {one.get("value") for field in fields[:1] for one in (field, *document.descendants(field, "option"))}
    starts = islice(_LIST.finditer(document.source), _MAX_LISTS) if ids else ()
    lists = (_entries(document.source, start.end()) for start in starts)
    own = [entries for entries in lists if any(str(entry.get("id")) in ids for entry in entries)]
    for entry in max(own, key=lambda entries: len(entries[0]), default=[]):
        amount = Decimal(cents).scaleb(-2) if type(cents := entry.get("price")) is int else cents
        name = as_text(entry.get("public_title") or entry.get("title"))
        yield _variant(name, entry, str(amount) if isinstance(amount, Decimal | str) else None, entry.get("available"))


def _in_form(area: Area, price: str | None, locale: Locale) -> Iterator[Variant]:
    """An option shows its price, or what it adds to the product's. Where one adds something, the rest add nothing."""
    for field, choice in _choices(area):
        texts = [(text, next(find_prices(text, locale), None)) for text in choice]
        if not any(found for _, found in texts) and not _is_choice(field):
            continue
        adds = any(found and "+" in text[: found.start][-3:] for text, found in texts)
        for text, found in texts:
            amount = found.value["amount"] if found and isinstance(found.value, dict) else None
            if adds:
                sign = -1 if found and text[: found.start].endswith(("-", "−")) else 1
                amount = price and str(Decimal(price) + sign * Decimal(amount or 0))
            name = f"{text[: found.start].rstrip(' -–—−+:(/')} {text[found.end :].lstrip(' )')}" if found else text
            yield _variant(name.strip(), {}, amount, None)


def _choices(area: Area) -> Iterator[tuple[Element, list[str]]]:
    """Yield the options of each list and each set of radio buttons that stands by the product."""
    document, buttons = area.document, dict[str, tuple[Element, list[str]]]()
    labels = {label.get("for"): label for label in document.descendants(area.box, "label")}
    for field in document.select("select, input[type=radio]", area.box):
        is_before = area.headline_block is not None and field.first_block < area.headline_block.index
        if is_before or not area.is_own(field) or _NO_CHOICE.search(f"{field.get('name')} {field.get('id')}"):
            continue
        if field.tag == "select":
            options = document.descendants(field, "option")
            yield field, [text for one in options if one.attr("value") not in _NO_VALUE and (text := _text(one))]
        elif label := labels.get(field.get("id") or "\0") or next(
            (a for a in field.ancestors() if a.tag == "label"), None
        ):
            buttons.setdefault(field.get("name"), (field, []))[1].append(_text(label) or field.get("value"))
    yield from buttons.values()


def _is_choice(field: Element) -> bool:
    named = (field, *(form for form in field.ancestors() if form.tag == "form"))
    return any(_CHOICE.search(one.get(name)) for one in named for name in ("name", "id", "class", "action"))


def _entries(text: str, start: int) -> list[dict[str, Any]]:
    with suppress(ValueError, RecursionError):
        found = json.JSONDecoder().raw_decode(text, start)[0]
        return [entry for entry in found if isinstance(entry, dict)] if isinstance(found, list) else []
    return []


def _variant(name: str | None, entry: dict[str, Any], price: str | None, is_there: object) -> Variant:
    amount = read_machine_amount(price or "")
    return {
        "name": name or None,
        "sku": as_text(entry.get("sku")),
        "price": amount if amount and float(amount) else None,
        "availability": ("InStock" if is_there else "OutOfStock") if isinstance(is_there, bool) else None,
    }


def _text(element: Element) -> str:
    return " ".join(element.raw_text.split())
