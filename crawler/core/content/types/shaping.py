"""Settles a page's type, and gives its text the shape of that type."""

from collections.abc import Sequence

from crawler.core.arrays import Floats
from crawler.core.content.entries import entry_lists
from crawler.core.content.marks.times import find_times
from crawler.core.content.selection import KEPT, Verdict
from crawler.core.content.threads.mail import find_headers
from crawler.core.content.threads.posts import Thread
from crawler.core.content.types.model import TYPES
from crawler.core.declared.annotated import NEIGHBOURS, PARENTS, annotated
from crawler.core.declared.fields import DeclaredMetadata
from crawler.core.dom.document import Document
from crawler.core.values.dates import DayFirst

LISTS = frozenset({"collection", "listing"})

# With less of a chance to be a forum's, a page is not searched for posts.
_MAY_BE_FORUM = 0.15
# With this chance, so many posts make it one. Comments under an unsigned text do so only with the higher chance.
_LIKELY_FORUM, _POSTS, _SURELY_FORUM = 0.3, 3, 0.6
# The share of a listing's text that is in its entries.
_LISTED = 0.85
# Above its title, an entry has at most a date, a category and a caption.
_ABOVE_TITLE = 3
# Few articles have this chance to be a manual's, and an article's date is within so many blocks of its headline.
_MAY_BE_MANUAL, _BYLINE_REACH = 0.15, 8


def settle(
    document: Document,
    chances: Floats,
    verdict: Verdict,
    headline: int | None,
    comments: Sequence[range],
    day_first: DayFirst,
    *,
    has_layout: bool,
) -> tuple[str, Thread | None]:
    """Give the type, and a forum's thread. The posts that are there, or are not, outweigh what the model expects."""
    kind = TYPES[int(chances.argmax())]
    if kind in ("article", "collection", "service") and _is_blog_list(document, verdict, headline, day_first):
        return "listing", None
    may_be_manual = kind == "article" and ((has_layout and _is_like_manual(chances)) or _is_chapter(document))
    # A manual in plain HTML reads like an article. But a site that has many articles dates them.
    if may_be_manual and not _is_dated(document, headline or 0, day_first):
        kind = "documentation"
    if kind != "forum" and chances[TYPES.index("forum")] < _MAY_BE_FORUM and not find_headers(document):
        return kind, None
    thread = Thread(document, verdict, headline, comments, day_first)
    if thread.is_index:
        return "listing" if kind == "forum" else kind, None
    if thread.follows_article and chances[TYPES.index("forum")] < _SURELY_FORUM:
        return "article" if kind == "forum" else kind, None
    is_likely = chances[TYPES.index("forum")] >= _LIKELY_FORUM and len(thread.extents) >= _POSTS
    return ("forum", thread) if kind == "forum" or is_likely or thread.is_whole_page else (kind, None)


def _is_like_manual(chances: Floats) -> bool:
    runner_up = int(chances.argsort()[-2])
    return TYPES[runner_up] == "documentation" and chances[runner_up] >= _MAY_BE_MANUAL


def _is_chapter(document: Document) -> bool:
    """The tools that make books of HTML name each page's parent, and its neighbours."""
    return bool(annotated(document, PARENTS) and annotated(document, NEIGHBOURS))


def _is_dated(document: Document, headline: int, day_first: DayFirst) -> bool:
    near = range(max(headline - _ABOVE_TITLE, 0), min(headline + _BYLINE_REACH, len(document.blocks)))
    return bool(DeclaredMetadata(document).first("published") or find_times(document, near, day_first))


def _is_blog_list(document: Document, verdict: Verdict, headline: int | None, day_first: DayFirst) -> bool:
    """Whole posts in a row read like one article. But each has a date and a linked title, and little else is there."""
    sizes = [len(block.text) * (reason in KEPT) for block, reason in zip(document.blocks, verdict.reasons, strict=True)]
    for entries in entry_lists(document):
        spans = [range(box.first_block, box.end_block) for _, box in entries]
        are_titled = all(title.index - box.first_block <= _ABOVE_TITLE for title, box in entries)
        holds_headline = any(
            headline in span and headline != e[0].index for span, e in zip(spans, entries, strict=True)
        )
        if (
            are_titled
            and not holds_headline
            and sum(sum(sizes[span.start : span.stop]) for span in spans) > _LISTED * sum(sizes)
        ):
            times = {mark.block for mark in find_times(document, range(spans[0].start, spans[-1].stop), day_first)}
            if all(not times.isdisjoint(span) for span in spans):
                return True
    return False
