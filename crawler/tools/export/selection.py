"""Chooses the pages to export, now or as they were after an earlier round."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from crawler.core.errors import SitemillError
from crawler.store.duplicates.stand_ins import stand_ins
from crawler.store.ledger.database import Ledger
from crawler.store.records.history import History, Record, Versions
from crawler.store.records.reader import records
from crawler.store.scratch import Scratch
from crawler.tools.export.filters import Filters


class Selection:
    def __init__(self, ledger: Ledger, filters: Filters) -> None:
        self.ledger, self.out, self.filters = ledger, ledger.out, filters
        self._needs = [(key, option.partition(" ")[0]) for option, key in filters.options]

    def pages(self) -> Iterator[Record]:
        """Yield the latest record of each page that passes the filters."""
        return filter(None, map(self.chosen, records(self.out)))

    def chosen(self, record: Record | None) -> Record | None:
        """Give a latest record as it is exported, if it is."""
        return self._once(record, self._stand_ins) if record and self._passes(record) else None

    def since(self, history: History) -> Iterator[Versions]:
        """Yield the pages whose export differs from that after an earlier round."""
        # A page that has not changed stops being a copy when its original goes, or no longer passes.
        any_page = self.filters.no_duplicates and history.has_changed()
        stand_ins_then = self._among(filter(self.filters.admit, history.records() if any_page else ()))
        for versions in history.versions(unchanged=any_page):
            then = versions.then
            then = self._once(then, stand_ins_then) if then and self.filters.admit(then) else None
            now = self.chosen(versions.now)
            if (then or now) and (then != now or versions.has_returned):
                yield Versions(then, now, versions.has_returned)

    def require(self, record: Record, key: str, purpose: str) -> None:
        if key not in record:
            raise SitemillError(
                f"{purpose} needs the key {key!r}, which the record of {record.get('url')} lacks; to extract the "
                f"pages again, run: sitemill crawl warc -a path={self.out} -a out=NEW"
            )

    def _passes(self, record: Record) -> bool:
        if not self.filters.patterns.admits(record.get("url") or ""):
            return False
        for key, option in self._needs:
            self.require(record, key, option)
        return self.filters.admit(record)

    @cached_property
    def _stand_ins(self) -> Scratch[None] | None:
        return self._among(filter(self._passes, records(self.out)))

    def _among(self, passing: Iterable[Record]) -> Scratch[None] | None:
        return stand_ins(self.ledger, passing) if self.filters.no_duplicates else None

    @staticmethod
    def _once(record: Record, staying: Scratch[None] | None) -> Record | None:
        if staying is None or not record.get("duplicate_of"):
            return record
        return record | {"duplicate_of": None} if str(record.get("url")) in staying else None
