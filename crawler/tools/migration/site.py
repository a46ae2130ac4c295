"""The pages of an output folder, each with what the content step made of it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from crawler.core.documents.conversion import is_document
from crawler.core.dom.nodes import Block
from crawler.core.errors import PageError, SitemillError
from crawler.core.page import Page
from crawler.core.profiles.profile import load_profile
from crawler.store.records.reader import archived_page, lines, records
from crawler.store.replay import Replay
from crawler.tools.migration.includes import Includes
from crawler.tools.migration.judged import JudgedPage
from crawler.tools.migration.margins import Margins
from crawler.tools.migration.origin import Origin
from crawler.tools.migration.removed import SAMPLE, RemovedText, removed_text
from crawler.tools.rules.catalog import some, sort_into_layouts

Record = dict[str, Any]

_INDEX = re.compile(r"(?<=/)index\.\w+$")
# As many siblings as show a template, for the pages whose records cannot be used.
_SIBLINGS = 6
# Enough pages to show a line that one page in fifty has.
_MARGIN_PAGES = 300


@dataclass
class OldPage:
    """``page`` has its server-side includes resolved."""

    site: "Site"
    record: Record
    page: Page
    #: Whether that has changed its HTML.
    is_expanded: bool
    #: The includes that could not be resolved.
    unresolved: list[str]

    @cached_property
    def judged(self) -> JudgedPage:
        """The record's verdict is used, unless it is of other HTML or of a profile that keeps the chrome."""
        record, document = self.record, self.page.document
        if self.is_expanded or not {"template", "blocks", "comments"} <= record.keys():
            self.site.replay.judge(self.page, record, self.site.spare_siblings)
            record = self.page
        starts = {block["source"][0] for block in record["blocks"]}
        offsets = [document.source_of(block)[0] for block in document.blocks]
        kept = {index for index, start in enumerate(offsets) if start in starts}
        spans = [range(*comment["source"]) for comment in record["comments"]]
        comments = {index for index, start in enumerate(offsets) if any(start in span for span in spans)}
        title, headline = record["title"], self._headline(record["title"], min(kept, default=0))
        if headline is not None and self._leads_away(document.blocks[headline]):
            title, headline = document.title or title, None
        kept -= {headline}
        margins = self.site.margins.among(document, kept)
        return JudgedPage(document, kept - margins, title, headline, comments, margins)

    def _leads_away(self, headline: Block) -> bool:
        """A listing's first heading is the title of the page that it links to."""
        origin, url, parent = self.site.origin, self.record["url"], headline.texts[0].parent
        link = next((e.get("href") for e in (parent, *parent.ancestors()) if e.tag == "a"), "")
        try:
            here, there = (_INDEX.sub("", origin.key(to) or "") for to in (url, origin.join(url, link)))
        except ValueError:
            return False
        return bool(there) and here != there and headline.text not in self.page.document.title

    def _headline(self, title: str | None, content: int) -> int | None:
        """Find the block that shows the title: a heading before any other, and then the nearest to the content."""
        blocks = self.page.document.blocks
        showing = [b for b in blocks if title and " ".join(b.text.split()).strip("¶🔗 ") == title]
        ranked = [(b.kind != "heading", b.link_length > 0, abs(b.index - content), b.index) for b in showing]
        best = min(ranked, default=None)
        return best[-1] if best and best[:2] != (True, True) else None


class Site:
    def __init__(self, out: Path) -> None:
        self.out = out
        self.origin = Origin(out)
        #: By URL, a hash of the page's title and text. A document stays the file that it is.
        self.digests: dict[str, int] = {
            r["url"]: hash((r.get("title"), r.get("text"))) for r in records(out) if not is_document(r)
        }
        self.urls = list(self.digests)
        if not self.urls:
            raise SitemillError(f"{out} has no pages")
        self.replay = Replay(out, self._resolve_includes)
        if len(self.replay.stages) < len(stages := load_profile("text").stages):
            self.replay.stages = stages
        self.spare_siblings = self.urls[:: max(1, len(self.urls) // _SIBLINGS)][:_SIBLINGS]

    @cached_property
    def margins(self) -> Margins:
        different = {digest: url for url, digest in self.digests.items()}
        return Margins(old.page.document for old in self.pages(some(list(different.values()), _MARGIN_PAGES)))

    def records(self, urls: Collection[str] | None = None) -> Iterator[Record]:
        """Yield the records that were there at the start, since a crawl may still be adding more."""
        wanted = set(self.urls if urls is None else urls)
        for record in map(orjson.loads, lines(self.out)):
            if record["url"] in wanted:
                wanted.remove(record["url"])
                yield record

    def open(self, record: Record) -> OldPage:
        """Read a page from the archive. One that is damaged there is a ``PageError``."""
        source = (page := archived_page(self.replay.out, record)).source
        unresolved = self._resolve_includes(page)
        return OldPage(self, record, page, page.source != source, unresolved)

    def _resolve_includes(self, page: Page) -> list[str]:
        source, url = page.source, page["url"]
        includes = Includes(self.origin.read, self.origin.base or self.origin.join(url, "/"), page["encoding"])
        page.source = includes.expand(source, url)
        return list(includes.unresolved)

    def pages(self, urls: Collection[str] | None = None) -> Iterator[OldPage]:
        """Yield the pages that can be read."""
        for record in self.records(urls):
            try:
                old = self.open(record)
                _ = old.page.document
            except PageError:
                continue
            yield old

    def removed(self) -> RemovedText:
        layouts = sort_into_layouts((old.record, old.page.document) for old in self.pages())
        sample = {url for layout in layouts for url in some(layout.urls, SAMPLE)}
        return removed_text(layouts, ((old.record["url"], old.judged) for old in self.pages(sample)))

    def close(self) -> None:
        self.replay.close()
        self.origin.close()
