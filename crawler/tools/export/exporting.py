"""Runs an export: which pages, in which form, and in the format that the name asks for."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from crawler.core.errors import SitemillError
from crawler.store.ledger.database import Ledger
from crawler.store.records.reader import lines
from crawler.store.records.writer import to_line
from crawler.tools.export import chunks
from crawler.tools.export.destination import draft_of
from crawler.tools.export.files import SUFFIXES, write_files
from crawler.tools.export.rows import Keys, chunk_rows, page_rows
from crawler.tools.export.selection import Filters, Selection
from crawler.tools.export.sheet import PAGE_COLUMNS, write_csv
from crawler.tools.export.wacz import write_wacz
from crawler.tools.passages import Passages

FORMS = ("pages", "chunks", *SUFFIXES)


@dataclass(frozen=True, slots=True)
class Request:
    #: A path or a URL. With none, JSON lines go to standard output.
    to: str | None = None
    form: str = "pages"
    since: int | None = None
    filters: Filters = field(default_factory=Filters)
    keys: tuple[str, ...] = ()
    size: int | None = None
    tokenizer: Path | None = None

    @property
    def ending(self) -> str:
        return Path(self.to or "").suffix.lower()

    def check(self) -> None:
        if self.form in SUFFIXES and (not self.to or self.ending in (".jsonl", ".parquet", ".csv", ".wacz")):
            raise SitemillError(f"--as {self.form} writes a file for each page: name a folder with --to")
        if self.ending == ".wacz" and (self.form != "pages" or self.keys):
            raise SitemillError("a WACZ holds archived responses, so it takes neither --as nor --keys")
        if self.form != "chunks" and (self.size or self.tokenizer):
            raise SitemillError("--size and --tokenizer go with --as chunks")


def export(out: Path, request: Request) -> list[str]:
    """Give what the user should know of the result."""
    request.check()
    with closing(Ledger(out)) as ledger:
        job = _Export(Selection(ledger, request.filters, request.since), request)
        if not ledger.fact("finished"):
            job.notices.append(f"round {ledger.fact('round')} is not finished, so it may still change pages")
        job.run()
    return job.notices


class _Export:
    def __init__(self, selection: Selection, request: Request) -> None:
        self._selection, self._request, self._passages = selection, request, Passages(selection.out)
        self._size, self._count = chunks.read_size(request.size, request.tokenizer), 0
        self.notices: list[str] = []
        # Changes are of no use without what they are changes of.
        needed = ("id", "url", "change") if request.form == "chunks" else ("url", "change")
        usual = chunks.KEYS if request.form == "chunks" else PAGE_COLUMNS if request.ending == ".csv" else ()
        self._columns = tuple(dict.fromkeys([*(request.keys or usual), *(needed if request.since is not None else ())]))

    def run(self) -> None:
        request = self._request
        if request.to is None:
            self._write(sys.stdout.buffer)
        elif request.form in SUFFIXES:
            with draft_of(request.to, is_folder=True) as folder:
                self._count = write_files(self._selection, self._passages, request.form, request.keys, folder)
        else:
            with draft_of(request.to, is_folder=False) as path, path.open("xb") as file:
                self._write(file)
        self.notices += self._passages.notices("their links, pictures and fragments are missing")
        if not self._count and request.since is None:
            cause = "has no text" if request.filters == Filters() else "has no page that passes the filters"
            self.notices.append(f"the export is empty: {self._selection.out} {cause}")

    def _write(self, file: BinaryIO) -> None:
        request = self._request
        if request.ending == ".wacz":
            self._count = write_wacz(self._selection, file)
        elif request.ending == ".csv":
            self.notices += write_csv(self._rows(), self._columns, file)
        elif request.ending == ".parquet":
            from crawler.tools.export.parquet import write_parquet

            write_parquet(self._rows(), self._columns, file)
        elif request == Request(request.to):
            for line in lines(self._selection.out):
                self._count += 1
                file.write(line)
        else:
            file.writelines(map(to_line, self._rows()))

    def _rows(self) -> Iterator[chunks.Row]:
        request = self._request
        rows: Iterable[chunks.Row] = page_rows(self._selection)
        if request.form == "chunks":
            others = [name for key in request.keys if (name := key.partition(".")[0]) not in chunks.KEYS]
            rows = chunk_rows(self._selection, chunks.Chunker(self._passages, self._size, others))
        for row in Keys(self._columns).slim_all(rows) if request.keys else rows:
            self._count += 1
            yield row
