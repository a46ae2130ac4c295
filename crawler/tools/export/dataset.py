"""Writes a folder of Parquet with a dataset card, as Hugging Face's ``datasets`` and its Hub take it."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from crawler.core.render.escaping import escape
from crawler.core.version import VERSION
from crawler.store.records.history import Record
from crawler.store.warc.building import timestamp
from crawler.tools.analysis.sites import site_of
from crawler.tools.export.forms import Form, Row
from crawler.tools.export.request import Request
from crawler.tools.export.selection import Selection

# The Hub shows no card of many megabytes. Each row has its own URL and licence.
_LONGEST_TABLE = 200
# A language is the dataset's if this share of the pages has it. Below that are mostly short pages that were misjudged.
_NOTABLE = 0.01
_COLUMNS = {
    "text": "The page's main content, as plain text",
    "url": "Where it was fetched",
    "title": "Its headline",
    "language": "ISO 639-1, told from the text",
    "published": "When the page says that it was published, in UTC if it names a time zone",
    "licence": "The licence that the page names",
    "ai_train": "`false` if the publisher reserves it from training, `true` if that is allowed, else null",
}
_USES = {"ai_train": "Training of AI models", "ai_input": "Input to AI models", "search": "Search indexes"}


class Dataset(Form):
    keys = tuple(_COLUMNS)

    def __init__(self, selection: Selection, request: Request) -> None:
        super().__init__(selection, request)
        self._counts = defaultdict[str, Counter[object]](Counter)
        self._dates: dict[str, tuple[str, str]] = {}
        self._words = Counter[str]()

    def rows(self, record: Record) -> Iterator[Row]:
        self.require(record, "text", "url")
        if record["text"]:
            rights, published = record.get("rights") or {}, (record.get("metadata") or {}).get("published")
            row = {key: record.get(key) for key in self.keys} | {"published": published}
            row |= {key: rights.get(key) for key in ("licence", "ai_train")}
            self._count(record, row, rights)
            yield row

    def write(self, rows: Iterable[Row], columns: Sequence[str], folder: Path) -> list[str]:
        """Give what the user should know."""
        from crawler.tools.export.parquet import write_parts

        (folder / "data").mkdir()
        write_parts(rows, columns, folder / "data", "train")
        (folder / "README.md").write_text("\n".join(self._card(columns)) + "\n", "utf-8")
        reserved = self._counts["ai_train"][False]
        return [f"{reserved:,} of the pages are reserved from training; obey=ai-train leaves such out"] * bool(reserved)

    def _count(self, record: Record, row: Row, rights: Record) -> None:
        counts, site = self._counts, site_of(record["url"])
        self._words[site] += record.get("word_count") or 0
        counts["reserved"][site] += any(rights.get(use) is False for use in _USES)
        facts = {"site": site, "language": row["language"], "licence": row["licence"]}
        facts |= {"duplicate": bool(record.get("duplicate_of")), "warned": bool(record.get("warnings"))}
        facts |= {"dated": bool(row["published"]), "read": "rights" in record}
        for name, value in (facts | {use: rights.get(use) for use in _USES}).items():
            counts[name][value] += 1
        for name, date in ("fetched", record.get("fetched_at")), ("published", row["published"]):
            if date:
                days = [date[:10], *self._dates.get(name, ())]
                self._dates[name] = min(days), max(days)

    def _card(self, columns: Sequence[str]) -> Iterator[str]:
        counts, name = self._counts, Path(self.request.to or "").name
        pages, sites = counts["site"].total(), counts["site"].most_common()
        languages = [code for code, count in counts["language"].most_common() if code and count >= _NOTABLE * pages]
        # JSON is YAML, and its quotation marks keep Norwegian, "no", from being false.
        yield from ("---", f"pretty_name: {json.dumps(name)}", f"language: {json.dumps(languages)}")
        yield from ("configs:", "- config_name: default", "  data_files:", "  - split: train")
        yield from ("    path: data/train-*.parquet", "---", "", f"# {_cell(name)}", "")
        yield f"The main text of web pages, extracted by Sitemill {VERSION} and exported on {timestamp()[:10]}."
        filters = [option for option, _ in self.request.filters.options]
        facts = [
            ("Pages", pages),
            ("Words", self._words.total()),
            ("Sites", len(sites)),
            ("Fetched", self._period("fetched")),
            ("Published", f"{self._period('published')}; {counts['dated'][True]:,} of the pages have a date"),
            ("Pages that repeat another", counts["duplicate"][True]),
            ("Pages with a warning of the extraction", counts["warned"][True]),
            ("Filters", " ".join(filters) or "none"),
        ]
        yield from _table(("Fact", "Value"), facts)
        yield from ("", "## Columns", "", "| Column | Value |", "|---|---|")
        yield from (f"| `{key}` | {_COLUMNS.get(key, 'That key of the Sitemill record')} |" for key in columns)
        yield from ("", "## Sources")
        by_site = [(site, count, self._words[str(site)], counts["reserved"][site]) for site, count in sites]
        yield from _table(("Site", "Pages", "Words", "Pages with a reserved use"), by_site)
        yield from ("", "## Languages")
        yield from _table(("Language", "Pages"), [(k or "unknown", n) for k, n in counts["language"].most_common()])
        yield from self._rights()

    def _rights(self) -> Iterator[str]:
        counts = self._counts
        yield from ("", "## Rights", "")
        yield "The texts belong to their publishers. These tables count what the pages and their sites say in a form"
        yield "that a machine can read. Silence is no permission, and a site's written terms were not read."
        if unread := counts["read"][False]:
            yield f"For {unread:,} of the pages, the crawl noted no rights at all."
        uses = [(label, *(counts[use][answer] for answer in (False, True, None))) for use, label in _USES.items()]
        yield from _table(("Use", "Reserved", "Allowed", "Not said"), uses)
        yield from _table(("Licence", "Pages"), [(k or "none named", n) for k, n in counts["licence"].most_common()])

    def _period(self, name: str) -> str:
        return " to ".join(dict.fromkeys(self._dates.get(name, ["unknown"])))


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    yield from ("", f"| {' | '.join(header)} |", "|---" * len(header) + "|")
    yield from (f"| {' | '.join(map(_cell, row))} |" for row in rows[:_LONGEST_TABLE])
    if len(rows) > _LONGEST_TABLE:
        yield from ("", f"There are {len(rows) - _LONGEST_TABLE:,} more, each with no more pages than the last.")


def _cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else escape(" ".join(str(value).split())).replace("|", "\\|")
