"""Reads a labelled set of pages: ``gold.jsonl`` and the gzipped HTML that it names."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from crawler.core.page import Page

Row = dict[str, Any]


def labelled_pages(folder: Path) -> Iterator[tuple[Row, Page]]:
    with (folder / "gold.jsonl").open("rb") as lines:
        for row in map(json.loads, lines):
            yield row, Page(gzip.decompress((folder / row["file"]).read_bytes()), row["url"])


def host_of(row: Row) -> str:
    return str(urlsplit(row["url"] or "").netloc or row["file"]).removeprefix("www.")


def fold_of(row: Row, folds: int) -> int:
    return zlib.crc32(host_of(row).encode()) % folds
