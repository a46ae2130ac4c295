"""Finds the source of a whole block quickly, in the usual case that its text starts and ends right at a tag."""

from crawler.core.dom import tags
from crawler.core.dom.markup import Markup
from crawler.core.dom.nodes import Block, Element, Range, Text
from crawler.core.dom.runs import RunFinder

# So many characters at each end must be written in the source just as they read.
_PROOF = 3
# A numeric character reference with no semicolon ends in what looks like text. It is at most this long.
_REFERENCE = 12
# The parser goes on putting text into these after their end tag.
_LEAKY = frozenset({"html", "body", "form"})


def block_edges(markup: Markup, finder: RunFinder, block: Block) -> Range | None:
    """Give ``None`` where it takes the source map to tell."""
    first, last, elements, texts = block.texts[0], block.texts[-1], finder.elements, finder.texts
    if first.role or last.role or block.text[0] != first.data.lstrip()[0] or block.text[-1] != last.data.rstrip()[-1]:
        return None
    before, after = _neighbour_before(first, elements, texts), _neighbour_after(last, elements, texts)
    if before is None or after is None or after.tag in _LEAKY:
        return None
    opening = finder.tags_of(before.index)
    closing = opening if after is before else finder.tags_of(after.index)
    if opening is None or closing is None:
        return None
    start = opening.opened if before is first.parent or before.tag in tags.VOID else opening.end
    end = closing.closing if after is last.parent else closing.start
    lead, trail = len(first.data) - len(first.data.lstrip()), len(last.data) - len(last.data.rstrip())
    head, tail, text = first.data[: lead + _PROOF], last.data[-trail - _PROOF :], markup.text
    if start is None or head[lead] in "&<" or not text.startswith(head, start):
        return None
    if end is None or tail[-trail - 1] in ";>" or not text.endswith(tail, 0, end):
        return None
    end -= trail
    if text[end - 1].isalnum() and text.find("&#", max(end - _REFERENCE, 0), end) >= 0:
        return None
    return markup.source_range(start + lead, end)


def _neighbour_before(text: Text, elements: list[Element], texts: list[Text]) -> Element | None:
    """Find the element whose tag is just before ``text``: its parent, or the element before it."""
    element = elements[text.anchor]
    if element is text.parent:
        return element if texts[element.first_text] is text else None
    while element.parent is not text.parent and element.parent is not None:
        element = element.parent
    return element if texts[element.end_text] is text else None


def _neighbour_after(text: Text, elements: list[Element], texts: list[Text]) -> Element | None:
    if text.anchor + 1 == text.parent.end:
        return text.parent if texts[text.parent.end_text - 1] is text else None
    element = elements[text.anchor + 1]
    return element if texts[element.first_text - 1] is text else None
