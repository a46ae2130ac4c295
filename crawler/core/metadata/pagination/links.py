"""What both ways of finding the neighbouring pages need to know of a page's links."""

import re
from dataclasses import dataclass, field
from typing import Literal

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.core.metadata.pagination.addresses import SeriesUrl, address
from crawler.core.urls.resolving import Resolver

Way = Literal["next", "prev"]

# A pager is no more than this many elements above its links.
_PAGER_LEVELS = 4

_PAGER = re.compile(r"pagin|pager|paging|page[-_]?(?:nav|num|link|list|sel)|(?<![a-z])pages(?![a-z])|pagenavi")
_OTHER_WIDGET = re.compile(
    r"carousel|slide|swiper|slick|owl-|calendar|datepick|lightbox|comments?[-_]?(?:nav|pag)"
    r"|(?:post|article|story)[-_]?(?:nav|next|prev)|(?:next|prev|previous)[-_]?(?:post|article|story)(?!s)"
)


@dataclass(slots=True)
class Candidate:
    """A URL that may be the next or the previous page, and the evidence for and against it."""

    way: Way
    url: str
    label: str
    evidence: dict[str, float] = field(default_factory=dict)

    @property
    def score(self) -> float:
        return sum(self.evidence.values())


class Links:
    def __init__(self, document: Document, url: str | None) -> None:
        self.document = document
        if url is None and (canonical := document.select_one('link[rel="canonical" i]')) is not None:
            url = canonical.attr("href")
        self._resolve = Resolver(document, url)
        self.url = url or ""
        self.here: SeriesUrl = address(self.url)

    def target(self, link: Element) -> str | None:
        """Give the URL of a link if it is on this site. Where the page's own URL is unknown, any site is."""
        href = link.get("href")
        url = None if href.startswith("#") else self._resolve.web(href)
        return url.partition("#")[0] if url and self.here.host in ("", address(url).host) else None


def link_around(element: Element) -> Element | None:
    """Find the link that a label is in. A few tags may lie between them."""
    for _ in range(_PAGER_LEVELS):
        if element.tag == "a":
            return element
        element = element.parent or element
    return None


def names(element: Element) -> str:
    return " ".join(filter(None, map(element.attr, ("class", "id", "aria-label")))).lower()


def setting(element: Element) -> Literal["pager", "other"] | None:
    """Tell what the nearest names around an element say that it is part of."""
    found: Literal["pager"] | None = None
    for _ in range(_PAGER_LEVELS):
        own = names(element)
        if _OTHER_WIDGET.search(own):
            return "other"
        if _PAGER.search(own):
            found = "pager"
        if element.parent is None or element.parent.tag == "body":
            break
        element = element.parent
    return found
