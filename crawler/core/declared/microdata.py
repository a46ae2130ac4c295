"""Reads microdata into the form that JSON-LD has."""

from crawler.core.declared.annotated import MICRODATA, annotated
from crawler.core.declared.schema import Item, SchemaGraph
from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element

# A property with more text nodes than this is a whole article, which the content step already gives.
_MAX_TEXTS = 60

_VALUE_ATTRIBUTES = {
    **dict.fromkeys(("a", "area", "link"), "href"),
    **dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src"),
    **dict.fromkeys(("data", "meter"), "value"),
    "object": "data",
    "time": "datetime",
}
# The standard gives a link's URL. For these properties, publishers mean its text.
_NAMES = frozenset({"author", "creator", "name", "headline", "publisher", "brand", "articleSection", "datePublished"})


@per_document
def microdata(document: Document) -> SchemaGraph:
    """Read all of a page's items. Each value is a list, and URLs are as written.

    Properties that are outside any item are gathered in a last root that has no type.
    """
    graph = SchemaGraph()
    loose: Item = {}
    scopes = list[tuple[Element, Item]]()
    for element in annotated(document, MICRODATA):
        while scopes and not scopes[-1][0].contains(element):
            scopes.pop()
        owner, names = scopes[-1][1] if scopes else loose, element.get("itemprop").split()
        if element.attr("itemscope") is None:
            for name in names:
                if value := _value(document, element, name):
                    owner.setdefault(name, []).append(value)
            continue
        item: Item = {"@type": element.get("itemtype").split()}
        if names and (text := _value(document, element, "name")):
            item["@value"] = [text]
        for name in names:
            owner.setdefault(name, []).append(item)
        if not names or not scopes:
            graph.roots.append(item)
        graph.items.append(item)
        scopes.append((element, item))
    if loose:
        graph.roots.append(loose)
        graph.items.append(loose)
    return graph


def _value(document: Document, element: Element, name: str) -> str:
    attribute = "" if element.tag == "a" and name in _NAMES else _VALUE_ATTRIBUTES.get(element.tag, "")
    if value := element.get("content") or element.get("datetime") or (attribute and element.get(attribute)):
        return value.strip()
    if element.end_text - element.first_text > _MAX_TEXTS:
        return ""
    texts = document.texts[element.first_text : element.end_text]
    return " ".join((document.text_of(element) or " ".join(text.data for text in texts)).split())
