"""Extracts the pages of WARC and ARC files."""

from collections.abc import Iterator
from typing import Any

from crawler.core.errors import PageError, SitemillError
from crawler.crawl.spiders.offline import OfflineSpider
from crawler.store.inputs.pointers import pointed_archives
from crawler.store.inputs.remote import is_remote, remote_archives
from crawler.store.inputs.sources import Sources
from crawler.store.ledger.queue import State, Task
from crawler.store.warc.captures import Ticket, read_page
from crawler.store.warc.containers import archives_in


class WarcSpider(OfflineSpider):
    name = "warc"
    reads_remote = True

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        if is_remote(self.place):
            self._remote, self._archives = remote_archives(self.place), []
        else:
            self._remote, self._archives = [], archives_in(self.path) if self.path.is_dir() else [self.path]
        if not (self._archives or self._remote):
            raise SitemillError(f"{self.place} has no WARC, ARC or WACZ file")

    def list_sources(self, sources: Sources) -> Iterator[None]:
        for file in self._remote:
            yield from sources.scan_remote(file)
        # The output may lie inside the folder, and has nothing that its sources do not.
        out = self.run.store.out.resolve()
        for path in self._archives:
            if path.parent != out:
                yield from sources.scan(path)
        for path, urls in pointed_archives(self.path, out).items():
            if path not in self._archives:
                yield from sources.scan(path, urls)

    def is_stale(self, ticket: Ticket) -> bool:
        """An archive may hold several versions of a page, so the page's latest record cannot tell."""
        return self.sources.seen_before(ticket.capture) and not self._is_reserved(ticket)

    def _is_reserved(self, ticket: Ticket) -> bool:
        """The round that extracted the page may have had no ``obey``."""
        run = self.run
        try:
            if run.options.obey and self.sources.is_latest(ticket.task):
                run.reservations.check(read_page(run.store.out, ticket.capture, run.options.max_size), ticket.key)
        except PageError:
            return True
        return False

    def ended(self, task: Task, state: State) -> None:
        super().ended(task, state)
        # A duplicate that came again in a later round would take the place of its page's later version.
        if state == "done" or (state == "dropped" and self.run.store.queue.reason(task.key) == "duplicate"):
            self.sources.mark_seen(self.sources.ticket(task).capture)
