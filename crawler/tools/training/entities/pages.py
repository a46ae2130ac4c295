"""Reads a labelled set of pages: ``gold.jsonl`` and the HTML that it names."""

import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

from crawler.core.errors import SitemillError
from crawler.core.page import Page
from crawler.core.textfile import read_json_lines
from crawler.tools.training.corpus import GOLD, read_page, sample_of

Row = dict[str, Any]


def labelled_pages(folder: Path, check: Callable[[Row], None] = lambda _: None) -> Iterator[tuple[Row, Page]]:
    """``check`` raises a ``ValueError`` for a row whose labels are malformed."""
    for place, line in read_json_lines(folder / GOLD):
        try:
            sample = sample_of(folder, line)
            check(row := cast(Row, line))
        except ValueError as error:
            raise SitemillError(f"{place}: {error}") from None
        yield row, Page(read_page(Path(sample.source)), sample.url)


def host_of(row: Row) -> str:
    return str(urlsplit(row.get("url") or "").netloc or row["file"]).removeprefix("www.")


def fold_of(row: Row, folds: int) -> int:
    return zlib.crc32(host_of(row).encode()) % folds
