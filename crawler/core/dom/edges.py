"""Finds the source of a whole block quickly, in the usual case that its text starts and ends right at a tag."""

from crawler.core.dom.markup import Markup
from crawler.core.dom.nodes import Block, Range, Text
from crawler.core.dom.runs import RunFinder

# So many characters at each end must be written in the source just as they read.
_PROOF = 3
# A numeric character reference with no semicolon ends in what looks like text. It is at most this long.
_REFERENCE = 12
# The parser goes on putting text into these after their end tag.
_LEAKY = frozenset({"html", "body", "form"})


def block_edges(markup: Markup, finder: RunFinder, block: Block) -> Range | None:
    """Give ``None`` where it takes the source map to tell."""
    first, last, text = block.texts[0], block.texts[-1], markup.text
    lead, trail = first.data.find(block.text[0]), len(last.data) - len(last.data.rstrip())
    head, tail = first.data[: lead + _PROOF], last.data[-trail - _PROOF :]
    if first.role or last.role or lead < 0 or head[:lead].strip() or tail[-trail - 1] != block.text[-1]:
        return None
    if head[lead] in "&<" or (start := finder.start_of(first)) is None or not text.startswith(head, start):
        return None
    if tail[-trail - 1] in ";>" or (end := _end_of(last, finder)) is None or not text.endswith(tail, 0, end):
        return None
    end -= trail
    if text[end - 1].isalnum() and text.find("&#", max(end - _REFERENCE, 0), end) >= 0:
        return None
    return markup.source_range(start + lead, end)


def _end_of(text: Text, finder: RunFinder) -> int | None:
    """Give the start of the tag just after ``text``: its parent's, or that of the next element."""
    is_last = text.anchor + 1 == text.parent.end
    after = text.parent if is_last else finder.elements[text.anchor + 1]
    if finder.texts[(after.end_text if is_last else after.first_text) - 1] is not text or after.tag in _LEAKY:
        return None
    if (placed := finder.tags_of(after.index)) is None:
        return None
    return placed.closing if is_last else placed.start
