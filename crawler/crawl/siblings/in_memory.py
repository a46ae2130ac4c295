"""Finds siblings for a page that is asked for alone, and remembers them for the next page of its site."""

import asyncio
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from time import monotonic

from crawler.core.documents.pages import document_format
from crawler.core.errors import PageError
from crawler.core.layout.template.choice import SIBLINGS, choose_siblings, same_layout
from crawler.core.layout.template.places import Skeleton
from crawler.core.page import Page
from crawler.core.urls.keys import Address
from crawler.core.urls.routes import routed_address
from crawler.crawl.fetching import Fetcher
from crawler.crawl.frontier.links import LinkOptions
from crawler.crawl.frontier.seeds import Seed
from crawler.crawl.frontier.traps import shape_trap
from crawler.crawl.middlewares.failures import UNANSWERED
from crawler.crawl.options import number
from crawler.crawl.siblings.candidates import Candidates
from crawler.crawl.siblings.search import SiblingTrail
from crawler.crawl.workers.pool import Workers
from crawler.crawl.workers.unarchived import survey

#: Seconds that a page waits for siblings. At one request a second, five take half of that, with some dead links.
PATIENCE = 15.0
#: Seconds until a site is looked at afresh, as it may have been redesigned.
LIFETIME = 600.0
#: Bytes, for all sites. A real site's sample has one or two million.
MEMORY = 64 * 1024 * 1024
_MAX_SITES = 1000
_SITE_MEMORY = MEMORY // 4
_PAGE_MEMORY = _SITE_MEMORY // 4
# Few sites have more layouts. One whose pages are all unlike must not be searched for each of them.
_MAX_SEARCHES = 8


@dataclass(slots=True)
class Member:
    key: str
    page: Page
    skeleton: Skeleton
    #: Pickled, by the profile that made them.
    fingerprints: dict[Hashable, "asyncio.Future[bytes | None]"] = field(default_factory=dict)


@dataclass(slots=True)
class Sample:
    """The pages of one host that searches have brought."""

    members: list[Member] = field(default_factory=list)
    #: The layouts that have had their search.
    sought: list[Skeleton] = field(default_factory=list)
    #: Roughly, in bytes.
    size: int = 0
    expires: float = field(default_factory=lambda: monotonic() + LIFETIME)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def is_full(self) -> bool:
        return len(self.sought) >= _MAX_SEARCHES or self.size >= _SITE_MEMORY

    def besides(self, page: Page) -> list[Member]:
        own = routed_address(page.url)
        return [m for m in self.members if m.page.body != page.body and not (own and m.key == own.key)]


class Samples:
    """A page that is asked for is never kept, so that no caller's HTML changes what another one gets."""

    def __init__(self, fetcher: Fetcher, workers: Workers, count: int, max_elements: int) -> None:
        self.fetcher, self.workers, self.count, self.max_elements = fetcher, workers, count, max_elements
        self.link_options = LinkOptions(routes=fetcher.renders)
        self._samples: OrderedDict[Hashable, Sample] = OrderedDict()
        self._searches: set[asyncio.Task[None]] = set()

    def of(self, seed: Seed) -> Sample:
        """What a login has opened is only for those who have that login."""
        key = seed.address.host, seed.credentials
        sample = self._samples.pop(key, None)
        self._samples[key] = sample = sample if sample and sample.expires > monotonic() else Sample()
        size = sum(kept.size for kept in self._samples.values())
        while len(self._samples) > _MAX_SITES or size > MEMORY:
            size -= self._samples.popitem(last=False)[1].size
        return sample

    async def search(self, sample: Sample, seed: Seed, skeleton: Skeleton, links: list[Address], site: str) -> None:
        """Add pages of the layout that the seed's page has. A download that is late goes on, for the next page."""
        search = asyncio.create_task(_Search(self, sample, seed, skeleton, site).run(links))
        self._searches.add(search)
        search.add_done_callback(self._searches.discard)
        if (await asyncio.wait([search], timeout=PATIENCE))[0]:
            search.result()

    async def close(self) -> None:
        for search in self._searches:
            search.cancel()
        await asyncio.gather(*self._searches, return_exceptions=True)


async def find_siblings(fetcher: Fetcher, page: Page, seed: Seed) -> list[Page]:
    """Search in this process, for a page that the user has named, and choose from what is found."""
    count = number("SITEMILL_SIBLINGS", fetcher.settings.get("SITEMILL_SIBLINGS", SIBLINGS), int)
    samples, sample = Samples(fetcher, Workers(0, 0), count, page.max_elements), Sample()
    links, skeleton = survey(page, samples.link_options)
    if skeleton is None:
        return []
    await samples.search(sample, landed(seed, page), skeleton, links, seed.address.host)
    await samples.close()
    members = sample.besides(page)
    return [members[position].page for position in choose_siblings(skeleton, [m.skeleton for m in members], count)]


def landed(seed: Seed, page: Page) -> Seed:
    """Give the seed that a page has after redirects. A login stays with its host, and with HTTPS."""
    link = routed_address(page.url) or seed.address
    is_same = link.host == seed.address.host and (link.url.startswith("https:") or seed.address.url.startswith("http:"))
    return Seed(link, credentials=seed.credentials if is_same else None)


def _count_akin(skeleton: Skeleton, members: Sequence[Member]) -> int:
    return len(same_layout(skeleton, (member.skeleton for member in members)))


class _Search(SiblingTrail):
    # A post may name only the one before it and the one after.
    reach = 5

    def __init__(self, samples: Samples, sample: Sample, seed: Seed, skeleton: Skeleton, site: str) -> None:
        super().__init__(seed.address, samples.count, Candidates([seed.address.url], like=seed.address.url))
        self._samples, self._sample, self._seed, self._skeleton, self._site = samples, sample, seed, skeleton, site
        self._deadline = monotonic() + PATIENCE
        self._read = 0

    async def run(self, links: list[Address]) -> None:
        """The pages of a site that come at once share one search."""
        async with self._sample.lock:
            if self._wanting and not same_layout(self._skeleton, self._sample.sought):
                await self.follow(links, [])
                self._sample.sought.append(self._skeleton)
                self._sample.size += len(self._skeleton)

    def _lacks_pages(self) -> bool:
        """A layout may have only the one page. So the search goes further only if a page or a URL is like that one."""
        akin = _count_akin(self._skeleton, [member for member in self._sample.members if member.key != self._start.key])
        is_hopeful = self._read < self._count * (2 if akin or self._candidates.has_like else 1)
        return akin < self._count and is_hopeful and monotonic() < self._deadline and not self._sample.is_full

    def _has_a_sibling(self) -> bool:
        return any(member.key != self._start.key for member in self._sample.members)

    def _allows(self, link: Address, *, last_resort: bool) -> bool:
        return not shape_trap(link.key)

    async def _visit(self, link: Address, hops: int | None) -> Address | list[Address]:
        samples, members = self._samples, self._sample.members
        if any(member.key == link.key for member in members):
            return []
        size = min(samples.fetcher.settings.getint("DOWNLOAD_MAXSIZE") or _PAGE_MEMORY, _PAGE_MEMORY)
        try:
            page = await samples.fetcher.hop(
                self._seed, link, self._site, as_robot=True, download_timeout=PATIENCE, download_maxsize=size
            )
        except PageError as error:
            self._requests += error.reason != "robots"
            self._failures += error.reason.startswith((*UNANSWERED, "http-5", "http-429", "host-busy", "robots-"))
            return []
        self._requests += 1
        if isinstance(page, Address):
            return page
        if document_format(page) or page["warnings"]:
            return []
        page.max_elements = samples.max_elements
        try:
            links, skeleton = await samples.workers.call(survey, page, samples.link_options)
        except PageError:
            self._failures += 1
            return []
        self._read += 1
        # One more than a page has siblings, since none is its own.
        if (
            skeleton
            and _count_akin(skeleton, members) <= self._count
            and all(m.page.body != page.body for m in members)
        ):
            members.append(Member(link.key, page, skeleton))
            self._sample.size += len(page.body) + len(skeleton)
        return links
