"""Sums up how each site, or each layout, has come out, and says what is most in doubt."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from math import prod
from pathlib import Path
from shlex import quote
from statistics import median
from typing import Any, NamedTuple
from zlib import crc32

from crawler.core.lexicon import lexicon
from crawler.core.reasons import BAD_FILES, ELSEWHERE, FAILURES, NOT_REACHED
from crawler.core.text.words import count_words
from crawler.store.ledger.database import Ledger
from crawler.store.ledger.lookups import unrecorded_pages
from crawler.store.records.reader import records
from crawler.tools.analysis.sites import site_of

Row = dict[str, Any]

_ADVICE = lexicon("advice", __package__)
# A page with fewer words has hardly a paragraph.
_FEW_WORDS = 25
# Lines are compared among the first so many pages. One that stands on this share of them, and on three, is repeated.
_COMPARED, _REPEATED, _LEAST_REPEATS = 200, 0.25, 3
# About how much of a page's text is wrong, for each sign. Some pages are short by nature, and some sites repeat
# themselves. Extra text lowers a word F1 by half its share.
_SHORT_COSTS, _REPEATED_COSTS, _DUPLICATE_COSTS = 0.5, 0.5, 0.25
# A smaller doubt is that of any healthy site, and is given no reason.
_WORTH_NAMING = 0.1
_COLUMNS = (
    ("site", "Site", "{}"),
    ("layout", "Layout", "{}"),
    ("pages", "Pages", "{:,}"),
    ("failures", "Failed", "{:,}"),
    ("warned", "Warned", "{:,}"),
    ("median_words", "Median words", "{:,}"),
    ("dated", "Dated", "{:.0%}"),
    ("duplicated", "Duplicated", "{:.0%}"),
    ("doubt", "Doubt", "{:.2f}"),
)


class _Doubt(NamedTuple):
    size: float
    reason: str
    advice: str
    example: str | None


@dataclass(slots=True)
class _Group:
    pages: int = 0
    words: "array[int]" = field(default_factory=lambda: array("L"))
    traits: Counter[str] = field(default_factory=Counter)
    warnings: Counter[str] = field(default_factory=Counter)
    #: The first page with each trait and each warning, and after a "!" with each reason for being skipped.
    examples: dict[str, str] = field(default_factory=dict)
    confidence: float = 0
    least_sure: tuple[float, str] = (2, "")
    #: Each compared page's URL, and the checksum and the words of each of its lines.
    lines: list[tuple[str, "array[int]", "array[int]"]] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)

    def add(self, record: Mapping[str, Any], url: str) -> None:
        self.pages += 1
        words, confidence, metadata = record.get("word_count"), record.get("confidence"), record.get("metadata")
        traits = {
            "warned": record.get("warnings"),
            "has metadata": isinstance(metadata, dict),
            "dated": isinstance(metadata, dict) and metadata.get("published"),
            "has duplicate_of": "duplicate_of" in record,
            "duplicate": record.get("duplicate_of"),
        }
        if isinstance(words, int):
            self.words.append(max(words, 0))
            traits["short"] = words < _FEW_WORDS
        if isinstance(confidence, int | float):
            traits["has confidence"] = True
            self.confidence += confidence
            self.least_sure = min(self.least_sure, (confidence, url))
        self.traits.update(own := [name for name, has in traits.items() if has])
        self.warnings.update(warnings := set(map(str, record.get("warnings") or ())))
        for name in *own, *warnings:
            self.examples.setdefault(name, url)
        if len(self.lines) < _COMPARED and isinstance(text := record.get("text"), str) and not traits["duplicate"]:
            lines = {crc32(line.encode(errors="replace")): count_words(line) for line in text.split("\n") if line}
            self.lines.append((url, array("I", lines), array("I", lines.values())))

    def share(self, trait: str, needs: str) -> float | None:
        return round(self.traits[trait] / self.traits[needs], 3) if self.traits[needs] else None

    @property
    def failures(self) -> Counter[str]:
        return Counter({name: n for name, n in self.skipped.items() if name in FAILURES or name in BAD_FILES})

    def doubts(self) -> Iterator[_Doubt]:
        """Each is the share of the text that it puts in doubt."""
        pages, examples, failures = self.pages, self.examples, self.failures
        for reason, _ in (failures if pages else failures or self.skipped).most_common(1):
            size = failures.total() / (failures.total() + pages) if pages else 1
            said = f"{size:.0%} of its pages failed" if pages else "it has no page"
            yield _Doubt(size, f"{said}, most often for {reason}", _failure_advice(reason), examples[f"!{reason}"])
        if not pages:
            return
        for name, count in self.warnings.items():
            # A step of the user's may have warnings of its own.
            cost, advice = _ADVICE["warnings"].get(name, _ADVICE["warnings"]["other"])
            yield _Doubt(cost * count / pages, f"{count / pages:.0%} have the warning {name}", advice, examples[name])
        if short := self.traits["short"] / pages:
            said = f"{short:.0%} have fewer than {_FEW_WORDS} words"
            yield _Doubt(_SHORT_COSTS * short, said, _ADVICE["short"], examples["short"])
        if copies := self.traits["duplicate"] / pages:
            said = f"{copies:.0%} have the text of another page"
            yield _Doubt(_DUPLICATE_COSTS * copies, said, _ADVICE["duplicate"], examples["duplicate"])
        if shares := list(self._repeated()):
            repeated = sum(share for share, _ in shares) / len(shares)
            said = f"{repeated:.0%} of a page's text stands on many others too"
            yield _Doubt(_REPEATED_COSTS * repeated, said, _ADVICE["repeated"], max(shares)[1])
        if judged := self.traits["has confidence"]:
            mean = self.confidence / judged
            yield _Doubt(1 - mean, f"the mean confidence is {mean:.2f}", _ADVICE["unsure"], self.least_sure[1])

    def _repeated(self) -> Iterator[tuple[float, str]]:
        counts = Counter(line for _, lines, _ in self.lines for line in lines)
        least = max(_LEAST_REPEATS, _REPEATED * len(self.lines))
        for url, lines, words in self.lines:
            common = sum(count for line, count in zip(lines, words, strict=True) if counts[line] >= least)
            yield common / max(sum(words), 1), url


class Health:
    """Give it each record, and then ask for the rows."""

    def __init__(self, out: Path, *, by_layout: bool = False) -> None:
        self._out, self._by_layout = out, by_layout
        self._groups = defaultdict[tuple[str, str | None], _Group](_Group)
        if not by_layout:
            with closing(Ledger(out)) as ledger:
                self._skip(unrecorded_pages(ledger))

    def add(self, record: Mapping[str, Any]) -> None:
        url, template = str(record.get("url") or ""), record.get("template")
        layout = template.get("layout") if self._by_layout and isinstance(template, dict) else None
        self._groups[site_of(url), layout and str(layout)].add(record, url)

    def rows(self) -> list[Row]:
        """The most doubtful come first."""
        rows = (self._row(*key, group) for key, group in self._groups.items())
        return sorted(rows, key=lambda row: (-row["doubt"], -row["pages"], row["site"], row.get("layout") or ""))

    def _skip(self, pages: Iterable[tuple[str, str]]) -> None:
        """A host that only redirects, or that was not reached, is no site that has failed."""
        for url, reason in pages:
            if reason not in (*ELSEWHERE, *NOT_REACHED):
                group = self._groups[site_of(url), None]
                group.skipped[reason] += 1
                group.examples.setdefault(f"!{reason}", url)

    def _row(self, site: str, layout: str | None, group: _Group) -> Row:
        doubts, judged = list(group.doubts()), group.traits["has confidence"]
        doubt = 1 - prod(1 - one.size for one in doubts)
        # A low confidence only repeats what a warning or a short text has said more exactly.
        named = [one for one in doubts if one.size >= _WORTH_NAMING and one.advice != _ADVICE["unsure"]] or doubts
        main = max(named, key=lambda one: one.size) if round(doubt, 2) >= _WORTH_NAMING else None
        places = {
            "out": quote(str(self._out)).encode(errors="replace").decode(),
            "url": quote(main.example or "") if main else "",
        }
        return {
            "site": site,
            **({"layout": layout} if self._by_layout else {}),
            "pages": group.pages,
            **({} if self._by_layout else {"failures": group.failures.total()}),
            "warned": group.traits["warned"],
            "warnings": dict(sorted(group.warnings.items())),
            "median_words": round(median(group.words)) if group.words else None,
            "dated": group.share("dated", "has metadata"),
            "duplicated": group.share("duplicate", "has duplicate_of"),
            "confidence": round(group.confidence / judged, 3) if judged else None,
            "doubt": round(doubt, 3),
            "reason": main and main.reason,
            "advice": main and main.advice.format(**places),
            "example": main and main.example,
        }


def health_of(out: Path, *, by_layout: bool = False) -> list[Row]:
    health = Health(out, by_layout=by_layout)
    for record in records(out):
        health.add(record)
    return health.rows()


def _failure_advice(reason: str) -> str:
    return str(next((text for names, text in _ADVICE["failures"] if reason in names.split()), _ADVICE["failure"]))


def cells(row: Row) -> dict[str, str]:
    """Give a row as the terminal and the report show it, by the names of its columns."""
    return {name: "–" if row[key] is None else form.format(row[key]) for key, name, form in _COLUMNS if key in row}
