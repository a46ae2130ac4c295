"""Queues the target of a redirect as a task of its own."""

from dataclasses import dataclass, replace

from scrapy.settings import BaseSettings

from crawler.core.urls.keys import Address
from crawler.crawl.frontier.discovery import Discovery
from crawler.crawl.frontier.requests import Requests
from crawler.crawl.frontier.scope import Sites
from crawler.crawl.frontier.settler import Outcome
from crawler.store.ledger.queue import PAGE_KINDS, Task


@dataclass
class Redirects:
    _settings: BaseSettings
    _sites: Sites
    _requests: Requests
    _discovery: Discovery

    def follow(self, task: Task, target: Address, *, moved: bool) -> Outcome:
        if task.hops >= self._settings.getint("REDIRECT_MAX_TIMES"):
            return Outcome("skipped", "redirect-loop", target.url)
        if not self._settings.getbool("REDIRECT_ENABLED"):
            return Outcome("skipped", "redirect", target.url)
        if target.key == task.link.key:
            return Outcome("pending", becomes=replace(task, url=target.url, hops=task.hops + 1))
        # The target's host may be a private seed itself, but no public one may send us there.
        site, may_be_private = self._sites.of(target.host) or task.site, self._requests.may_be_private
        if may_be_private(target.host, task.site) or not may_be_private(target.host, site):
            self._discovery.redirect(task, target)
        if task.kind in PAGE_KINDS:
            return Outcome("skipped", "redirect", target.url, seems_gone=moved)
        return Outcome("done", seems_gone=moved)
