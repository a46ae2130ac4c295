"""Brings the pages of archives and folders together with their siblings."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from crawler.core.errors import PageError
from crawler.crawl.frontier.settler import UNCHANGED, WAITING, Settler
from crawler.crawl.options import Options
from crawler.crawl.pages.admission import Admission
from crawler.crawl.pages.reservations import Reservations
from crawler.crawl.shutdown import Shutdown
from crawler.crawl.workers.documents import Documents
from crawler.crawl.workers.pool import Workers
from crawler.store.folder import Store
from crawler.store.inputs.sources import Sources, page_for
from crawler.store.warc.captures import ArchivedPage, Ticket, read_page

# So many pages that an earlier round has extracted are parsed again, to be siblings of their host's new pages.
_STALE_SIBLINGS = 200

#: A page, its ticket, and whether an earlier round has extracted it.
_Parsed = tuple[ArchivedPage, Ticket, bool]


@dataclass
class SourceReader:
    """Makes a page of what an archive or a folder has."""

    _sources: Sources
    _options: Options
    _workers: Workers
    _documents: Documents
    _reservations: Reservations

    def page(self, ticket: Ticket) -> ArchivedPage:
        options = self._options
        max_size = options.max_size if self._sources.kind_of(ticket.capture) == "page" else options.max_any_size
        self._sources.locate_origin(page := page_for(options.out, ticket, max_size, options.max_elements))
        self._reservations.check(page, ticket.key)
        return page

    async def parse(self, ticket: Ticket, *, needs_siblings: bool) -> ArchivedPage:
        """Give the ticket the siblings that its archive names, or else its skeleton."""
        sources, options = self._sources, self._options
        named = sources.named_siblings(ticket.capture) if needs_siblings else []
        if sources.kind_of(ticket.capture) == "document":
            if options.obey:
                # Its HTML would go into the archive.
                self._reservations.check(read_page(options.out, ticket.capture, options.max_any_size), ticket.key)
            ticket.capture, named = await self._documents.convert(ticket.capture), []
        page = self.page(ticket)
        if named is None and sources.has_several(ticket.task.host):
            _, ticket.skeleton = await self._workers.read(page)
        ticket.siblings = named or []
        return page


@dataclass
class ReadAhead:
    """The workers parse a window of pages ahead, and the pools are filled in the order of the pages."""

    _sources: Sources
    _reader: SourceReader
    _store: Store
    _admission: Admission
    _settler: Settler
    _shutdown: Shutdown
    _is_stale: Callable[[Ticket], bool]
    _window: int
    #: The keys of the host's pages that wait no longer. The ledger says that they do until they are written.
    _released: set[str] = field(default_factory=set)

    async def pages(self) -> AsyncIterator[ArchivedPage]:
        """Yield each page once it has its siblings."""
        ahead: deque[tuple[str, asyncio.Future[_Parsed | None] | None]] = deque()
        for host, _ in self._store.queue.pending_hosts():
            for ticket, is_stale in takewhile(lambda _: not self._shutdown.limit, self._tickets(host)):
                await asyncio.sleep(0)
                if self._shutdown.has_begun:
                    return
                if ticket:
                    ahead.append((host, asyncio.ensure_future(self._parse(ticket, is_stale))))
                while len(ahead) > self._window:
                    async for page in self._advance(*ahead.popleft()):
                        yield page
            ahead.append((host, None))
        while ahead:
            async for page in self._advance(*ahead.popleft()):
                yield page

    def _tickets(self, host: str) -> Iterator[tuple[Ticket | None, bool]]:
        """End the stale tasks. Some of them are given all the same, as siblings, if the host has a page that is not."""
        stale, count, has_news = list[Ticket](), 0, False
        for task in self._sources.tasks(host):
            try:
                ticket = self._sources.ticket(task)
            except PageError as error:
                self._settler.settle(task, error)
                continue
            if is_stale := self._is_stale(ticket):
                self._settler.settle(task, UNCHANGED)
                stale += [ticket] if (count := count + 1) <= _STALE_SIBLINGS else []
            if has_news := has_news or not is_stale:
                yield from ((earlier, True) for earlier in stale)
                stale.clear()
            yield None if is_stale else ticket, is_stale

    async def _parse(self, ticket: Ticket, is_stale: bool) -> _Parsed | None:
        if is_stale and self._sources.kind_of(ticket.capture) == "document":
            return None
        try:
            return await self._reader.parse(ticket, needs_siblings=bool(self._store.pools.count)), ticket, is_stale
        except PageError as error:
            self._settler.settle(ticket.task, error)
            return None

    async def _advance(self, host: str, parsing: Awaitable[_Parsed | None] | None) -> AsyncIterator[ArchivedPage]:
        """Admit a page to its pool, or with none end the host. Yield the pages that are ready by that."""
        pools, own, released = self._store.pools, [], []
        if parsing is None:
            released = [task for task in pools.waiting(host) if task.key not in self._released]
            self._released.clear()
        elif parsed := await parsing:
            page, ticket, is_stale = parsed
            # Only a page's last version may wait, or an older one could be written after it.
            may_wait = not is_stale and self._sources.is_latest(ticket.task)
            waits, released = self._admission.admit(ticket, may_wait=may_wait)
            self._released.update(task.key for task in released)
            if waits:
                self._settler.settle(ticket.task, WAITING)
            elif not is_stale:
                ticket.siblings = ticket.siblings or pools.siblings(ticket)
                own.append(page)
        for task in released:
            try:
                ticket = self._sources.ticket(task)
                ticket.siblings = pools.siblings(ticket)
                yield self._reader.page(ticket)
            except PageError as error:
                self._settler.settle(task, error)
        for page in own:
            yield page
