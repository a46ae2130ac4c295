"""Makes the rows of ``--as pages`` and ``--as chunks``, with the keys that were asked for."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from crawler.core.errors import unknown
from crawler.tools.export.chunks import Chunker, Row
from crawler.tools.export.selection import Selection


def page_rows(selection: Selection) -> Iterator[Row]:
    for versions in selection.versions():
        then, now = versions.then, versions.now
        # A page keeps its place in the ledger when it moves to HTTPS, but not in an index.
        if then and (not now or now.get("url") != then.get("url")):
            yield {"url": then.get("url"), "change": "delete"}
        if now:
            yield now if selection.since is None else now | {"change": "upsert"}


def chunk_rows(selection: Selection, chunker: Chunker) -> Iterator[Row]:
    for versions in selection.versions():
        for record in filter(None, (versions.then, versions.now)):
            for key in "blocks", "text":
                selection.require(record, key, "--as chunks")
        yield from chunker.chunks(versions.now) if selection.since is None else chunker.changes(versions)


class Keys:
    """Slims rows. ``metadata.published`` names a key within a key."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names, self._unseen = names, dict.fromkeys(names)
        self._known: dict[str, None] = {}

    def slim(self, row: Row) -> Row:
        if row.get("change") == "delete":
            return row
        if self._unseen:
            inner = (f"{key}.{name}" for key, value in row.items() if isinstance(value, dict) for name in value)
            self._known |= dict.fromkeys([*row, *inner])
        return {name: self._value(row, name) for name in self._names}

    def slim_all(self, rows: Iterable[Row]) -> Iterator[Row]:
        yield from map(self.slim, rows)
        self.check()

    def check(self) -> None:
        """A key that no row has had is a mistake. Until the end, it may be one that only the older records lack."""
        if self._known and (name := next(iter(self._unseen), None)):
            raise unknown("key", name, [key for key in self._known if key.count(".") <= name.count(".")])

    def _value(self, row: Row, name: str) -> Any:
        value: Any = row
        for key in [name] if name in row else name.split("."):
            if not isinstance(value, dict) or key not in value:
                break
            if (value := value[key]) is None:
                self._unseen.pop(name, None)
        else:
            self._unseen.pop(name, None)
            return value
        return None
