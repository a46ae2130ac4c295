"""Scrapy's pipeline manager, but each run of adjacent ``Step``s goes to a worker process in one call."""

import asyncio
import logging
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, cast

from itemadapter import ItemAdapter, is_item
from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured
from scrapy.pipelines import ItemPipelineManager
from scrapy.signalmanager import dispatcher  # type: ignore[attr-defined]
from scrapy.utils.conf import build_component_list
from scrapy.utils.misc import build_from_crawler, load_object

from crawler.core.errors import PageError, ProfileError, StoreError
from crawler.core.page import Page
from crawler.core.pipelines.step import Stage, Step
from crawler.core.profiles.options import build
from crawler.core.profiles.profile import Profile
from crawler.crawl.extensions.run import Run
from crawler.crawl.frontier.settler import DONE, PENDING, Outcome, Settler
from crawler.crawl.options import Options
from crawler.crawl.pages.reservations import Reservations
from crawler.crawl.pipelines.export import Export
from crawler.crawl.shutdown import Shutdown
from crawler.crawl.workers.fingerprints import Fingerprints
from crawler.crawl.workers.jobs import LanguageFilter
from crawler.crawl.workers.pool import Workers
from crawler.store.folder import Store
from crawler.store.warc.captures import ArchivedPage, Ticket

logger = logging.getLogger(__name__)

# They hear of each item, and only count it.
_COUNTERS = ("scrapy.extensions.corestats", "scrapy.extensions.closespider")
# The page that the current item began as. A plain pipeline may return a copy, which is only a dict.
_page: ContextVar[Page | None] = ContextVar("page")


@dataclass(frozen=True, slots=True)
class _Steps:
    """Stands for the stages from ``first`` to ``end``. Items that are not pages pass it by."""

    workers: Workers
    first: int
    end: int
    #: Whether export comes next.
    is_final: bool = False
    #: Tells whether a record goes anywhere after export.
    is_read: Callable[[], bool] = lambda: True

    async def process_item(self, item: Any) -> Any:
        if (page := _page.get()) is None:
            return item
        if item is not page:
            if not is_item(item):
                raise PageError("step-failed", f"a pipeline returned {type(item).__name__} in place of the item")
            record = dict(ItemAdapter(item))
            page.clear()
            page.update(record)
        if self.first == self.end:
            return page
        if self.is_final and isinstance(page, ArchivedPage) and page.ticket and not self.is_read():
            page = await self.workers.finish(self.first, self.end, page)
        else:
            page = await self.workers.run_steps(self.first, self.end, page, self.is_final)
        _page.set(page)
        return page


class PipelineManager(ItemPipelineManager):
    """It has the pipelines up to export itself. Those after export get only what was written."""

    _export: Export | None
    _after: ItemPipelineManager
    #: The project's own pipelines, if records are kept apart from its items.
    _apart: ItemPipelineManager
    _crawler: Crawler
    _options: Options
    _settler: Settler
    _store: Store
    _shutdown: Shutdown
    _reservations: Reservations
    _fingerprints: Fingerprints

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        run, stages, pipelines = Run.of(crawler), list[Stage](), list[Any]()
        first, apart, ours = 0, [], {entry.cls or Export for entry in run.profile.entries}

        def is_read() -> bool:
            return export is not pipelines[-1] or run.options.timings or _has_listeners(crawler)

        for component in _components(crawler, run.profile, run.options.languages):
            if run.options.separate_records and not isinstance(component, (Stage, *ours)):
                apart.append(component)
                continue
            if isinstance(component, Stage):
                stages.append(_portable(component) if run.workers.size else component)
                continue
            if first < len(stages) or isinstance(component, Export):
                pipelines.append(_Steps(run.workers, first, len(stages), isinstance(component, Export), is_read))
            pipelines.append(component)
            first = len(stages)
        if first < len(stages):
            pipelines.append(_Steps(run.workers, first, len(stages)))
        run.workers.install(stages)
        run.workers.fork()
        export = next((pipeline for pipeline in pipelines if isinstance(pipeline, Export)), None)
        cut = pipelines.index(export) if export else len(pipelines)
        manager = cls(*pipelines[:cut], crawler=crawler)
        manager._export, manager._after = export, ItemPipelineManager(*pipelines[cut + 1 :], crawler=crawler)
        manager._apart, manager._crawler = ItemPipelineManager(*apart, crawler=crawler), crawler
        manager._options, manager._settler = run.options, run.settler
        manager._store, manager._shutdown = run.store, run.shutdown
        manager._reservations, manager._fingerprints = run.reservations, run.fingerprints
        return manager

    async def open_spider_async(self) -> None:
        await super().open_spider_async()
        await self._after.open_spider_async()
        await self._apart.open_spider_async()

    def _let_scraper_close(self, _: object) -> None:
        """A closing scraper looks whether it is idle after each response, but never after an item from ``start``."""
        slot = self._crawler.engine.scraper.slot
        if slot and slot.closing and not slot.closing.called and slot.is_idle():
            slot.closing.callback(cast(Spider, self._crawler.spider))

    async def close_spider_async(self) -> None:
        # After Ctrl-C, one of our spiders leaves its held pages to the next run, which will know more.
        with suppress(StoreError):
            guard, resumes = self._store.outage_guard, self._options.mode.uses_ledger
            for host in guard.hosts() if self._crawler.engine.running or not resumes else ():
                for task in guard.due(host, is_cut_short=resumes and bool(self._shutdown.limit)):
                    while page := guard.release(task):
                        await self.deliver(page)
        await self._apart.close_spider_async()
        await self._after.close_spider_async()
        await super().close_spider_async()

    async def deliver(self, page: Page) -> None:
        """Process a page that no spider yields. Feeds, signals and stats hear of it unless records are kept apart."""
        if not self._options.separate_records:
            await self._crawler.engine.scraper.start_itemproc_async(page, response=None)
            return
        try:
            await self.process_item_async(page)
        except (DropItem, StoreError):
            pass
        except Exception:
            logger.exception("Error processing %s", page.url)

    async def process_item_async(self, item: Any) -> Any:
        if task := asyncio.current_task():
            # The scraper counts an item until its task ends. One task may bring many items, and needs one callback.
            task.remove_done_callback(self._let_scraper_close)
            task.add_done_callback(self._let_scraper_close)
        if self._options.separate_records and not isinstance(item, ArchivedPage):
            return await self._apart.process_item_async(item)
        _page.set(item if isinstance(item, Page) else None)
        if not isinstance(item, ArchivedPage) or item.ticket is None:
            return await self._after.process_item_async(await super().process_item_async(item))
        if (record := await self._extract(item, item.ticket)) is None:
            # That is the one way to tell Scrapy that its feeds are to get nothing.
            raise DropItem("it has no new record", log_level="DEBUG")
        record = await self._after.process_item_async(record)
        return record.to_dict() if isinstance(record, Page) else record

    async def _extract(self, page: Page, ticket: Ticket) -> Any:
        """Take a page as far as export, and end its task. Give its record if it has a new one."""
        settle = partial(self._settler.settle, ticket.task)
        try:
            if not ticket.was_held:
                # HTML that a browser has made can say what its response did not.
                self._reservations.check(page, ticket.key)
                self._reservations.annotate(page)
                ticket.has_record = bool(self._options.languages and self._store.records.latest(ticket.key))
                await self._fingerprints.give(page, ticket.siblings)
                page = await super().process_item_async(page)
            outcome, record = await self._export.write(page, ticket) if self._export else (DONE, page)
        except PageError as error:
            settle(error)
            return None
        except DropItem as drop:
            settle(Outcome("dropped", "dropped", str(drop)))
            drop.log_level = getattr(drop, "log_level", None) or "DEBUG"
            raise
        except StoreError:
            settle(PENDING)
            raise
        except Exception as error:
            settle(Outcome("dropped", "step-failed", f"{type(error).__name__}: {error}"))
            raise
        settle(outcome)
        return record


def _components(crawler: Crawler, profile: Profile, languages: tuple[str, ...]) -> Iterator[Any]:
    """Yield a ``Stage`` or a plain pipeline for each entry of ``ITEM_PIPELINES``, with the profile's options."""
    entries = {entry.cls: entry for entry in profile.entries}
    folders = [file.parent for file in reversed(profile.spec.files)]
    for path in build_component_list(crawler.settings.get_component_priority_dict_with_base("ITEM_PIPELINES")):
        cls = load_object(path)
        entry = entries.get(cls)
        try:
            if entry and entry.stage:
                yield entry.stage
            elif entry and entry.options:
                yield build(cls, entry.name, entry.options, folders)
            else:
                pipeline = build_from_crawler(cls, crawler)
                yield Stage(cls.__name__, pipeline, {}) if isinstance(pipeline, Step) else pipeline
        except NotConfigured:
            continue
        if entry and entry.name == "language" and languages:
            yield Stage("languages", LanguageFilter(languages), {})


def _has_listeners(crawler: Crawler) -> bool:
    """Tell whether a feed or a user's code gets the items."""
    receivers = dispatcher.liveReceivers(dispatcher.getAllReceivers(crawler, signals.item_scraped))
    return any(getattr(receiver, "__module__", None) not in _COUNTERS for receiver in receivers)


def _portable(stage: Stage) -> Stage:
    try:
        if type(stage.step).__module__ == "__main__":
            raise pickle.PicklingError("it is defined in the main script, and not in a module")
        pickle.dumps(stage)
    except Exception as error:
        raise ProfileError(f"{stage.name} cannot be sent to a worker process: {error}") from None
    return stage
