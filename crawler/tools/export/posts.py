"""Makes the rows of ``--as posts``. A thread may have several pages, and a page several URLs."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b
from itertools import groupby
from operator import itemgetter

import orjson

from crawler.core.metadata.pagination.addresses import SeriesUrl, address, turn
from crawler.store.records.history import Record
from crawler.store.records.reader import records
from crawler.store.scratch import Scratch
from crawler.tools.export.forms import Form, Row
from crawler.tools.export.request import Request
from crawler.tools.export.selection import Selection


@dataclass(frozen=True, slots=True)
class _Page:
    url: str
    title: str | None
    before: str | None
    after: str | None
    original: str | None
    is_chosen: bool


class Posts(Form):
    keys = ("url", "thread", "title", "position", "author", "published", "text")
    identity, deletion = ("thread", "position"), ("url", "thread", "position")

    def __init__(self, selection: Selection, request: Request) -> None:
        """Pages that the filters leave out count too, so that a post has one position in every export."""
        super().__init__(selection, request)
        pages, self._digests = dict[str, _Page](), Scratch[list[bytes]]()
        for record in records(selection.out):
            if record.get("posts"):
                links, url = record.get("pagination") or {}, record["url"]
                facts = record.get("title"), links.get("prev"), links.get("next"), record.get("duplicate_of")
                pages[url] = _Page(url, *facts, is_chosen=bool(selection.chosen(record)))
                self._digests.add(url, [_digest(record, post) for post in record["posts"]])
        #: By a page's URL: its thread's URL and title, and each post's position, or 0 if another page gives it.
        self._places = Scratch[tuple[str, str | None, list[int]]]()
        for thread, members in groupby(sorted(_threaded(pages)), itemgetter(0)):
            self._number(thread, [(pages[url], is_copy) for _, _, is_copy, url in members])

    def rows(self, record: Record) -> Iterator[Row]:
        self.require(record, "posts")
        period = self.request.filters.published
        for thread, title, positions in self._places.get(record.get("url") or "") if record["posts"] else ():
            # A running crawl may have changed the page since it was counted.
            for post, position in zip(record["posts"], positions, strict=False):
                if position and (not period or period.has(post["published"])):
                    place = {"url": post["url"] or record["url"], "thread": thread, "title": title}
                    said = {"author": post["author"], "published": post["published"]}
                    yield place | {"position": position} | said | {"text": record["text"][post["start"] : post["end"]]}

    def basis(self, record: Record) -> None:
        """A post that goes moves those on the later pages."""

    def _number(self, thread: str, pages: list[tuple[_Page, bool]]) -> None:
        """A post is one that came before if its page is a copy, or if it opens the thread, as it may on each page."""
        known, given, count = dict[tuple[bytes, int], int](), set[int](), 0
        for page, is_copy in pages:
            positions, seen = [], Counter[bytes]()
            for digest in self._digests.get(page.url)[0]:
                seen[digest] += 1
                position = known.get((digest, seen[digest]), 0)
                if not position or not (is_copy or position == 1):
                    position = known[digest, seen[digest]] = count = count + 1
                positions.append(0 if position in given else position)
            given.update(positions if page.is_chosen else ())
            self._places.add(page.url, (thread, pages[0][0].title, positions))


def _digest(record: Record, post: Record) -> bytes:
    said = post["author"], post["published"], record["text"][post["start"] : post["end"]]
    return blake2b(orjson.dumps(said), digest_size=8).digest()


def _threaded(pages: dict[str, _Page]) -> Iterator[tuple[str, int, bool, str]]:
    """Yield each page's thread, its number in that, whether it is a copy, and its URL."""
    originals = {
        url: original
        for url, page in pages.items()
        if (original := pages.get(page.original or "")) and _same_title(page, original)
    }
    urls = {_key(url): url for url in sorted(pages, key=lambda url: (len(url), url), reverse=True)}
    originals |= {url: pages[urls[_key(url)]] for url in pages if url not in originals and urls[_key(url)] != url}

    def named(url: str) -> str:
        own = urls.get(_key(url), url)
        return originals[own].url if own in originals else own

    before: dict[str, str] = {}
    # The pages on both sides of one that the folder lacks name it.
    gaps = {_key(page.after): url for url, page in pages.items() if page.after and _key(page.after) not in urls}
    for url, page in sorted(pages.items()):
        for first, second in (url, page.after), (page.before and gaps.get(_key(page.before), page.before), url):
            if first and second and named(first) != named(second) and _goes_on(named(first), named(second), pages):
                before.setdefault(named(second), named(first))
    places: dict[str, tuple[str, int]] = {}
    for url in sorted(pages):
        way = {(last := named(url)): None}
        while last not in places and last in before and before[last] not in way:
            way[last := before[last]] = None
        thread, number = places.get(last, (last, 0))
        places |= {step: (thread, number + at) for at, step in enumerate(reversed(way))}
        yield *places[named(url)], url in originals, url


def _key(url: str) -> tuple[SeriesUrl, str]:
    """An application may have a thread's address in the fragment."""
    return address(url), fragment if "/" in (fragment := url.partition("#")[2]) else ""


def _goes_on(first: str, second: str, pages: dict[str, _Page]) -> bool:
    """A forum also links to its next thread, whose address may differ by one in a number."""
    numbers = turn(address(first), address(second))
    if numbers and numbers.named:
        return numbers.forwards
    return first in pages and second in pages and _same_title(pages[first], pages[second])


def _same_title(one: _Page, other: _Page) -> bool:
    """A later page may add its number to the title."""
    short, long = sorted((one.title or "", other.title or ""), key=len)
    return long.startswith(short) and bool(re.fullmatch(r"|\W+\w*\W*\d+\D{0,5}\d*\W*", long[len(short) :]))
