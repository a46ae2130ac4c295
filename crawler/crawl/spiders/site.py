"""Crawls live sites."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from crawler.core.documents.media import media_of
from crawler.core.documents.sniffing import TEXT_FORMATS, format_of, names_document
from crawler.core.errors import PageError, SitemillError, StoreError
from crawler.core.page import Page
from crawler.core.urls.keys import Address, address
from crawler.core.urls.resolving import join
from crawler.core.urls.routes import with_route
from crawler.crawl.browser.page_reader import RenderingReader
from crawler.crawl.browser.renderer import FAILED, browser_path, render_mode
from crawler.crawl.frontier.assets import file_assets, names_assets
from crawler.crawl.frontier.copies import Copies
from crawler.crawl.frontier.discovery import Discovery
from crawler.crawl.frontier.links import LinkOptions
from crawler.crawl.frontier.requests import TASK, Requests, redirect_target, refresh_target, tries_allowed
from crawler.crawl.frontier.robots_txt import product_token
from crawler.crawl.frontier.scheduling import Frontier
from crawler.crawl.frontier.scope import Sites
from crawler.crawl.frontier.seeds import read_seeds
from crawler.crawl.frontier.traps import Traps
from crawler.crawl.middlewares.add_on_pages import DOCUMENT, PAGE_STATUSES, Reading, header, page_of, with_document
from crawler.crawl.middlewares.capture import ARCHIVED, CAPTURE, LASTMOD, LISTING, REUSE
from crawler.crawl.middlewares.failures import UNANSWERED, Refusal, Reserved, Stopping, name_failure
from crawler.crawl.middlewares.guard import unguarded_schemes
from crawler.crawl.middlewares.politeness import HOST
from crawler.crawl.middlewares.robots import sitemaps_found
from crawler.crawl.options import number, truth
from crawler.crawl.siblings.in_ledger import SiblingPolicy
from crawler.crawl.spiders.base import LedgerSpider
from crawler.crawl.spiders.conclusion import conclude_round
from crawler.crawl.spiders.site_siblings import SitePolicy
from crawler.crawl.workers import jobs
from crawler.store.ledger.queue import PAGE_KINDS, Task
from crawler.store.outages.tally import UNREAD_DOCUMENT

#: Arguments that start so continue ``seeds``, since the system limits the length of one argument.
MORE_SEEDS = "_seeds_"

_LISTINGS = ("sitemap", "feed", "guess")
_GONE = (301, 308, 404, 410)


class SiteSpider(LedgerSpider):
    name = "site"
    goes_online = True

    def __init__(
        self,
        *,
        seeds: str | Path | Iterable[str] | None = None,
        max_pages: int | str | None = None,
        scope: str = "host",
        assets: bool | str = False,
        recheck: bool | str = False,
        render: str = "never",
        **others: Any,
    ) -> None:
        if more := [others.pop(name) for name in list(others) if name.startswith(MORE_SEEDS)]:
            seeds = [str(seeds), *more]
        super().__init__(**others)
        if (scope := scope.strip().lower()) not in ("host", "domain"):
            raise SitemillError(f"scope must be host or domain, not {scope!r}")
        self.render = render_mode(render)
        self.seeds = read_seeds(seeds, routes=self.render != "never")
        self.max_pages = number("max_pages", max_pages or 0, int)
        self.assets = truth("assets", assets)
        self.recheck = truth("recheck", recheck)
        self.sites = Sites((seed.address.host for seed in self.seeds), subdomains=scope == "domain")
        from_file = isinstance(seeds, str | Path) and len(str(seeds)) < 256 and Path(seeds).is_file()
        self.subject = str(seeds) if from_file else " ".join(sorted({seed.address.host for seed in self.seeds}))
        #: The hosts for which HTTPS is a guess that has not yet been borne out.
        self._guessed = {seed.address.host for seed in self.seeds if seed.guessed}

    @cached_property
    def requests(self) -> Requests:
        return Requests(self.seeds, self.settings)

    @cached_property
    def link_options(self) -> LinkOptions:
        robot = product_token(self.settings) if self.run.options.obey_robots_meta else None
        return LinkOptions(robot, self.assets, routes=self.render != "never")

    @cached_property
    def _reader(self) -> RenderingReader:
        return RenderingReader(self)

    @cached_property
    def sibling_policy(self) -> SiblingPolicy:
        return SitePolicy(self)

    async def work(self) -> AsyncIterator[Request | Page]:
        if self.render != "never":
            await self._reader.renderer.start()
        self.traps, self.copies = Traps(self.run.options.trap_pages), Copies()
        self.run.may_ask_again = tries_allowed(self.settings) > 1
        self.frontier = Frontier(self.crawler, self.max_pages)
        self.discovery = Discovery(
            self.run.store,
            self.frontier,
            self.sites,
            self.patterns,
            self.requests,
            assets=self.assets,
            documents=self.run.options.documents,
        )
        self.discovery.plan(self.seeds, pools_first=not self.max_pages)
        self.crawler.signals.connect(self._sitemaps_found, sitemaps_found)
        async for task, has_waited in self.frontier.tasks():
            if has_waited and (held := self.run.store.setbacks.release(task)):
                self.frontier.fetched(task)
                yield held
            elif has_waited:
                yield self._replay(task)
            elif self._admit(task):
                yield self._request(task)
            else:
                await asyncio.sleep(0)

    async def read_page(self, response: Response, task: Task, options: LinkOptions) -> Reading:
        if self.render != "never" and DOCUMENT not in response.flags:
            return await self._reader.read(response, task, options)
        return await Reading.of(self.run, *page_of(self.run, response, task), options)

    def check_settings(self, settings: BaseSettings) -> None:
        """Refuse to start with no browser, or with a download handler that would leave a seed without its guard."""
        if self.render != "never":
            browser_path(settings)
        requests, hosts = Requests(self.seeds, settings), (seed.address.host for seed in self.seeds)
        if unguarded_schemes(settings) and not all(requests.may_be_private(host, host) for host in hosts):
            raise SitemillError(
                "the handler in DOWNLOAD_HANDLERS cannot keep a crawl away from private addresses: remove it, or "
                "name the hosts that you trust in SITEMILL_PRIVATE_HOSTS"
            )

    def conclude(self) -> str | None:
        return conclude_round(self.run)

    def _admit(self, task: Task) -> bool:
        """End a task that is not to be fetched."""
        link, settings = _link(task), self.settings
        is_file = link.is_file and not link.key.endswith(".xml.gz")
        is_document = is_file and names_document(link.url)
        if task.kind in ("page", "listed") and not self.patterns.admits(task.url):
            # An earlier run, with other patterns, has queued it.
            self.run.store.queue.forget(task.key)
            self.run.end(task, "pending")
        elif task.kind in ("page", "listed") and is_file and not (is_document and self.run.options.documents):
            self.run.end(task, "skipped", "not-html", UNREAD_DOCUMENT if is_document else None)
        elif task.depth > settings.getint("DEPTH_LIMIT") > 0:
            self.run.end(task, "deferred", "depth-limit")
        elif len(task.url) > settings.getint("URLLENGTH_LIMIT") > 0:
            self.run.end(task, "skipped", "url-too-long")
        elif trap := self.traps.verdict(task):
            self.run.end(task, "skipped", "trap", trap)
        else:
            return True
        return False

    def _request(self, task: Task) -> Request:
        # A redirect to the same page, which sets a cookie, is only of use if the page is then really fetched.
        meta: dict[str, Any] = {TASK: task, REUSE: not task.tries and task.hops < 2}
        if task.tries or self.recheck:
            meta["dont_cache"] = True
        if task.kind in _LISTINGS:
            meta |= {LISTING: True, "download_maxsize": self.run.options.max_sitemap_size}
        elif task.lastmod and task.lastmod == self.run.store.records.lastmod(task.key):
            meta[LASTMOD] = task.lastmod
        if task.kind in PAGE_KINDS and self.run.options.documents:
            # Any URL may turn out to be a document. A page is held to its own limit once it is known to be one.
            meta |= {"download_maxsize": self.run.options.max_any_size, "download_warnsize": 0}
        request = self.requests.build(_link(task), task.site, **meta)
        if task.kind == "asset" and self.sites.of(request.meta[HOST]) != task.site:
            # One site's page may not use the login of another.
            request.headers.pop("Authorization", None)
        request.callback, request.errback = self.parse, self._failed
        return request

    def _replay(self, task: Task) -> Request:
        """A page that has waited comes as a response again, so that it passes the user's spider middlewares."""
        member = self.run.store.pools.member(task)
        meta = {TASK: task, ARCHIVED: member and member[0], "dont_obey_robotstxt": True, "dont_cache": True}
        request = self.requests.build(_link(task), task.site, **meta)
        request.callback, request.errback = self._replayed, self._failed
        return request

    def _replayed(self, response: Response) -> Page:
        self.frontier.fetched(task := response.meta[TASK])
        return page_of(self.run, response, task)[0]

    async def parse(self, response: Response) -> AsyncIterator[Page]:
        self.frontier.fetched(task := self._task_of(response))
        if task.url.startswith("https:"):
            self._guessed.discard(task.host)
        try:
            if response.status not in PAGE_STATUSES or "Refresh" in response.headers:
                await self.frontier.turn(task)
            if self._succeeded(task, response) and (page := await self._read(task, response)) is not None:
                yield page
        except PageError as error:
            self.run.fail(task, error)
        except Stopping:
            self.run.end(task, "pending")

    def _succeeded(self, task: Task, response: Response) -> bool:
        """End the task of a response that has nothing to read."""
        status = response.status
        if target := redirect_target(response):
            if self.link_options.routes and task.kind in PAGE_KINDS:
                # As in a browser, the fragment stays unless the new address has its own.
                location = header(response, "Location")
                target = with_route(target, location if "#" in location else task.url)
            self._redirect(task, target, moved=status in _GONE)
        elif status in map(int, self.settings.getlist("RETRY_HTTP_CODES")):
            self._retry(task, f"http-{status}")
        elif status not in PAGE_STATUSES:
            if status in _GONE:
                self.run.store.queue.seems_gone(task.key)
            self.run.end(task, "skipped", f"http-{status}", header(response, "Location"))
        elif self.settings.getbool("METAREFRESH_ENABLED") and (target := refresh_target(response)):
            self._redirect(task, target, moved=True)
        elif "dataloss" in response.flags and task.tries + 1 < tries_allowed(self.settings):
            self._retry(task, "connection-failed")
        else:
            return True
        return False

    async def _read(self, task: Task, response: Response) -> Page | None:
        run, content_type = self.run, header(response, "Content-Type")
        media = media_of(content_type, response.body)
        named_sitemap = media == "other" and task.url.endswith((".xml.gz", "sitemap.txt"))
        if task.kind in _LISTINGS or (task.kind != "asset" and (media == "listing" or named_sitemap)):
            await self._read_listing(task, response, is_html=media == "page")
            return None
        if task.kind == "asset":
            if names_assets(content_type):
                self.discovery.assets(task, await run.workers.call(file_assets, response.body, content_type, task.url))
            run.end(task)
            return None
        kind = format_of(response.body, content_type, task.url)
        is_document = kind is not None
        if is_document and run.options.documents:
            return await self._take_in(task, await with_document(run, response))
        if is_document or media != "page":
            # Plain text in place of a page is a server's error message, and counts as a failure.
            is_unread = is_document and not (kind in TEXT_FORMATS and self._was_page(task))
            run.end(task, "skipped", "not-html", UNREAD_DOCUMENT if is_unread else content_type)
            return None
        if run.options.documents and len(response.body) > run.options.max_size > 0:
            raise PageError("too-large", f"more than {run.options.max_size} bytes")
        return await self._take_in(task, response)

    async def _read_listing(self, task: Task, response: Response, *, is_html: bool) -> None:
        run, links = self.run, []
        entries, is_whole = await run.workers.call(jobs.listing, response.body, task.url, run.options.max_sitemap_size)
        if entries is None and is_html and task.hops:
            # Many sites send each unknown path to one of their pages.
            links = [_link(task)]
        elif entries is None and is_html and task.kind == "sitemap":
            links = (await run.workers.read(page_of(run, response, task)[0], self.link_options))[0].links
        await self.frontier.turn(task)
        self.discovery.links(task, links, 1)
        self.discovery.listing(task, _link(task), entries or [])
        if task.kind in PAGE_KINDS and not (entries and task.kind == "seed"):
            run.end(task, "skipped", "not-html", header(response, "Content-Type"))
        elif entries is None:
            if task.kind == "sitemap":
                self.logger.warning("%s is named as a sitemap, but is none", task.url)
            run.end(task, "skipped", "not-a-sitemap", header(response, "Content-Type"))
        else:
            run.store.queue.again(task := replace(task, kind="sitemap"))
            run.end(task, *(() if is_whole and "dataloss" not in response.flags else ("skipped", "truncated")))

    async def _take_in(self, task: Task, response: Response) -> Page | None:
        """Queue a page's links and offer it to the pool. Give it if it can be extracted now."""
        run = self.run
        options = replace(self.link_options, gist=self.traps.watches(task), hosts=self.sites.names(task.site))
        page, ticket, found = await self.read_page(response, task, options)
        await self.frontier.turn(task)
        self.traps.learn(task, found.gist)
        dead_ends = self.copies.dead_ends(_link(task), found.relative if run.options.trap_pages else None)
        self.discovery.found(task, found, dead_ends)
        if found.refresh and (page["origin"] or self.settings.getbool("METAREFRESH_ENABLED")):
            self._redirect(task, found.refresh, moved=True)
            return None
        if found.noindex:
            run.store.queue.seems_gone(task.key)
            raise PageError("noindex")
        unchanged = run.is_unchanged(ticket)
        # A page that waits is read from the archive again, which does not know that its rendering failed.
        waits, released = run.admit(ticket, may_wait=not unchanged and FAILED not in page["warnings"])
        self.frontier.read(task, released)
        if unchanged or waits:
            run.end(task, "unchanged" if unchanged else "waiting")
            return None
        return page

    def _was_page(self, task: Task) -> bool:
        record = self.run.store.records.latest(task.key) or {}
        return bool(record) and (not record.get("origin") or "html" in (record["origin"]["content_type"] or ""))

    def _redirect(self, task: Task, target: Address, *, moved: bool) -> None:
        run, may_be_private = self.run, self.requests.may_be_private
        if task.hops >= self.settings.getint("REDIRECT_MAX_TIMES"):
            run.end(task, "skipped", "redirect-loop", target.url)
        elif not self.settings.getbool("REDIRECT_ENABLED"):
            run.end(task, "skipped", "redirect", target.url)
        elif target.key == _link(task).key:
            run.store.queue.again(replace(task, url=target.url, hops=task.hops + 1))
            run.end(task, "pending")
        else:
            # The target's host may be a private seed itself, but no public one may send us there.
            site = self.sites.of(target.host) or task.site
            if may_be_private(target.host, task.site) or not may_be_private(target.host, site):
                self.discovery.redirect(task, target)
            if moved:
                run.store.queue.seems_gone(task.key)
            run.end(task, *(("skipped", "redirect", target.url) if task.kind in PAGE_KINDS else ()))

    async def _failed(self, failure: Failure) -> None:
        task = self._task_of(failure.request)  # type: ignore[attr-defined]
        error = failure.value
        assert error is not None
        reason, detail = name_failure(error)
        if isinstance(error, Stopping | StoreError):
            self.run.end(task, "pending")
        elif reason in UNANSWERED and task.host in self._guessed and task.url.startswith("https:"):
            self.run.store.queue.again(replace(task, url=f"http{task.url[5:]}"))
            self.run.end(task, "pending")
        elif isinstance(error, Reserved):
            await self._pass_over(task, error)
        elif isinstance(error, Refusal):
            self.run.end(task, "deferred" if error.passing else "skipped", reason, detail)
        elif CAPTURE in failure.request.meta and reason in UNANSWERED:  # type: ignore[attr-defined]
            self.run.end(task, "skipped", "damaged", f"its body cannot be decoded: {detail}")
        elif reason in UNANSWERED:
            self._retry(task, reason, detail)
        else:
            self.run.end(task, "skipped", reason, detail)

    async def _pass_over(self, task: Task, reserved: Reserved) -> None:
        """A reserved page may be the only way to pages that are not."""
        self.frontier.fetched(task)
        with suppress(PageError):
            if reserved.page is not None and task.kind in PAGE_KINDS:
                options = replace(self.link_options, assets=False, gist=self.traps.watches(task))
                found, _ = await self.run.workers.read(reserved.page, options)
                await self.frontier.turn(task)
                self.traps.learn(task, found.gist)
                self.discovery.links(task, (link for link in found.links if not link.is_file), task.depth + 1)
        self.run.store.records.gone(task.key)
        self.run.end(task, "skipped", reserved.reason, reserved.detail)

    def _retry(self, task: Task, reason: str, detail: str = "") -> None:
        if task.tries + 1 >= tries_allowed(self.settings):
            self.run.end(task, "deferred", reason, detail)
        else:
            self.run.retry(task)

    def _task_of(self, request: Request | Response) -> Task:
        task: Task = request.meta[TASK]
        return replace(task, kind=self.run.store.queue.kind_of(task)) if task.kind == "guess" else task

    def _sitemaps_found(self, sitemaps: list[str], request: Request) -> None:
        """The robots.txt of a host that only stores a site's sitemap names none of that site."""
        if site := self.sites.of(host := request.meta[HOST]):
            links = filter(None, (address(join(request.url, sitemap)) for sitemap in sitemaps))
            self.discovery.sitemaps(site, host, list(links), first=True)


def _link(task: Task) -> Address:
    """The host and the key of a task that is no page need not be those of its URL."""
    own = None if task.kind in PAGE_KINDS else address(task.url, clean=False)
    return own or Address(task.url, task.host, task.key)
