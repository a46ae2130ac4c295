"""What the spiders that need no network have in common."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Any

from crawler.core.errors import SitemillError
from crawler.core.page import Page
from crawler.crawl.spiders.base import LedgerSpider
from crawler.crawl.spiders.read_ahead import ReadAhead, SourceReader
from crawler.store.inputs.remote import is_remote
from crawler.store.inputs.sources import Sources
from crawler.store.ledger.queue import State, Task
from crawler.store.warc.captures import Ticket

#: Starts the error of a run whose input gave no page.
NOTHING_READ = "no page could be read"

# Scrapy does not throttle items from start(). This many for each worker keep it busy past one slow page.
_PAGES_PER_WORKER = 8
# Going through the sources lets the reactor run this often, to commit and to hear Ctrl-C.
_BREATH = 0.05


class OfflineSpider(LedgerSpider):
    reads_remote = False

    def __init__(self, *, path: str | Path | None = None, **others: Any) -> None:
        super().__init__(**others)
        if not path:
            raise SitemillError("no path: give -a path=…")
        self.path = Path(path).expanduser().resolve()
        #: The path as messages name it.
        self.place = str(path if is_remote(path) else self.path)
        self.subject = self.place.replace(" ", "_")
        if is_remote(path) and not self.reads_remote:
            raise SitemillError(f"the {self.name} spider reads only this machine's files, and not {path}")
        if not is_remote(path) and not self.path.exists():
            raise SitemillError(f"there is no file or folder {path}")
        self._freed = asyncio.Event()

    def list_sources(self, sources: Sources) -> Iterator[None]:
        """Add all that there is to read, and yield between two pages."""
        raise NotImplementedError

    def is_stale(self, ticket: Ticket) -> bool:
        """Tell whether an earlier round has extracted this page."""
        is_document = self.sources.kind_of(ticket.capture) == "document"
        made = self.run.documents.made_from(ticket.capture) if is_document else None
        return self.run.admission.is_unchanged(replace(ticket, capture=made) if made else ticket)

    async def work(self) -> AsyncIterator[Page]:
        run = self.run
        self.sources = Sources(run.store.ledger, self.patterns.admits, documents=run.options.documents)
        run.settler.listeners.append(self.ended)
        breathed = monotonic()
        for _ in self.list_sources(self.sources):
            if monotonic() - breathed > _BREATH:
                await asyncio.sleep(0)
                breathed = monotonic()
            if run.shutdown.is_near:
                return
        self.sources.prefer_made()
        window = _PAGES_PER_WORKER * max(1, run.options.workers)
        reader = SourceReader(self.sources, run.options, run.workers, run.documents, run.reservations)
        ahead = ReadAhead(
            self.sources, reader, run.store, run.admission, run.settler, run.shutdown, self.is_stale, window
        )
        async for page in ahead.pages():
            while len(run.settler.export_order) >= window and not run.shutdown.has_begun:
                self._freed.clear()
                await self._freed.wait()
            if run.shutdown.has_begun:
                return
            assert page.ticket is not None
            run.settler.export_order.join(page.ticket.task.key)
            yield page

    def ended(self, task: Task, state: State) -> None:
        self._freed.set()

    def conclude(self) -> str | None:
        queue = self.run.store.queue
        if queue.has_read_a_page():
            return None
        if cause := queue.first_failure("archive"):
            return f"{NOTHING_READ}: {cause.split(': ', 2)[2]}"
        cause = queue.first_failure("page") or f"{self.place} has none, or none that the patterns admit"
        return f"{NOTHING_READ}: {cause}"
