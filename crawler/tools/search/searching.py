"""Gives the chunks of some folders that best answer a query."""

import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import orjson

from crawler.core.dom.nodes import Range
from crawler.core.errors import SitemillError
from crawler.core.render.chunks.pieces import CHARACTERS, Size
from crawler.core.text.terms import placed_terms, terms
from crawler.store.ledger.database import Ledger
from crawler.store.search.chunks import Chunks, Cut, Row
from crawler.store.search.index import Upkeep
from crawler.tools.export.chunks import Chunker
from crawler.tools.passages import Passages
from crawler.tools.search.ranking import Ranking

# FTS5 knows nothing of the order of words, so the best chunk may be far down its list.
_CANDIDATES = 200
# In characters: two lines of a terminal, and what is shown before and after the matches.
_EXCERPT, _LEAD = 160, 30


@dataclass(frozen=True, slots=True)
class Results:
    query: str
    #: Chunks with their ``score``, the best first.
    hits: list[Row]
    notices: list[str]
    ranking: Ranking

    def excerpt(self, hit: Row) -> tuple[str, list[Range]]:
        """Give the part of a hit's text where the rarest words of the query are, and their ranges in it."""
        lines, language = hit["text"].split("\n"), _language(hit)
        while len(lines) > 1 and lines[0] in ("", *hit["headings"]):
            del lines[0]
        text, wanted = " ".join(" ".join(lines).split()), set(terms(self.query, language))
        matches = [match for match in placed_terms(text, language) if match[2] in wanted]
        latest = max(len(text) - _EXCERPT, 0)

        def worth(start: int) -> float:
            end = len(text) if start == latest else start + _EXCERPT - _LEAD
            shown = {term for first, last, term in matches if start <= first and last <= end}
            return sum(self.ranking.weight(term, language) for term in sorted(shown))

        start = max([0, *(min(max(first - _LEAD, 0), latest) for first, *_ in matches)], key=worth)
        end = start + _EXCERPT
        start = start and (text.find(" ", start - 1, start + _LEAD) + 1 or start)
        end = end if end >= len(text) or (space := text.find(" ", end, end + _LEAD)) < 0 else space
        before, ranges = "…" * bool(start), list[Range]()
        for first, last, _ in matches:
            if start <= first and last <= end:
                first, last = first - start + len(before), last - start + len(before)
                # Words that follow each other are marked as one.
                joins = bool(ranges) and first <= ranges[-1][1] + 1
                ranges.append((ranges.pop()[0] if joins else first, last))
        return before + text[start:end] + "…" * (end < len(text)), ranges


def search(folders: Sequence[Path], query: str, limit: int, upkeep: Upkeep) -> Results:
    found, notices = [], []
    for out in folders:
        with closing(Ledger(out)) as ledger:
            found.append(
                Chunks(ledger, partial(_cut, out)).find(query, min(max(_CANDIDATES, 2 * limit), sys.maxsize), upkeep)
            )
        if count := found[-1].unarchived:
            notices.append(f"{count:,} of the pages could not be read from the archive, so their links are missing")
    ranking = Ranking(query, found)
    return Results(query, list(islice(ranking, min(limit, sys.maxsize))), notices, ranking)


def _cut(out: Path, line: bytes) -> Cut:
    record, passages = orjson.loads(line), Passages(out)
    if lacking := [key for key in ("text", "blocks") if key not in record]:
        raise SitemillError(
            f"a search needs the key {lacking[0]!r}, which the record of {record.get('url')} lacks; to extract the "
            f"pages again, run: sitemill crawl warc -a path={out} -a out=NEW"
        )
    rows = list(Chunker(passages, Size(CHARACTERS)).chunks(record))
    missing = (record.get("warc") or {}).get("file") if any(passages.notices("")) else None
    return Cut(rows, _language(record), bool(record.get("duplicate_of")), missing)


def _language(row: Row) -> str:
    return str(row.get("language") or "")
