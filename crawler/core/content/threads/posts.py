"""Finds a thread's posts. The order of the work reads here."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from crawler.core.content.engines import LABEL_LENGTH
from crawler.core.content.entries import linked_titles
from crawler.core.content.marks.markup import is_quoted
from crawler.core.content.marks.names import find_names
from crawler.core.content.marks.times import MODIFIED, find_times
from crawler.core.content.selection import KEPT, Post, Verdict
from crawler.core.content.threads.bylines import Signature, signatures
from crawler.core.content.threads.division import SURE_NAME, Part, divide
from crawler.core.content.threads.mail import find_headers
from crawler.core.dom.document import Document
from crawler.core.dom.nodes import Block, Element
from crawler.core.layout.shapes import label_of
from crawler.core.urls.resolving import Resolver
from crawler.core.values.dates import DayFirst

# What a block weighs that the engine does not believe in, beside one that it does.
_DOUBTED = 0.15
# A block that the engine believes in less than this is no post's text.
_BELIEVED = 0.15
# An opening post has at least this many letters that the engine keeps.
_OPENING = 25
# Its byline may stand so many blocks above the headline, or below its text.
_ABOVE, _BELOW = 2, 12
# A list of topics has so many at least, with titles of so many letters.
_TOPICS, _TITLE = 4, 15
# A post's anchor is among its first elements.
_ANCHOR_REACH = 4

_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True, slots=True)
class _Found:
    part: Part
    signature: Signature


class Thread:
    def __init__(
        self, document: Document, verdict: Verdict, headline: int | None, comments: Sequence[range], day_first: DayFirst
    ) -> None:
        self._document, self._reasons, self._headline, self._comments = document, verdict.reasons, headline, comments
        blocks = range(len(document.blocks))
        self._times, self._names = find_times(document, blocks, day_first), find_names(document, blocks)
        if headers := find_headers(document):
            self._names = sorted([*self._names, *(name for name, _ in headers)], key=lambda mark: mark.block)
            self._times = sorted([*self._times, *(time for _, time in headers)], key=lambda mark: mark.block)
        self._weights = self._weigh(verdict.scores)
        written = {index for comment in comments for index in comment}
        believed = [bool(self._weights[i]) and (verdict.scores[i] > _BELIEVED or i in written) for i in blocks]
        parts = divide(self._times, self._names, self._weights, believed, headline or 0)
        replies = list(map(self._without_comments, parts))
        opening = self._opening(replies[0].blocks.start if replies else len(blocks))
        self._has_opening, parts = bool(opening), [*opening, *replies]
        found = list(map(_Found, parts, signatures([part.blocks for part in parts], self._names, self._times)))
        self._replies = [post for post in found[len(opening) :] if post.signature.name or post.signature.time]
        self._found = [post for post in found[: len(opening)] if post.signature.is_sure] + self._replies

    @property
    def extents(self) -> list[range]:
        return [post.part.blocks for post in self._found]

    @property
    def is_index(self) -> bool:
        """A list of topics has a byline in each row too, but more in links than outside them."""
        blocks = [self._document.blocks[index] for post in self._found for index in post.part.blocks]
        written = sum(len(b.text) - b.link_length for b in blocks if self._weights[b.index] and len(b.text) > _OPENING)
        titles = [
            b.link_length for b in self._document.blocks if self._reasons[b.index] in KEPT and b.link_length > _TITLE
        ]
        return len(titles) >= _TOPICS and (sum(titles) > written or self._are_rows)

    @property
    def _are_rows(self) -> bool:
        """Tell whether each reply starts with a link of its own that is no part of its byline."""
        firsts = [(self._document.blocks[post.part.blocks.start], post.signature.blocks) for post in self._replies]
        titles = {b.text for b, byline in firsts if b.link_length > _TITLE and b.index not in byline}
        return 3 * len(titles) >= 2 * len(firsts)

    @property
    def follows_article(self) -> bool:
        """Tell whether the replies are called comments, and nobody has signed the text above them."""
        is_commented = (
            bool(self._comments and self._replies) and self._comments[0].start in self._replies[0].part.blocks
        )
        return is_commented and self._has_opening and len(self._found) == len(self._replies)

    @property
    def is_whole_page(self) -> bool:
        """Tell whether the text is a mail, or is signed posts of one kind with no article above them.

        What is called a comment may follow a picture, or a text that is too short to count.
        """
        if any(post.signature.name and post.signature.name.key == "mail" for post in self._found[:1]):
            return True
        is_signed = [post.signature.name and post.signature.time for post in self._replies]
        titles = {block.index for block in linked_titles(self._document)}
        are_teasers = any(not titles.isdisjoint(post.part.blocks) for post in self._replies)
        return (
            not (self._has_opening or self._comments) and len(self._replies) > 1 and all(is_signed) and not are_teasers
        )

    def posts(self, url: str | None) -> list[Post]:
        resolve, replies = Resolver(self._document, url), set(self._replies)
        return [
            Post(
                post.part.blocks,
                sorted(post.signature.blocks),
                self._is_signed_above(post),
                post.signature.author,
                post.signature.published,
                _permalink(self._document, post.part, url, resolve, is_opening=post not in replies)
                or (url if post is self._found[0] else None),
            )
            for post in self._found
        ]

    def complete(self) -> None:
        """A post belongs to its thread however little it says, if its text has the markup that the others' has.

        What it quotes is left to the engine.
        """
        votes = Counter(filter(None, map(self._body_label, self._replies)))
        for label, _ in votes.most_common(1):
            for block in (block for post in self._replies for block in self._written(post)):
                holder = _named_holder(block)
                is_body = label_of(holder.tag, holder.classes) == label and not is_quoted(block.element)
                if is_body and self._reasons[block.index] == "boilerplate":
                    self._reasons[block.index] = "content"

    def _weigh(self, beliefs: Sequence[float]) -> list[float]:
        blocks = self._document.blocks
        bylines = {mark.block for mark in self._times if mark.is_shown}
        bylines |= {mark.block for mark in self._names if mark.score >= SURE_NAME}
        counts = Counter(block.text for block in blocks)
        return [
            (len(block.text) - block.link_length) * (belief + _DOUBTED) / counts[block.text]
            if not block.hidden and block.index not in bylines and block.index != self._headline
            else 0
            for block, belief in zip(blocks, beliefs, strict=True)
        ]

    def _is_signed_above(self, post: _Found) -> bool:
        """Above a byline that leads, there are only a few short lines, such as the writer's rank and town."""
        above = range(post.part.blocks.start, max(post.signature.blocks, default=0))
        blocks, weights = self._document.blocks, self._weights
        kept = [len(blocks[index].text) for index in above if weights[index] and self._reasons[index] in KEPT]
        return max(kept, default=0) <= LABEL_LENGTH and any(
            weights[index] and self._reasons[index] in KEPT for index in range(above.stop, post.part.blocks.stop)
        )

    def _written(self, post: _Found) -> list[Block]:
        return [self._document.blocks[index] for index in post.part.blocks if self._weights[index]]

    def _body_label(self, post: _Found) -> str | None:
        """Name the element around a post's heaviest block, unless its byline is in that too."""
        if not (kept := [block for block in self._written(post) if self._reasons[block.index] in KEPT]):
            return None
        holder = _named_holder(max(kept, key=lambda block: self._weights[block.index]))
        is_signed = any(holder.first_block <= index < holder.end_block for index in post.signature.blocks)
        return None if is_signed else label_of(holder.tag, holder.classes)

    def _without_comments(self, part: Part) -> Part:
        """End an answer before the comments on it."""
        blocks = part.blocks
        body = next((index for index in blocks if self._weights[index] and self._reasons[index] in KEPT), blocks.stop)
        later = self._comments[bisect_right(self._comments, body, key=lambda comment: comment.start) :][:1]
        return Part(part.element, range(blocks.start, min([blocks.stop, *(comment.start for comment in later)])))

    def _opening(self, end: int) -> list[Part]:
        """Take what stands above the replies for a post, if it has a text."""
        blocks, top = self._document.blocks, self._headline or 0
        kept = [b for b in blocks[top:end] if self._reasons[b.index] in KEPT and self._weights[b.index]]
        prose = [block for block in kept if block.kind != "heading"]
        if sum(len(block.text) for block in prose) < _OPENING:
            return []
        first = max(0, top - _ABOVE if self._headline is not None else prose[0].index - _BELOW)
        element = prose[0].element
        while (parent := element.parent) and first <= parent.first_block and parent.end_block <= end:
            element = parent
        return [self._without_comments(Part(element, range(first, min(end, prose[-1].index + 1 + _BELOW))))]


def _named_holder(block: Block) -> Element:
    element = block.element
    while not element.classes and element.parent:
        element = element.parent
    return element


def _permalink(document: Document, part: Part, url: str | None, resolve: Resolver, is_opening: bool) -> str | None:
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
