"""Runs an export, in the format that the name asks for."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO

from crawler.core.errors import SitemillError
from crawler.store.records.reader import lines, records
from crawler.store.records.writer import to_line
from crawler.tools.export.dataset import Dataset
from crawler.tools.export.destination import draft_of
from crawler.tools.export.files import Files
from crawler.tools.export.forms import Row
from crawler.tools.export.request import Request
from crawler.tools.export.rows import Rows
from crawler.tools.export.sheet import PAGE_COLUMNS, write_csv
from crawler.tools.export.wacz import write_wacz


def export(out: Path, request: Request) -> list[str]:
    """Give what the user should know of the result."""
    request.check_destination()
    notices = list[str]()
    with closing(Rows(out, request)) as rows:
        if request.to is None:
            _write_lines(rows, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        elif isinstance(rows.form, Files):
            with draft_of(request.to, is_folder=True) as folder:
                rows.form.write(rows, folder)
        elif isinstance(rows.form, Dataset):
            with draft_of(request.to, is_folder=True) as folder:
                notices += rows.form.write(rows, rows.columns(), folder)
                if not rows.count:
                    raise SitemillError(f"the dataset would be empty: {rows.cause_of_none}")
        else:
            with draft_of(request.to, is_folder=False) as path, path.open("xb") as file:
                notices += _write(rows, file)
        return notices + rows.finish()


def read_rows(out: Path, form: str, options: dict[str, Any]) -> Iterator[Row]:
    """A request that cannot be met is refused at the call."""
    request = Request.read(None, form, options)

    def generate() -> Iterator[Any]:
        with closing(Rows(out, request)) as rows:
            yield None
            yield from rows
            for notice in rows.finish():
                warnings.warn(notice, stacklevel=2)

    next(found := generate())
    return found


def _write(rows: Rows, file: BinaryIO) -> list[str]:
    request = rows.request
    if request.ending == ".wacz":
        write_wacz(rows, file)
    elif request.ending == ".csv":
        return write_csv(rows, rows.columns(PAGE_COLUMNS), file)
    elif request.ending == ".xlsx":
        from crawler.tools.export.workbook import write_workbook

        return write_workbook(rows, rows.columns(PAGE_COLUMNS), request.form, file)
    elif request.ending == ".parquet":
        from crawler.tools.export.parquet import write_parquet

        # The columns of changes are those of the whole folder, whichever pages have changed.
        whole = records(rows.selection.out) if request.gives_changes and request.form == "pages" else ()
        write_parquet(rows, rows.columns(), file, like=(row for record in whole for row in rows.of(record)))
    else:
        _write_lines(rows, file)
    return []


def _write_lines(rows: Rows, file: BinaryIO) -> None:
    if rows.request != Request(rows.request.to):
        file.writelines(map(to_line, rows))
        return
    for line in lines(rows.selection.out):
        rows.count += 1
        file.write(line)
