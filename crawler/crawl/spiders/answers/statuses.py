"""Judges a download before anything is read: it may have failed, lead elsewhere, or be worth another try."""

from collections.abc import Iterable
from dataclasses import replace

from scrapy.http import Response
from scrapy.settings import BaseSettings

from crawler.core.errors import StoreError
from crawler.core.reasons import UNANSWERED
from crawler.core.urls.routes import with_route
from crawler.crawl.frontier.requests import redirect_target, refresh_target, tries_allowed
from crawler.crawl.frontier.seeds import Seed
from crawler.crawl.frontier.settler import PENDING, Outcome
from crawler.crawl.middlewares.failures import Refusal, Stopping, name_failure
from crawler.crawl.pages.responses import PAGE_STATUSES, header
from crawler.crawl.spiders.answers.redirects import Redirects
from crawler.store.ledger.queue import PAGE_KINDS, Task

_GONE = (301, 308, 404, 410)


class Statuses:
    def __init__(self, settings: BaseSettings, seeds: Iterable[Seed], redirects: Redirects, *, routes: bool) -> None:
        self._redirects, self._routes, self._tries = redirects, routes, tries_allowed(settings)
        self._passing = {int(code) for code in settings.getlist("RETRY_HTTP_CODES")}
        self._follows_refresh = settings.getbool("METAREFRESH_ENABLED")
        #: The hosts for which HTTPS is a guess that has not yet been borne out.
        self._guessed = {seed.address.host for seed in seeds if seed.guessed}

    def answered(self, task: Task) -> None:
        if task.url.startswith("https:"):
            self._guessed.discard(task.host)

    def of_response(self, task: Task, response: Response) -> Outcome | None:
        """Give no outcome for a response that has something to read."""
        status, location = response.status, header(response, "Location")
        if target := redirect_target(response):
            if self._routes and task.kind in PAGE_KINDS:
                # As in a browser, the fragment stays unless the new address has its own.
                target = with_route(target, location if "#" in location else task.url)
            return self._redirects.follow(task, target, moved=status in _GONE)
        if status in self._passing:
            return Outcome("retry", f"http-{status}")
        if status not in PAGE_STATUSES:
            return Outcome("skipped", f"http-{status}", location, seems_gone=status in _GONE)
        if self._follows_refresh and (target := refresh_target(response)):
            return self._redirects.follow(task, target, moved=True)
        if "dataloss" in response.flags and task.tries + 1 < self._tries:
            return Outcome("retry", "connection-failed")
        return None

    def of_error(self, task: Task, error: BaseException, *, is_archived: bool) -> Outcome:
        reason, detail = name_failure(error)
        if isinstance(error, Stopping | StoreError):
            return PENDING
        if reason in UNANSWERED and task.host in self._guessed and task.url.startswith("https:"):
            return Outcome("pending", becomes=replace(task, url=f"http{task.url[5:]}"))
        if isinstance(error, Refusal):
            return Outcome("deferred" if error.passing else "skipped", reason, detail)
        if reason in UNANSWERED and is_archived:
            return Outcome("skipped", "damaged", f"its body cannot be decoded: {detail}")
        return Outcome("retry" if reason in UNANSWERED else "skipped", reason, detail)
