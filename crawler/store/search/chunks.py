"""The part of the index that finds the chunks that may answer a query, with SQLite's FTS5."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import orjson
from isal import isal_zlib

from crawler.core.text.terms import question_terms, terms
from crawler.store.ledger.database import Ledger
from crawler.store.search.index import Index, Upkeep

Row = dict[str, Any]

#: A term counts so many times in a heading.
HEADING_WEIGHT = 2
# FTS5 ranks every chunk that has any of the terms. This many take it a few tenths of a second.
_RANKED = 150_000
# Each common term that is asked for costs a pass over its chunks.
_COMMON_TERMS = 4
# A pasted page is found by so many of its rarest terms, and of its first ones.
_TERMS = 32


@dataclass(frozen=True, slots=True)
class Cut:
    """A record's chunks."""

    rows: list[Row]
    language: str
    is_copy: bool
    #: The archive that was needed, and could not be read.
    missing: str | None


@dataclass(frozen=True, slots=True)
class Candidate:
    language: str
    is_copy: bool
    headings: list[str]
    text: list[str]
    packed: bytes

    def row(self) -> Row:
        return dict(orjson.loads(isal_zlib.decompress(self.packed)))


@dataclass(frozen=True, slots=True)
class Found:
    candidates: list[Candidate]
    #: How many chunks the index has, how many terms their texts have, and how many of them have each of the query's.
    chunks: int
    terms: int
    frequencies: Counter[str]
    #: How many pages were cut without their archive.
    unarchived: int


class Chunks(Index[Cut]):
    def __init__(self, ledger: Ledger, cut: Callable[[bytes], Cut]) -> None:
        super().__init__(ledger, "chunks", "latest", cut)

    def find(self, query: str, count: int, upkeep: Upkeep) -> Found:
        """Give about ``count`` candidates for each way to read the query."""
        return self._consult(upkeep, lambda: self._find(query, count))

    def _find(self, query: str, count: int) -> Found:
        db = self._db
        totals = db.execute("SELECT language, chunks, terms FROM totals WHERE chunks ORDER BY 1").fetchall()
        by_language = {language: tuple(terms(query, language)) for language, *_ in totals}
        readings = list(dict.fromkeys(by_language.values()))
        sql, frequencies = "SELECT chunks FROM terms WHERE term = ?", Counter[str]()
        for term in {term for reading in readings for term in reading}:
            frequencies[term] = (db.execute(sql, (term,)).fetchone() or [0])[0]
        # A word has a term for each language.
        words = {tuple(sorted({*filter(frequencies.get, word)})) for word in zip(*readings, strict=True)} - {()}
        subjects = {term for language, own in by_language.items() for term in {*own} - question_terms(language)}
        words = {word for word in words if subjects.intersection(word)} or words
        sizes = sorted((sum(frequencies[term] for term in word), word) for word in words)[:_TERMS]
        phrases = [" ".join(one[:_TERMS]) for one in readings if one and all(map(frequencies.get, one[:_TERMS]))]
        sql = "SELECT language, is_copy, headings, text, row FROM chunks, words WHERE id = ?1 AND words.rowid = ?1"
        rows = (db.execute(sql, (chunk,)).fetchone() for chunk in sorted({*self._matches(sizes, phrases, count)}))
        return Found(
            [
                Candidate(language, bool(copy), head.split(), text.split(), row)
                for language, copy, head, text, row in rows
            ],
            sum(total[1] for total in totals),
            sum(total[2] for total in totals),
            frequencies,
            db.execute("SELECT count(*) FROM unarchived").fetchone()[0],
        )

    def _matches(self, sizes: list[tuple[int, tuple[str, ...]]], phrases: list[str], count: int) -> Iterator[int]:
        """In a large index, a chunk that has none of the rare words must have several of the common ones."""
        words = [_any(word) for _, word in sizes]
        rare = sum(total <= _RANKED for total in accumulate(size for size, _ in sizes))
        if words:
            yield from self._best(" OR ".join(words[: rare or 1]), count)
        if len(words) > max(rare, 1) and rare < _COMMON_TERMS:
            yield from self._best(" AND ".join(words[:_COMMON_TERMS]), count)
        if phrases and len(words) > 1:
            sql = "SELECT rowid FROM words(?) LIMIT ?"
            yield from (chunk for (chunk,) in self._db.execute(sql, (_any(phrases), count)))

    def _best(self, expression: str, count: int) -> list[int]:
        matches = f"SELECT rowid AS id, bm25(words, {HEADING_WEIGHT}, 1) AS score FROM words(?) LIMIT {_RANKED}"
        sql = f"SELECT id FROM ({matches}) ORDER BY score LIMIT ?"
        return [chunk for (chunk,) in self._db.execute(sql, (expression, count))]

    def _add(self, entries: Sequence[tuple[int, Cut]]) -> None:
        db, counted = self._db, []
        for line, cut in entries:
            if cut.missing:
                db.execute("INSERT INTO unarchived VALUES (?, ?, ?)", (line, cut.missing, self._state(cut.missing)))
            for row in cut.rows:
                values = line, cut.language, cut.is_copy, isal_zlib.compress(orjson.dumps(row))
                chunk = db.execute("INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
                head, text = (" ".join(terms(part, cut.language)) for part in (" ".join(row["headings"]), row["text"]))
                db.execute("INSERT INTO words (rowid, headings, text) VALUES (?, ?, ?)", (chunk, head, text))
                counted.append((cut.language, head, text))
        self._count(counted, 1)

    def _remove(self, lines: Sequence[int]) -> None:
        db = self._db
        sql = "SELECT language, headings, text FROM chunks JOIN words ON words.rowid = id WHERE line = ?"
        self._count((row for line in lines for row in db.execute(sql, (line,))), -1)
        db.executemany("DELETE FROM words WHERE rowid IN (SELECT id FROM chunks WHERE line = ?)", zip(lines))
        for table in "chunks", "unarchived":
            db.executemany(f"DELETE FROM {table} WHERE line = ?", zip(lines))

    def _count(self, rows: Iterable[tuple[str, str, str]], sign: int) -> None:
        frequencies, chunks, lengths = Counter[str](), Counter[str](), Counter[str]()
        for language, headings, text in rows:
            frequencies.update({*headings.split(), *(own := text.split())})
            chunks[language] += 1
            lengths[language] += len(own)
        sql = "INSERT INTO terms VALUES (?, ?2) ON CONFLICT (term) DO UPDATE SET chunks = chunks + ?2"
        self._db.executemany(sql, ((term, sign * number) for term, number in sorted(frequencies.items())))
        self._db.executemany("DELETE FROM terms WHERE term = ? AND NOT chunks", zip(frequencies if sign < 0 else ()))
        sql = "INSERT INTO totals VALUES (?, ?2, ?3) ON CONFLICT (language) DO UPDATE SET"
        changes = ((language, sign * chunks[language], sign * lengths[language]) for language in chunks)
        self._db.executemany(f"{sql} chunks = chunks + ?2, terms = terms + ?3", changes)

    def _stale(self) -> list[int]:
        """An archive that has come back gives the chunks their links."""
        noted = self._db.execute("SELECT DISTINCT file, state FROM unarchived").fetchall()
        changed = [(file, state) for file, state in noted if self._state(file) != state]
        sql = "SELECT line FROM unarchived WHERE file = ? AND state = ?"
        return [line for archive in changed for (line,) in self._db.execute(sql, archive)]

    def _state(self, archive: str) -> str:
        try:
            status = (self._ledger.out / archive).stat()
        except OSError:
            return ""
        return f"{status.st_size} {status.st_mtime_ns} {status.st_mode}"


def _any(phrases: Iterable[str]) -> str:
    """No term has a quotation mark."""
    return "(" + " OR ".join(f'"{phrase}"' for phrase in phrases) + ")"
