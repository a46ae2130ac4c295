"""Writes ``OUT/report``: the overview with its page list and its index in parts, the changes, and the inspectors."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crawler.core.errors import PageError, SitemillError
from crawler.core.page import Page
from crawler.core.urls.routes import routed_address
from crawler.store.ledger.parts import replace_file
from crawler.store.records.reader import records
from crawler.tools.analysis.health import cells
from crawler.tools.report.advice import commands
from crawler.tools.report.charts import charts
from crawler.tools.report.comparison import Comparison, compare, source_folder
from crawler.tools.report.inspector import Surroundings, inspect
from crawler.tools.report.lookup import RecordsByUrl
from crawler.tools.report.offers import TriedSite, offers_for, try_sites
from crawler.tools.report.rendering import render, to_json
from crawler.tools.report.search import WordIndex, folding
from crawler.tools.report.sharing import Crew, Folder
from crawler.tools.report.summary import Row, Summary, name_of, skipped_urls, take_census
from crawler.tools.rules.catalog import host_of

FOLDER = "report"
INDEX = "index.html"
CHANGES = "changes.html"

# The overview holds the first part and loads the others once it is on screen, so it opens alike at any size.
_FIRST_PART = 1000
_PART = 10_000
# Besides the sample, so many of the pages that changed most get an inspector.
_CHANGED = 10
_OURS = re.compile(rf"[0-9a-f]{{16}}\.html|(rows|words)-[\d-]+\.js|{CHANGES}")


@dataclass(frozen=True, slots=True)
class Written:
    #: The inspectors that were asked for.
    pages: list[Path]
    #: For the terminal.
    notices: list[str]


def write_report(
    out: Path,
    sample: int,
    urls: Sequence[str] = (),
    against: Path | None = None,
    tried: int = sys.maxsize,
    workers: int = 0,
) -> Written:
    """Write the whole report anew, with an inspector for ``sample`` pages and for ``urls``.

    It is compared with the folder ``against``, or else with the one that it was extracted from, if there is one.
    Offers are tried on about ``tried`` pages in all, by so many ``workers``.
    """
    asked = _asked_for(out, urls)
    comparison, notices = _compared(out, against)
    with _writing(out, workers) as (folder, crew):
        by_url, written = crew.folder.by_url, list[Path]()
        index = WordIndex(lambda name, words: written.append(_write_part(folder, name, "addWords", name, words)))
        summary = take_census(out, index)
        chosen = {row.url for row in choose(summary.pages, sample)}
        chosen.update(change.url for change in (comparison.largest if comparison else [])[: min(sample, _CHANGED)])
        chosen.difference_update(record["url"] for record in asked)
        inspected = [*asked, *_records_of(out, by_url, chosen.intersection(row.url for row in summary.pages))]
        pages = _write_inspectors(crew, inspected, tried)
        written += pages + _write_overview(folder, summary, {path.stem for path in pages}, index.finish(), comparison)
        for path in {*folder.glob("pages/*"), *folder.glob("list/*"), *folder.glob(CHANGES)}.difference(written):
            if _OURS.fullmatch(path.name):
                path.unlink()
    return Written(pages[: len(asked)], notices)


def add_pages(out: Path, urls: Sequence[str], tried: int = sys.maxsize, workers: int = 0) -> list[Path]:
    """Add inspectors to the report that is there, and leave the rest of it alone."""
    asked = _asked_for(out, urls)
    with _writing(out, workers) as (_, crew):
        return _write_inspectors(crew, asked, tried)


def choose(pages: Sequence[Row], count: int) -> list[Row]:
    """Take the most doubtful pages for one half. For the other, go round the sites, and in each round its layouts."""
    doubtful, rest = pages[: (count + 1) // 2], sorted(pages[(count + 1) // 2 :])
    for kind in (lambda row: (row.site, row.layout)), (lambda row: row.site):
        taken, turns = Counter[object](), {}
        for row in rest:
            turns[row.name] = taken[kind(row)] = taken[kind(row)] + 1
        rest.sort(key=lambda row: turns[row.name])
    return [*doubtful, *rest[: count // 2]]


def _compared(out: Path, against: Path | None) -> tuple[Comparison | None, list[str]]:
    if not (other := against or source_folder(out)):
        return None, []
    try:
        comparison = compare(out, other)
    except SitemillError as error:
        if against:
            raise
        return None, [f"The report does not show what changed since {other}: {error}"]
    return comparison, [str(comparison), *comparison.warnings]


@contextmanager
def _writing(out: Path, workers: int) -> Iterator[tuple[Path, Crew]]:
    """Make the folders, and afterwards tell the overview which pages have an inspector."""
    folder = out / FOLDER
    with closing(Crew(out, workers)) as crew:
        try:
            for name in "pages", "list":
                (folder / name).mkdir(parents=True, exist_ok=True)
            yield folder, crew
            _write_part(folder, "inspected", "addInspected", sorted(path.stem for path in folder.glob("pages/*.html")))
        except OSError as error:
            raise SitemillError(f"cannot write {error.filename or folder}: {error.strerror}") from None


def _write_inspectors(crew: Crew, inspected: list[dict[str, Any]], tried: int) -> list[Path]:
    sites, advice = try_sites(crew, inspected, tried), commands(crew.folder.replay.out)
    by_host = defaultdict[str, dict[str, dict[str, Any]]](dict)
    for record in inspected:
        by_host[host_of(record["url"])][record["url"]] = record
    crew.map(_write_inspector, [((sites.get(host), advice), list(own.values())) for host, own in by_host.items()])
    return [_inspector_path(crew.folder, record) for record in inspected]


def _write_inspector(folder: Folder, common: tuple[TriedSite | None, dict[str, str]], record: dict[str, Any]) -> None:
    replay, (site, advice) = folder.replay, common
    try:
        lost = replay.judge(page := replay.page(record), record)
        notices = [f"The sibling {url} cannot be read, so the reasons may differ from the crawl's." for url in lost]
    except PageError as error:
        page, notices = Page("", record["url"]), [f"The archived page cannot be shown ({error})."]
    offers = offers_for(replay, site, page, record) if site else None
    inspector = inspect(page, record, [*replay.notices, *notices], Surroundings(f"../{INDEX}", advice, offers))
    _write(_inspector_path(folder, record), inspector)


def _inspector_path(folder: Folder, record: dict[str, Any]) -> Path:
    return folder.replay.out / FOLDER / "pages" / f"{name_of(record['url'])}.html"


def _write_overview(
    folder: Path, summary: Summary, inspected: set[str], index: dict[str, Any], comparison: Comparison | None
) -> list[Path]:
    rows, out = [*summary.pages, *summary.skipped], folder.parent.resolve()
    written = [
        _write_part(folder, f"rows-{number}", "addRows", _packed(rows[at : at + _PART]))
        for number, at in enumerate(range(_FIRST_PART, len(rows), _PART), 1)
    ]
    data = {
        "rows": _packed(rows[:_FIRST_PART]),
        "total": len(rows),
        "parts": [f"list/{path.name}" for path in written],
        "commands": commands(out),
        "index": index,
        "folding": folding(),
    }
    visible = sum(visible for _, visible in summary.removed)
    html = render(
        "overview",
        data,
        name=out.name,
        run=summary.run,
        pages=len(summary.pages),
        sites=len({row.site for row in summary.pages}),
        words=sum(row.words or 0 for row in summary.pages),
        skipped=summary.reasons.total(),
        unlisted=summary.reasons.total() - len(summary.skipped),
        removed=sum(removed for removed, _ in summary.removed) / visible if visible else None,
        health=summary.health,
        cells=cells,
        charts=charts(summary, inspected),
        inspected=inspected,
        comparison=comparison,
    )
    if comparison:
        changes = render("changes", {}, name=out.name, comparison=comparison, inspected=inspected, name_of=name_of)
        written.append(_write(folder / CHANGES, changes))
    return [*written, _write(folder / INDEX, html)]


def _packed(rows: list[Row]) -> str:
    """A browser reads JSON in a string faster than the same as a script."""
    return to_json([tuple(row) for row in rows])


def _write_part(folder: Path, name: str, function: str, *values: object) -> Path:
    """A page that is opened from disk can load a script, but no other file."""
    return _write(folder / "list" / f"{name}.js", f"{function}({', '.join(map(to_json, values))})\n")


def _write(path: Path, text: str) -> Path:
    replace_file(path, [text.encode(errors="replace")])
    return path


def _records_of(out: Path, by_url: RecordsByUrl, urls: Collection[str]) -> Iterator[dict[str, Any]]:
    """Look each URL up in the ledger. One that it knows by another spelling takes a pass over the records."""
    missing = set()
    for url in sorted(urls):
        if (record := by_url.get(url)) and record.get("url") == url:
            yield record
        else:
            missing.add(url)
    if missing:
        yield from (record for record in records(out) if record.get("url") in missing)


def _asked_for(out: Path, urls: Sequence[str]) -> list[dict[str, Any]]:
    """Find the record of each URL, also if it is written as a browser shows it, or say why there is none."""
    found = []
    for given in map(str.strip, urls):
        spellings = {given, link.url} if (link := routed_address(given)) else {given}
        known = (record for url in sorted(spellings) for record in records(out, url))
        if not (record := next(known, None) or next((r for r in records(out) if r.get("url") in spellings), None)):
            reason = next((reason for url, reason, _ in skipped_urls(out) if url in spellings), None)
            raise SitemillError(f"{out} has no record of {given}" + (f": it was skipped ({reason})" if reason else ""))
        found.append(record)
    return found
