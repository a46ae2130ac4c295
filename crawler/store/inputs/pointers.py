"""Follows the records of an output folder that was itself made from archives."""

import gzip
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson


def pointed_archives(folder: Path, out: Path) -> dict[Path, set[str]]:
    """Give the archives that records below a folder point to, other than a crawl's own, each with those URLs."""
    archives = defaultdict[Path, set[str]](set)
    for part in sorted(folder.rglob("pages-*.jsonl*")):
        for record in _records(part) if part.parent != out else ():
            if name := (record.get("origin") or record.get("warc") or {}).get("file"):
                # A crawl's records all point into its own archives, so its part need not be read on.
                if name.startswith("archive-"):
                    break
                archives[part.parent / name].add(record.get("url"))
                if made := record.get("origin") and (record.get("warc") or {}).get("file"):
                    archives[part.parent / made].add(record.get("url"))
    return archives


def _records(part: Path) -> Iterator[Any]:
    """A killed run may have left half a line."""
    opener = gzip.open if part.suffix == ".gz" else open
    with suppress(OSError, EOFError, ValueError, zlib.error), opener(part, "rb") as lines:
        yield from (record for record in map(orjson.loads, lines) if isinstance(record, dict))
