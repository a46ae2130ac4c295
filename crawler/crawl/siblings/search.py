"""The order in which a search for siblings tries a page's links, and when it gives up."""

from abc import ABC, abstractmethod

from crawler.core.urls.keys import Address, address
from crawler.core.urls.routes import routed_address
from crawler.crawl.siblings.candidates import Candidates, is_poor_sibling

# Old sites are full of dead links. This many requests for each page of the pool are enough to get past them.
_REQUESTS_PER_PAGE = 3
# A host that fails this often is left in peace.
_MAX_FAILURES = 3
_MAX_REDIRECTS = 2


class SiblingTrail(ABC):
    """Follows links from one page, on its host. A subclass fetches and keeps the pages."""

    #: How many links away from the first page it goes.
    reach = 2

    def __init__(self, start: Address, count: int, candidates: Candidates) -> None:
        self._start, self._count, self._candidates = start, count, candidates
        #: How many links away from the first page each candidate is, by key.
        self._hops = {start.key: 0}
        self._tried = {start.key}
        self._spare: list[Address] = []
        self._requests = self._failures = 0

    @abstractmethod
    def _lacks_pages(self) -> bool: ...

    @abstractmethod
    def _has_a_sibling(self) -> bool: ...

    @abstractmethod
    def _allows(self, link: Address, *, last_resort: bool) -> bool: ...

    @abstractmethod
    async def _visit(self, link: Address, hops: int | None) -> Address | list[Address]:
        """Fetch a link, and count the request or the failure. Give where it redirects to, or else its links."""

    async def follow(self, links: list[Address], leads: list[Address]) -> None:
        """``links`` are the first page's, and ``leads`` are known from elsewhere."""
        self._note(links, 1)
        self._note(leads, None)
        while self._wanting and (url := self._candidates.take()):
            if candidate := routed_address(url):
                await self._try(candidate, self._hops.get(candidate.key))
        home = address("/".join(self._start.url.split("/", 3)[:3]))
        for link in [*self._spare, *filter(None, [home])]:
            if not self._has_a_sibling() and self._allows(link, last_resort=True):
                await self._try(link, 1)

    @property
    def _wanting(self) -> bool:
        tired = self._requests >= _REQUESTS_PER_PAGE * (self._count + 1) or self._failures >= _MAX_FAILURES
        return not tired and self._lacks_pages()

    def _note(self, links: list[Address], hops: int | None) -> None:
        links = [link for link in links if link.host == self._start.host and not link.is_file]
        self._candidates.add(link.url for link in links if self._allows(link, last_resort=False))
        if hops is not None:
            self._hops = dict.fromkeys((link.key for link in links), hops) | self._hops
        if hops == 1:
            self._spare += [link for link in links if not is_poor_sibling(link.url)]

    async def _try(self, link: Address, hops: int | None, redirects: int = 0) -> None:
        if not self._wanting or link.host != self._start.host or (link.key in self._tried and not redirects):
            return
        self._tried.add(link.key)
        found = await self._visit(link, hops)
        if isinstance(found, Address):
            unseen = found.key == link.key or found.key not in self._tried
            if unseen and redirects < _MAX_REDIRECTS and self._allows(found, last_resort=True):
                await self._try(found, hops, redirects + 1)
        elif hops and hops < self.reach:
            self._note(found, hops + 1)
