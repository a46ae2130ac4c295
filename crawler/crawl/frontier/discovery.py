"""Puts seeds, and the links that belong to the crawl, into the ledger's queue."""

from collections.abc import Iterable

from crawler.core.extract.addresses import Address, address
from crawler.crawl.frontier.links import FoundLinks
from crawler.crawl.frontier.scheduling import Frontier
from crawler.crawl.frontier.scope import Patterns, Sites
from crawler.crawl.frontier.seeds import Seed
from crawler.crawl.frontier.sitemaps import Entry
from crawler.store.folder import Store
from crawler.store.queue import LEVEL, PAGE_KINDS, UNLINKED, Kind, Task

# Assets come first, so that no page is without them when a limit ends the crawl. A site's first sitemap comes
# before its seed, since it may be all that names siblings. The others take turns with the pages that they list.
_ASSET_RANK = -2 * LEVEL
_FIRST_SITEMAP_RANK = -LEVEL
_SITEMAP_RANK = LEVEL + 2
# Right after the seeds.
_POOL_RANK = 1
# A site names its feed on its home page. Deeper ones, for each tag or author, repeat it.
_FEED_DEPTH = 1
# Most links are a menu's, which is on every page. Remembering the latest spares the ledger.
_REMEMBERED = 50_000


class Discovery:
    def __init__(self, store: Store, frontier: Frontier, sites: Sites, patterns: Patterns, *, assets: bool) -> None:
        self._store, self._frontier, self._sites, self._patterns, self._assets = (
            store,
            frontier,
            sites,
            patterns,
            assets,
        )
        self._depths: dict[str, int] = {}

    def plan(self, seeds: list[Seed], *, pools_first: bool) -> None:
        """Queue the seeds and the pages of earlier rounds, and drop what is pending for sites no longer seeded."""
        store, queue = self._store, self._store.queue
        for host, site in store.ledger.run("SELECT host, site FROM aliases").fetchall():
            self._sites.join(host, site)
        for host, _ in queue.pending_hosts():
            if self._sites.of(host) is None:
                queue.forget_host(host)
        for seed in seeds:
            self.seed(seed.address, seed.address.host)
        # The same siblings give the same text. And a page which nothing links to any more is found to be gone, or to
        # be still there.
        for pages, rank in (store.pools.former() if pools_first else [], _POOL_RANK), (store.records.known(), UNLINKED):
            queue.add(
                Task(key, url, host, site, "page", depth, rank)
                for key, url, host, depth in pages
                if not store.resumed and (site := self._sites.of(host)) and self._patterns.admits(url)
            )
        for host, site in queue.pending_hosts():
            self._frontier.wake(host, site)

    def seed(self, link: Address, site: str, hops: int = 0) -> None:
        if self._sites.of(link.host) is None:
            self._sites.join(link.host, site)
            self._store.ledger.run("REPLACE INTO aliases VALUES (?, ?)", link.host, site)
        self._add([link], "seed", 0, 0, hops)
        if guess := address("/".join(link.url.split("/", 3)[:3]) + "/sitemap.xml"):
            self._add([guess], "guess", 0, _FIRST_SITEMAP_RANK)

    def redirect(self, task: Task, target: Address) -> None:
        if task.kind == "seed":
            self.seed(target, task.site, task.hops + 1)
        elif task.kind not in PAGE_KINDS:
            self._add([target], task.kind, task.depth, task.rank, task.hops + 1)
        elif self._patterns.admits(target.url):
            self._add([target], task.kind, task.depth, task.depth * LEVEL + 1, task.hops + 1)

    def found(self, task: Task, found: FoundLinks) -> None:
        self.links(task, found.links, task.depth + 1)
        if task.depth <= _FEED_DEPTH:
            self._add(self._unseen(task, found.feeds, 0), "feed", 0, _SITEMAP_RANK)
        self._add(self._unseen(task, found.assets, 0), "asset", 0, _ASSET_RANK)

    def links(self, task: Task, links: Iterable[Address], depth: int) -> None:
        links = self._unseen(task, links, depth)
        if self._assets:
            self._add([link for link in links if link.is_file], "asset", 0, _ASSET_RANK)
        self._add([link for link in links if self._patterns.admits(link.url)], "page", depth, depth * LEVEL + 1)

    def listing(self, site: str, entries: list[Entry], *, first: bool) -> None:
        entries = [entry for entry in entries if self._sites.of(entry.address.host) == site]
        sitemaps = [entry.address for entry in entries if entry.is_sitemap]
        self._add(sitemaps[:1] if first else [], "sitemap", 0, _FIRST_SITEMAP_RANK)
        self._add(sitemaps, "sitemap", 0, _SITEMAP_RANK)
        self._queue(
            Task(link.key, link.url, link.host, site, "listed", 1, LEVEL + 1, lastmod=lastmod)
            for link, is_sitemap, lastmod in entries
            if not is_sitemap and self._patterns.admits(link.url)
        )

    def _unseen(self, task: Task, links: Iterable[Address], depth: int) -> list[Address]:
        if len(self._depths) > _REMEMBERED:
            self._depths.clear()
        site_of, depths = self._sites.of, self._depths
        unseen = [link for link in links if depths.get(link.key, depth + 1) > depth and site_of(link.host) == task.site]
        depths.update((link.key, depth) for link in unseen)
        if not task.url.startswith("https:"):
            return unseen
        # A host that has moved to HTTPS still has its old links. They would cost a redirect each, or fail.
        return [
            link._replace(url=f"https{link.url[4:]}") if link.host == task.host and link.url[4] == ":" else link
            for link in unseen
        ]

    def _add(self, links: list[Address], kind: Kind, depth: int, rank: int, hops: int = 0) -> None:
        self._queue(
            Task(link.key, link.url, link.host, site, kind, depth, rank, hops)
            for link in links
            if (site := self._sites.of(link.host)) and (kind == "seed" or not self._patterns.excludes(link.url))
        )

    def _queue(self, tasks: Iterable[Task]) -> None:
        if tasks := list(tasks):
            self._store.queue.add(tasks)
            for host, site in {task.host: task.site for task in tasks}.items():
                self._frontier.wake(host, site)
