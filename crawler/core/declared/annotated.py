"""Finds the few elements that are marked up for machines. One search of the tree serves for all kinds."""

from crawler.core.dom.caching import per_document
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element

MICRODATA = "[itemscope], [itemprop]"
TIMES = "time, relative-time, .timeago, [itemprop=datePublished], [itemprop=dateCreated]"
LANGUAGES = "body [lang]"
PUBLISHERS = "[publisher], [source_organization]"
CANONICALS = "link[rel~=canonical i][href]"
HEAD_LICENCES = "link[rel~=license i]"
#: A link in a figure is that picture's licence, and not the page's.
LINKED_LICENCES = "a[rel~=license i]:not(figure *, .wp-caption *)"
NEIGHBOURS = ":is(a, link):is([rel~=next i], [rel~=prev i], [rel~=previous i])"
PARENTS = ":is(a, link)[rel~=up i]"

# This matches whatever one of the above does.
_ANY = (
    "[itemscope], [itemprop], time, relative-time, .timeago, [lang], [publisher], [source_organization], "
    "[rel]:is([rel~=canonical i], [rel~=license i], [rel~=next i], [rel~=prev i], [rel~=previous i], [rel~=up i])"
)


def annotated(document: Document, kind: str) -> list[Element]:
    """List the elements that match one of this module's selectors."""
    return [element for element in all_annotated(document) if element.matches(kind)]


@per_document
def all_annotated(document: Document) -> list[Element]:
    return document.select(_ANY)
