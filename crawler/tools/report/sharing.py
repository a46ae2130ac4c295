"""Shares the report's work on pages out among processes."""

import asyncio
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from math import ceil
from pathlib import Path
from typing import Any, TypeVar

from crawler.core.dom.collector import collector_paused
from crawler.core.errors import SitemillError
from crawler.crawl.workers.pool import Workers
from crawler.store.replay import Replay
from crawler.tools.report.lookup import RecordsByUrl

Common = TypeVar("Common")
Item = TypeVar("Item")
Result = TypeVar("Result")

# A worker's start, and the siblings that it must read for itself, take about as long as so many pages.
_LEAST_BATCH = 12
# Pages differ in size, so each worker gets several batches.
_BATCHES_EACH = 3


class Folder:
    """An output folder as one process reads it."""

    def __init__(self, out: Path) -> None:
        self.replay = Replay(out)

    @cached_property
    def by_url(self) -> RecordsByUrl:
        return RecordsByUrl(self.replay.out)


class Crew:
    """With fewer than two ``workers``, or with few pages, all is done in this process."""

    def __init__(self, out: Path, workers: int) -> None:
        self.folder = Folder(out)
        self._workers, self._runner = Workers(workers, 0), asyncio.Runner()
        self._workers.install([])

    def map(
        self, job: Callable[[Folder, Common, Item], Result], sites: Sequence[tuple[Common, Sequence[Item]]]
    ) -> list[list[Result]]:
        """Do a job for each item of each site, with what the site's items have in common. The order is kept."""
        total, workers = sum(len(items) for _, items in sites), self._workers
        if workers.size < 2 or total < 2 * _LEAST_BATCH:
            return [_run(self.folder, job, common, items) for common, items in sites]
        size, out = max(ceil(total / (workers.size * _BATCHES_EACH)), _LEAST_BATCH), self.folder.replay.out

        async def batch(common: Common, items: Sequence[Item]) -> list[Result]:
            if isinstance(results := await workers.call(_in_worker, out, job, common, items), Exception):
                raise results
            return results

        async def site(common: Common, items: Sequence[Item]) -> list[Result]:
            batches = await asyncio.gather(*(batch(common, items[at : at + size]) for at in range(0, len(items), size)))
            return [result for results in batches for result in results]

        async def all_sites() -> list[list[Result]]:
            return await asyncio.gather(*(site(*one) for one in sites))

        return self._runner.run(all_sites())

    def close(self) -> None:
        self._runner.close()
        self._workers.close()
        self.folder.replay.close()


_opened = cache(Folder)


def _in_worker(out: Path, job: Callable[..., Any], common: object, items: Sequence[object]) -> list[Any] | Exception:
    """An error that is meant for the user must reach them as it is, and not as that of a failed step."""
    try:
        return _run(_opened(out), job, common, items)
    except (SitemillError, OSError) as error:
        return error


def _run(folder: Folder, job: Callable[..., Result], common: object, items: Sequence[object]) -> list[Result]:
    return [collector_paused()(job)(folder, common, item) for item in items]
