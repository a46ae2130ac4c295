"""The rows of an export: all of them, or what has changed. Every format and ``crawler.read`` take them from here."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from crawler.store.ledger.database import Ledger
from crawler.store.records.history import History, Record, Versions
from crawler.tools.export.dataset import Dataset
from crawler.tools.export.files import Files
from crawler.tools.export.filters import Filters
from crawler.tools.export.forms import Chunks, Form, Row
from crawler.tools.export.keys import Keys
from crawler.tools.export.posts import Posts
from crawler.tools.export.products import Products
from crawler.tools.export.request import Request
from crawler.tools.export.selection import Selection
from crawler.tools.export.sync import Sync

_FORMS: dict[str, type[Form]] = {
    "pages": Form,
    "chunks": Chunks,
    "products": Products,
    "posts": Posts,
    "markdown": Files,
    "text": Files,
    "dataset": Dataset,
}
_LACKING = {"products": "product", "posts": "post"}


class Rows:
    """Iterate once, and call ``finish`` when all rows have arrived."""

    def __init__(self, out: Path, request: Request) -> None:
        self.request, kind = request, _FORMS[request.form]
        with ExitStack() as stack:
            ledger = stack.enter_context(closing(Ledger(out)))
            self._history = None if request.since is None else History(ledger, request.since)
            # Each post has a date of its own.
            filters = replace(request.filters, published=None) if kind is Posts else request.filters
            self.selection = Selection(ledger, filters)
            self.form = stack.enter_context(closing(kind(self.selection, request)))
            self._sync = Sync(request.sync, self.form) if request.sync else None
            self._resources = stack.pop_all()
        # Changes are of no use without what they are changes of.
        needed = kind.deletion if request.gives_changes else ()
        self._keys = Keys([*dict.fromkeys([*request.keys, *needed])]) if request.keys and kind.takes_keys else None
        self.count = 0

    def columns(self, of_pages: tuple[str, ...] = ()) -> tuple[str, ...]:
        """Give the keys that are known beforehand. ``of_pages`` stands for those of a whole record."""
        needed = (*self.form.deletion, "change") if self.request.gives_changes else ()
        return tuple(dict.fromkeys([*(self.request.keys or self.form.keys or of_pages), *needed]))

    def __iter__(self) -> Iterator[Row]:
        rows: Iterator[Row]
        if self._sync:
            rows = self._sync.changes(self.selection.pages(), self.of)
        elif self._history:
            rows = (row for versions in self.selection.since(self._history) for row in self._changes(versions))
        else:
            rows = (row for record in self.selection.pages() for row in self.of(record))
        for row in rows:
            self.count += 1
            yield row
        if self._keys and (not self._sync or self._sync.has_seen_all):
            self._keys.check()

    def of(self, record: Record) -> Iterator[Row]:
        """Yield a page's rows. ``--keys`` may name any key of the record too."""
        if self.request.gives_changes:
            self.selection.require(record, "url", "An export of changes")
        for row in self.form.rows(record):
            yield self._keys.slim(record | row) if self._keys else row

    def _changes(self, versions: Versions) -> Iterator[Row]:
        form = self.form
        old, new = (
            {tuple(row[key] for key in form.identity): row for row in (self.of(record) if record else ())}
            for record in (versions.then, versions.now)
        )
        for name, row in old.items():
            if name not in new:
                yield {key: row[key] for key in form.deletion} | {"change": "delete"}
        for name, row in new.items():
            if versions.has_returned or name not in old or form.gist(old[name]) != form.gist(row):
                yield row | {"change": "upsert"}

    def finish(self) -> list[str]:
        """Give what the user should know of the result."""
        ledger, request, notices = self.selection.ledger, self.request, [*self.form.notices()]
        if self._sync:
            self._sync.commit()
        if not ledger.fact("finished"):
            notices.insert(0, f"round {ledger.fact('round')} is not finished, so it may still change pages")
        if not self.count and not request.gives_changes:
            notices.append(f"the export is empty: {self.cause_of_none}")
        return notices

    @property
    def cause_of_none(self) -> str:
        form, out = self.request.form, self.selection.out
        if self.request.filters == Filters():
            return f"{out} has no {_LACKING.get(form, 'text')}"
        return f"{out} has no {_LACKING.get(form, 'page')} that passes the filters"

    def close(self) -> None:
        self._resources.close()
