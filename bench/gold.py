"""Reads the labelled sets, and scores a text against its gold in the way that each set's authors do."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean

from crawler.tools.training.corpus import Sample

#: A labelled page, and the text that a system found on it.
Result = tuple[Sample, str]


def page_types(folder: Path) -> dict[Path, str]:
    rows = map(json.loads, (folder / "gold.jsonl").read_bytes().splitlines())
    return {folder / row["file"]: row["type"] for row in rows}


def word_f1(found: str, wanted: str) -> float:
    ours, theirs = (Counter(re.findall(r"\w+", text.lower())) for text in (found, wanted))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total()) if ours or theirs else 1.0


def mean_word_f1(results: Iterable[Result]) -> float:
    return mean(word_f1(text, sample.text or "") for sample, text in results)


def shingle_f1(results: Iterable[Result]) -> float:
    """Join the mean precision and the mean recall of runs of four words."""

    def shingles(text: str) -> Counter[tuple[str, ...]]:
        words = re.findall(r"\w+", text)
        return Counter(tuple(words[i : i + 4]) for i in range(max(1, len(words) - 3)) if words)

    pairs = [(shingles(text), shingles(sample.text or "")) for sample, text in results]
    precision = mean((ours & theirs).total() / ours.total() for ours, theirs in pairs if ours)
    recall = mean((ours & theirs).total() / theirs.total() for ours, theirs in pairs if theirs)
    return 2 * precision * recall / (precision + recall)


def snippet_f1(results: Sequence[Result]) -> float:
    def count(snippets: Iterable[str], text: str) -> int:
        squeezed = "".join(text.split())
        return sum("".join(snippet.split()) in squeezed for snippet in snippets)

    hits = sum(count(sample.wanted, text) for sample, text in results)
    strays = sum(count(sample.unwanted, text) for sample, text in results)
    return 2 * hits / (hits + strays + sum(len(sample.wanted) for sample, _ in results))
