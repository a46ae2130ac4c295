"""Brings the pages of archives and folders together with their siblings."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from itertools import takewhile

from crawler.core.errors import PageError
from crawler.crawl.extensions.run import Run
from crawler.store.inputs.sources import Sources, page_for
from crawler.store.warc.captures import ArchivedPage, Ticket, read_page

# So many pages that an earlier round has extracted are parsed again, to be siblings of their host's new pages.
_STALE_SIBLINGS = 200

#: A page, its ticket, and whether an earlier round has extracted it.
_Parsed = tuple[ArchivedPage, Ticket, bool]


class ReadAhead:
    """The workers parse ``window`` pages ahead, and the pools are filled in the order of the pages."""

    def __init__(self, run: Run, sources: Sources, is_stale: Callable[[Ticket], bool], window: int) -> None:
        self._run, self._sources, self._is_stale, self._window = run, sources, is_stale, window
        #: The keys of the host's pages that wait no longer. The ledger says that they do until they are written.
        self._released: set[str] = set()

    async def pages(self) -> AsyncIterator[ArchivedPage]:
        """Yield each page once it has its siblings."""
        ahead: deque[tuple[str, asyncio.Future[_Parsed | None] | None]] = deque()
        for host, _ in self._run.store.queue.pending_hosts():
            for ticket, is_stale in takewhile(lambda _: not self._run.limit, self._tickets(host)):
                await asyncio.sleep(0)
                if self._run.closing:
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
                self._run.fail(task, error)
                continue
            if is_stale := self._is_stale(ticket):
                self._run.end(task, "unchanged")
                stale += [ticket] if (count := count + 1) <= _STALE_SIBLINGS else []
            if has_news := has_news or not is_stale:
                yield from ((earlier, True) for earlier in stale)
                stale.clear()
            yield None if is_stale else ticket, is_stale

    async def _parse(self, ticket: Ticket, is_stale: bool) -> _Parsed | None:
        run, sources = self._run, self._sources
        named = sources.named_siblings(ticket.capture) if run.store.pools.count else []
        try:
            if sources.kind_of(ticket.capture) == "document":
                if is_stale:
                    return None
                if run.options.obey:
                    # Its HTML would go into the archive.
                    document = read_page(run.options.out, ticket.capture, run.options.max_any_size)
                    run.reservations.check(document, ticket.key)
                ticket.capture, named = await run.documents.convert(ticket.capture), []
            page = self._page(ticket)
            if named is None and sources.has_several(ticket.task.host):
                _, ticket.skeleton = await run.workers.read(page)
        except PageError as error:
            run.fail(ticket.task, error)
            return None
        ticket.siblings = named or []
        return page, ticket, is_stale

    async def _advance(self, host: str, parsing: Awaitable[_Parsed | None] | None) -> AsyncIterator[ArchivedPage]:
        """Admit a page to its pool, or with none end the host. Yield the pages that are ready by that."""
        run, pools, own, released = self._run, self._run.store.pools, [], []
        if parsing is None:
            released = [task for task in pools.waiting(host) if task.key not in self._released]
            self._released.clear()
        elif parsed := await parsing:
            page, ticket, is_stale = parsed
            # Only a page's last version may wait, or an older one could be written after it.
            waits, released = run.admit(ticket, may_wait=not is_stale and self._sources.is_latest(ticket.task))
            self._released.update(task.key for task in released)
            if waits:
                run.end(ticket.task, "waiting")
            elif not is_stale:
                ticket.siblings = ticket.siblings or pools.siblings(ticket)
                own.append(page)
        for task in released:
            try:
                ticket = self._sources.ticket(task)
                ticket.siblings = pools.siblings(ticket)
                yield self._page(ticket)
            except PageError as error:
                run.fail(task, error)
        for page in own:
            yield page

    def _page(self, ticket: Ticket) -> ArchivedPage:
        options = self._run.options
        max_size = options.max_size if self._sources.kind_of(ticket.capture) == "page" else options.max_any_size
        self._sources.locate_origin(page := page_for(options.out, ticket, max_size, options.max_elements))
        self._run.reservations.check(page, ticket.key)
        return page
