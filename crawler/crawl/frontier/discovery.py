"""Puts seeds, and the links that belong to the crawl, into the ledger's queue."""

from collections import defaultdict
from collections.abc import Iterable

from crawler.core.documents.sniffing import names_document
from crawler.core.urls.keys import Address, address
from crawler.crawl.frontier.links import FoundLinks
from crawler.crawl.frontier.privacy import has_private_name
from crawler.crawl.frontier.requests import Requests
from crawler.crawl.frontier.scheduling import Frontier
from crawler.crawl.frontier.scope import Folders, Patterns, Sites, folder_of
from crawler.crawl.frontier.seeds import Seed
from crawler.crawl.frontier.sitemaps import Entry
from crawler.store.folder import Store
from crawler.store.ledger.queue import LEVEL, PAGE_KINDS, UNLINKED, Kind, Task

# Assets come first, so that no page is without them when a limit ends the crawl. A site's first sitemap comes
# before its seed, since it may be all that names siblings. The others take turns with the pages that they list.
_ASSET_RANK = -2 * LEVEL
_FIRST_SITEMAP_RANK = -LEVEL
_SITEMAP_RANK = LEVEL + 2
# Right after the seeds.
_POOL_RANK = 1
# A site names its feed on its home page. Deeper ones, for each tag or author, repeat it.
_FEED_DEPTH = 1
# Style sheets and modules name one another, and a server could go on making new ones.
_ASSET_HOPS = 8
# Most links are a menu's, which is on every page. Remembering the latest spares the ledger.
_REMEMBERED = 50_000
_REDIRECTS = "seed_redirects"


class Discovery:
    """Only a page has its URL's key. What else a URL is fetched as, it can so still become a page."""

    def __init__(
        self,
        store: Store,
        frontier: Frontier,
        sites: Sites,
        patterns: Patterns,
        folders: Folders,
        requests: Requests,
        *,
        assets: bool,
        documents: bool,
    ) -> None:
        self._store, self._frontier, self._sites, self._patterns = store, frontier, sites, patterns
        self._requests, self._assets, self._documents = requests, assets, documents
        self._folders = folders
        self._depths: dict[Kind, dict[str, int]] = defaultdict(dict)

    def plan(self, seeds: list[Seed], *, pools_first: bool) -> None:
        """Queue the seeds and the pages of earlier rounds, and drop what is pending for sites no longer seeded."""
        store, queue = self._store, self._store.queue
        for alias in queue.aliases():
            self._sites.join(*alias)
        self._folders.recall(store.ledger.fact(_REDIRECTS) or {})
        for host, _ in queue.pending_hosts():
            if self._sites.of(host) is None:
                queue.forget_host(host)
        for seed in seeds:
            self.seed(seed.address, seed.address.host)
        # The same siblings give the same text. And a page which nothing links to any more is found to be gone, or to
        # be still there. A run that resumes adds them too, since the last one may not have got so far.
        for pages, rank in (store.pools.former() if pools_first else [], _POOL_RANK), (store.records.known(), UNLINKED):
            tasks = (
                Task(key, url, host, site, "page", depth, rank)
                for key, url, host, depth in pages
                if (site := self._sites.of(host)) and self._patterns.admits(url)
            )
            queue.add(tasks, linked=False)
        for pending in queue.pending_hosts():
            self._frontier.wake(*pending)

    def seed(self, link: Address, site: str, hops: int = 0) -> None:
        if self._sites.of(link.host) is None:
            self._sites.join(link.host, site)
            self._store.queue.add_alias(link.host, site)
        self._add([link], "seed", 0, 0, hops)
        # A manual in a folder of its own has its sitemap there.
        paths = ["", folder_of(link).partition("/")[2]] if self._patterns.folders else [""]
        guesses = (address("/".join([*link.url.split("/", 3)[:3], f"{path}sitemap.xml"])) for path in paths)
        self._add(list(filter(None, guesses)), "guess", 0, _FIRST_SITEMAP_RANK)

    def redirect(self, task: Task, target: Address) -> None:
        if task.kind == "seed":
            self._folders.follow(task.key, target)
            if self._patterns.folders:
                self._store.ledger.set_fact(_REDIRECTS, self._folders.redirects)
            self.seed(target, task.site, task.hops + 1)
        elif task.kind == "sitemap":
            self._add_anywhere([target], "sitemap", task.site, task.host, task.rank, task.hops + 1)
        elif task.kind == "asset":
            self._add_anywhere([target], "asset", task.site, task.host, task.rank, task.hops + 1)
        elif task.kind not in PAGE_KINDS:
            self._add([target], task.kind, task.depth, task.rank, task.hops + 1)
        elif self._patterns.admits(target.url):
            self._add([target], task.kind, task.depth, task.depth * LEVEL + 1, task.hops + 1)

    def found(self, task: Task, found: FoundLinks, dead_ends: frozenset[str] = frozenset()) -> None:
        self.links(task, (link for link in found.links if link.key not in dead_ends), task.depth + 1)
        for link in found.links if dead_ends else ():
            if link.key in dead_ends and self._patterns.admits(link.url):
                self._leave(link, task.site, "trap", f"it is a relative link of {task.url}, a copy of another page")
        if task.depth <= _FEED_DEPTH:
            self._add(self._unseen(task, found.feeds, 0, "feed"), "feed", 0, _SITEMAP_RANK)
        self.assets(task, found.assets)

    def assets(self, task: Task, links: list[Address]) -> None:
        """Queue what a page or one of its assets needs in order to be shown. That often lies on another host."""
        if (hops := task.hops + 1 if task.kind == "asset" else 0) <= _ASSET_HOPS:
            elsewhere = [link for link in links if self._sites.of(link.host) != task.site]
            links = [link for link in self._unseen(task, links, 0, "asset") if not self._is_read(link)] + elsewhere
            self._add_anywhere(links, "asset", task.site, task.host, _ASSET_RANK, hops)

    def links(self, task: Task, links: Iterable[Address], depth: int, hops: int = 0) -> None:
        links = self._unseen(task, links, depth)
        if self._assets:
            self._add([link for link in links if link.is_file and not self._is_read(link)], "asset", 0, _ASSET_RANK)
        self._add([link for link in links if self._patterns.admits(link.url)], "page", depth, depth * LEVEL + 1, hops)

    def sitemaps(self, site: str, host: str, links: list[Address], *, first: bool) -> None:
        """Queue the sitemaps that ``host`` names. The protocol lets its robots.txt name them on any other host."""
        self._add_anywhere(links[:1] if first else [], "sitemap", site, host, _FIRST_SITEMAP_RANK)
        self._add_anywhere(links, "sitemap", site, host, _SITEMAP_RANK)

    def entries(self, task: Task, entries: list[Entry]) -> None:
        """Queue what a sitemap or a feed names."""
        own, site, sitemaps = task.link, task.site, []
        for link in (entry.address for entry in entries if entry.is_sitemap):
            if link.host == own.host or self._sites.of(link.host) == site:
                sitemaps.append(link)
            else:
                self._leave(link, site, "off-site", f"a sitemap that only {task.url} names")
        self.sitemaps(site, task.host, sitemaps, first=task.rank <= 0)
        self._queue(
            Task(link.key, link.url, link.host, site, "listed", 1, LEVEL + 1, lastmod=lastmod)
            for link, is_sitemap, lastmod in entries
            if not is_sitemap and self._sites.of(link.host) == site and self._patterns.admits(link.url)
        )

    def _is_read(self, link: Address) -> bool:
        """A document that is read is archived by that, and need not be fetched as an asset too."""
        return self._documents and names_document(link.url) and self._patterns.admits(link.url)

    def _unseen(self, task: Task, links: Iterable[Address], depth: int, kind: Kind = "page") -> list[Address]:
        if len(self._depths[kind]) > _REMEMBERED:
            self._depths[kind].clear()
        site_of, depths = self._sites.of, self._depths[kind]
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
            Task(_key(link, site, kind), link.url, link.host, site, kind, depth, rank, hops)
            for link in links
            if (site := self._sites.of(link.host)) and (kind == "seed" or not self._patterns.excludes(link.url))
        )

    def _add_anywhere(self, links: list[Address], kind: Kind, site: str, host: str, rank: int, hops: int = 0) -> None:
        """One that lies elsewhere takes its turn among the tasks of ``host``, whose pages it is for."""
        tasks = []
        for link in links:
            is_ours = self._sites.of(link.host) == site
            if not is_ours and has_private_name(link.host) and not self._requests.may_be_private(link.host, site):
                self._leave(link, site, "private-address", f"a public site names it as its {kind}")
            elif not self._patterns.excludes(link.url):
                key = _key(link, site, kind) if is_ours else f"{site} {link.key}"
                tasks.append(Task(key, link.url, link.host if is_ours else host, site, kind, 0, rank, hops))
        self._queue(tasks)

    def _leave(self, link: Address, site: str, reason: str, detail: str) -> None:
        self._store.queue.refuse(
            Task(f"unfollowed {link.key}", link.url, link.host, site, "unfollowed"), reason, detail
        )

    def _queue(self, tasks: Iterable[Task]) -> None:
        if tasks := list(tasks):
            self._store.queue.add(tasks)
            for host, site in {task.host: task.site for task in tasks}.items():
                self._frontier.wake(host, site)


def _key(link: Address, site: str, kind: Kind) -> str:
    """A picture or the like is never a page, and as an asset it is not listed as a link that was skipped."""
    is_no_page = kind == "asset" and link.is_file and not names_document(link.url)
    return link.key if kind in PAGE_KINDS or is_no_page else f"{site} {link.key}"
