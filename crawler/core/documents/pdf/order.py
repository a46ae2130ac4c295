"""Puts a page's blocks in the order in which they are read."""

from itertools import pairwise

from crawler.core.documents.pdf.direction import RIGHT_TO_LEFT
from crawler.core.documents.pdf.shapes import Block, Sheet, bounds, stretches

# In points: boxes may overlap by this much, and still be apart.
_SLACK = 1.5
# White space across the whole page that is this high, in points, ends the columns above it.
_BREAK = 36
# The share of the page's height in which a head or a foot stands.
_MARGIN = 0.12


def in_reading_order(blocks: list[Block], sheet: Sheet) -> list[Block]:
    bands = _bands(blocks)
    has_head = len(bands) > 1 and bounds(bands[0])[3] < _MARGIN * sheet.height and _is_one_line(bands[0])
    head = bands.pop(0) if has_head else []
    has_foot = len(bands) > 1 and bounds(bands[-1])[1] > (1 - _MARGIN) * sheet.height and _is_one_line(bands[-1])
    foot = bands.pop() if has_foot else []
    from_right = 2 * sum(bool(RIGHT_TO_LEFT.search(block.lines[0].text)) for block in blocks) > len(blocks)
    parts = head, _blocks(bands), foot
    return [block for part in parts for block in _ordered(part, from_right)]


def _ordered(blocks: list[Block], from_right: bool) -> list[Block]:
    """Cut across the page where no columns go on, and then down between the columns."""
    if len(blocks) < 2:
        return blocks
    sections = _sections(_bands(blocks))
    parts = sections if len(sections) > 1 else _columns(blocks)[:: -1 if from_right else 1]
    if len(parts) == 1:
        return sorted(blocks, key=lambda block: block.top)
    return [block for part in parts for block in _ordered(part, from_right)]


def _bands(blocks: list[Block]) -> list[list[Block]]:
    bands: list[list[Block]] = []
    bottom = 0.0
    for block in sorted(blocks, key=lambda block: block.top):
        if not bands or block.top > bottom - _SLACK:
            bands.append([])
        bands[-1].append(block)
        bottom = max(bottom, block.bottom)
    return bands


def _columns(blocks: list[Block]) -> list[list[Block]]:
    spans = _spans(blocks)
    edges = [float("-inf"), *(start for start, _ in spans[1:]), float("inf")]
    return [[block for block in blocks if start <= block.left < end] for start, end in pairwise(edges)]


def _sections(bands: list[list[Block]]) -> list[list[Block]]:
    """Join the bands through which a gutter runs, where the text beside it is to be read column by column."""
    sections, start = [], 0
    while start < len(bands):
        end = _end_of_gutter(bands, start)
        while end - start > 1 and _comes_after(bands[end - 1], _blocks(bands[start : end - 1])):
            end -= 1
        blocks = _blocks(bands[start:end])
        if any(len(_spans(band)) > 1 for band in bands[start:end]) and _is_in_columns(blocks):
            sections.append(blocks)
        else:
            sections += bands[start:end]
        start = end
    return sections


def _end_of_gutter(bands: list[list[Block]], start: int) -> int:
    spans, end = _spans(bands[start]), start + 1
    for index in range(start + 1, len(bands)):
        own, gap = _spans(bands[index]), bounds(bands[index])[1] - bounds(bands[index - 1])[3]
        merged = stretches(spans + own, -_SLACK)
        if len(spans) > 1 and (len(merged) == 1 or (gap > _BREAK and len(own) == 1)):
            break
        spans = merged
        # One column may start higher than the others, but not above a line that spans them.
        if len(spans) > 1:
            end = index + 1
        elif len(own) > 1 or index > start + 3:
            break
    return end


def _comes_after(band: list[Block], above: list[Block]) -> bool:
    """Tell whether something below the columns is drawn after them all, though it is no wider than one."""
    return (
        len(_spans(band)) == 1
        and min(map(_drawn, band)) > max(map(_drawn, above))
        and not any(block.shared_width(band[0]) > 0 for block in _columns(above)[-1])
    )


def _is_in_columns(blocks: list[Block]) -> bool:
    """Labels beside their values are drawn row by row, and boxes side by side one after the other."""
    columns = _columns(blocks)
    if sum(any(len(block.lines) > 2 and block.width > 100 for block in column) for column in columns) > 1:
        return True
    numbers = {block: number for number, column in enumerate(columns) for block in column}
    changes = sum(numbers[a] != numbers[b] for a, b in pairwise(sorted(blocks, key=_drawn)))
    return 0 < changes <= len(columns)


def _drawn(block: Block) -> int:
    return block.lines[0].order


def _blocks(bands: list[list[Block]]) -> list[Block]:
    return [block for band in bands for block in band]


def _spans(blocks: list[Block]) -> list[tuple[float, float]]:
    return stretches(((block.left, block.right) for block in blocks), -_SLACK)


def _is_one_line(band: list[Block]) -> bool:
    return all(len(block.lines) == 1 for block in band)
