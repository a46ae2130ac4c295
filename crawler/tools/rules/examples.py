"""Reads the file of examples, and finds each one's blocks on its page."""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from crawler.core.content.selection import KEPT
from crawler.core.errors import SitemillError
from crawler.core.page import Page
from crawler.core.text.alignment import align
from crawler.core.text.words import tokens
from crawler.core.textfile import read_text
from crawler.core.urls.keys import address
from crawler.tools.rules.trial import excerpt

# With less of its words on the page, a text is that of another page or of another version.
_LEAST_FOUND = 0.6
# Bounds the search for a text's blocks on a page that repeats itself without end.
_MAX_STEPS = 1_000_000


class Mark(msgspec.Struct, frozen=True):
    """Says whether one block is content. Its text names it, and ``source`` tells it from others with that text."""

    text: str
    keep: bool
    source: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class Example:
    #: The URL as the folder's record has it.
    url: str
    text: str
    #: If it has any, they are the example, and the text is not read.
    marks: tuple[Mark, ...]
    #: The file and the line.
    line: str

    def said_of(self, page: Page) -> dict[int, bool]:
        """Tell of each block that it speaks of whether that is content."""
        if self.marks:
            return {self._marked(page, mark): mark.keep for mark in self.marks}
        found = _whole_blocks(page, self.text) or self._aligned(page)
        return {block.index: block.index in found for block in page.document.blocks if not block.hidden}

    def _marked(self, page: Page, mark: Mark) -> int:
        document = page.document
        alike = [block for block in document.blocks if block.text.split() == mark.text.split()]
        named = [block for block in alike if document.source_of(block) == mark.source] or alike
        if len(named) != 1:
            cause = f"has {len(named)} times, and the mark's source names none of them" if named else "does not have"
            raise SitemillError(f'"{excerpt(mark.text)}" is marked, which {self.url} {cause}: mark it again')
        return named[0].index

    def _aligned(self, page: Page) -> set[int]:
        blocks = [block.text for block in page.document.blocks]
        shares = align(["" if block.hidden else block.text for block in page.document.blocks], self.text)
        wanted = len(tokens(self.text))
        # A text that was copied from the HTML may have hidden parts too.
        for found in shares, align(blocks, self.text):
            if (words := sum(len(tokens(b)) * s for b, s in zip(blocks, found, strict=True))) >= _LEAST_FOUND * wanted:
                return {index for index, share in enumerate(shares) if share > 0.5}
        count = f"{words:.0f} of its {wanted} words are"
        raise SitemillError(f"the text is not on {self.url} as the folder has it: {count}")


def _whole_blocks(page: Page, text: str) -> set[int]:
    """Find blocks that spell just this text, if there are such. Of several ways, take the nearest to the engine's."""
    assert page.selection is not None
    wanted, starts, steps = tokens(text), defaultdict[str, list[int]](list), 0
    # By the number of words spelled so far: the best merit, and its blocks as a chain from the last.
    best: dict[int, tuple[float, Any]] = {0: (0.0, ())}
    starts[wanted[0]].append(0)
    for block, reason, score in zip(page.document.blocks, page.selection.reasons, page.selection.scores, strict=True):
        if block.hidden or not (words := tokens(block.text)):
            continue
        if (steps := steps + len(starts[words[0]])) > _MAX_STEPS:
            return set()
        merit = 1.0 if reason == "headline" else (2 if reason in KEPT else -2) + score
        fitting = [(at + len(words), best[at]) for at in starts[words[0]] if wanted[at : at + len(words)] == words]
        for end, (before, chain) in fitting:
            if end not in best and end < len(wanted):
                starts[wanted[end]].append(end)
            if end not in best or before + merit > best[end][0]:
                best[end] = before + merit, (block.index, chain)
    found, chain = set[int](), best.get(len(wanted), (0, ()))[1]
    while chain:
        index, chain = chain
        found.add(index)
    return found


def read_examples(file: Path, urls: Collection[str]) -> tuple[list[Example], list[str]]:
    """Give the examples, and what is wrong with each line that is none.

    ``urls`` are those of the folder's records. An example may spell one in any way that a link could.
    """
    known = {link.key: url for url in urls if (link := address(url))} | {url: url for url in urls}
    examples, faults = dict[str, Example](), list[str]()
    for number, written in enumerate(read_text(file).split("\n"), 1):
        try:
            if written.strip():
                example = _example(written, f"{file}, line {number}", known)
                first = examples.setdefault(example.url, example)
                if (first.text, first.marks) != (example.text, example.marks):
                    raise SitemillError(f"{example.url} has another example in {first.line}")
        except SitemillError as error:
            faults.append(f"{file}, line {number}: {error}")
    if not examples and not faults:
        raise SitemillError(f"{file} has no examples")
    return list(examples.values()), faults


def _example(written: str, line: str, known: dict[str, str]) -> Example:
    try:
        row = json.loads(written)
        marks = msgspec.convert(row.get("marks") or (), tuple[Mark, ...]) if isinstance(row, dict) else ()
    except json.JSONDecodeError as error:
        raise SitemillError(f"each line must be one JSON object: {error.msg}") from None
    except msgspec.ValidationError as error:
        raise SitemillError(f'"marks" must be a list of objects with "text", "keep" and "source": {error}') from None
    needed = ("url",) if marks else ("url", "text")
    if not isinstance(row, dict) or not all(isinstance(row.get(key), str) for key in needed):
        raise SitemillError('each line must be an object with the strings "url" and "text"')
    link = address(given := row["url"].strip())
    if (url := known.get(given) or known.get(link.key if link else "")) is None:
        raise SitemillError(f"the folder has no record of {given}")
    if not marks and not tokens(row["text"]):
        raise SitemillError(f"the text of {given} is empty")
    return Example(url, "" if marks else row["text"], marks, line)
