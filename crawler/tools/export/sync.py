"""The file of ``--sync``, which notes what was given, so that the next export can give the difference."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import Any

import orjson

from crawler.core.errors import SitemillError
from crawler.core.version import VERSION
from crawler.store.ledger.parts import replace_file
from crawler.store.records.history import Record
from crawler.store.records.writer import to_line
from crawler.store.scratch import Scratch
from crawler.tools.export.forms import Form, Row

_MARK, _FORMAT = "sitemill_sync", 1

#: What a row's deletion would say, and the digest of the row.
_Given = tuple[Row, str | None]


class Sync:
    """The file is JSON lines: a head, a line for each page with its rows' names and digests, and a count.

    An export that breaks off may have given some of its rows. So all are first named in a second file, which goes once
    the export is whole. The next export gives those again, or deletes them, whatever has become of their pages.
    """

    def __init__(self, path: Path, form: Form) -> None:
        self._path, self._pending, self._form = path, path.with_name(f"{path.name}.pending"), form
        request = form.request
        self._head = {_MARK: _FORMAT, "form": request.form}
        self._options = [VERSION, request.keys, request.size, request.tokenizer and _tokenizer(request.tokenizer)]
        #: What was given, by the digest of a page's basis and by a row's name.
        self._pages, self._given = Scratch[list[_Given]](), Scratch[_Given]()
        self._lines = Scratch[bytes]()
        #: Whether every page's rows have been made, and none taken for granted.
        self.has_seen_all = True
        doubtful = [*self._read(self._pending)]
        for line in chain(self._read(path), doubtful):
            if line["basis"] and not doubtful:
                self._pages.add(line["basis"], line["rows"])
            for deletion, digest in line["rows"]:
                self._given.add(self._name(deletion), (deletion, digest))

    def changes(self, records: Iterable[Record], rows_of: Callable[[Record], Iterable[Row]]) -> Iterator[Row]:
        """Compare all pages, and then give the deletions before the upserts."""
        form, kept, upserts, touched = self._form, Scratch[None](), Scratch[Row](), Scratch[Row]()
        for record in records:
            facts = form.basis(record)
            basis = None if facts is None else _digest([self._options, facts])
            if known := self._pages.get(basis or ""):
                given, self.has_seen_all = known[0], False
            else:
                given = []
                for row in rows_of(record):
                    given.append(entry := ({key: row[key] for key in form.deletion}, _digest(form.gist(row))))
                    if [digest for _, digest in self._given.get(self._name(row))[-1:]] != [entry[1]]:
                        upserts.add("", row | {"change": "upsert"})
                        touched.add("", entry[0])
                # Rows that lack something are made again next time.
                basis = None if any(form.notices()) else basis
            self._lines.add("", to_line({"basis": basis, "rows": given}))
            for deletion, _ in given:
                kept.add(self._name(deletion), None)
        deletions = Scratch[Row]()
        for name, (deletion, _) in self._given.sorted():
            if name not in kept:
                kept.add(name, None)
                deletions.add("", deletion | {"change": "delete"})
                touched.add("", deletion)
        self._write(self._pending, (to_line({"basis": None, "rows": [(row, None)]}) for _, row in touched.sorted()))
        yield from (row for _, row in chain(deletions.sorted(), upserts.sorted()))

    def commit(self) -> None:
        """Call it once all rows have been delivered."""
        self._write(self._path, (line for _, line in self._lines.sorted()))
        self._pending.unlink(missing_ok=True)

    def _name(self, row: Row) -> str:
        return orjson.dumps([row[key] for key in self._form.identity]).decode()

    def _read(self, path: Path) -> Iterator[dict[str, Any]]:
        if not path.exists():
            return
        with _naming("read", path), path.open(encoding="utf-8-sig", errors="replace") as file:
            lines = map(json.loads, filter(str.strip, file))
            try:
                head = next(lines, None)
            except ValueError:
                head = {}
            if head is None:
                return
            if not isinstance(head, dict) or head.get(_MARK) != _FORMAT:
                raise SitemillError(f"{path} was not written by --sync, or by a newer Sitemill: name a new file")
            if head != self._head:
                raise SitemillError(f"{path} notes an export --as {head.get('form')}: each index needs its own file")
            try:
                for count, line in enumerate(lines):
                    if line == {"lines": count}:
                        return
                    yield {"basis": line["basis"], "rows": [(dict(row), digest) for row, digest in line["rows"]]}
            except (ValueError, KeyError, TypeError):
                pass
        raise SitemillError(f"{path} is damaged: restore it, or delete it and start with an empty index")

    def _write(self, path: Path, lines: Iterable[bytes]) -> None:
        def whole() -> Iterator[bytes]:
            count = 0
            yield to_line(self._head)
            for line in lines:
                count += 1
                yield line
            yield to_line({"lines": count})

        with _naming("write", self._path):
            replace_file(path, whole())


@contextmanager
def _naming(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SitemillError(f"cannot {verb} {path}: {error.strerror}") from None


def _digest(value: object) -> str:
    return blake2b(orjson.dumps(value), digest_size=12).hexdigest()


def _tokenizer(path: Path) -> str:
    return blake2b((path / "tokenizer.json" if path.is_dir() else path).read_bytes()).hexdigest()
