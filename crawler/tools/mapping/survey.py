"""Collects a site's URLs from its sitemaps and from the links of a few of its pages."""

import asyncio
import heapq
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import accumulate
from time import monotonic

from scrapy.http import Response

from crawler.core.distiller import page_from
from crawler.core.documents.media import media_of
from crawler.core.documents.sniffing import names_document
from crawler.core.errors import PageError
from crawler.core.text.language import declared_language
from crawler.core.urls.actions import action_of
from crawler.core.urls.keys import Address, address
from crawler.core.urls.resolving import Resolver, join
from crawler.crawl.defaults import OWN
from crawler.crawl.fetching import Fetcher, FetchError
from crawler.crawl.frontier.links import LinkOptions, find_links
from crawler.crawl.frontier.requests import redirect_target, refresh_target
from crawler.crawl.frontier.seeds import Seed
from crawler.crawl.pages.responses import header
from crawler.crawl.workers.jobs import sitemap_entries
from crawler.tools.mapping.editions import kind_of

# A site that asks for a long delay gets fewer requests, so that the answer still comes soon.
_SECONDS_A_REQUEST = 2
# The next page is chosen among so many URLs, the shortest, by its folders to this depth.
_CHOICES, _DEPTH = 5000, 3


@dataclass(slots=True)
class Survey:
    seed: Address
    #: Where the seed has led.
    landed: Address
    #: By their keys.
    pages: dict[str, Address] = field(default_factory=dict)
    #: The language that each path is said to have.
    languages: dict[str, str] = field(default_factory=dict)
    documents: int = 0
    #: How many more robots.txt keeps a crawl from.
    forbidden: int = 0
    #: The keys of the pages that were read.
    read: set[str] = field(default_factory=set)
    sitemaps_read: int = 0
    sitemaps_unread: int = 0
    #: Why something could not be read.
    faults: list[str] = field(default_factory=list)


def path_of(link: Address) -> str:
    return "/" + link.url.split("/", 3)[3].partition("?")[0]


async def survey(fetcher: Fetcher, seed: Seed, limit: int) -> Survey:
    """Read at most ``limit`` pages, and as many sitemaps."""
    return await _Surveyor(fetcher, seed, limit).run()


class _Surveyor:
    def __init__(self, fetcher: Fetcher, seed: Seed, limit: int) -> None:
        self._fetcher, self._seed, self._limit = fetcher, seed, limit
        self._found, self._hosts = Survey(seed.address, seed.address), {seed.address.host}
        self._met, self._asked, self._visits = dict[str, Address](), set[str](), Counter[str]()
        self._sitemaps, self._feeds = dict[str, Address](), set[str]()
        self._max_sitemap = fetcher.settings.getint("SITEMILL_MAX_SITEMAP_SIZE", OWN["SITEMILL_MAX_SITEMAP_SIZE"])

    async def run(self) -> Survey:
        found, failure = self._found, None
        try:
            await self._land()
        except PageError as error:
            if not error.reason.startswith("http-4") and error.reason != "robots":
                raise
            found.faults.append(str(failure := error))
        rules = await self._fetcher.robots_txt(self._seed, found.landed, self._seed.address.host)
        named = [address(join(found.landed.url, url)) for url in (*(rules.sitemaps if rules else ()), "/sitemap.xml")]
        self._sitemaps = {link.key: link for link in named if link} | self._sitemaps
        self._feeds -= {link.key for link in named if link}
        await self._read_sitemaps(None if named[-1] in named[:-1] else named[-1])
        is_obeyed = self._fetcher.settings.getbool("ROBOTSTXT_OBEY")
        allows = rules.allows if rules and is_obeyed else lambda url: True
        deadline = monotonic() + _SECONDS_A_REQUEST * self._limit
        for _ in range(self._limit - 1):
            links = (link for link in self._met.values() if link.key not in self._asked and _is_page(link))
            choices = heapq.nsmallest(_CHOICES, links, key=lambda link: len(link.key))
            link = next(
                (link for link in self._by_promise(choices) if allows(link.url) and not action_of(link.url)), None
            )
            if not link or monotonic() > deadline:
                break
            await self._try(link, deadline)
        for key, link in self._met.items():
            if names_document(link.url):
                found.documents += 1
            elif link.is_file or (link != found.landed and action_of(link.url)):
                continue
            elif allows(link.url):
                found.pages[key] = link
            else:
                found.forbidden += 1
        if not found.pages:
            raise failure or FetchError("not-html", f"{found.landed.url} is no page, and no sitemap names one")
        return found

    async def _land(self) -> None:
        try:
            await self._read(self._seed.address, is_seed=True)
        except FetchError as error:
            plain = address(f"http{self._seed.address.url.removeprefix('https')}")
            if not self._seed.guessed or error.reason not in ("connection-failed", "tls-failed") or not plain:
                raise
            self._seed = replace(self._seed, address=plain, guessed=False)
            await self._read(plain, is_seed=True)

    async def _read_sitemaps(self, guess: Address | None) -> None:
        """Those that are named like the seed's folders come first: an index may have one for each part of a site."""
        found, deadline = self._found, monotonic() + _SECONDS_A_REQUEST * self._limit
        words = [word for word in path_of(found.landed).split("/")[:-1] if word]
        for turn in range(self._limit + 1):
            waiting = [link for key, link in self._sitemaps.items() if key not in self._asked]
            found.sitemaps_unread = sum(link != guess and link.key not in self._feeds for link in waiting)
            if not waiting or turn == self._limit or monotonic() > deadline:
                break
            link = max(waiting, key=lambda link: (sum(word in path_of(link) for word in words), link != guess))
            await self._try(link, deadline, is_sitemap=True, may_fail=link == guess or link.key in self._feeds)

    def _by_promise(self, links: list[Address]) -> list[Address]:
        """A page of a folder that has had no visit tells most. The seed's own folder has twice the turns of others."""
        landed = path_of(self._found.landed)
        home = landed[: landed.rfind("/") + 1]

        def visits(link: Address) -> tuple[object, ...]:
            turns = 1 + path_of(link).startswith(home)
            return "?" in link.url, [self._visits[folder] / turns for folder in _folders(link, landed)], len(link.key)

        return sorted(links, key=visits)

    async def _try(self, link: Address, deadline: float, *, is_sitemap: bool = False, may_fail: bool = False) -> None:
        try:
            # What has begun may take a little longer, but a server that stalls must not hold up the answer.
            async with asyncio.timeout(max(deadline - monotonic(), 0) + 5 * _SECONDS_A_REQUEST):
                await self._read(link, is_sitemap=is_sitemap)
        except TimeoutError:
            self._found.faults.append(f"{link.url} took too long")
        except PageError as error:
            if error.reason in ("http-404", "http-410") and not is_sitemap:
                self._met.pop(link.key, None)
            elif not may_fail:
                self._found.faults.append(str(error) if isinstance(error, FetchError) else f"{link.url}: {error}")

    async def _read(self, link: Address, *, is_seed: bool = False, is_sitemap: bool = False) -> None:
        """Only a seed's redirect makes another host part of the site. A sitemap may lie on any."""
        first, meta = link, {"download_maxsize": self._max_sitemap} if is_sitemap else {}
        self._visits.update([] if is_sitemap else _folders(link, path_of(self._found.landed)))
        for _ in range(1 + self._fetcher.settings.getint("REDIRECT_MAX_TIMES")):
            self._asked.add(link.key)
            if is_seed:
                self._hosts.add(link.host)
                self._found.landed = link
            response = await self._fetcher.download(self._seed, link, self._seed.address.host, as_robot=True, **meta)
            target = redirect_target(response) or refresh_target(response) or self._take(link, response, is_sitemap)
            if not target:
                return
            self._met.pop(link.key, None)
            is_known = target.key != link.key and target.key in self._asked
            if not is_seed and (is_known or action_of(target.url) or not (is_sitemap or target.host in self._hosts)):
                return
            self._feeds |= {target.key} if link.key in self._feeds else set()
            link = target
        raise FetchError("redirect-loop", f"cannot fetch {first.url}: it redirects without end")

    def _take(self, link: Address, response: Response, is_sitemap: bool) -> Address | None:
        """Note what an answer names. Give where it sends its reader on to."""
        found = self._found
        if not 200 <= response.status < 300:
            raise FetchError(f"http-{response.status}", f"cannot fetch {link.url}: HTTP {response.status}")
        if is_sitemap or media_of(header(response, "Content-Type"), response.body) != "page":
            self._met.pop(link.key, None)
            if (entries := sitemap_entries(response.body, link.url, self._max_sitemap)[0]) is not None:
                found.sitemaps_read += link.key not in self._feeds
                self._meet(entry.address for entry in entries if not entry.is_sitemap)
                inner = (entry.address for entry in entries if entry.is_sitemap)
                self._sitemaps |= {one.key: one for one in inner if one.host in (link.host, *self._hosts)}
            return None
        document = page_from(response, link.url).document
        if (links := find_links(document.parsed, link.url, "", LinkOptions())).refresh:
            return links.refresh
        found.read.add(link.key)
        self._met[link.key] = link
        self._meet(links.links)
        feeds = {feed.key: feed for feed in links.feeds if feed.host in self._hosts}
        self._sitemaps |= feeds
        self._feeds |= {key for key in feeds if "sitemap" not in key}
        resolver = Resolver(document, link.url)
        for element in document.select("[hreflang][href]"):
            if (other := address(resolver.web(element.get("href")))) and other.host in self._hosts:
                found.languages[path_of(other)] = element.get("hreflang")[:2].lower()
        if language := declared_language(document):
            found.languages[path_of(link)] = language
        return None

    def _meet(self, links: Iterable[Address]) -> None:
        gone = self._asked - self._met.keys()
        self._met |= {link.key: link for link in links if link.host in self._hosts and link.key not in gone}


def _is_page(link: Address) -> bool:
    return not link.is_file and not names_document(link.url)


def _folders(link: Address, landed: str) -> list[str]:
    """All the versions or languages but the seed's count as one folder, since each would tell the same."""
    names, own = [*path_of(link).split("/")[1:-1], ""], landed.split("/")
    return list(accumulate(f"/{name if name in own else kind_of(name) or name}" for name in names[:_DEPTH]))
