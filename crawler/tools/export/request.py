"""What an export is asked for, from a command line or from Python."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Self

from crawler.core.errors import SitemillError, unknown
from crawler.crawl.frontier.scope import Patterns
from crawler.crawl.options import language_codes, number, truth
from crawler.store.inputs.remote import is_remote
from crawler.tools.export.filters import PAGE_TYPES, Filters, Period

FOLDER_FORMS = ("markdown", "text", "dataset")
FORMS = ("pages", "chunks", "products", "posts", *FOLDER_FORMS)
#: The options, as Python spells them.
OPTIONS = (
    *("type", "language", "min_words", "min_confidence", "no_warnings", "no_duplicates", "published"),
    *("include", "exclude", "keys", "since", "sync", "size", "tokenizer"),
)

_ENDINGS = (".jsonl", ".parquet", ".csv", ".xlsx", ".wacz")
# No program would open JSON lines under these names.
_OTHER_FORMATS = ".xls .xlsm .xlsb .ods .tsv .arrow .feather .pq .sqlite .db .xml .warc .gz .zst .bz2 .xz .zip"
_NO_SINCE = {
    "products": "a price may change where the page's text does not",
    "posts": "a post's position hangs on the other pages of its thread",
}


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
    sync: Path | None = None

    @classmethod
    def read(cls, to: str | None, form: str, options: dict[str, Any]) -> Self:
        """Take each option as it is typed, or as a value of Python's."""
        if wrong := [name for name in options if name not in OPTIONS]:
            raise unknown("option", wrong[0], OPTIONS)
        given = {name: value for name, value in options.items() if value is not None}
        if is_remote(given.get("sync")):
            raise SitemillError("--sync takes a local file")
        since, size = (number(f"--{name}", given[name], int) if name in given else None for name in ("since", "size"))
        tokenizer, sync = (_path(name, given[name]) if name in given else None for name in ("tokenizer", "sync"))
        return cls(to, form, since, _filters(given), _listed("keys", given.get("keys")), size, tokenizer, sync)

    def __post_init__(self) -> None:
        if self.form not in FORMS:
            raise unknown("form", self.form, FORMS)
        if self.size == 0:
            raise SitemillError("--size must be at least 1")
        if self.form != "chunks" and (self.size or self.tokenizer):
            raise SitemillError("--size and --tokenizer go with --as chunks")
        if self.since is not None and self.sync:
            raise SitemillError("give --since or --sync, not both")
        if self.form == "dataset" and self.gives_changes:
            raise SitemillError("a dataset is whole, so it takes neither --since nor --sync")
        if self.since and self.form in _NO_SINCE:
            raise SitemillError(f"--since could miss changes, since {_NO_SINCE[self.form]}: use --sync FILE")

    @property
    def gives_changes(self) -> bool:
        return self.since is not None or self.sync is not None

    @property
    def ending(self) -> str:
        return Path(self.to or "").suffix.lower()

    def check_destination(self) -> None:
        if self.form in FOLDER_FORMS and (not self.to or self.ending in _ENDINGS):
            raise SitemillError(f"--as {self.form} writes several files: name a folder with --to")
        if self.form not in FOLDER_FORMS and self.ending in _OTHER_FORMATS.split():
            raise SitemillError(f"export writes no {self.ending} files: end the name in {', '.join(_ENDINGS)}")
        if self.ending == ".wacz" and (self.form != "pages" or self.keys):
            raise SitemillError("a WACZ holds archived responses, so it takes neither --as nor --keys")
        if self.to and self.sync and self.sync.resolve().is_relative_to(Path(self.to).expanduser().resolve()):
            raise SitemillError("--sync needs a file of its own, outside --to")


def _filters(given: dict[str, Any]) -> Filters:
    types = tuple(name.lower() for name in _listed("type", given.get("type")))
    if wrong := [name for name in types if name not in PAGE_TYPES]:
        raise unknown("page type", wrong[0], PAGE_TYPES)
    if (confidence := number("--min-confidence", given.get("min_confidence", 0), float)) > 1:
        raise SitemillError(f"--min-confidence must be from 0 to 1, not {given['min_confidence']}")
    published = given.get("published")
    if isinstance(published, tuple | list):
        published = "..".join(str(end or "") for end in published)
    return Filters(
        types,
        language_codes(list(_listed("language", given.get("language")))),
        number("--min-words", given.get("min_words", 0), int),
        truth("--no-duplicates", given.get("no_duplicates", False)),
        Patterns.read(_joined(given.get("include")), _joined(given.get("exclude"))),
        confidence,
        truth("--no-warnings", given.get("no_warnings", False)),
        None if published is None else Period.read(str(published)),
    )


def _joined(values: str | Iterable[str] | None) -> str:
    return values if isinstance(values, str) else ",".join(values or ())


def _listed(name: str, values: str | Iterable[str] | None) -> tuple[str, ...]:
    words = tuple(dict.fromkeys(re.findall(r"[^\s,;]+", _joined(values))))
    if values is not None and not words:
        raise SitemillError(f"--{name} names nothing")
    return words


def _path(name: str, value: str | PathLike[str]) -> Path:
    if not value:
        raise SitemillError(f"--{name} names nothing")
    return Path(value).expanduser()
