"""What is this page's headline?"""

from collections.abc import Sequence
from dataclasses import dataclass

from crawler.dom.document import Document


@dataclass(frozen=True, slots=True)
class Title:
    text: str | None
    #: The index of the block that shows it, if one does.
    block: int | None = None


def find_title(document: Document, sibling_titles: Sequence[str] = ()) -> Title:
    """Take the longest heading that ``<title>`` names and no sibling's does, then the first ``<h1>``."""
    headings = [block for block in document.blocks if block.kind == "heading" and not block.hidden]
    own = [block for block in headings if not any(block.text in title for title in sibling_titles)]
    named = [block for block in own if block.text in document.title]
    found = max(named, key=lambda block: len(block.text)) if named else next((b for b in own if b.tag == "h1"), None)
    return Title(found.text, found.index) if found else Title(document.title or None)
