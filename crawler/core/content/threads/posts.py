"""Finds a thread's posts. The order of the work reads here."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from crawler.core.content.engines import LABEL_LENGTH
from crawler.core.content.entries import linked_titles
from crawler.core.content.marks.names import find_names
from crawler.core.content.marks.times import find_times
from crawler.core.content.selection import KEPT, Post, Verdict
from crawler.core.content.threads.bodies import Bodies, Body, is_edit_note, is_signature
from crawler.core.content.threads.bylines import NEARLY_ALL, Signature, signatures, usual_blocks
from crawler.core.content.threads.division import SURE_NAME, Part, divide
from crawler.core.content.threads.mail import find_headers
from crawler.core.content.threads.permalinks import permalink
from crawler.core.content.threads.topics import topic_blocks
from crawler.core.dom.document import Document
from crawler.core.urls.resolving import Resolver
from crawler.core.values.dates import DayFirst

# What a block weighs that the engine does not believe in, beside one that it does.
_DOUBTED = 0.15
# A block that the engine believes in less than this is no post's text.
_BELIEVED = 0.15
# So many letters outside links could be one all the same.
_PROSE = 60
# An opening post has at least this many letters that the engine keeps.
_OPENING = 25
# Its byline may stand so many blocks above the headline, or below its text.
_ABOVE, _BELOW = 2, 12
# A list of topics has so many at least, with titles of so many letters.
_TOPICS, _TITLE = 4, 15

# A busy writer's name is on every page of a forum, as its template is.
_RESTORED = {"boilerplate": "content", "template": "label"}
_BLOCK = attrgetter("block")


@dataclass(frozen=True, slots=True, eq=False)
class _Found:
    part: Part
    signature: Signature
    #: What is in its box for text, if it has the one that the replies have.
    body: Body | None


class Thread:
    def __init__(
        self, document: Document, verdict: Verdict, headline: int | None, comments: Sequence[range], day_first: DayFirst
    ) -> None:
        self._document, self._reasons, self._headline, self._comments = document, verdict.reasons, headline, comments
        blocks, headers = range(len(document.blocks)), find_headers(document)
        names = [name for name in find_names(document, blocks) if name.block != headline]
        self._names = sorted([*names, *(name for name, _ in headers)], key=_BLOCK)
        self._times = sorted([*find_times(document, blocks, day_first), *(time for _, time in headers)], key=_BLOCK)
        self._topics = topic_blocks(document, self._times, [name for name in names if name.score >= SURE_NAME])
        self._drop_marks(self._topics)
        self._weights = self._weigh(verdict.scores)
        opening, self._replies = self._read(self._divide(verdict.scores))
        #: What stands above the replies, whether or not it is signed.
        self._opening = opening if opening and not self._is_heading(opening) else None
        self._found = [self._opening] if self._opening and self._opening.signature.is_sure else []
        self._found += self._replies

    @property
    def extents(self) -> list[range]:
        return [post.part.blocks for post in self._found]

    @property
    def is_index(self) -> bool:
        """Tell whether the page lists topics and has no post, or has more in links than outside them."""
        written = sum(self._written(post.part.blocks) for post in self._found)
        if any(post.body for post in self._replies) and written:
            return False
        blocks = self._document.blocks
        titles = [b.link_length for b in blocks if self._reasons[b.index] in KEPT and b.link_length > _TITLE]
        is_list = len(titles) >= (_TOPICS if self._found or self._opening else 1) and sum(titles) > written
        return is_list or bool(self._topics and not written)

    @property
    def follows_article(self) -> bool:
        """Tell whether the replies are called comments, and nobody has signed the text above them."""
        return bool(self._starts_with_comment and self._opening and self._opening not in self._found)

    @property
    def _starts_with_comment(self) -> bool:
        return any(comment.start in post.part.blocks for comment in self._comments for post in self._replies[:1])

    @property
    def is_whole_page(self) -> bool:
        """Tell whether the text is a mail, or is signed posts of one kind with no article above them.

        What is called a comment may follow a picture, or a text that is too short to count.
        """
        names = [post.signature.name for post in self._found]
        if names and names[0] and names[0].key == "mail":
            return True
        if self._opening:
            has_one_markup = self._opening.body and len({name and name.key for name in names[:2]}) == 1
            if not (has_one_markup and self._opening in self._found):
                return False
        elif self._starts_with_comment:
            return False
        signed = sum(bool(post.signature.name and post.signature.time) for post in self._found)
        titles = {block.index for block in linked_titles(self._document)}
        are_teasers = any(not titles.isdisjoint(post.part.blocks) for post in self._replies)
        return signed >= max(2, NEARLY_ALL * len(self._found)) and not are_teasers

    def posts(self, url: str | None) -> list[Post]:
        resolve = Resolver(self._document, url)
        return [
            Post(
                post.part.blocks,
                sorted(post.signature.blocks),
                self._words(post),
                self._is_signed_above(post),
                post.signature.author,
                post.signature.published,
                permalink(self._document, post.part, url, resolve, is_opening=post is self._opening)
                or (url if post is self._found[0] else None),
            )
            for post in self._found
        ]

    def complete(self) -> None:
        """A post is its byline and all that it says or quotes, however little. It is not its writer's rank or motto."""
        reasons = self._reasons
        for post in self._found:
            body = post.body
            # With one post, nothing shows that its box for text is not the page's footer.
            own = post.signature.blocks | (body.written if body and len(self._found) > 1 else set())
            for block in self._document.blocks[post.part.blocks.start : post.part.blocks.stop]:
                index = block.index
                if index in own:
                    reasons[index] = _RESTORED.get(reasons[index], reasons[index])
                elif body and reasons[index] in KEPT:
                    is_above = index < body.blocks.start and block.kind != "heading" and post is not self._opening
                    if is_signature(block) or is_edit_note(block) or (is_above and len(block.text) <= LABEL_LENGTH):
                        reasons[index] = "boilerplate"

    def _weigh(self, beliefs: Sequence[float]) -> list[float]:
        blocks = self._document.blocks
        others = self._topics | {mark.block for mark in self._times if mark.is_shown} | {self._headline}
        others |= {mark.block for mark in self._names if mark.score >= SURE_NAME}
        counts = Counter(block.text for block in blocks)
        return [
            (len(block.text) - block.link_length) * (belief + _DOUBTED) / counts[block.text]
            if not block.hidden and block.index not in others
            else 0
            for block, belief in zip(blocks, beliefs, strict=True)
        ]

    def _divide(self, beliefs: Sequence[float]) -> list[Part]:
        commented = {index for comment in self._comments for index in comment}
        believed = [
            bool(weight) and (belief > _BELIEVED or b.index in commented or len(b.text) - b.link_length > _PROSE)
            for b, weight, belief in zip(self._document.blocks, self._weights, beliefs, strict=True)
        ]
        parts = divide(self._times, self._names, self._weights, believed, self._headline or 0)
        return list(map(self._without_comments, parts))

    def _read(self, parts: list[Part]) -> tuple[_Found | None, list[_Found]]:
        """The replies' bylines show where the texts are. A name or a time in a text is then somebody else's."""
        extents = [part.blocks for part in parts]
        bylines = usual_blocks(signatures(extents, self._names, self._times))
        bodies = self._bodies = Bodies(self._document, extents, bylines, self._weights)
        opening, first = self._find_opening(extents[0].start if parts else len(self._document.blocks))
        if len(parts) == 1 and not opening:
            # Nothing shows where a post starts that stands alone.
            start = min(extents[0].start, self._headline or extents[0].start)
            parts = [Part(parts[0].element, range(start, extents[0].stop))]
        parts, texts = [*opening, *parts], [*[first] * len(opening), *map(bodies.of, extents)]
        if bodies.are_boxes:
            self._drop_marks({index for body in texts if body for index in body.blocks} - bylines)
        found = list(map(_Found, parts, signatures([part.blocks for part in parts], self._names, self._times), texts))
        replies = found[len(opening) :]
        return found[0] if opening else None, [post for post in replies if self._is_reply(post, len(replies) == 1)]

    def _find_opening(self, end: int) -> tuple[list[Part], Body | None]:
        """Take what stands above the replies for a post, if it has their box for text, or else a text that is kept."""
        blocks, top = self._document.blocks, self._headline or 0
        body = self._bodies.of(range(top, end)) if self._bodies.are_boxes else None
        kept = [b for b in blocks[top:end] if self._reasons[b.index] in KEPT and self._weights[b.index]]
        prose = [block for block in kept if block.kind != "heading"]
        if body and any(self._weights[index] for index in body.written) and self._is_somebodys(body):
            prose = blocks[body.blocks.start : body.blocks.stop]
        elif sum(len(block.text) for block in prose) >= _OPENING:
            body = None
        else:
            return [], None
        first = max(0, top - _ABOVE if self._headline is not None else prose[0].index - _BELOW)
        element = prose[0].element
        while (parent := element.parent) and first <= parent.first_block and parent.end_block <= end:
            element = parent
        part = self._without_comments(Part(element, range(first, min(end, prose[-1].index + 1 + _BELOW))))
        return [part], body and self._bodies.of(range(top, part.blocks.stop))

    def _is_somebodys(self, body: Body) -> bool:
        """A sidebar may be set in the same box as posts are. But the engine doubts it, and no name stands by it."""
        above = range(body.blocks.start - _BELOW, body.blocks.start)
        return any(self._reasons[index] in KEPT for index in body.written) or any(
            name.block in above and name.score >= SURE_NAME for name in self._names
        )

    def _without_comments(self, part: Part) -> Part:
        """End an answer before the comments on it."""
        blocks = part.blocks
        body = next((index for index in blocks if self._weights[index] and self._reasons[index] in KEPT), blocks.stop)
        later = self._comments[bisect_right(self._comments, body, key=lambda comment: comment.start) :][:1]
        return Part(part.element, range(blocks.start, min([blocks.stop, *(comment.start for comment in later)])))

    def _drop_marks(self, blocks: set[int]) -> None:
        self._names = [mark for mark in self._names if mark.block not in blocks]
        self._times = [mark for mark in self._times if mark.block not in blocks]

    def _is_reply(self, post: _Found, is_alone: bool) -> bool:
        """A name with no time is chance, unless it recurs and stands by a text."""
        has_text = post.body or any(self._weights[index] for index in post.part.blocks)
        return bool(post.signature.time or (post.signature.name and has_text and not is_alone))

    def _is_heading(self, opening: _Found) -> bool:
        """What stands above topics describes them. Above posts it may say who started them, or what time it is now."""
        own, blocks = opening.signature, opening.part.blocks
        if opening.body:
            return False
        if not self._replies:
            return bool(self._topics) and (not own.time or 2 * len(self._topics.intersection(blocks)) > len(blocks))
        if not own.published or not self._written(blocks):
            return not self._written(blocks)
        days = [(post.signature.published or "~")[:10] for post in self._replies]
        if own.author:
            return (own.author, own.published[:10]) == (self._replies[0].signature.author, days[0])
        return max(days) < own.published[:10]

    def _words(self, post: _Found) -> range:
        if post.body and any(self._reasons[index] in KEPT for index in post.body.blocks):
            return post.body.blocks
        blocks, byline = post.part.blocks, post.signature.blocks
        if self._bodies.are_boxes and post is not self._opening and not self._written(blocks):
            return range(0)  # It has only a picture.
        return range(max(byline) + 1, blocks.stop) if byline and self._is_signed_above(post) else blocks

    def _written(self, indices: range) -> int:
        """Count the letters that could be somebody's sentences."""
        blocks = (block for block in self._document.blocks[indices.start : indices.stop] if self._weights[block.index])
        return sum(length for block in blocks if (length := len(block.text) - block.link_length) > _OPENING)

    def _is_signed_above(self, post: _Found) -> bool:
        """Above a byline that leads, there are only a few short lines, such as the writer's rank and town."""
        above = range(post.part.blocks.start, max(post.signature.blocks, default=0))
        blocks, weights = self._document.blocks, self._weights
        kept = [len(blocks[index].text) for index in above if weights[index] and self._reasons[index] in KEPT]
        return max(kept, default=0) <= LABEL_LENGTH and any(
            weights[index] and self._reasons[index] in KEPT for index in range(above.stop, post.part.blocks.stop)
        )
