"""Finds siblings for a page that is asked for alone, and remembers them for the next page of its site."""

import asyncio
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from time import monotonic

from crawler.core.documents.pages import document_format
from crawler.core.dom.skeleton import Skeleton
from crawler.core.errors import PageError
from crawler.core.layout.template.choice import SIBLINGS, choose_siblings, same_layout
from crawler.core.page import Page
from crawler.core.reasons import HOST_FAULTS
from crawler.core.urls.keys import Address
from crawler.core.urls.routes import routed_address
from crawler.crawl.fetching import Fetcher
from crawler.crawl.frontier.links import LinkOptions
from crawler.crawl.frontier.seeds import Seed
from crawler.crawl.frontier.traps import shape_trap
from crawler.crawl.options import number
from crawler.crawl.siblings.search import Answer, SiblingSearch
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
        search = asyncio.create_task(self._search(sample, seed, skeleton, links, site))
        self._searches.add(search)
        search.add_done_callback(self._searches.discard)
        if (await asyncio.wait([search], timeout=PATIENCE))[0]:
            search.result()

    async def _search(self, sample: Sample, seed: Seed, skeleton: Skeleton, links: list[Address], site: str) -> None:
        """The pages of a site that come at once share one search."""
        pool = _MemoryPool(sample, seed.address, skeleton, self.count)
        search = SiblingSearch(seed.address, self.count, _FetcherSource(self, seed, site), pool, alike=True)
        async with sample.lock:
            if search.is_wanting and not same_layout(skeleton, sample.sought):
                await search.follow(links)
                sample.sought.append(skeleton)
                sample.size += len(skeleton)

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


class _MemoryPool:
    """A sample, as the search for one page's layout fills it."""

    def __init__(self, sample: Sample, own: Address, skeleton: Skeleton, count: int) -> None:
        self._sample, self._own, self._skeleton, self._count = sample, own, skeleton, count
        self._deadline = monotonic() + PATIENCE
        self._read = 0

    def has(self, link: Address) -> bool:
        return any(member.key == link.key for member in self._sample.members)

    def add(self, page: Member) -> None:
        self._read += 1
        members = self._sample.members
        # One more than a page has siblings, since none is its own.
        is_needed = page.skeleton and _count_akin(page.skeleton, members) <= self._count
        if is_needed and all(member.page.body != page.page.body for member in members):
            members.append(page)
            self._sample.size += len(page.page.body) + len(page.skeleton)

    def has_a_sibling(self) -> bool:
        return bool(self._others())

    def wants_more(self, *, has_like: bool) -> bool:
        """A layout may have only the one page. So the search goes further only if a page or a URL is like that one."""
        akin = _count_akin(self._skeleton, self._others())
        is_hopeful = self._read < self._count * (2 if akin or has_like else 1)
        return akin < self._count and is_hopeful and monotonic() < self._deadline and not self._sample.is_full

    def _others(self) -> list[Member]:
        return [member for member in self._sample.members if member.key != self._own.key]


def _count_akin(skeleton: Skeleton, members: Sequence[Member]) -> int:
    return len(same_layout(skeleton, (member.skeleton for member in members)))


@dataclass(frozen=True, slots=True)
class _FetcherSource:
    samples: Samples
    seed: Seed
    site: str

    def allows(self, link: Address, *, last_resort: bool) -> bool:
        return not shape_trap(link.key)

    async def fetch(self, link: Address, hops: int | None) -> Answer[Member]:
        samples = self.samples
        size = min(samples.fetcher.settings.getint("DOWNLOAD_MAXSIZE") or _PAGE_MEMORY, _PAGE_MEMORY)
        try:
            page = await samples.fetcher.hop(
                self.seed, link, self.site, as_robot=True, download_timeout=PATIENCE, download_maxsize=size
            )
        except PageError as error:
            return Answer(was_asked=error.reason != "robots", has_failed=error.reason in HOST_FAULTS)
        if isinstance(page, Address):
            return Answer(redirect=page)
        if document_format(page) or page["warnings"]:
            return Answer()
        page.max_elements = samples.max_elements
        try:
            links, skeleton = await samples.workers.call(survey, page, samples.link_options)
        except PageError:
            return Answer(has_failed=True)
        return Answer(Member(link.key, page, skeleton or b""), links)
