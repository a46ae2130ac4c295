"""Keeps the fingerprints of the siblings in use. One that was let go is made again from the archive."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

from crawler.core.errors import PageError
from crawler.core.page import Page
from crawler.crawl.workers import jobs, trees
from crawler.crawl.workers.packed import Packed, PackedSiblings
from crawler.crawl.workers.pool import Workers
from crawler.store.warc.captures import Capture

# Eight for each of the hosts that are crawled at once. A fingerprint has about 20 KB.
_KEPT = 4000


class Fingerprints:
    def __init__(self, workers: Workers, out: Path, max_size: int, max_elements: int) -> None:
        self._workers, self._out, self._limits = workers, out, (max_size, max_elements)
        self._made: OrderedDict[Capture, asyncio.Future[Packed | None]] = OrderedDict()

    def of(self, capture: Capture) -> "asyncio.Future[Packed | None]":
        """Give a page's fingerprint, or ``None`` if it cannot be read or has no text."""
        made = self._made.pop(capture, None) or asyncio.ensure_future(self._make(capture))
        self._made[capture] = made
        if len(self._made) > _KEPT:
            self._made.popitem(last=False)
        return made

    async def give(self, page: Page, siblings: Sequence[Capture]) -> None:
        pending = [self.of(capture) for capture in siblings]
        page.siblings = PackedSiblings(tuple([packed for made in pending if (packed := await made)]))

    async def _make(self, capture: Capture) -> Packed | None:
        tree = trees.key_of({"warc": capture.pointer})
        try:
            return await self._workers.call(
                jobs.fingerprint_of, self._workers.run, self._out, capture, *self._limits, tree=tree
            )
        except PageError:
            return None
