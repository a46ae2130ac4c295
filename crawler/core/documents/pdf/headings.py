"""Finds a document's headings and their levels: by its tags, by its bookmarks, and by how they are set."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from crawler.core.documents.pdf.paragraphs import BULLET, LEADER
from crawler.core.documents.pdf.shapes import Block, Bookmark, Sheet, Style, bounds

CAPTION = re.compile(
    r"(?:fig(?:ure|ura)?|tab(?:le|elle|la|leau)?|abb(?:ildung)?|diagram|chart|graph|exhibit|map|photo|рис|таблица|[图圖図表])"
    r"\.? ?(?:[A-Z]?\.?\d|[IVX]+\b|:)|(?:sources?|notes?|quelle) ?:",
    re.I,
)

_NUMBERED = re.compile(r"(?:(\d{1,2}|[A-Z](?=\.\d))((?:\.\d{1,2})*)\.?|[IVX]{1,4}\.|[A-Z]\.) +[^\W\da-z]")
_LABEL = re.compile(r"(?:[^\W\d]+ )?(?:[\dA-Z]{1,3}(?:\.\d+)*|[IVXL]+)[.:]?(?: |$)")
_WORD = re.compile(r"[^\W\d_]{2}")
_INITIALS = re.compile(r"(?:\b[A-Z]\.){2}$")
_MAX_LINES, _MAX_LENGTH = 4, 200
# Text that is this many times as large as the body's stands out by that alone.
_LARGER = 1.12
# With so many headings declared, the author has declared the rest too, save those that are plain to see.
_DECLARED = 3


def body_style(sheets: list[Sheet]) -> Style:
    """Give the style of the running text. Small print, however much of it there is, counts for less."""
    lengths = defaultdict[Style, float](float)
    for block in (block for sheet in sheets for block in sheet.blocks):
        share = 0.2 if block.kind in ("table", "code") else 1 if len(block.lines) > 1 else 0.5
        for line in block.lines:
            lengths[line.style] += len(line.text) * share

    def weight(style: Style) -> float:
        return lengths[style] * min(style.size, 11) ** 3 * (1 if lengths[style] > _MAX_LENGTH else 1 / style.size)

    return max(lengths, key=weight, default=Style(10))


def mark_headings(sheets: list[Sheet], bookmarks: list[Bookmark], body: Style) -> None:
    by_number = {sheet.number: sheet for sheet in sheets}
    for block in (block for sheet in sheets for block in sheet.blocks if _may_be_heading(block)):
        if all(line.style.level for line in block.lines):
            block.kind, block.level = "heading", block.style.level
    # Some files have a bookmark for each page, or for each figure.
    for bookmark in bookmarks:
        if (sheet := by_number.get(bookmark.page)) and not CAPTION.match(bookmark.title):
            _mark_bookmarked(sheet.blocks, bookmark)
    declared = [block for sheet in sheets for block in sheet.blocks if block.kind == "heading"]
    guessed, looks = [], {block.style._replace(level=0) for block in declared} - {body}
    for sheet in sheets:
        blocks = [block for block in sheet.blocks if block.kind != "running"]
        # Where too few pages show what repeats, the margins may still hold a head or a foot.
        edges = (0.085 * sheet.height, 0.9 * sheet.height) if len(sheets) < 3 else (0, sheet.height)
        for index, block in enumerate(blocks):
            is_strict = len(declared) >= _DECLARED and block.style not in looks
            if _may_be_heading(block) and _stands_out(blocks, index, edges, body, is_strict):
                guessed.append(block)
    _set_levels(guessed, declared)


def _may_be_heading(block: Block) -> bool:
    is_text = block.kind in ("paragraph", "item", "code") and not block.style.turned
    return is_text and len(block.lines) <= _MAX_LINES and len(block.text) <= _MAX_LENGTH


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _keys(text: str) -> set[str]:
    """Either the page or the bookmark may leave a heading's number out."""
    label = _LABEL.match(text := text.strip())
    return {_key(text), _key(text[label.end() :]) if label else ""} - {""}


def _mark_bookmarked(blocks: list[Block], bookmark: Bookmark) -> None:
    """The heading may be the first lines of a block, or two blocks, such as "Chapter 2" and its name."""
    wanted, found = _keys(bookmark.title), []
    for index, block in enumerate(blocks):
        if block.kind not in ("paragraph", "item", "code", "heading"):
            continue
        lines = block.lines + (
            blocks[index + 1].lines
            if index + 1 < len(blocks) and _may_be_heading(blocks[index + 1]) and _may_be_heading(block)
            else []
        )
        for count in range(1, min(len(lines), _MAX_LINES) + 1):
            if not wanted.isdisjoint(_keys(" ".join(line.text for line in lines[:count]))):
                found.append((not block.level, block.style.size, block.style.bold, -index, count))
    if not found or any(
        blocks[-place].kind == "heading" and blocks[-place].lines[0].style.level for *_, place, _ in found
    ):
        return
    is_new, *_, place, count = max(found)
    block = blocks[-place]
    if not is_new:
        return
    if count < len(block.lines):
        rest, block.lines = block.lines[count:], block.lines[:count]
        blocks.insert(1 - place, Block(*bounds(rest), "paragraph", rest, block.page))
    elif count > len(block.lines):
        block.lines += blocks.pop(1 - place).lines
    block.left, block.top, block.right, block.bottom = bounds(block.lines)
    block.kind, block.level = "heading", bookmark.level


def _stands_out(blocks: list[Block], index: int, edges: tuple[float, float], body: Style, is_strict: bool) -> bool:
    block, following = blocks[index], _below(blocks, index)
    text, style = block.text, block.style
    if (
        not _WORD.search(text)
        or CAPTION.match(text)
        or LEADER.search(text)
        or BULLET.match(text)
        or text[0] == "*"
        or "://" in text
    ):
        return False
    words = [word for line in block.lines for word in line.words if any(map(str.isalpha, word.text))]
    scale, numbered = style.size / body.size, _NUMBERED.match(text)
    is_bold = all(word.style.bold or word.style.mono for word in words) and not body.bold and block.kind != "code"
    is_sentence = text[-1] in (".,;:" if len(words) > 9 else ".,;") and not (numbered and len(words) < 10)
    is_sentence = is_sentence and not _INITIALS.search(text)
    if (text[0].islower() and (scale < 1.3 or is_sentence)) or "=" in text or _has_page_number(block):
        return False
    if not numbered and sum(map(str.isdecimal, text)) > 0.45 * sum(map(str.isalnum, text)):
        return False
    is_edge = block.bottom < edges[0] or block.top > edges[1]
    if scale >= _LARGER:
        is_prose = is_sentence and (len(words) > 12 or not (is_bold or scale > 1.4))
        return not is_prose and not (is_edge and (following is None or (scale < 1.3 and not numbered)))
    if is_strict and not (numbered and numbered[2]):
        return False
    if following is None or is_edge or len(block.lines) > 2 or len(words) > 16 or scale < 0.88 or is_sentence:
        return False
    # It heads the text below it, and stands apart from that above.
    above = blocks[index - 1] if index and blocks[index - 1].shared_width(block) > -3 * style.size else None
    gap_above = block.top - above.bottom if above and above.top < block.top else edges[1]
    if following.top < block.y or following.shared_width(block) < -3 * style.size or gap_above < 0.4 * style.size:
        return False
    if _look(following.style) == _look(style) and len(following.lines) > 2 and not text.isupper():
        return False
    if is_bold:
        return True
    is_set_off = all(_look(word.style) != _look(body) and not word.link and not word.style.mono for word in words)
    has_text = len(following.text) > 40 if text.isupper() else following.kind != "table" and len(following.text) > 80
    heads_prose = has_text and len(words) <= 12
    is_spaced = gap_above > following.top - block.bottom - (style.size / 2 if text.isupper() else 1)
    if numbered and numbered[2]:
        return is_set_off or (heads_prose and is_spaced and len(block.lines) == 1)
    return heads_prose and is_spaced and (text.isupper() or (is_set_off and (bool(numbered) or not style.italic)))


def _below(blocks: list[Block], index: int) -> Block | None:
    """Give the next block. If that stands in another column, give the one right under this, if there is one."""
    block, later = blocks[index], blocks[index + 1 :]
    under = (
        other for other in later if 0 < other.top - block.y < 4 * block.style.size and other.shared_width(block) > 0
    )
    return next(under, later[0] if later else None)


def _has_page_number(block: Block) -> bool:
    *rest, last = block.lines[-1].words
    return bool(rest) and last.text.isdecimal() and last.left - rest[-1].right > 3 * last.style.size


def _look(style: Style) -> tuple[str, bool, int]:
    return style.font, style.bold, style.colour


def _rank(block: Block) -> tuple[float, int, bool, bool]:
    """Headings of one rank look alike. The higher ones sort first."""
    numbered = _NUMBERED.match(block.text)
    depth = (numbered[2] or "").count(".") if numbered else 0
    return -round(block.style.size * 2), depth, not block.style.bold, block.style.italic


def _set_levels(guessed: list[Block], declared: Iterable[Block]) -> None:
    """A guessed heading has the level of the declared ones that look like it, or the next below those above it."""
    known = defaultdict[tuple[float, int, bool, bool], Counter[int]](Counter)
    for block in declared:
        known[_rank(block)][block.level] += 1
    levels, level, counts = {}, 0, Counter(map(_rank, guessed))
    for rank in sorted({*known, *counts}):
        if rank in known:
            level = levels[rank] = known[rank].most_common(1)[0][0]
        elif known and rank < min(known):
            # Either a title, or subheadings that are set more boldly than the sections which they divide.
            is_rare = counts[rank] <= known[min(known)].total()
            levels[rank] = 1 if is_rare else known[min(known)].most_common(1)[0][0] + 1
        else:
            level = levels[rank] = level + 1
    for block in guessed:
        block.kind, block.level = "heading", levels[_rank(block)]
