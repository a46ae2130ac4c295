"""Extracts the pages of WARC and ARC files."""

from collections.abc import Iterator
from typing import Any

from crawler.core.errors import SitemillError
from crawler.crawl.spiders.offline import OfflineSpider
from crawler.store.archived import Ticket
from crawler.store.queue import State, Task
from crawler.store.scanning import archives_in
from crawler.store.sources import Sources


class WarcSpider(OfflineSpider):
    name = "warc"

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._archives = archives_in(self.path) if self.path.is_dir() else [self.path]
        if not self._archives:
            raise SitemillError(f"{self.path} has no WARC, ARC or WACZ file")

    def list_sources(self, sources: Sources) -> Iterator[None]:
        for path in self._archives:
            # The output may lie inside the folder, and its own archives have no responses.
            if path.parent != self.run.store.out.resolve():
                yield from sources.scan(path)

    def is_stale(self, ticket: Ticket) -> bool:
        """An archive may hold several versions of a page, so the page's latest record cannot tell."""
        return self.sources.seen_before(ticket.capture)

    def ended(self, task: Task, state: State) -> None:
        super().ended(task, state)
        if state == "done":
            self.sources.mark_seen(self.sources.ticket(task).capture)
