"""Reads the product that a page declares in JSON-LD, microdata or OpenGraph."""

import re
from dataclasses import dataclass, field

from crawler.core.declared.jsonld import json_ld
from crawler.core.declared.meta_tags import meta_tags
from crawler.core.declared.microdata import microdata
from crawler.core.declared.schema import Item, SchemaGraph
from crawler.core.dom.document import Document
from crawler.core.structure.entities.custom import key_of
from crawler.core.structure.entities.prices import read_machine_amount

# Of several products, the page's own has this much of its name in common with the headline.
_SAME_NAME = 0.7
# More offers than this are sizes and colours, whose prices repeat.
_MAX_OFFERS = 50

_TYPES = ("product", "productgroup", "productmodel", "individualproduct", "vehicle", "car")
# All of schema.org's, and then what OpenGraph and shop feeds call them.
_AVAILABILITY = {
    name.lower(): name
    for name in (
        *("BackOrder", "Discontinued", "InStock", "InStoreOnly", "LimitedAvailability", "MadeToOrder"),
        *("OnlineOnly", "OutOfStock", "PreOrder", "PreSale", "Reserved", "SoldOut"),
    )
} | {"oos": "OutOfStock", "availablefororder": "InStock"}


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
    #: Whether the markup says that the page is about one product, or that it lists several.
    single: bool = False
    several: bool = False


def declared_product(document: Document, headline: str) -> DeclaredProduct:
    found = DeclaredProduct()
    for graph in (json_ld(document), microdata(document)):
        products = graph.of_type(*_TYPES)
        if item := _own_product(graph, products, headline):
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
    found.currencies += tags.all("product:price:currency", "og:price:currency")
    found.codes += tags.all("product:retailer_item_id", "product:sku", "product:retailer_part_no")
    found.brands += tags.all("product:brand", "og:brand")
    found.availability += _availability(*tags.all("product:availability", "og:availability"))
    if (tags.first("og:type") or "").lower() in ("product", "product.item", "og:product"):
        found.single |= bool(found.prices) or not found.several
    return found


def _own_product(graph: SchemaGraph, products: list[Item], headline: str) -> Item | None:
    """Tell the page's product from those that it recommends, lists or reviews."""
    reviewed = {id(value) for item in graph.items for value in graph.values(item, "itemReviewed")}
    products = [item for item in products if id(item) not in reviewed or "offers" in item]
    roots = {id(root) for root in graph.roots}
    if len({graph.text(item, "name") for item in products}) == 1:
        return max(products, key=lambda item: "offers" in item)
    wanted = set(key_of(headline))

    def likeness(item: Item) -> float:
        name = set(key_of(graph.text(item, "name") or ""))
        return 2 * len(name & wanted) / (len(name) + len(wanted) or 1)

    if products and likeness(best := max(products, key=likeness)) >= _SAME_NAME:
        return best
    outermost = [item for item in products if id(item) in roots]
    return outermost[0] if len(outermost) == 1 else None


def _read_item(graph: SchemaGraph, item: Item, found: DeclaredProduct) -> None:
    variants = [value for value in graph.values(item, "hasVariant") if isinstance(value, dict)][:_MAX_OFFERS]
    found.names += graph.texts(item, "name")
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


def _read_offer(graph: SchemaGraph, offer: Item, found: DeclaredProduct) -> None:
    specified = [value for value in graph.values(offer, "priceSpecification") if isinstance(value, dict)]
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
