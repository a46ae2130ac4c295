"""Cuts the text into chunks for retrieval, each with its headings and its place in the source."""

from collections.abc import Iterator
from dataclasses import dataclass

from crawler.core.dom.nodes import Range
from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.render.chunks.cutting import cut_chunks
from crawler.core.render.chunks.pieces import CHARACTERS, Pieces, Rows, Size
from crawler.core.render.view import view_of
from crawler.core.text.sentences.rules import rules_for


@dataclass(frozen=True)
class Chunks(Step):
    needs = ("content", "sentences")

    #: In characters.
    max_length: int = CHARACTERS

    def __post_init__(self) -> None:
        if self.max_length < 1:
            raise ValueError(f"max_length must be at least 1, not {self.max_length}")

    def process_item(self, page: Page) -> Page:
        passage, size = page.passage, Size(self.max_length)
        rows = Rows(view_of(passage, page.url, page.selection).tables)
        page["chunks"] = [
            {
                "start": start,
                "end": end,
                "source": list(page.source_range(start, end)),
                "headings": chunk.path(page["title"], size.limit),
            }
            for chunk in cut_chunks(passage.text, Pieces(passage, rows, rules_for(page.get("language")), size), size)
            for start, end in _parts(passage.text, chunk.start, chunk.end, size.limit)
        ]
        return page


def _parts(text: str, start: int, end: int, max_length: int) -> Iterator[Range]:
    """Here ``max_length`` holds for a row or a formula too, which is cut at a line end or else at a space."""
    while end - start > max_length:
        limit = start + max_length
        cut = next((at for mark in "\n " if (at := text.rfind(mark, start, limit + 1)) > start), limit)
        yield start, start + len(text[start:cut].rstrip())
        start = cut
        while text[start].isspace():
            start += 1
    yield start, end
