"""What is this page's headline?

The page declares a title in ``<title>`` and its meta tags, and usually shows it too. The heading that agrees best with
the declared title is the headline, because it is what readers saw and has no site name on it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse, pairwise, takewhile

from crawler.core.content.entries import entry_lists
from crawler.core.declared.jsonld import json_ld
from crawler.core.declared.meta_tags import meta_tags
from crawler.core.declared.microdata import microdata
from crawler.core.declared.site_name import SiteName, letters, title_parts
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element, Text
from crawler.core.lexicon.unspaced import CJK

# A headline is among the first headings of a page, even after a large menu, unless it is an <h1>.
_MAX_HEADINGS = 60
# A longer heading is a paragraph in the wrong tag.
_MAX_LENGTH = 300
# A block's score is its agreement with a declared title, from 0 to 1, plus these. An <h1> alone is just enough.
_ENOUGH = 0.75
_H1 = 0.8
_H2 = 0.05
_NAMED_AS_HEADLINE = 0.2
_LINKED = -0.1
_OUT_OF_THE_WAY = -0.45
_HIDDEN = -0.1
# One of several linked titles is a listing's entry, unless it agrees this well.
_ENTRY, _OWN_TITLE = -1.0, 0.6
_SITE_NAME = -1.2
# Of equals the first wins, and a later one must agree clearly better.
_LEAD_OF_FIRST = 0.02
# An <h1> that agrees less than this with a declared title of this many words is about something else.
_SLOGAN = 0.3
_DESCRIPTIVE_WORDS = 3
# On a page that is known to offer a service, one that agrees less than this is a slogan already.
_PITCH = 0.7
# One of a heading's few pieces is the headline if it agrees this well with a declared title, and the whole does not.
_OWN_PIECE = 0.9
_MAX_PIECES = 6
# So many <h1> with numbers are those of sections.
_SECTIONS = 2
# Prose is a block of this length, within this many blocks of its heading.
_PROSE = 150
_BYLINES = 5

_DECLARING = ("og:title", "twitter:title", "citation_title", "dc.title", "dcterms.title", "title")
_ASIDES = frozenset({"nav", "aside", "footer", "dialog", "button"})
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
_HEADLINE_NAME = re.compile(r"(?:entry|post|article|page|product|topic|thread|story)[-_]*(?:title|name)|headline", re.I)
_SITE_CLASS = re.compile(r"logo|(?:site|blog)[-_]?(?:title|name)|navbar-brand", re.I)
_BESIDE_HEADLINE = re.compile(
    r"kicker|eyebrow|dachzeile|(?:over|top)-?line|(?:sub|super|pre|sur)[-_]?(?:title|head)"
    r"|(?<![\w-])(?:label|badge)(?![\w-])",
    re.I,
)
_NUMBERED = re.compile(r"\d{1,2}(?:\.\d+)*\.?\s")
_HOME = re.compile(r"(?:(?:https?:)?//[^/]+)?(?:/(?:index\.\w+)?)?")


@dataclass(frozen=True, slots=True)
class Title:
    text: str | None
    #: The index of the block that shows it, if one does.
    block: int | None = None
    #: Where the heading and the declared title say different things, the one that was not taken.
    rival: "Title | None" = None

    def on(self, page_type: str) -> "Title":
        """A service's heading is a slogan. A list or a product is named by its heading, and declares search terms."""
        if self.rival is None or page_type in ("article", "documentation", "forum"):
            return self
        shown, declared = (self.rival, self) if self.block is None else (self, self.rival)
        return declared if page_type == "service" or shown.block is None else shown


def find_title(document: Document, sibling_titles: Sequence[str] = ()) -> Title:
    """Find the headline. ``sibling_titles`` are the ``<title>`` of other pages, which reveal the site's name."""
    tags = meta_tags(document)
    own = document.title[:_MAX_LENGTH]
    site = SiteName(tags, own, [title[:_MAX_LENGTH] for title in sibling_titles])
    written = dict.fromkeys(title[:_MAX_LENGTH] for title in (*tags.all(*_DECLARING), own) if title)
    declared = list(dict.fromkeys(map(site.remove_from, written)))
    specific = [title for title in declared if title not in site]
    headings = [block for block in document.blocks if block.kind == "heading" and len(block.text) <= _MAX_LENGTH]
    # A manual may show its own name in an <h1>, and the chapter's below it. The <title> has them the other way round.
    parts = [letters(part) for part in reversed(title_parts(own))]
    for above, block in pairwise(headings[:_MAX_HEADINGS] if len(parts) == 2 and own in specific else ()):
        if _is_h1(above) and [letters(above.text), letters(block.text)] == parts:
            return _shown(block)
    contest = _Contest(document, site, specific or declared, list(written))
    headlines = list(filter(_is_h1, headings))
    for block in headlines:
        # Where each section has an <h1>, that tag says no more than any heading's does.
        is_section = len(headlines) >= _SECTIONS and _NUMBERED.match(block.text)
        contest.enter(block, _H2 if is_section else _H1)
    if contest.score < 1 + _H2 + _NAMED_AS_HEADLINE:
        for block in headings[:_MAX_HEADINGS]:
            contest.enter(block, _H2 if block.tag == "h2" else 0.0)
        for block in _exact_blocks(document.blocks, specific):
            contest.enter(block, 0.0)
    # A title that other pages have too says nothing of this one.
    is_open = own not in sibling_titles and contest.agreement < _PITCH
    rival = _declared_rival(contest.best, specific) if is_open else None
    if contest.best is not None and contest.agreement >= _SLOGAN:
        return replace(_shown(contest.best, specific), rival=rival)
    if headline := _schema_headline(document):
        headline = headline if any(block.text == headline for block in headings) else site.remove_from(headline)
        shown = _exact_blocks(headings, [headline])
        return _shown(shown[0]) if shown else Title(headline)
    if contest.best is None:
        # A title that is only the site's name says less than the heading above the text.
        # So does one word, such as "Home", beside an <h1>.
        is_vague = all(len(_words(title)) == 1 for title in specific)
        if is_vague and (opening := _opening_heading(document, headings, site)) and (not specific or _is_h1(opening)):
            return _shown(opening)
        return Title((specific or declared)[0]) if declared else _first_heading(document)
    # A landing page's <h1> is a slogan. What it declares for sharing, if that is its own, says what the page is.
    shared = site.remove_from(tags.first("og:title") or "")
    is_slogan = tags.first("article:published_time") is None and own not in sibling_titles
    if is_slogan and shared in specific and len(_words(shared)) >= _DESCRIPTIVE_WORDS:
        return Title(shared, rival=_shown(contest.best, specific))
    return replace(_shown(contest.best, specific), rival=rival)


class _Contest:
    """Keeps the best of the blocks that it is shown."""

    def __init__(self, document: Document, site: SiteName, declared: list[str], written: list[str]) -> None:
        self.best: Block | None = None
        self.score, self.agreement = _ENOUGH, 0.0
        self._document, self._site = document, site
        self._wanted = [_words(title) for title in declared]
        self._cut_off = _words(" ".join(written)).difference(*self._wanted)

    def enter(self, block: Block, score: float) -> None:
        words = _words(block.text)
        agreement = _agreement(words, self._wanted)
        score += agreement
        if words and score + _NAMED_AS_HEADLINE > self.score:
            is_site_name = block.text in self._site or (
                words <= self._cut_off and (block.link_length > 0 or len(words) > 1)
            )
            score += _standing(self._document, block, is_site_name, agreement)
            if score > self.score:
                self.best, self.score, self.agreement = block, score + _LEAD_OF_FIRST, agreement


def _declared_rival(heading: Block | None, declared: list[str]) -> Title | None:
    """A heading that is a part of a declared title is the page's plain name."""
    if heading is None or not declared or any(_words(heading.text) <= _words(title) for title in declared):
        return None
    return Title(declared[0]) if len(_words(declared[0])) > 1 else None


def _is_h1(block: Block) -> bool:
    parent = block.element.parent
    return block.tag == "h1" or (parent is not None and parent.tag == "h1")


def _schema_headline(document: Document) -> str | None:
    """A listing has a headline for each of its entries, and none of them is its own."""
    for read in (json_ld, microdata):
        graph = read(document)
        if headlines := {text for item in graph.roots for text in graph.texts(item, "headline")}:
            return headlines.pop()[:_MAX_LENGTH] if len(headlines) == 1 else None
    return None


def _exact_blocks(blocks: list[Block], declared: list[str]) -> list[Block]:
    """List the blocks that are exactly a declared title, as on pages that make headings of other tags."""
    lengths, exact = set(map(len, declared)), {title.lower() for title in declared}
    return [b for b in blocks if len(b.text) in lengths and b.text.lower() in exact and b.kind != "code"]


def _standing(document: Document, block: Block, is_site_name: bool, agreement: float) -> float:
    """Score what the markup around a block says of it."""
    element = block.element
    names = f"{element.get('class')} {element.get('id')} {element.get('itemprop')}"
    score = _NAMED_AS_HEADLINE if _HEADLINE_NAME.search(names) else 0.0
    if block.link_length:
        score += _LINKED
        link = document.select_one("a[href]", element) or next(
            (e for e in element.ancestors() if e.matches("a[href]")), None
        )
        if agreement < _OWN_TITLE and any(title is block for found in entry_lists(document) for title, _ in found):
            score += _ENTRY
        if link is not None and (href := link.get("href")) and _HOME.fullmatch(href):
            is_site_name = True
    if is_site_name or (agreement < 1 and _SITE_CLASS.search(names)):
        score += _SITE_NAME
    if block.hidden:
        score += _HIDDEN
    if block.kind == "item" or any(map(_is_aside, element.ancestors())):
        score += _OUT_OF_THE_WAY
    return score


def _is_aside(element: Element) -> bool:
    return element.tag in _ASIDES or element.get("role") in ("dialog", "alertdialog")


def _opening_heading(document: Document, headings: list[Block], site: SiteName) -> Block | None:
    """Find the first heading that prose follows."""
    for block in headings[:_MAX_HEADINGS]:
        below = takewhile(
            lambda other: other.kind != "heading", document.blocks[block.index + 1 : block.index + _BYLINES]
        )
        if any(len(other.text) - other.link_length >= _PROSE for other in below) and not block.hidden:
            return block if _standing(document, block, block.text in site, 0) >= _LINKED else None
    return None


def _first_heading(document: Document) -> Title:
    """A page that declares no title has one all the same if it opens with a heading."""
    first = next((block for block in document.blocks if not block.hidden), None)
    return _shown(first) if first and first.kind == "heading" and len(first.text) <= _MAX_LENGTH else Title(None)


def _shown(block: Block, declared: Sequence[str] = ()) -> Title:
    """Leave out a button, a kicker, a subtitle or a badge that is set in the heading."""
    text = block.text
    if len(block.texts) > 1 and block.texts[-1].parent.tag == "button":
        text = text[: block.texts[-1].start]
    elif 1 < len(block.texts) <= _MAX_PIECES and (main := _main_part(block)):
        text = main
    elif declared and 1 < len(block.texts) <= _MAX_PIECES:
        pieces = [text[piece.start : piece.end] for piece in block.texts]
        wanted = [_words(title) for title in declared]
        best = max(pieces, key=lambda piece: _agreement(_words(piece), wanted))
        alone, together = _agreement(_words(best), wanted), _agreement(_words(text), wanted)
        if alone >= _OWN_PIECE > together or alone == 1 > together:
            text = best
    text = " ".join(text.split())
    return Title(text, None if block.hidden else block.index)


def _main_part(block: Block) -> str | None:
    """Give what is left of a heading without the pieces at its ends that the markup calls something else."""

    def is_beside(piece: Text) -> bool:
        inner = takewhile(lambda element: element is not block.element, (piece.parent, *piece.parent.ancestors()))
        return any(element.tag == "time" or _BESIDE_HEADLINE.search(element.classes) for element in inner)

    own = list(filterfalse(is_beside, block.texts))
    text = block.text[own[0].start : own[-1].end].strip(" \n:|–—-") if own else ""
    return text if len(own) < len(block.texts) and 3 * len(text) > len(block.text) else None


def _agreement(words: set[str], titles: list[set[str]]) -> float:
    return max([2 * len(words & title) / (len(words) + len(title) or 1) for title in titles], default=0)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower().replace("\u00ad", "")))
