"""Joins the paragraphs, listings and tables that go on in the next column or on the next page."""

import re

from crawler.core.documents.pdf.headings import CAPTION
from crawler.core.documents.pdf.paragraphs import LEADER, SENTENCE_END, is_full, is_marked
from crawler.core.documents.pdf.shapes import Block, Cell, Sheet, bounds

# So many notes, captions and tables may stand between the two parts of a paragraph.
_BETWEEN = 12
_FOOT = 0.8
_CONTINUED = re.compile(r"\b(?:continued|cont(?:'?d)?\.|fortsetzung|fortgesetzt|suite|continúa)", re.I)


def flowed(sheets: list[Sheet]) -> list[Block]:
    """List all blocks. What stood between the two parts of one follows it."""
    blocks: list[Block] = []
    # Each block that may yet go on, with its latest part.
    recent: list[tuple[Block, Block]] = []
    for sheet in sheets:
        for block in sheet.blocks:
            if block.kind == "running":
                blocks.append(block)
                continue
            if (index := _continued(recent, block, sheets)) is None:
                blocks.append(block)
                recent = [*recent[-_BETWEEN:], (block, block)]
                continue
            whole, _ = recent[index]
            for between, _ in recent[index + 1 :]:
                between.kind = "running" if whole.rows and _CONTINUED.search(between.text) else between.kind
            if block.page == whole.page and not _is_broken(whole, block):
                whole.left, whole.top, whole.right, whole.bottom = bounds([whole, block])
            whole.lines += block.lines
            whole.rows += _without_head(block.rows, whole.rows)
            recent = [(whole, block)]
    return blocks


def _continued(recent: list[tuple[Block, Block]], block: Block, sheets: list[Sheet]) -> int | None:
    """Find the block that this one continues."""
    for index in reversed(range(len(recent))):
        whole, part = recent[index]
        if block.page - part.page > 1 or whole.kind == "heading":
            return None
        if block.kind == "table":
            if part.kind == "table":
                # Two tables may well stand side by side, so one only goes on from the foot of its column.
                is_low = block.page > part.page or part.bottom > _FOOT * sheets[part.page - 1].height
                return index if is_low and _is_broken(part, block) and _same_columns(whole, part, block) else None
            is_note = part.page < block.page and part.style.size < 0.92 * block.style.size
            if not is_note and not (_CONTINUED.search(part.text) and len(part.lines) < 3):
                return None
        elif not _interrupts(part, block):
            if "code" in (whole.kind, block.kind):
                is_near = block.page > part.page or 0 < block.top - part.bottom < 3 * block.style.size
                return index if whole.kind == block.kind and is_near else None
            return index if _is_broken(part, block) and _goes_on(whole, part, block, sheets[part.page - 1]) else None
    return None


def _is_broken(part: Block, block: Block) -> bool:
    """Tell whether a page or a column ends between the two."""
    return block.page > part.page or (block.top < part.bottom and block.shared_width(part) < 0)


def _interrupts(other: Block, block: Block) -> bool:
    is_smaller = other.style.size < 0.94 * block.style.size and other.kind != "code"
    return other.kind == "table" or is_smaller or other.style.turned or bool(CAPTION.match(other.text))


def _goes_on(whole: Block, part: Block, block: Block, sheet: Sheet) -> bool:
    last, first = whole.lines[-1], block.lines[0]
    size = last.style.size
    if block.kind != "paragraph" or abs(first.style.size - size) > 0.12 * size or LEADER.search(last.text):
        return False
    # A single line does not show where its column ends, but the blocks above it do.
    column = [other for other in sheet.blocks if other.kind != "running" and abs(other.left - part.left) < 3 * size]
    left, _, right, _ = bounds([part] if part.height > 1.5 * size else column or [part])
    if not is_full(last, first, left, right - 0.2 * (right - left) * first.text[0].islower()) or last.width < 8 * size:
        return False
    if CAPTION.match(first.text) and first.style != last.style:
        return False
    if not SENTENCE_END.search(last.text):
        is_alike = first.style == last.style or first.words[0].style == last.words[-1].style
        return first.text[0].islower() or (
            is_alike and not is_marked(first) and len(whole.text) + len(block.text) > 120
        )
    # After a full stop, only a line that is stretched to the margin tells that more was to come.
    is_stretched = len(whole.lines) > 2 and all(abs(line.right - last.right) < 0.6 for line in whole.lines[-3:])
    is_indented = len(block.lines) > 1 and first.left > block.lines[1].left + size / 2
    return is_stretched and not is_indented and not is_marked(first) and first.words[0].style == last.words[-1].style


def _same_columns(whole: Block, part: Block, block: Block) -> bool:
    """Left and right pages may have different margins, so only the distances between the columns count."""
    widest, following = max(part.rows, key=len), max(block.rows, key=len)
    if _texts(block.rows[0]) == _texts(whole.rows[0]):
        return True
    if len(widest) != len(following) or (has_bold_head(block.rows) and has_bold_head(whole.rows)):
        return False
    shifts = [b.left - a.left for a, b in zip(widest[1:], following[1:], strict=True)]
    return not shifts or (max(shifts) - min(shifts) < 0.1 * part.width and 0.5 < block.width / (part.width + 1) < 2)


def has_bold_head(rows: list[list[Cell]]) -> bool:
    head, body = (
        [line.style.bold for row in part for cell in row for line in cell.lines] for part in (rows[:1], rows[1:])
    )
    return all(head) and not all(body)


def _without_head(rows: list[list[Cell]], earlier: list[list[Cell]]) -> list[list[Cell]]:
    count = 0
    while count < min(len(rows), len(earlier)) and _texts(rows[count]) == _texts(earlier[count]):
        count += 1
    return rows[count:]


def _texts(row: list[Cell]) -> list[str]:
    return [cell.text for cell in row]
