"""The rows that a page gives, for each value of ``--as``."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from crawler.store.records.history import Record
from crawler.tools.export import chunks
from crawler.tools.export.request import Request
from crawler.tools.export.selection import Selection
from crawler.tools.passages import Passages

Row = dict[str, Any]


class Form:
    """``--as pages``, and the base of the other forms."""

    #: The keys of a row, if they are not those of the record.
    keys: ClassVar[tuple[str, ...]] = ()
    #: The keys by which a later export names a row, and all keys of a deletion.
    identity: ClassVar[tuple[str, ...]] = ("url",)
    deletion: ClassVar[tuple[str, ...]] = ("url",)
    #: A row in which only these keys differ has not changed.
    provenance: ClassVar[tuple[str, ...]] = ()
    #: Whether ``--keys`` chooses among the keys of its rows.
    takes_keys: ClassVar[bool] = True

    def __init__(self, selection: Selection, request: Request) -> None:
        self.selection, self.request = selection, request

    def rows(self, record: Record) -> Iterable[Row]:
        return [record]

    def basis(self, record: Record) -> object | None:
        """Give all that a page's rows hang on, or ``None`` if other pages bear on them."""
        return record

    def gist(self, row: Row) -> Row:
        return {key: value for key, value in row.items() if key not in self.provenance}

    def notices(self) -> Iterable[str]:
        """Name what the rows so far lack."""
        return ()

    def close(self) -> None:
        pass

    def require(self, record: Record, *keys: str) -> None:
        for key in keys:
            self.selection.require(record, key, f"--as {self.request.form}")


class Chunks(Form):
    keys, identity, deletion = chunks.KEYS, ("id",), ("id", "url")
    # These say where a chunk was seen. The old ones stay true, since the archive keeps every version.
    provenance = ("source", "warc", "fetched_at")

    def __init__(self, selection: Selection, request: Request) -> None:
        super().__init__(selection, request)
        self._passages = Passages(selection.out)
        self._chunker = chunks.Chunker(self._passages, chunks.read_size(request.size, request.tokenizer))

    def rows(self, record: Record) -> Iterator[Row]:
        self.require(record, "blocks", "text")
        return self._chunker.chunks(record)

    def notices(self) -> Iterable[str]:
        return self._passages.notices("their links, pictures and fragments are missing")
