"""Finds what repeats in the same place on a document's pages: running heads, footers, page numbers and watermarks."""

import re
from collections import defaultdict
from collections.abc import Iterator

from crawler.core.documents.pdf.shapes import Block, Sheet

# The share of a page's height, at its top and at its bottom, and of its width at each side.
_MARGIN, _SIDE = 0.16, 0.1
# In points: places that are this close are the same.
_NEAR = 3
# A head may alternate between left and right pages, so it is looked for this many pages on.
_REACH = 2
# A line with fewer words, or with a sign between its parts, is no sentence.
_SHORT, _SEPARATOR = 8, re.compile(r" [|·•/–—-] |\b(?:page|seite|página|pagina) \d", re.I)
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
_NUMBER = re.compile(r"\d{1,5}|\b[ivxl]{1,7}\b")
# A page's number stands at one end of its line, or before the number of pages.
_FOLIO = re.compile(r"^\W*(\d{1,5}|[ivxl]{1,7})\b|\b(\d{1,5}|[ivxl]{1,7})(?: ?/ ?\d+| \w{1,4} \d+)?[\s)\]|–—-]*$")


def mark_running(sheets: list[Sheet], body_size: float) -> None:
    outer = [list(_outer(sheet)) for sheet in sheets]
    repeated = set[Block]()
    for index, blocks in enumerate(outer):
        for others in outer[index + 1 : index + 1 + _REACH]:
            repeated.update(one for a in blocks for b in others if _repeats(a, b, body_size) for one in (a, b))
    # Large text that only a few pages share is a title, as on slides that continue each other.
    counts = defaultdict[str, int](int)
    for block in repeated:
        counts[block.text] += 1
    repeated = {
        b for b in repeated if not _is_large(b, body_size) or 2 * counts[b.text] > len(sheets) or b.text.isdecimal()
    }
    # Where many pages have such a line, what others have there is one too, such as the name of a short section.
    slots = defaultdict[tuple[int, float], set[int]](set)
    for block in repeated:
        slots[round(block.top), block.style.size].add(block.page)
    for block in (block for blocks in outer for block in blocks):
        pages = len(slots.get((round(block.top), block.style.size), ()))
        is_in_slot = len(block.lines) == 1 and pages >= max(3, len(sheets) / 4) and not _is_large(block, body_size)
        repeated.update([block] if is_in_slot else ())
    # Where most pages have nothing else, it is their text.
    if 2 * sum(bool(sheet.blocks) and repeated.issuperset(sheet.blocks) for sheet in sheets) <= len(sheets):
        for block in repeated:
            block.kind = "running"


def _outer(sheet: Sheet) -> Iterator[Block]:
    """Yield the blocks in the margins. A head or a foot stands clear of the text between them."""
    top, bottom = _MARGIN * sheet.height, (1 - _MARGIN) * sheet.height
    inner = [block for block in sheet.blocks if block.bottom > top and block.top < bottom and not block.style.turned]
    margins = []
    for block in sheet.blocks:
        is_aside = block.right < _SIDE * sheet.width or block.left > (1 - _SIDE) * sheet.width
        if block.style.turned or is_aside:
            margins.append(block)
        elif block.bottom <= top or block.top >= bottom:
            clear = 0.4 * block.style.size
            if not any(block.shared_width(other) > 0 and block.shared_height(other) > -clear for other in inner):
                margins.append(block)
    yield from margins if len(margins) <= 40 else ()


def _is_large(block: Block, body_size: float) -> bool:
    return block.style.size > 1.2 * body_size or bool(block.style.level)


def _repeats(a: Block, b: Block, body_size: float) -> bool:
    if abs(a.top - b.top) > _NEAR or abs(a.style.size - b.style.size) > 0.15 * a.style.size:
        return False
    text, other = a.text.lower(), b.text.lower()
    if text == other:
        return a.kind != "code" and any(map(str.isalpha, text))
    if len(a.lines) > 3 or len(b.lines) > 3:
        return False
    is_alike = _NUMBER.sub("#", text) == _NUMBER.sub("#", other)
    numbers = ({n - block.page for n in _folios(block, is_alike)} for block in (a, b))
    return not set.isdisjoint(*numbers) and (is_alike or len(a.lines) == len(b.lines) == 1)


def _folios(block: Block, is_alike: bool) -> Iterator[int]:
    """Yield the numbers that may count the pages. A note or a sentence may start or end with a number too."""
    for line in block.lines:
        for found in _FOLIO.finditer(line.text.lower()):
            words = line.words[:2] if found[1] else line.words[-2:]
            is_apart = len(words) == 1 or words[1].left - words[0].right > 1.5 * line.style.size
            is_label = len(line.words) < _SHORT or _SEPARATOR.search(line.text)
            if is_apart or (is_alike and is_label and not line.text.endswith(".")):
                yield _value(found[1] or found[2])


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    values = [_ROMAN[letter] for letter in number]
    return sum(-value if value < max(values[index:]) else value for index, value in enumerate(values))
