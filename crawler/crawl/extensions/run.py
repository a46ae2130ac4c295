"""The extension that opens a run's output folder, puts its parts together, and closes them."""

from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from crawler.core.errors import SitemillError, StoreError
from crawler.crawl.addon import Addon
from crawler.crawl.extensions.commits import Commits
from crawler.crawl.extensions.report import RunReport
from crawler.crawl.frontier.requests import tries_allowed
from crawler.crawl.frontier.robots_txt import product_token
from crawler.crawl.frontier.settler import Settler
from crawler.crawl.mode import OwnSpider
from crawler.crawl.pages.admission import Admission
from crawler.crawl.pages.reader import PageReader
from crawler.crawl.pages.reservations import Reservations
from crawler.crawl.shutdown import Shutdown
from crawler.crawl.workers.documents import Documents
from crawler.crawl.workers.fingerprints import Fingerprints
from crawler.crawl.workers.pool import Workers
from crawler.store.folder import Store
from crawler.store.maintenance.uploads import TakenError, Uploads
from crawler.store.outages.tally import unread_documents
from crawler.store.records.indexes import write_indexes

# Nobody wants to wait for the duplicates to be corrected then. The run that resumes does it.
_CUT_SHORT = ("shutdown", "start_error")
_LIMITS = [f"CLOSESPIDER_{name}" for name in ("PAGECOUNT", "ITEMCOUNT", "ERRORCOUNT", "TIMEOUT")]


class Run:
    """Scrapy builds each component from the crawler alone, so each takes the parts that it needs from here."""

    def __init__(self, crawler: Crawler) -> None:
        addon, spider = crawler.get_addon(Addon), crawler.spider
        assert addon is not None and spider is not None
        self.options, self.profile = options, profile = addon.options, addon.profile
        self._spider, self._stats = spider, crawler.stats
        self._uploads = Uploads(options.out, options.upload) if options.upload else None
        self.store = store = Store(
            options.out,
            spider.name if options.mode.uses_ledger else "add-on",
            profile.describe(),
            resume=options.mode.uses_ledger,
            part_size=options.part_size,
            compress=options.compress,
            siblings=options.siblings if "template" in profile else 0,
            is_limited=options.mode.goes_online and any(map(crawler.settings.getfloat, _LIMITS)),
        )
        store.ledger.set_fact("profile_file", str(profile.spec.files[-1]) if profile.spec.files else None)
        robot, tries = product_token(crawler.settings), tries_allowed(crawler.settings)
        self.shutdown = Shutdown(crawler)
        self.settler = Settler(store.queue, crawler.stats, tries if options.mode.goes_online else 1)
        self.reservations = Reservations(store, robot, options.obey, records="rights" in profile)
        self.workers = Workers(options.workers, options.page_timeout)
        self.fingerprints = Fingerprints(self.workers, options.out, options.max_size, options.max_elements)
        self.documents = Documents(options, store.archive)
        self.reader = PageReader(store.archive, options, self.workers, self.documents)
        self.admission = Admission(store, self.reservations, self.fingerprints, options.languages)
        self.report = RunReport(store, crawler.stats, profile, spider.name, options.job)
        self._commits = Commits(store, self.shutdown, self.report, self._uploads)
        self.report.write()
        crawler.signals.connect(self._commits.start, signals.spider_opened)
        crawler.signals.connect(self.close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def of(cls, crawler: Crawler) -> "Run":
        run = crawler.get_extension(cls)
        assert run is not None
        return run

    def close(self, reason: str) -> None:
        """Seal the files and write the indexes. That needs no reactor, so it works after a second Ctrl-C too."""
        report, shutdown = self.report, self.shutdown
        if report.outcome != "running":
            return
        self._commits.stop()
        self.workers.close()
        self.documents.close()
        failure = self.store.seal()
        finished = reason == "finished" and not failure
        try:
            self._complete(finished=finished, corrects=not failure and reason not in _CUT_SHORT)
        except StoreError as error:
            failure = failure or error
        if failure:
            shutdown.error = f"{failure}; the same command resumes the run"
        elif reason == "start_error":
            shutdown.error = shutdown.error or "the run ended on an error, which is in the log"
        report.outcome = "failed" if shutdown.error else "finished" if finished else "stopped"
        report.write(reason, shutdown.error)
        # Ctrl-C does not wait for a gigabyte to be sent.
        if self._uploads and not failure and reason != "shutdown":
            try:
                self._uploads.finish(self.store.ledger)
            except SitemillError as error:
                cause = str(error) if isinstance(error, TakenError) else f"{error}; the next run sends what is missing"
                report.outcome, shutdown.error = "failed", "; ".join(filter(None, [shutdown.error, cause]))
                report.write(reason, shutdown.error)
        self.store.close()

    def _complete(self, *, finished: bool, corrects: bool) -> None:
        ledger, stats = self.store.ledger, self._stats
        if finished:
            self.shutdown.error = self._spider.conclude() if isinstance(self._spider, OwnSpider) else None
        if corrects:
            gain = self.store.correct_duplicates()
            stats.set_value("sitemill/records", max(0, stats.get_value("sitemill/records", 0) + gain))
        self.report.skipped, self.report.changes = write_indexes(ledger, "max-pages" if finished else "pending")
        stats.set_value("sitemill/unread_documents", unread_documents(ledger))
        ledger.set_fact("finished", finished)
        ledger.commit()
