"""The search for a page's siblings: the order in which it tries links, and when it gives up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from crawler.core.urls.actions import action_of
from crawler.core.urls.keys import Address, address
from crawler.core.urls.routes import routed_address
from crawler.crawl.siblings.candidates import Candidates, is_poor_sibling

# Old sites are full of dead links. This many requests for each page of the pool are enough to get past them.
_REQUESTS_PER_PAGE = 3
# A host that fails this often is left in peace.
_MAX_FAILURES = 3
_MAX_REDIRECTS = 2
# How many links away from the first page it goes. A post may name only the one before it and the one after.
_REACH, _REACH_FOR_ALIKE = 2, 5

#: A page that was found, in the form that its pool keeps.
P = TypeVar("P")
P_co = TypeVar("P_co", covariant=True)
P_contra = TypeVar("P_contra", contravariant=True)


@dataclass(frozen=True, slots=True)
class Answer(Generic[P_co]):
    """What has come of one link."""

    page: P_co | None = None
    links: Sequence[Address] = ()
    redirect: Address | None = None
    #: Whether it counts against the search's requests, and against its failures.
    was_asked: bool = True
    has_failed: bool = False


class Source(Protocol[P_co]):
    """Where pages come from."""

    def allows(self, link: Address, *, last_resort: bool) -> bool: ...

    async def fetch(self, link: Address, hops: int | None) -> Answer[P_co]:
        """``hops`` is how many links away from the first page it is, if it was found by links."""


class Pool(Protocol[P_contra]):
    """Where pages are kept, as the page that needs them sees it."""

    def has(self, link: Address) -> bool: ...

    def add(self, page: P_contra) -> None: ...

    def has_a_sibling(self) -> bool: ...

    def wants_more(self, *, has_like: bool) -> bool:
        """``has_like`` says whether an untried URL is like that of the first page."""


class SiblingSearch(Generic[P]):
    """Follows links from one page, on its host. It seeks pages of all kinds, or those that are ``alike``."""

    def __init__(self, start: Address, count: int, source: Source[P], pool: Pool[P], *, alike: bool) -> None:
        self._start, self._count, self._source, self._pool = start, count, source, pool
        self._candidates = Candidates([start.url], like=start.url if alike else None)
        self._reach = _REACH_FOR_ALIKE if alike else _REACH
        #: How many links away from the first page each candidate is, by key.
        self._hops = {start.key: 0}
        self._tried = {start.key}
        self._spare: list[Address] = []
        self._requests = self._failures = 0

    async def follow(self, links: Sequence[Address], leads: Sequence[Address] = ()) -> None:
        """``links`` are the first page's, and ``leads`` are known from elsewhere."""
        self._note(links, 1)
        self._note(leads, None)
        while self.is_wanting and (url := self._candidates.take()):
            if candidate := routed_address(url):
                await self._try(candidate, self._hops.get(candidate.key))
        home = address("/".join(self._start.url.split("/", 3)[:3]))
        for link in [*self._spare, *filter(None, [home])]:
            if not self._pool.has_a_sibling() and self._source.allows(link, last_resort=True):
                await self._try(link, 1)

    @property
    def is_wanting(self) -> bool:
        tired = self._requests >= _REQUESTS_PER_PAGE * (self._count + 1) or self._failures >= _MAX_FAILURES
        return not tired and self._pool.wants_more(has_like=self._candidates.has_like)

    def _note(self, links: Sequence[Address], hops: int | None) -> None:
        links = [link for link in links if link.host == self._start.host and not link.is_file]
        self._candidates.add(link.url for link in links if self._source.allows(link, last_resort=False))
        if hops is not None:
            self._hops = dict.fromkeys((link.key for link in links), hops) | self._hops
        if hops == 1:
            self._spare += [link for link in links if not is_poor_sibling(link.url)]

    async def _try(self, link: Address, hops: int | None, redirects: int = 0) -> None:
        if not self.is_wanting or link.host != self._start.host or (link.key in self._tried and not redirects):
            return
        self._tried.add(link.key)
        if self._pool.has(link) or action_of(link.url, has_login=True):
            return
        answer = await self._source.fetch(link, hops)
        self._requests += answer.was_asked
        self._failures += answer.has_failed
        if answer.page is not None:
            self._pool.add(answer.page)
        if target := answer.redirect:
            unseen = target.key == link.key or target.key not in self._tried
            if unseen and redirects < _MAX_REDIRECTS and self._source.allows(target, last_resort=True):
                await self._try(target, hops, redirects + 1)
        elif hops and hops < self._reach:
            self._note(answer.links, hops + 1)
