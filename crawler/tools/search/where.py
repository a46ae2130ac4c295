"""Finds a text in a folder's records, and traces it to the bytes that the server sent."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import orjson

from crawler.core.dom.document import Document
from crawler.core.dom.encoding import byte_offset
from crawler.core.dom.nodes import Range
from crawler.core.dom.passage import Passage
from crawler.core.errors import SitemillError
from crawler.core.render.recorded import RecordedPassage
from crawler.core.text.folding import find_folded, fold
from crawler.store.ledger.database import Ledger
from crawler.store.records.reader import read_line
from crawler.store.search.index import Upkeep
from crawler.store.search.texts import records_with
from crawler.tools.passages import Passages

Hit = dict[str, Any]


class Search:
    def __init__(self, out: Path, text: str, upkeep: Upkeep | None = None, *, earlier: bool = False) -> None:
        """With ``earlier``, versions that were replaced and pages that are gone are searched too."""
        self._out, self._wanted = out, fold(text)
        self.passages = Passages(out)
        if not self._wanted:
            raise SitemillError("the text to find has nothing but quotes and white space")
        with closing(Ledger(out)) as ledger:
            self._records = list(records_with(ledger, self._wanted, upkeep or Upkeep(), earlier=earlier))

    def __iter__(self) -> Iterator[Hit]:
        for place, round_ in self._records:
            yield from self._hits(orjson.loads(read_line(self._out, *place)), round_)

    def _hits(self, record: dict[str, Any], round_: int) -> Iterator[Hit]:
        record = {"blocks": []} | record | {"text": record.get("text") or ""}
        passage, payload = self.passages.read(record)
        encoding = record.get("encoding")
        for text, source, page in self._places(record, passage, is_archived=payload is not None):
            known = payload and source and encoding
            yield {
                "url": record.get("url"),
                "fetched_at": record.get("fetched_at"),
                "round": round_,
                "warc": record.get("warc"),
                "encoding": encoding,
                "source": source and list(source),
                "bytes": [byte_offset(payload or b"", str(encoding), at) for at in source or ()] if known else None,
                "text": text,
                **({"origin": record["origin"]} if record.get("origin") else {}),
                **({"page": page["page"], "box": page.get("box")} if "page" in page else {}),
            }

    def _places(
        self, record: Mapping[str, Any], passage: RecordedPassage, *, is_archived: bool
    ) -> Iterator[tuple[str, Range | None, Mapping[str, Any]]]:
        """Yield the text as the page has it, its source, and its block."""
        document, headline = passage.document, passage.headline
        if headline not in passage.blocks:
            shown = Passage(document, [headline.index]) if headline and is_archived else None
            for start, end in find_folded(self._wanted, title := record.get("title") or ""):
                in_head = self._in_head(document) if is_archived and not shown else None
                yield title[start:end], shown.source(start, end) if shown else in_head, {}
        for start, end in find_folded(self._wanted, passage.text):
            yield passage.text[start:end], passage.source(start, end), passage.entry_at(start)
        for comment in record.get("comments") or ():
            for start, end in find_folded(self._wanted, comment["text"]):
                own = Passage(document, [i for i in passage.blocks_within(comment["source"]) if is_archived])
                exact = own.source(start, end) if own.text == comment["text"] else comment["source"]
                yield comment["text"][start:end], exact, {}

    def _in_head(self, document: Document) -> Range | None:
        """Give the text's place in ``<title>``, or all of that if a character reference is in the way."""
        for title in document.find("title")[:1]:
            first, last = document.source_map.element_ranges(title)[1]
            start, end = next(find_folded(self._wanted, document.source[first:last]), (0, last - first))
            return first + start, first + end
        return None
