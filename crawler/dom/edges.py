"""Finds the source of a whole block quickly, in the usual case that its text starts and ends right at a tag."""

from crawler.dom import parser
from crawler.dom.markup import Markup
from crawler.dom.nodes import Block, Element, Range, Text

# So many characters at each end must be written in the source just as they read.
_PROOF = 12


def block_edges(markup: Markup, texts: list[Text], block: Block) -> Range | None:
    """Give ``None`` where it takes the source map to tell."""
    first, last = block.texts[0], block.texts[-1]
    if first.anchor != first.parent.index or texts[first.parent.first_text] is not first:
        return None
    if texts[last.parent.end_text - 1] is not last or last.anchor != last.parent.end - 1:
        return None
    opening = _tags(first.parent)
    closing = opening if last.parent is first.parent else _tags(last.parent)
    if opening is None or closing is None or closing.closing is None:
        return None
    lead, trail = len(first.data) - len(first.data.lstrip()), len(last.data) - len(last.data.rstrip())
    head, tail = first.data[: lead + _PROOF], last.data[-trail - _PROOF :]
    if head[lead] in "&<" or tail[-trail - 1] in ";>" or not markup.text.startswith(head, opening.opened):
        return None
    end = closing.closing - trail
    if not markup.text.endswith(tail, 0, closing.closing) or markup.text.find("&#", max(end - _PROOF, 0), end) >= 0:
        return None
    return markup.source_offset(opening.opened + lead), markup.source_offset(end)


def _tags(element: Element) -> parser.Tags | None:
    # The parser goes on putting text into these after their end tag.
    return None if element.tag in ("html", "body", "form") else parser.tags_of(element.node)
