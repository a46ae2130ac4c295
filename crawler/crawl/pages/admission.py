"""Decides whether a page goes on to the steps: its record may still hold, or it may have to wait for siblings."""

from crawler.crawl.pages.reservations import Reservations
from crawler.crawl.workers.fingerprints import Fingerprints
from crawler.store.folder import Store
from crawler.store.ledger.queue import Task
from crawler.store.records.versions import is_hollow
from crawler.store.warc.captures import Ticket


class Admission:
    def __init__(
        self, store: Store, reservations: Reservations, fingerprints: Fingerprints, languages: tuple[str, ...]
    ) -> None:
        self._records, self._pools, self._languages = store.records, store.pools, languages
        self._reservations, self._fingerprints = reservations, fingerprints

    def is_unchanged(self, ticket: Ticket) -> bool:
        """Tell whether a page was last extracted from this very response, and if so note that it was seen."""
        if not self._records.came_from(ticket.key, ticket.capture.identity):
            return False
        record = self._records.latest(ticket.key) or {}
        is_wanted = not self._languages or record.get("language") in self._languages
        if unchanged := is_wanted and not is_hollow(record) and not self._reservations.have_changed(ticket):
            self._records.seen(ticket.key, ticket.task, ticket.capture.identity)
        return unchanged

    def admit(self, ticket: Ticket, *, may_wait: bool) -> tuple[bool, list[Task]]:
        """Offer a page to its host's pool. Say whether it has to wait, and which tasks need wait no longer."""
        released = self._pools.admit(ticket, may_wait=may_wait)
        if (member := self._pools.member(ticket.task)) is None:
            return False, released
        if self._pools.may_be_chosen(ticket):
            # Now, while a worker still has the tree.
            self._fingerprints.of(member[0])
        return may_wait and member[1], released
