"""Carries out an order, with the crawl's downloader and its workers."""

import asyncio
import re

from crawler.core.documents.pages import document_format
from crawler.core.errors import PageError
from crawler.core.page import Page
from crawler.core.profiles.profile import load_profile
from crawler.crawl.fetching import NO_SITE, Fetcher, FetchError
from crawler.crawl.frontier.seeds import Seed
from crawler.crawl.options import Options
from crawler.crawl.siblings.in_memory import Member, Sample, Samples, landed
from crawler.crawl.workers.converting import convert_page
from crawler.crawl.workers.documents import crash_explained
from crawler.crawl.workers.pool import Workers
from crawler.tools.service import jobs
from crawler.tools.service.jobs import Lack, Recipe
from crawler.tools.service.orders import Order, seed_of

# JavaScript makes these when it cuts a string in the middle of an emoji.
_SURROGATE = re.compile("[\ud800-\udfff]")


class Extractor:
    def __init__(self, fetcher: Fetcher, options: Options, profiles: dict[str, str]) -> None:
        self._fetcher, self.options, self.profiles = fetcher, options, profiles
        loaded = {name: load_profile(source) for name, source in profiles.items()}
        self._comparing = {name for name, profile in loaded.items() if "template" in profile}
        # There are always processes, since nothing else can hold a stranger's page to a deadline.
        self._workers, self._converters = (Workers(max(1, options.workers), options.page_timeout) for _ in range(2))
        # A worker loads its profiles itself. With this, the imports at least are over before a deadline starts.
        self._workers.install(load_profile("default").stages)
        self._converters.install([])
        self._samples = Samples(fetcher, self._workers, options.siblings, options.max_elements)

    async def answer(self, order: Order) -> bytes:
        """Give what ``sitemill distill`` would print."""
        name = order.profile or next(iter(self.profiles))
        recipe = Recipe(self.profiles[name], order.view, order.examples, self.options.timings)
        page = await self._page(order)
        compares = name in self._comparing and not page["origin"]
        if compares and order.url and order.finds_siblings and self.options.siblings:
            return await self._with_found(recipe, page, landed(seed_of(order.url), page))
        siblings = [await self._fetch(url) for url in order.sibling_urls]
        return await self._workers.call(jobs.with_named, recipe, page, siblings)

    async def close(self) -> None:
        await self._samples.close()
        self._workers.close()
        self._converters.close()

    async def _page(self, order: Order) -> Page:
        options = self.options
        if order.html is not None:
            url = order.url and order.url.strip()
            return Page(_SURROGATE.sub("\ufffd", order.html), url, max_elements=options.max_elements, encoding="utf-8")
        # Any URL may turn out to be a document. A page is held to its own limit once it is known to be one.
        page = await self._fetch(order.url or "", download_maxsize=options.max_any_size)
        is_document = document_format(page) is not None
        if len(page.body) > (limit := options.max_document_size if is_document else options.max_size) > 0:
            raise FetchError("too-large", f"{page.url} has more than {limit} bytes")
        if is_document:
            with crash_explained():
                page = await self._converters.call(convert_page, page, options.document_memory)
            page.max_elements = options.max_elements
        return page

    async def _fetch(self, url: str, **meta: int) -> Page:
        page = await self._fetcher.fetch(seed_of(url), NO_SITE, as_robot=True, **meta)
        page.max_elements = self.options.max_elements
        return page

    async def _with_found(self, recipe: Recipe, page: Page, seed: Seed) -> bytes:
        sample = self._samples.of(seed)
        sought = None if sample.is_full else list(sample.sought)
        while True:
            members = sample.besides(page)
            made = [self._fingerprint(recipe._replace(like=()), sample, member) for member in members]
            known = [(member.skeleton, own) for member, task in zip(members, made, strict=True) if (own := await task)]
            result = await self._workers.call(jobs.with_found, recipe, page, known, self.options.siblings, sought)
            if not isinstance(result, Lack):
                return result
            await self._samples.search(sample, seed, *result, NO_SITE)
            sought = None

    def _fingerprint(self, recipe: Recipe, sample: Sample, member: Member) -> "asyncio.Future[bytes | None]":
        async def make() -> bytes | None:
            try:
                made = await self._workers.call(jobs.fingerprint, recipe, member.page)
            except PageError:
                return None
            sample.size += len(made)
            return made

        if recipe not in member.fingerprints:
            member.fingerprints[recipe] = asyncio.ensure_future(make())
        return member.fingerprints[recipe]
