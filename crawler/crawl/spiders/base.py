"""What Sitemill's own spiders have in common."""

import inspect
from collections.abc import AsyncIterator, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from scrapy.exceptions import CloseSpider
from scrapy.settings import BaseSettings

from crawler.core.errors import SitemillError, StoreError, unknown
from crawler.crawl.addon import Addon
from crawler.crawl.extensions.run import Run
from crawler.crawl.frontier.scope import Patterns
from crawler.crawl.mode import OwnSpider
from crawler.crawl.options import uses


class LedgerSpider(OwnSpider):
    """A spider whose work is in the ledger's queue, so that it can be resumed."""

    #: What it crawls, in words that are the same in each run. A job's folder is named for it.
    subject = ""

    def __init__(
        self,
        *,
        out: str | Path | None = None,
        profile: str | Path | None = None,
        languages: str | list[str] | None = None,
        obey: str | list[str] | None = None,
        include: str | Iterable[str] | None = None,
        exclude: str | Iterable[str] | None = None,
        documents: bool | str = False,
        ocr: bool | str = False,
        **others: Any,
    ) -> None:
        # scrapyd adds arguments such as _job.
        for name in (name for name in others if not name.startswith("_") and not hasattr(self, name)):
            classes = (cls for cls in type(self).__mro__ if issubclass(cls, LedgerSpider))
            known = {name for cls in classes for name in inspect.getfullargspec(cls.__init__).kwonlyargs}
            raise unknown("argument", name, sorted(known))
        super().__init__(**others)
        self.out, self.profile, self.languages = out, profile, languages
        self.obey = list(uses(obey))
        self.documents, self.ocr = documents, ocr
        self.patterns = Patterns.read(include, exclude)

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """These spiders are nothing without the add-on, whichever project runs them."""
        super().update_settings(settings)
        settings.setdefault_in_component_priority_dict("ADDONS", Addon, 100)

    @cached_property
    def run(self) -> Run:
        return Run.of(self.crawler)

    async def start(self) -> AsyncIterator[Any]:
        try:
            async for output in self.work():
                yield output
        except StoreError:
            raise CloseSpider("store_failed") from None
        except SitemillError as error:
            self.run.shutdown.error = str(error)
            raise CloseSpider("start_error") from None
        if self.run.shutdown.limit:
            raise CloseSpider(self.run.shutdown.limit)

    def work(self) -> AsyncIterator[Any]:
        """Yield the requests or the pages."""
        raise NotImplementedError
