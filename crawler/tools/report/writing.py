"""Writes ``OUT/report``: the overview, its page list in parts, and the inspectors."""

import re
import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from crawler.core.errors import PageError, SitemillError
from crawler.core.page import Page
from crawler.core.routes import routed_address
from crawler.store.parts import replace_file
from crawler.store.reading import records
from crawler.store.replay import Replay
from crawler.tools.report.charts import charts
from crawler.tools.report.inspector import inspect
from crawler.tools.report.rendering import render, to_json
from crawler.tools.report.summary import Row, Summary, name_of, skipped_urls, take_census

FOLDER = "report"
INDEX = "index.html"

# The overview holds the first part and loads the others once it is on screen, so it opens alike at any size.
_FIRST_PART = 1000
_PART = 10_000
_OURS = re.compile(r"[0-9a-f]{16}\.html|rows-\d+\.js")


def write_report(out: Path, sample: int, urls: Sequence[str] = ()) -> list[Path]:
    """Write the whole report anew, with an inspector for ``sample`` pages and for ``urls``. Give those of ``urls``."""
    asked = _asked_for(out, urls)
    summary = take_census(out)
    with _writing(out) as (folder, replay):
        chosen = {row.url for row in choose(summary.pages, sample)} - {record["url"] for record in asked}
        written = [_write_inspector(folder, replay, record) for record in asked]
        written += [_write_inspector(folder, replay, record) for record in _records_of(out, chosen)]
        written += _write_overview(folder, summary)
        for path in {*folder.glob("pages/*"), *folder.glob("list/*")}.difference(written):
            if _OURS.fullmatch(path.name):
                path.unlink()
    return written[: len(asked)]


def add_pages(out: Path, urls: Sequence[str]) -> list[Path]:
    """Add inspectors to the report that is there, without reading the other records."""
    asked = _asked_for(out, urls)
    with _writing(out) as (folder, replay):
        return [_write_inspector(folder, replay, record) for record in asked]


def choose(pages: Sequence[Row], count: int) -> list[Row]:
    """Take the most doubtful pages for one half. For the other, go round the sites, and in each round its layouts."""
    doubtful, rest = pages[: (count + 1) // 2], sorted(pages[(count + 1) // 2 :])
    for kind in (lambda row: (row.site, row.layout)), (lambda row: row.site):
        taken, turns = Counter[object](), {}
        for row in rest:
            turns[row.name] = taken[kind(row)] = taken[kind(row)] + 1
        rest.sort(key=lambda row: turns[row.name])
    return [*doubtful, *rest[: count // 2]]


@contextmanager
def _writing(out: Path) -> Iterator[tuple[Path, Replay]]:
    """Make the folders, and afterwards tell the overview which pages have an inspector."""
    folder = out / FOLDER
    with closing(Replay(out)) as replay:
        try:
            for name in "pages", "list":
                (folder / name).mkdir(parents=True, exist_ok=True)
            yield folder, replay
            names = sorted(path.stem for path in folder.glob("pages/*.html"))
            _write(folder / "list" / "inspected.js", f"addInspected({to_json(names)})\n")
        except OSError as error:
            raise SitemillError(f"cannot write {error.filename or folder}: {error.strerror}") from None


def _write_inspector(folder: Path, replay: Replay, record: dict[str, Any]) -> Path:
    content = next((stage for stage in replay.stages if stage.name == "content"), None)
    try:
        lost = replay.judge(page := replay.page(record), record)
        notices = [f"The sibling {url} cannot be read, so the reasons may differ from the crawl's." for url in lost]
    except PageError as error:
        page, notices = Page("", record["url"]), [f"The archived page cannot be shown ({error})."]
    inspector = inspect(page, record, content, [*replay.notices, *notices], f"../{INDEX}")
    return _write(folder / "pages" / f"{name_of(record['url'])}.html", inspector)


def _write_overview(folder: Path, summary: Summary) -> list[Path]:
    rows, out = [*summary.pages, *summary.skipped], folder.parent.resolve()
    parts = [
        _write(folder / "list" / f"rows-{number}.js", f"addRows({to_json(_packed(rows[at : at + _PART]))})\n")
        for number, at in enumerate(range(_FIRST_PART, len(rows), _PART), 1)
    ]
    data = {
        "rows": _packed(rows[:_FIRST_PART]),
        "total": len(rows),
        "parts": [f"list/{path.name}" for path in parts],
        "command": f"sitemill report {shlex.quote(str(out)).encode(errors='replace').decode()} --page",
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
        charts=charts(summary),
    )
    return [*parts, _write(folder / INDEX, html)]


def _packed(rows: list[Row]) -> str:
    """A browser reads JSON in a string faster than the same as a script."""
    return to_json([*map(tuple, rows)])


def _write(path: Path, text: str) -> Path:
    replace_file(path, [text.encode(errors="replace")])
    return path


def _records_of(out: Path, urls: Collection[str]) -> Iterator[dict[str, Any]]:
    """Look each URL up in the ledger. One that it knows by another spelling takes a pass over the records."""
    missing = set()
    for url in sorted(urls):
        if (record := next(records(out, url), None)) and record.get("url") == url:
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
        if not (record := next(known, None) or next(_records_of(out, spellings), None)):
            reason = next((reason for url, reason, _ in skipped_urls(out) if url in spellings), None)
            raise SitemillError(f"{out} has no record of {given}" + (f": it was skipped ({reason})" if reason else ""))
        found.append(record)
    return found
