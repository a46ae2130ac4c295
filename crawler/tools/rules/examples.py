"""Reads the file of examples, and finds each one's blocks on its page."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from crawler.core.errors import SitemillError, within
from crawler.core.page import Page
from crawler.core.text.alignment import align
from crawler.core.text.words import tokens
from crawler.core.textfile import read_json_lines
from crawler.core.urls.keys import address

# With less of its words on the page, a text is that of another page or of another version.
_LEAST_FOUND = 0.6


@dataclass(frozen=True, slots=True)
class Example:
    #: The URL as the folder's record has it.
    url: str
    text: str
    #: The file and the line.
    place: str

    def labels(self, page: Page) -> list[bool]:
        """Tell for each block whether the text has it."""
        blocks = [block.text for block in page.document.blocks]
        shares = align(["" if block.hidden else block.text for block in page.document.blocks], self.text)
        wanted = len(tokens(self.text))
        # A text that was copied from the HTML may have hidden parts too.
        for found in shares, align(blocks, self.text):
            if (words := sum(len(tokens(b)) * s for b, s in zip(blocks, found, strict=True))) >= _LEAST_FOUND * wanted:
                return [share > 0.5 for share in shares]
        raise SitemillError(
            f"{self.place}: the text is not on {self.url} as the folder has it: {words:.0f} of its {wanted} words are"
        )


def read_examples(file: Path, urls: Collection[str]) -> list[Example]:
    """``urls`` are those of the folder's records. An example may spell one in any way that a link could."""
    known = {link.key: url for url in urls if (link := address(url))} | {url: url for url in urls}
    examples: dict[str, Example] = {}
    for place, row in read_json_lines(file):
        with within(place):
            if not isinstance(row, dict) or not all(isinstance(row.get(key), str) for key in ("url", "text")):
                raise SitemillError('each line must be an object with the strings "url" and "text"')
            link = address(written := row["url"].strip())
            if (url := known.get(written) or known.get(link.key if link else "")) is None:
                raise SitemillError(f"the folder has no record of {written}")
            if not tokens(row["text"]):
                raise SitemillError(f"the text of {written} is empty")
            if url in examples and examples[url].text != row["text"]:
                raise SitemillError(f"{written} has another text in {examples[url].place}")
        examples[url] = Example(url, row["text"], place)
    if not examples:
        raise SitemillError(f"{file} has no examples")
    return list(examples.values())
