"""Tells lists from the site's menus."""

import re
from collections.abc import Container, Iterable
from itertools import islice

from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Element
from crawler.core.dom.visible_text import VisibleText
from crawler.core.layout.template.spots import place_of
from crawler.core.structure.groups.model import Group
from crawler.core.structure.groups.threads import is_post

# A longer pair is two regions of the page.
_PAIR_LENGTH = 600
# A card's buttons and badges are not in the content, so this share is enough.
_LISTED = 0.3
# A menu is nearly all links, each of a few words.
_MENU_LINKS, _MENU_WORDS = 0.85, 25

_CARD_PARTS = ("a", "img", "h2", "h3", "h4")
_NAVIGATION = re.compile(r"(?<![a-z])(?:nav|navbar|navigation|(?:mega|sub|main)-?menu|dropdown|pagination|pager)", re.I)
_DIGIT = re.compile(r"\d")
_CONSENT = re.compile("cookie|consent|onetrust|gdpr", re.I)


class Menus:
    def __init__(
        self,
        visible: VisibleText,
        content: Iterable[int],
        template: Iterable[int],
        is_listing: bool = False,
        usual: Container[int] = (),
    ) -> None:
        """``content`` and ``template`` are the indices of those blocks.

        ``usual`` has the places of the records of the main list on the other pages of the layout.
        """
        self._visible, self.is_listing = visible, is_listing
        #: The elements in such a place. They are records whatever else speaks against it.
        self.expected = (
            [box for box in visible.document.boxes if place_of(visible.document, box) in usual and visible.pieces(box)]
            if usual
            else []
        )
        self._around = {outer for box in self.expected for outer in (box, *box.ancestors())}
        self._content = visible.lengths(content)
        self._template = visible.lengths(template)

    def is_furniture(self, element: Element) -> bool:
        """Tell whether any run in an element would be a menu, so that it need not be mined."""
        visible = self._visible
        start, end = visible.span(element)
        if self._content.share(start, end) > 0 or element in self._around:
            return False
        if element.tag == "nav" or _is_consent_notice(element) or self._template.share(start, end) == 1:
            return True
        if visible.links.share(start, end) < _MENU_LINKS or element.tag == "body":
            return False
        if element.tag in ("footer", "header") or _NAVIGATION.search(element.classes):
            return True
        is_plain = end - start < _MENU_WORDS * visible.pieces(element) and not _DIGIT.search(visible.text, start, end)
        return is_plain and not element.holds(*_CARD_PARTS[1:], "th")

    def is_menu(self, run: Group) -> bool:
        """Tell whether a run is part of the site's furniture."""
        if self.is_expected(run):
            return False
        visible, span = self._visible, (run.start, run.end)
        in_content = self._content.share(*span) >= 0.5
        if not in_content and self._template.share(*span) >= 0.9:
            return True
        if len(run.records) == 2 and not self._content.share(*span) and not _is_item(run, visible):
            return True
        links = visible.links.share(*span)
        for depth, element in enumerate((run.parent, *run.parent.ancestors())):
            if element.tag == "nav" or element.get("role") in ("navigation", "menu", "menubar"):
                return links >= 0.5 or not in_content
            if in_content and self.is_listing:
                continue  # The model has judged it, and knows more than a class name says.
            if depth < 4 and links >= 0.5 and element.tag != "body" and _NAVIGATION.search(element.classes):
                return not in_content or links >= _MENU_LINKS
            if element.tag in ("footer", "header") and links >= (_MENU_LINKS if in_content else 0.5):
                return True
        short = run.length < _MENU_WORDS * visible.pieces_between(*span)
        priced = any(character.isdigit() for character in islice(visible.text[run.start : run.records[0].end], 200))
        return (
            links >= _MENU_LINKS
            and short
            and not in_content
            and not priced
            and run.header is None
            and not _is_card(visible.document, run)
        )

    def is_expected(self, run: Group) -> bool:
        return run.records[0].elements[0] in self.expected[:1]

    def is_content(self, run: Group) -> bool:
        return self._content.share(run.start, run.end) >= _LISTED


def _is_item(pair: Group, visible: VisibleText) -> bool:
    """Outside the content, a mere pair is mostly two buttons, dialogs or regions of the page."""
    first = pair.records[0]
    if pair.header or is_post(first.elements[0]):
        return True
    return pair.length < _PAIR_LENGTH and bool(
        _DIGIT.search(visible.text, first.start, first.end) or _is_card(visible.document, pair)
    )


def _is_card(document: Document, run: Group) -> bool:
    """A teaser may be all one link too, but it has a heading or a picture, and no list of further links."""
    found = [part.tag for part in islice(document.descendants(run.records[0].elements[0], *_CARD_PARTS), 8)]
    return found.count("a") <= 3 and found.count("a") < len(found)


def _is_consent_notice(element: Element) -> bool:
    return element.tag == "div" and bool(_CONSENT.search(element.get("id")))
