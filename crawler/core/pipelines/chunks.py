"""Cuts the text into chunks for retrieval, each with its headings and its place in the source."""

from dataclasses import dataclass

from crawler.core.extract.chunks import cut_chunks
from crawler.core.page import Page
from crawler.core.pipelines.step import Step


@dataclass(frozen=True)
class Chunks(Step):
    needs = ("content", "sentences")

    #: In characters. This is about 250 tokens of English, which the smallest embedding models take whole.
    max_length: int = 1000

    def __post_init__(self) -> None:
        if self.max_length < 1:
            raise ValueError(f"max_length must be at least 1, not {self.max_length}")

    def process_item(self, page: Page) -> Page:
        sentences = ((sentence["start"], sentence["end"]) for sentence in page["sentences"])
        title = [page["title"]] if page["title"] else []
        page["chunks"] = [
            {
                "start": chunk.start,
                "end": chunk.end,
                "source": list(page.source_range(chunk.start, chunk.end)),
                "headings": chunk.headings if chunk.headings[:1] == title else title + chunk.headings,
            }
            for chunk in cut_chunks(page.passage, sentences, self.max_length)
        ]
        return page
