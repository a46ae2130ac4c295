"""Crawls live sites."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from crawler.core.documents.media import media_of
from crawler.core.errors import PageError, SitemillError
from crawler.core.page import Page
from crawler.crawl.browser.page_reader import RenderingReader
from crawler.crawl.browser.renderer import Renderer, browser_path, render_mode
from crawler.crawl.frontier.discovery import Discovery
from crawler.crawl.frontier.gate import Gate
from crawler.crawl.frontier.links import LinkOptions
from crawler.crawl.frontier.requests import Requests
from crawler.crawl.frontier.robots_txt import product_token
from crawler.crawl.frontier.scheduling import Frontier
from crawler.crawl.frontier.scope import Folders, Sites, folder_of
from crawler.crawl.frontier.secrets import require_one_host, secret_headers
from crawler.crawl.frontier.seeds import read_seeds
from crawler.crawl.frontier.settler import DONE, PENDING, Outcome
from crawler.crawl.frontier.traps import Traps
from crawler.crawl.login.session import Login
from crawler.crawl.meta import ARCHIVED, CAPTURE, FOR_SITEMAP, IN_FULL, LASTMOD, REUSE, TASK
from crawler.crawl.middlewares.failures import Reserved, Stopping
from crawler.crawl.middlewares.guard import unguarded_schemes
from crawler.crawl.middlewares.politeness import PolitenessMiddleware
from crawler.crawl.middlewares.robots import sitemaps_found
from crawler.crawl.mode import Mode
from crawler.crawl.options import number, truth
from crawler.crawl.pages.reader import Read
from crawler.crawl.pages.responses import PAGE_STATUSES, header
from crawler.crawl.siblings.middleware import SiblingMiddleware
from crawler.crawl.siblings.sources import SiteSource
from crawler.crawl.spiders.answers.links import LinkFollower
from crawler.crawl.spiders.answers.pages import Pages
from crawler.crawl.spiders.answers.redirects import Redirects
from crawler.crawl.spiders.answers.sitemaps import Sitemaps, is_sitemap
from crawler.crawl.spiders.answers.statuses import Statuses
from crawler.crawl.spiders.base import LedgerSpider
from crawler.crawl.spiders.conclusion import conclude_round
from crawler.store.inputs.proxies import proxy_for
from crawler.store.ledger.queue import PAGE_KINDS, SITEMAP_KINDS, State, Task

#: Arguments that start so continue ``seeds``, since the system limits the length of one argument.
MORE_SEEDS = "_seeds_"


class SiteSpider(LedgerSpider):
    name = "site"

    def __init__(
        self,
        *,
        seeds: str | Path | Iterable[str] | None = None,
        max_pages: int | str | None = None,
        scope: str = "host",
        assets: bool | str = False,
        recheck: bool | str = False,
        render: str = "never",
        cookies: str | Path | None = None,
        **others: Any,
    ) -> None:
        if more := [others.pop(name) for name in list(others) if name.startswith(MORE_SEEDS)]:
            seeds = [str(seeds), *more]
        super().__init__(**others)
        if (scope := scope.strip().lower()) not in ("path", "host", "domain"):
            raise SitemillError(f"scope must be path, host or domain, not {scope!r}")
        self.render = render_mode(render)
        self.seeds = read_seeds(seeds, routes=self.render != "never")
        self.max_pages = number("max_pages", max_pages or 0, int)
        self.assets = truth("assets", assets)
        self._cookie_file = str(cookies or "").strip()
        self.crawl_mode = Mode(
            uses_ledger=True,
            goes_online=True,
            renders=self.render != "never",
            # A page's date and its ETag need not tell what a member sees from what a stranger saw.
            rechecks=truth("recheck", recheck) or bool(self._cookie_file),
            has_login=bool(self._cookie_file),
        )
        self.sites = Sites((seed.address.host for seed in self.seeds), subdomains=scope == "domain")
        self._folders = Folders(seed.address for seed in self.seeds)
        whole = {seed.address.host for seed in self.seeds if folder_of(seed.address).count("/") == 1}
        self._sites_with_paths = {seed.address.host for seed in self.seeds} - whole
        if scope == "path":
            self.patterns = replace(self.patterns, folders=self._folders)
        from_file = isinstance(seeds, str | Path) and len(str(seeds)) < 256 and Path(seeds).is_file()
        self.subject = str(seeds) if from_file else " ".join(sorted({seed.address.host for seed in self.seeds}))

    @cached_property
    def requests(self) -> Requests:
        return Requests(self.seeds, self.settings)

    @cached_property
    def login(self) -> Login | None:
        """The file is not read where a job is only prepared, since it lies on the job's server."""
        return Login(self._cookie_file, (seed.address.host for seed in self.seeds)) if self._cookie_file else None

    def check_settings(self, settings: BaseSettings) -> None:
        """Refuse to start with no browser, or where a credential, a proxy or a handler would not do as is expected."""
        require_one_host(settings, {seed.address.host for seed in self.seeds})
        if self.login and "cookie" in map(str.lower, secret_headers(settings)):
            raise SitemillError("give either -a cookies or a Cookie in DEFAULT_REQUEST_HEADERS, and not both")
        for seed in self.seeds if settings.getbool("HTTPPROXY_ENABLED") else ():
            proxy_for(seed.address.url)
        if self.crawl_mode.renders:
            browser_path(settings)
        requests, hosts = Requests(self.seeds, settings), (seed.address.host for seed in self.seeds)
        if unguarded_schemes(settings) and not all(requests.may_be_private(host, host) for host in hosts):
            raise SitemillError(
                "the handler in DOWNLOAD_HANDLERS cannot keep a crawl away from private addresses: remove it, or "
                "name the hosts that you trust in SITEMILL_PRIVATE_HOSTS"
            )

    async def work(self) -> AsyncIterator[Request | Page]:
        self._set_up(await self._page_reader())
        async for task, has_waited in self._frontier.tasks():
            if has_waited and (held := self.run.store.outage_guard.release(task)):
                self._frontier.fetched(task)
                yield held
            elif has_waited:
                yield self._replay(task)
            elif refusal := self._gate.refusal(task):
                self.run.settler.settle(task, refusal)
                await asyncio.sleep(0)
            else:
                yield self._request(task)

    async def parse(self, response: Response) -> AsyncIterator[Page]:
        self._frontier.fetched(task := self._task_of(response))
        self._statuses.answered(task)
        result: Page | Outcome | PageError
        try:
            result = await self._read(task, response)
        except PageError as error:
            result = error
        except Stopping:
            result = PENDING
        if isinstance(result, Page):
            yield result
        else:
            self.run.settler.settle(task, result)

    def conclude(self) -> str | None:
        store = self.run.store
        # What this round has not come to, or could not get, may have been reserved since its record was written.
        known = ((key, url) for key, url, host, _ in store.records.known() if self.sites.of(host))
        self.run.reservations.retire_reserved(page for page in known if not store.queue.is_done(page[0]))
        failure = conclude_round(store, self.crawler.stats, accept_losses=self.run.options.accept_losses)
        return self.login.conclude(failure) if self.login else failure

    async def _read(self, task: Task, response: Response) -> Page | Outcome:
        if response.status not in PAGE_STATUSES or "Refresh" in response.headers:
            await self._frontier.turn(task, len(response.body))
        if outcome := self._statuses.of_response(task, response):
            return outcome
        media = media_of(header(response, "Content-Type"), response.body)
        if is_sitemap(task, media):
            return await self._sitemaps.read(task, response, is_html=media == "page")
        if task.kind == "asset":
            await self._links.of_asset(task, response)
            return DONE
        return await self._pages.read(task, response, is_html=media == "page")

    async def _failed(self, failure: Failure) -> None:
        request: Request = failure.request  # type: ignore[attr-defined]
        task, error = self._task_of(request), failure.value
        assert error is not None
        if isinstance(error, Reserved):
            outcome = await self._pages.pass_over(task, error)
        else:
            outcome = self._statuses.of_error(task, error, is_archived=CAPTURE in request.meta)
        self.run.settler.settle(task, outcome)

    def _count_by_folder(self, task: Task, state: State) -> None:
        """The summary says so if a seed's path has not kept the crawl where the user may have meant it to stay."""
        if state == "done" and task.kind in PAGE_KINDS and task.site in self._sites_with_paths:
            where = "inside" if task.kind == "seed" or self._folders.holds(task.url) else "outside"
            self.crawler.stats.inc_value(f"sitemill/seed_folders/{where}")

    def _task_of(self, request: Request | Response) -> Task:
        task: Task = request.meta[TASK]
        return replace(task, kind=self.run.store.queue.kind_of(task)) if task.kind == "guess" else task

    def _request(self, task: Task) -> Request:
        # A redirect to the same page, which sets a cookie, is only of use if the page is then really fetched.
        meta: dict[str, Any] = {TASK: task, REUSE: not task.tries and task.hops < 2}
        if task.tries or self.crawl_mode.rechecks:
            meta["dont_cache"] = True
        if task.kind in SITEMAP_KINDS:
            meta |= {FOR_SITEMAP: True, "download_maxsize": self.run.options.max_sitemap_size}
        elif self.run.store.records.is_hollow(task.key):
            meta |= {IN_FULL: True, "dont_cache": True}
        elif task.lastmod and task.lastmod == self.run.store.records.lastmod(task.key):
            meta[LASTMOD] = task.lastmod
        if task.kind in PAGE_KINDS and self.run.options.documents:
            # Any URL may turn out to be a document. A page is held to its own limit once it is known to be one.
            meta |= {"download_maxsize": self.run.options.max_any_size, "download_warnsize": 0}
        # One site's page may not use the login of another.
        is_foreign = task.kind == "asset" and self.sites.of(task.link.host) != task.site
        request = self.requests.build(task.link, task.site, is_anonymous=is_foreign, **meta)
        request.callback, request.errback = self.parse, self._failed
        return request

    def _replay(self, task: Task) -> Request:
        """A page that has waited comes as a response again, so that it passes the user's spider middlewares."""
        member = self.run.store.pools.member(task)
        meta: dict[str, Any] = {TASK: task, ARCHIVED: member and member[0]}
        meta |= {"dont_obey_robotstxt": True, "dont_cache": True}
        request = self.requests.build(task.link, task.site, **meta)
        request.callback, request.errback = self._replayed, self._failed
        return request

    def _replayed(self, response: Response) -> Page:
        self._frontier.fetched(task := response.meta[TASK])
        return self.run.reader.page_of(response, task)[0]

    async def _page_reader(self) -> Read:
        run = self.run
        if not self.crawl_mode.renders:
            return run.reader.read
        await (renderer := Renderer(self.crawler, self.requests, lambda: run.shutdown.has_begun)).start()
        parts = run.reader, run.store.archive, run.workers, run.reservations, run.shutdown
        rules = self.requests, self.sites, self.patterns, self.render == "always", self.login
        return RenderingReader(self.crawler, renderer, *parts, *rules).read

    def _set_up(self, read: Read) -> None:
        """Put the spider's parts together, and queue the seeds."""
        crawler, run, settings, sites, patterns = self.crawler, self.run, self.settings, self.sites, self.patterns
        options, store, workers, requests, routes = (
            run.options,
            run.store,
            run.workers,
            self.requests,
            self.crawl_mode.renders,
        )
        robot = product_token(settings) if options.obey_robots_meta else None
        link_options, traps = LinkOptions(robot, self.assets, routes=routes), Traps(options.trap_pages)
        pacing = crawler.get_downloader_middleware(PolitenessMiddleware) or PolitenessMiddleware(crawler)
        self._gate = Gate(patterns, traps, settings, documents=options.documents, has_login=bool(self.login))
        self._frontier = frontier = Frontier(crawler, store, run.settler, run.shutdown, pacing, workers, self.max_pages)
        discovery = Discovery(
            store, frontier, sites, patterns, self._folders, requests, assets=self.assets, documents=options.documents
        )
        redirects = Redirects(settings, sites, requests, discovery)
        self._statuses = Statuses(settings, self.seeds, redirects, routes=routes)
        self._sitemaps = Sitemaps(
            workers, run.reader, frontier, discovery, sites, link_options, options.max_sitemap_size
        )
        self._links = LinkFollower(read, workers, frontier, discovery, sites, link_options, traps)
        refresh = settings.getbool("METAREFRESH_ENABLED")
        self._pages = Pages(
            options, store.records, run.reader, run.admission, frontier, self._links, redirects, refresh
        )
        if siblings := crawler.get_spider_middleware(SiblingMiddleware):
            rules = LinkOptions(robot, routes=routes), requests, patterns, store.queue, discovery
            siblings.source_for = lambda task: SiteSource(task, crawler, read, *rules)
        if not (patterns.folders or patterns.include):
            run.settler.listeners.append(self._count_by_folder)
        discovery.plan(self.seeds, pools_first=not self.max_pages)
        crawler.signals.connect(self._sitemaps.named_by_robots_txt, sitemaps_found)
