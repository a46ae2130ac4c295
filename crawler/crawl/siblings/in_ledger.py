"""A host's pool in the ledger, as a search fills it."""

from crawler.core.urls.keys import Address
from crawler.crawl.pages.admission import Admission
from crawler.crawl.shutdown import Shutdown
from crawler.store.ledger.queue import Task
from crawler.store.pools import Pools
from crawler.store.warc.captures import Ticket


class LedgerPool:
    """It wants so many pages more, for the page of ``ticket``."""

    def __init__(self, pools: Pools, admission: Admission, shutdown: Shutdown, ticket: Ticket, wanted: int) -> None:
        self._pools, self._admission, self._shutdown = pools, admission, shutdown
        self._ticket, self._wanted = ticket, wanted

    def has(self, link: Address) -> bool:
        return self._pools.member(Task(link.key, link.url, link.host, self._ticket.task.site, "page")) is not None

    def add(self, page: Ticket) -> None:
        if page.capture.differs_from(self._ticket.capture):
            size = self._pools.size(page.task.host)
            self._admission.admit(page, may_wait=False)
            self._wanted -= self._pools.size(page.task.host) - size

    def has_a_sibling(self) -> bool:
        return any(map(self._ticket.capture.differs_from, self._pools.siblings(self._ticket)))

    def wants_more(self, *, has_like: bool) -> bool:
        return self._wanted > 0 and not self._shutdown.is_near
