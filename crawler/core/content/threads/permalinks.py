"""Finds the address of a post."""

import re

from crawler.core.content.marks.times import MODIFIED
from crawler.core.content.threads.division import Part
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.core.urls.resolving import Resolver

# A post's anchor is among its first elements.
_ANCHOR_REACH = 4

_NUMBER = re.compile(r"\d+")


def permalink(document: Document, part: Part, url: str | None, resolve: Resolver, is_opening: bool) -> str | None:
    """Take the post's link to its own anchor or number, or else make one from the anchor."""
    element, elements = part.element, document.elements
    while (outer := element.parent) and (outer.first_block, outer.end_block) == (
        element.first_block,
        element.end_block,
    ):
        element = outer
    opening = elements[element.index : min(element.end, element.index + _ANCHOR_REACH)]
    before = [e for e in elements[max(element.index - 1, 0) : element.index] if e.end_text == e.first_text]
    names = [
        name
        for e in (*opening, *before)
        if e.tag != "button" and (name := e.get("id") or (e.tag == "a" and e.get("name")))
    ]
    numbers = {number for name in names for number in _NUMBER.findall(name) if len(number) > 2}
    numbers -= set(_NUMBER.findall(url or ""))
    links = [
        link for link in document.descendants(element, "a") if link.first_block in part.blocks and link.get("href")
    ]
    own = (link for link in links if _NUMBER.search(name := link.get("href").partition("#")[2]) and name in names)
    marked = (link for link in links if link.get("rel") == "bookmark" or "permalink" in link.classes.lower())
    numbered = (link for link in links if not numbers.isdisjoint(_NUMBER.findall(link.get("href"))[-1:]))
    shown = (link for link in numbered if _is_stamp(document, link))
    if link := next(own, None) or next(marked, None) or next(shown, None):
        return resolve.web(link.get("href"))
    if is_opening:
        return url
    anchor = next((name for name in names if _NUMBER.search(name)), element.get("id") or None)
    return anchor and f"{(url or '').partition('#')[0]}#{anchor}"


def _is_stamp(document: Document, link: Element) -> bool:
    """A link that reads as a number or a time leads to the post. Others quote it or report it."""
    return bool(_NUMBER.search(text := document.text_of(link))) and not MODIFIED.search(text.lower())
