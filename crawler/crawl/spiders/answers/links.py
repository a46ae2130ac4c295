"""Queues the links of a page in its turn, and learns from each page which links are traps."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from scrapy.http import Response

from crawler.core.errors import PageError
from crawler.core.page import Page
from crawler.crawl.frontier.assets import file_assets, names_assets
from crawler.crawl.frontier.copies import Copies
from crawler.crawl.frontier.discovery import Discovery
from crawler.crawl.frontier.links import LinkOptions
from crawler.crawl.frontier.scheduling import Frontier
from crawler.crawl.frontier.scope import Sites
from crawler.crawl.frontier.traps import Traps
from crawler.crawl.pages.reader import ParsedPage, Read
from crawler.crawl.pages.responses import header
from crawler.crawl.workers.pool import Workers
from crawler.store.ledger.queue import Task


@dataclass
class LinkFollower:
    _read: Read
    _workers: Workers
    _frontier: Frontier
    _discovery: Discovery
    _sites: Sites
    _options: LinkOptions
    _traps: Traps
    _copies: Copies = field(default_factory=Copies)

    async def of_page(self, task: Task, response: Response) -> ParsedPage:
        options = replace(self._options, gist=self._traps.watches(task), hosts=self._sites.names(task.site))
        found = (parsed := await self._read(response, task, options)).found
        # What may be a trap is not fetched far ahead of its verdict.
        await self._frontier.turn(task, None if options.gist else len(parsed.page.body))
        self._traps.learn(task, found.gist)
        dead_ends = self._copies.dead_ends(task.link, found.relative if self._traps.patience else None)
        self._discovery.found(task, found, dead_ends)
        return parsed

    async def of_reserved(self, task: Task, page: Page) -> None:
        """A page whose use is reserved may be the only way to pages that are not."""
        with suppress(PageError):
            options = replace(self._options, assets=False, gist=self._traps.watches(task))
            found, _ = await self._workers.read(page, options)
            await self._frontier.turn(task)
            self._traps.learn(task, found.gist)
            self._discovery.links(task, (link for link in found.links if not link.is_file), task.depth + 1)

    async def of_asset(self, task: Task, response: Response) -> None:
        if names_assets(content_type := header(response, "Content-Type")):
            self._discovery.assets(task, await self._workers.call(file_assets, response.body, content_type, task.url))
