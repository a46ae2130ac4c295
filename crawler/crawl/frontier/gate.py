"""Decides whether a task whose turn has come is fetched at all."""

from scrapy.settings import BaseSettings

from crawler.core.documents.sniffing import names_document
from crawler.core.urls.actions import action_of
from crawler.crawl.frontier.scope import Patterns
from crawler.crawl.frontier.settler import Outcome
from crawler.crawl.frontier.traps import Traps
from crawler.store.ledger.queue import Task
from crawler.store.outages.tally import UNREAD_DOCUMENT


class Gate:
    def __init__(
        self, patterns: Patterns, traps: Traps, settings: BaseSettings, *, documents: bool, has_login: bool
    ) -> None:
        self._has_login = has_login
        self._patterns, self._traps, self._documents = patterns, traps, documents
        self._max_depth, self._max_length = settings.getint("DEPTH_LIMIT"), settings.getint("URLLENGTH_LIMIT")

    def refusal(self, task: Task) -> Outcome | None:
        if task.kind in ("page", "listed"):
            if not self._patterns.admits(task.url):
                # An earlier run, with other patterns, has queued it.
                return Outcome("unwanted")
            if task.link.is_file and not task.key.endswith(".xml.gz"):
                if not names_document(task.url):
                    return Outcome("skipped", "not-html")
                if not self._documents:
                    return Outcome("skipped", "not-html", UNREAD_DOCUMENT)
        if task.kind != "seed" and (action := action_of(task.url, has_login=self._has_login)):
            return Outcome("skipped", "action", action)
        if task.depth > self._max_depth > 0:
            return Outcome("deferred", "depth-limit")
        if len(task.url) > self._max_length > 0:
            return Outcome("skipped", "url-too-long")
        trap = self._traps.verdict(task)
        return Outcome("skipped", "trap", trap) if trap else None
