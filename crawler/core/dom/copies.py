"""Finds text that a page has once for each size of screen."""

from crawler.core.dom.nodes import Block, Element

# A shorter text may stand twice by chance, as a title does above and on its card.
_LENGTH = 50
# A copy has at most so many blocks, each of them at most so deep in it.
_BLOCKS, _DEPTH = 200, 12
# Two of these are two entries of a list, whatever they say.
_ENTRIES = frozenset({"article", "li", "td", "tr"})


def hide_copies(blocks: list[Block], hiders: dict[Element, str]) -> None:
    """Hide a box that says just what the box before it does, under another class. A refrain has the same class."""
    latest = dict[str, Block]()
    for block in [block for block in blocks if len(block.text) >= _LENGTH]:
        if block.hidden or block.kind == "code":
            continue
        first, latest[block.text] = latest.get(block.text), block
        if first and block.index - first.index <= _BLOCKS and (copy := _copy(first, block, blocks)):
            hiders[copy], latest[block.text] = "copy", first
            for inner in blocks[copy.first_block : copy.end_block]:
                inner.hidden = inner.hidden or "copy"


def _copy(first: Block, second: Block, blocks: list[Block]) -> Element | None:
    one, other = _apart_from(first.element, second.element), _apart_from(second.element, first.element)
    if not (one and other) or one.end_block != other.first_block or one.classes == other.classes:
        return None
    if other.tag != one.tag or other.tag in _ENTRIES or other.end_block - other.first_block > _BLOCKS:
        return None
    texts = [[b.text for b in blocks[box.first_block : box.end_block] if not b.hidden] for box in (one, other)]
    return other if texts[0] == texts[1] else None


def _apart_from(element: Element, other: Element) -> Element | None:
    """Give the largest box around one element that does not hold the other."""
    for _ in range(_DEPTH):
        if element.parent is None or element.contains(other):
            break
        if element.parent.contains(other):
            return element
        element = element.parent
    return None
