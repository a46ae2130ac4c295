"""Collects the text that was removed from each layout, so that a site's address and licence are not lost."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from crawler.tools.migration.judged import JudgedPage
from crawler.tools.rules.catalog import Layout

#: What a layout loses is read from so many of its pages.
SAMPLE = 12
# A text is listed if it was removed from this share of them. The same share of a site's layouts makes it the frame.
_USUAL = 0.5


@dataclass(frozen=True, slots=True)
class RemovedText:
    #: By layout, in the order of the page.
    removed: dict[Layout, list[str]]
    #: By host, what most of its layouts have of that.
    frames: dict[str, list[str]]


def removed_text(layouts: list[Layout], pages: Iterable[tuple[str, JudgedPage]]) -> RemovedText:
    """``pages`` are some of each layout. A layout of one page has only what its site's other pages lose too."""
    layout_of = {url: layout for layout in layouts for url in layout.urls}
    counts, read = {layout: Counter[str]() for layout in layouts}, Counter[Layout]()
    on_host = defaultdict[str, Counter[str]](Counter)
    for url, page in pages:
        blocks = (b for b in page.document.blocks if not (b.hidden or b.index in page.kept or b.index == page.headline))
        texts = dict.fromkeys((" ".join(block.text.split()) for block in blocks), 1)
        counts[layout := layout_of[url]].update(texts)
        on_host[layout.host].update(texts)
        read[layout] += 1
    removed, spread = {}, defaultdict[str, Counter[str]](Counter)
    for layout, texts in counts.items():
        usual = (text for text, count in texts.items() if count > _USUAL * read[layout])
        removed[layout] = [text for text in usual if on_host[layout.host][text] > 1]
        spread[layout.host].update(removed[layout])
    sizes = Counter(layout.host for layout in layouts)
    frames = {host: [text for text, n in texts.items() if n > _USUAL * sizes[host]] for host, texts in spread.items()}
    return RemovedText(removed, frames)
