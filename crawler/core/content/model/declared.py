"""What a page says of itself in its metadata, as evidence on its blocks."""

import numpy as np

from crawler.core.arrays import Floats, Mask
from crawler.core.content.model.table import BlockTable
from crawler.core.declared.jsonld import json_ld
from crawler.core.declared.meta_tags import meta_tags
from crawler.core.declared.schema import as_text, types_of
from crawler.core.dom.document import Document

# Texts are compared by so many characters, since a description is often cut short.
_OPENING = 30
# The page's own subject comes early. Later items are those of its lists.
_MAX_ITEMS = 30
_PROPERTIES = ("description", "articleBody", "text", "headline", "sku")
_TAGS = ("description", "og:description", "og:title", "twitter:description")
# The ends of the names of schema.org's types, for a thing on offer, an article, a list and a thread.
_KINDS = (
    ("product", "productgroup", "event", "jobposting"),
    ("article", "blogposting", "recipe"),
    ("collectionpage", "searchresultspage", "itemlist"),
    ("forumposting", "qapage"),
)


def declared_blocks(document: Document, page: BlockTable) -> Mask:
    """Mark the blocks whose text is in the page's JSON-LD or meta tags."""
    values = (item.get(name) for item in json_ld(document).items[:_MAX_ITEMS] for name in _PROPERTIES)
    texts = [*meta_tags(document).all(*_TAGS), *(as_text(value[:200]) for value in values if isinstance(value, str))]
    openings = {text[:_OPENING] for text in texts if text}
    return np.array([text[:_OPENING] in openings for text in page.texts])


def declared_kinds(document: Document, page: BlockTable) -> Floats:
    """Tell which kinds of thing the page is about. Several of a kind, as in microdata on cards, are not its subject."""
    names = [name for item in json_ld(document).items[:_MAX_ITEMS] for name in types_of(item)]
    names.append((meta_tags(document).first("og:type") or "").lower().partition(".")[0])
    uses = np.bincount(page.box_labels, minlength=len(page.labels))
    names += [
        label.lower()
        for label, count in zip(page.labels, uses, strict=True)
        if count == 1 and "##" in label and label[-1] != " "
    ]
    return np.array([any(name.endswith(kind) for name in names) for kind in _KINDS], float)
