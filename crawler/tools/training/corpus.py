"""Reads folders of pages with gold text."""

import gzip
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit
from zlib import crc32

from crawler.core.dom.encoding import decode
from crawler.core.errors import SitemillError
from crawler.core.textfile import read_json_lines

GOLD = "gold.jsonl"


@dataclass(frozen=True, slots=True)
class Sample:
    """A page with its whole gold text, or else with snippets that its text must and must not have."""

    #: The page's file, or the page itself.
    source: Path | str
    url: str | None
    #: Pages of one host are each other's siblings, and are never split between training and testing.
    host: str
    text: str | None
    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()
    page_type: str | None = None

    def html(self) -> str:
        return self.source if isinstance(self.source, str) else decode(read_page(self.source), None).text


def read_page(path: Path) -> bytes:
    try:
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    except (OSError, EOFError) as error:
        raise SitemillError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def fold_of(host: str, folds: int) -> int:
    return crc32(host.encode()) % folds


def read_corpus(folders: Iterable[Path]) -> list[Sample]:
    """Read the ``gold.jsonl`` of each folder, or those of its subfolders. Pages with no gold are passed over."""
    samples = []
    for folder in folders:
        files = [folder / GOLD] if (folder / GOLD).is_file() else sorted(folder.glob(f"*/{GOLD}"))
        if not files:
            raise SitemillError(f"there is no {GOLD} in {folder}, nor in the folders in it")
        found = [sample for file in files for sample in read_gold(file) if sample.text or sample.wanted]
        if not found:
            raise SitemillError(f'no page in {folder} has a "text" or a "with"')
        samples += found
    return samples


def read_gold(file: Path) -> Iterator[Sample]:
    for place, row in read_json_lines(file):
        try:
            yield sample_of(file.parent, row)
        except ValueError as error:
            raise SitemillError(f"{place}: {error}") from None


def sample_of(folder: Path, row: object) -> Sample:
    if not isinstance(row, dict) or not isinstance(row.get("file"), str):
        raise ValueError('expected an object with a "file"')
    for key in ("url", "text"):
        if not isinstance(row.get(key) or "", str):
            raise ValueError(f'"{key}" must be a string')
    for key in ("with", "without"):
        if not isinstance(snippets := row.get(key) or [], list) or not all(isinstance(s, str) for s in snippets):
            raise ValueError(f'"{key}" must be a list of strings')
    url = row.get("url") or None
    host = (urlsplit(url).netloc.removeprefix("www.") or row["file"]) if url else folder.resolve().name
    wanted, unwanted = tuple(row.get("with") or ()), tuple(row.get("without") or ())
    # The file's path is the best guess at the address's.
    url = url or f"file:///{quote(row['file'].removesuffix('.gz'))}"
    return Sample(folder / row["file"], url, host, row.get("text"), wanted, unwanted, row.get("type"))
