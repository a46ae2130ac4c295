"""Makes a run's work durable once a second, and after that lets the upload and ``run.json`` catch up."""

from scrapy.utils.asyncio import create_looping_call

from crawler.core.errors import StoreError
from crawler.crawl.extensions.report import RunReport
from crawler.crawl.shutdown import Shutdown
from crawler.store.folder import Store
from crawler.store.maintenance.uploads import Uploads

# A kill costs at most this many seconds of work, which is done again.
_INTERVAL = 1.0
_COMMITS_PER_REPORT = 10


class Commits:
    def __init__(self, store: Store, shutdown: Shutdown, report: RunReport, uploads: Uploads | None) -> None:
        self._store, self._shutdown, self._report, self._uploads = store, shutdown, report, uploads
        self._clock, self._count = create_looping_call(self._commit), 0

    def start(self) -> None:
        self._clock.start(_INTERVAL, now=False)

    def stop(self) -> None:
        if self._clock.running:
            self._clock.stop()

    def _commit(self) -> None:
        self._count += 1
        try:
            self._store.commit()
        except StoreError:
            self._shutdown.begin("store_failed")
            return
        if self._uploads:
            self._uploads.catch_up(self._store.ledger)
        if self._count % _COMMITS_PER_REPORT == 0:
            self._report.write()
