"""Reads an output folder once, for all that the overview lists and counts."""

import heapq
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from sys import intern
from typing import Any, NamedTuple

import orjson

from crawler.core.errors import PageError
from crawler.store.records.reader import archived_page, records
from crawler.tools.analysis.health import Health
from crawler.tools.analysis.sites import site_of
from crawler.tools.report.panels import removal
from crawler.tools.report.search import WordIndex
from crawler.tools.report.traits import form_of, posts_of, rights_of
from crawler.tools.rules.catalog import layout_name

# Measuring what was removed means parsing the page. This many give the mean to within a few points.
MEASURED = 300
# A crawl that reached max_pages may have left millions of URLs, and the first of each kind say enough.
SKIPPED_LISTED = 5000
_DETAIL_LENGTH = 120
_HTTP_REASON = re.compile(r"http-(\d{3})")
NONE = "none"


class Row(NamedTuple):
    """A line of the page list. The overview's script reads the fields in this order."""

    #: The name of the page's inspector, or nothing for a URL that was skipped.
    name: str
    url: str
    #: For a skipped URL, the detail of its reason.
    title: str
    site: str
    status: str
    language: str = ""
    layout: str = ""
    words: int | None = None
    confidence: float | None = None
    warnings: tuple[str, ...] = ()
    reason: str = ""
    #: The page's number in the index of words.
    number: int = -1
    type: str = ""
    form: str = ""
    posts: int | None = None
    rights: tuple[str, ...] = ()


@dataclass(slots=True)
class Summary:
    #: What ``run.json`` says, or nothing if it cannot be read.
    run: dict[str, Any]
    #: The rows of ``sitemill stats``.
    health: list[dict[str, Any]] = field(default_factory=list)
    #: The most doubtful first.
    pages: list[Row] = field(default_factory=list)
    skipped: list[Row] = field(default_factory=list)
    reasons: Counter[str] = field(default_factory=Counter)
    #: For an even sample of pages, the characters that were removed and those that a reader sees.
    removed: list[tuple[int, int]] = field(default_factory=list)


def take_census(out: Path, index: WordIndex) -> Summary:
    summary, sample = Summary(read_run(out)), list[tuple[str, int, dict[str, Any]]]()
    health = Health(out.resolve())
    for number, record in enumerate(records(out)):
        health.add(record)
        summary.pages.append(row := _row(record, index.add(record)))
        # Names are digests, so the greatest are a random sample, and the same one each time.
        if "text" in record and (len(sample) < MEASURED or row.name > sample[0][0]):
            needed = {key: record.get(key) for key in ("url", "warc", "text")}
            (heapq.heappush if len(sample) < MEASURED else heapq.heapreplace)(sample, (row.name, number, needed))
    summary.health = health.rows()
    summary.pages.sort(key=_doubt)
    summary.removed = [counts for *_, record in sample if any(counts := _removed(out, record))]
    for url, reason, detail in skipped_urls(out):
        summary.reasons[reason] += 1
        if summary.reasons[reason] <= SKIPPED_LISTED:
            summary.skipped.append(Row("", url, detail[:_DETAIL_LENGTH], _site(url), status_of(reason), reason=reason))
    return summary


def read_run(out: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        if isinstance(run := json.loads((out / "run.json").read_bytes()), dict):
            return run
    return {}


def skipped_urls(out: Path) -> Iterator[tuple[str, str, str]]:
    """Yield each URL with its reason and the detail, as of the last run that ended."""
    for path in sorted(out.glob("skipped-*.jsonl")):
        with path.open("rb") as file:
            for line in file:
                with suppress(ValueError, KeyError, TypeError):
                    row = orjson.loads(line)
                    yield row["url"], row["reason"], row.get("detail") or ""


def name_of(url: str) -> str:
    return blake2b(url.encode(errors="replace"), digest_size=8).hexdigest()


def status_of(reason: str) -> str:
    """Give the HTTP status that a URL was skipped for, or nothing."""
    return match[1] if (match := _HTTP_REASON.fullmatch(reason)) else ""


def _row(record: Mapping[str, Any], number: int) -> Row:
    url, words, confidence = str(record.get("url")), record.get("word_count"), record.get("confidence")
    kinds = record.get("status"), record.get("language"), layout_name(record), record.get("page_type")
    status, language, layout, page_type = (intern(str(value or NONE)) for value in kinds)
    return Row(
        name_of(url),
        url,
        str(record.get("title") or ""),
        _site(url),
        status,
        language,
        layout,
        words=words if isinstance(words, int) else None,
        confidence=confidence if isinstance(confidence, int | float) else None,
        warnings=(*map(str, record.get("warnings") or ()), *(["duplicate"] if record.get("duplicate_of") else [])),
        number=number,
        type=page_type,
        form=form_of(record),
        posts=posts_of(record),
        rights=rights_of(record),
    )


def _site(url: str) -> str:
    with suppress(ValueError):
        return intern(site_of(url))
    return "files"


def _doubt(row: Row) -> tuple[float, int, int, str]:
    return 1.0 if row.confidence is None else row.confidence, -len(row.warnings), row.words or 0, row.url


def _removed(out: Path, record: Mapping[str, Any]) -> tuple[int, int]:
    with suppress(PageError):
        return removal(archived_page(out, record).document, record)
    return 0, 0
