"""Writes posts and comments as the record has them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any

from crawler.core.content.marks.names import find_names
from crawler.core.content.marks.times import find_times
from crawler.core.content.selection import Post
from crawler.core.content.threads.bylines import signatures
from crawler.core.dom.document import Document
from crawler.core.dom.passage import Passage
from crawler.core.values.dates import DayFirst


def written_posts(passage: Passage, posts: Sequence[Post]) -> list[dict[str, Any]]:
    """A post's range leaves out its byline and its signature. One that has only a picture has an empty range."""
    indices, rows = [block.index for block in passage.blocks], []
    for post in posts if indices else ():
        first, stop = (bisect_left(indices, edge) for edge in (post.blocks.start, post.blocks.stop))
        if body := [index for index in indices[first:stop] if index in post.words and index not in post.byline]:
            first, last = bisect_left(indices, body[0]), bisect_left(indices, body[-1])
            start, end = passage.starts[first], passage.starts[last] + len(passage.blocks[last].text)
            source = passage.source(start, end)
        else:
            start = end = passage.starts[stop] if stop < len(indices) else len(passage.text)
            source = passage.document.source_of(passage.document.blocks[(post.byline or post.blocks)[0]])
        signed = {"author": post.author, "published": post.published, "url": post.url}
        rows.append(signed | {"start": start, "end": end, "source": list(source)})
    return rows


def written_comments(
    document: Document, comments: Sequence[list[int]], replies: Sequence[range], day_first: DayFirst
) -> list[dict[str, Any]]:
    """``comments`` are the blocks of each one's text, and ``replies`` those of all that is around it too."""
    if not comments:
        return []
    whole = [replies[bisect_right(replies, blocks[0], key=lambda reply: reply.start) - 1] for blocks in comments]
    span = range(whole[0].start, whole[-1].stop)
    signed, rows = signatures(whole, find_names(document, span), find_times(document, span, day_first)), []
    for blocks, signature in zip(comments, signed, strict=True):
        passage = Passage(document, blocks)
        source = list(passage.source(0, len(passage.text)))
        rows.append(
            {"text": passage.text, "source": source, "author": signature.author, "published": signature.published}
        )
    return rows
