"""Reads the product that a page declares in JSON-LD, microdata or OpenGraph."""

import re
from dataclasses import dataclass, field
from html import unescape
from typing import TypedDict

from crawler.core.declared.jsonld import json_ld
from crawler.core.declared.meta_tags import meta_tags
from crawler.core.declared.microdata import microdata
from crawler.core.declared.schema import Item, SchemaGraph, as_text
from crawler.core.dom.document import Document
from crawler.core.structure.entities.custom import key_of
from crawler.core.structure.entities.prices import read_machine_amount

# Of several products, the page's own has this much of its name in common with the headline.
_SAME_NAME = 0.7
# More offers than this are sizes and colours, whose prices repeat.
_MAX_OFFERS = 50
MAX_VARIANTS = 500

_TYPES = ("product", "productgroup", "productmodel", "individualproduct", "vehicle", "car")
_RELATED = ("isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor", "isConsumableFor")
_PROPERTIES = ("color", "size", "material", "pattern", "weight", "width", "height", "depth")
# All of schema.org's, and then what OpenGraph and shop feeds call them.
_AVAILABILITY = {
    name.lower(): name
    for name in (
        *("BackOrder", "Discontinued", "InStock", "InStoreOnly", "LimitedAvailability", "MadeToOrder"),
        *("OnlineOnly", "OutOfStock", "PreOrder", "PreSale", "Reserved", "SoldOut"),
    )
} | {"oos": "OutOfStock", "availablefororder": "InStock"}


class Variant(TypedDict):
    name: str | None
    sku: str | None
    price: str | None
    availability: str | None


@dataclass(slots=True)
class DeclaredProduct:
    """Each list is in the order of trust."""

    names: list[str] = field(default_factory=list)
    prices: list[str] = field(default_factory=list)
    currencies: list[str] = field(default_factory=list)
    skus: list[str] = field(default_factory=list)
    #: Codes that are not said to be the shop's own.
    codes: list[str] = field(default_factory=list)
    brands: list[str] = field(default_factory=list)
    availability: list[str] = field(default_factory=list)
    old_prices: list[str] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
    descriptions: list[str] = field(default_factory=list)
    properties: list[tuple[str, str]] = field(default_factory=list)
    variants: list[Variant] = field(default_factory=list)
    #: Whether the markup says that the page is about one product, or that it lists several.
    single: bool = False
    several: bool = False


def declared_product(document: Document, headline: str) -> DeclaredProduct:
    found = DeclaredProduct()
    for graph in (json_ld(document), microdata(document)):
        products = graph.of_type(*_TYPES)
        if item := _own_product(graph, products, headline, document):
            found.single = True
            _read_item(graph, item, found)
        found.several |= len(products) > 1
    if not found.several or found.single:
        # Many shops mark an offer, or only a price, with no product around it.
        graph = microdata(document)
        loose = [root for root in graph.roots if not root.get("@type")] + graph.of_type("offer")
        for item in loose if not found.prices and len(loose) <= 2 else ():
            _read_offer(graph, item, found)
    tags = meta_tags(document)
    found.prices += _amounts(*tags.all("product:sale_price:amount", "product:price:amount", "og:price:amount"))
    found.old_prices += _amounts(*tags.all("product:original_price:amount", "og:price:standard_amount"))
    if tags.first("product:sale_price:amount"):
        found.old_prices += _amounts(*tags.all("product:price:amount"))
    found.currencies += tags.all("product:price:currency", "og:price:currency")
    found.codes += tags.all("product:retailer_item_id", "product:sku", "product:retailer_part_no")
    found.brands += tags.all("product:brand", "og:brand")
    found.availability += _availability(*tags.all("product:availability", "og:availability"))
    if (tags.first("og:type") or "").lower() in ("product", "product.item", "og:product"):
        found.single |= bool(found.prices) or not found.several
    return found


def _own_product(graph: SchemaGraph, products: list[Item], headline: str, document: Document) -> Item | None:
    """Tell the page's product from those that it recommends, lists or reviews."""
    reviewed = {id(value) for item in graph.items for value in graph.values(item, "itemReviewed")}
    related = {id(value) for item in products for name in _RELATED for value in graph.values(item, name)}
    products = [item for item in products if (id(item) not in reviewed or "offers" in item) and id(item) not in related]
    roots = {id(root) for root in graph.roots}
    if len(names := {graph.text(item, "name") for item in products}) == 1:
        name = names.pop()
        if name and not is_alike(name, headline) and name not in document.title and _is_linked(name, document):
            return None
        return max(products, key=lambda item: "offers" in item)

    def likeness(item: Item) -> float:
        return _likeness(graph.text(item, "name") or "", headline)

    if products and likeness(best := max(products, key=likeness)) >= _SAME_NAME:
        return best
    outermost = [item for item in products if id(item) in roots]
    return outermost[0] if len(outermost) == 1 else None


def is_alike(name: str, headline: str) -> bool:
    """A headline may add a size or a kind to the name, or leave out the brand."""
    shorter, longer = sorted((set(key_of(name)), set(key_of(headline))), key=len)
    return bool(shorter) and (shorter <= longer or _likeness(name, headline) >= _SAME_NAME)


def _likeness(name: str, headline: str) -> float:
    ours, wanted = set(key_of(name)), set(key_of(headline))
    return 2 * len(ours & wanted) / (len(ours) + len(wanted) or 1)


def _is_linked(name: str, document: Document) -> bool:
    return any(link.get("href")[:1] not in "#" and document.text_of(link) == name for link in document.find("a"))


def _read_item(graph: SchemaGraph, item: Item, found: DeclaredProduct) -> None:
    variants = _items(graph, item, "hasVariant")[:_MAX_OFFERS]
    _read_details(graph, item, found)
    # Some shops escape it twice.
    found.names += map(unescape, graph.texts(item, "name"))
    found.skus += graph.texts(item, "sku")
    found.brands += graph.texts(item, "brand", "manufacturer")
    offers = [offer for holder in (item, *variants) for offer in graph.values(holder, "offers")]
    for offer in [*offers[:_MAX_OFFERS], item]:
        if isinstance(offer, dict):
            for inner in [offer, *graph.values(offer, "offers")[: _MAX_OFFERS * (offer is not item)]]:
                if isinstance(inner, dict):
                    _read_offer(graph, inner, found)
    found.skus += (sku for variant in variants for sku in graph.texts(variant, "sku"))
    found.codes += (code.removeprefix("sku:") for code in graph.texts(item, "productID", "productGroupID", "mpn"))


def _read_details(graph: SchemaGraph, item: Item, found: DeclaredProduct) -> None:
    variants = _items(graph, item, "hasVariant")[:MAX_VARIANTS]
    for image in (image for holder in (item, *variants[:1]) for image in graph.values(holder, "image")):
        addresses = (
            [*graph.values(image, "contentUrl"), *graph.values(image, "url")] if isinstance(image, dict) else [image]
        )
        found.images += (address for address in addresses if isinstance(address, str))
    found.descriptions += graph.texts(item, "description")
    named = [(graph.text(value, "name"), value) for value in _items(graph, item, "additionalProperty")]
    named += [(name.title(), value) for name in _PROPERTIES for value in graph.values(item, name)]
    found.properties += ((name, text) for name, value in named if name and (text := _quantity(graph, value)))
    offers = [inner for offer in _items(graph, item, "offers") for inner in _items(graph, offer, "offers") or [offer]]
    listed = [_variant(graph, one) for one in variants or offers[:MAX_VARIANTS]]
    # Offers with no name or code of their own are those of several sellers, or in several currencies.
    if not found.variants and len({(one["name"], one["sku"]) for one in listed}) > 1:
        found.variants = listed


def _variant(graph: SchemaGraph, item: Item) -> Variant:
    own = DeclaredProduct()
    for holder in item, *_items(graph, item, "offers"):
        _read_offer(graph, holder, own)
    name = graph.text(item, "name", "itemOffered") or " / ".join(graph.texts(item, *_PROPERTIES[:4]))
    sku, price, availability = (next(iter(values), None) for values in (own.skus, own.prices, own.availability))
    return {"name": name or None, "sku": sku, "price": price, "availability": availability}


def _quantity(graph: SchemaGraph, value: object) -> str | None:
    if isinstance(value, dict) and "value" in value:
        amount = ", ".join(graph.texts(value, "value"))
        return amount and " ".join(filter(None, (amount, graph.text(value, "unitText", "unitCode"))))
    return None if isinstance(value, dict) and "@value" not in value else as_text(value)


def _items(graph: SchemaGraph, item: Item, name: str) -> list[Item]:
    return [value for value in graph.values(item, name) if isinstance(value, dict)]


def _read_offer(graph: SchemaGraph, offer: Item, found: DeclaredProduct) -> None:
    specified = _items(graph, offer, "priceSpecification")
    for former in specified:
        if (graph.text(former, "priceType") or "").endswith(("StrikethroughPrice", "ListPrice")):
            found.old_prices += _amounts(*graph.texts(former, "price"))
    for holder in [offer, *[value for value in specified if "priceType" not in value]]:
        found.prices += _amounts(*graph.texts(holder, "price", "lowPrice"))
        found.currencies += graph.texts(holder, "priceCurrency")
    found.skus += graph.texts(offer, "sku")
    found.availability += _availability(*graph.texts(offer, "availability"))


def _amounts(*texts: str) -> list[str]:
    """A price of zero is how shops write that they have none."""
    return [amount for text in texts if (amount := read_machine_amount(text)) and float(amount)]


def _availability(*texts: str) -> list[str]:
    keys = (re.sub(r"[\W_]", "", text.rstrip("/").rpartition("/")[2].rpartition(":")[2]).lower() for text in texts)
    return [_AVAILABILITY[key] for key in keys if key in _AVAILABILITY]
