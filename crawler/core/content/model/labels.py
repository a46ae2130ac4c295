"""Writes what each box is called in the markup as one string."""

from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element

# Only so much of a list of classes goes before an id, so that the id is still in the part of a label that is read.
_CLASSES_SAMPLE = 50


@per_document
def box_labels(document: Document) -> list[str]:
    """A label is a tag and its classes, and then ``##`` and any id, role and microdata name."""
    named = set(document.select("[id],[role],[itemprop],[itemtype]"))
    return [_full_label(box) if box in named else f"{box.tag} {box.classes}" for box in document.boxes]


def _full_label(box: Element) -> str:
    attr = box.attr
    kind = (attr("itemtype") or "").rpartition("/")[2]
    role = attr("itemprop") or attr("role") or ""
    return f"{box.tag} {box.classes[:_CLASSES_SAMPLE]} ## {attr('id') or ''} {role} {kind}"
