"""Stacks a page's lines, and cuts the stacks into paragraphs, items and listings."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from crawler.core.documents.pdf.direction import RIGHT_TO_LEFT
from crawler.core.documents.pdf.lines import BULLETS, MARKER, line_of
from crawler.core.documents.pdf.shapes import Block, Kind, Line, bounds
from crawler.core.lexicon.unspaced import CJK

SENTENCE_END = re.compile(r"""[.!?:。！？：؟][)\]"'”’»」]*\d{0,3}$""")
BULLET = re.compile(rf"[{BULLETS}]|[*–—o-](?= )")
LEADER = re.compile(r"(?:[.·…_] ?){4,}\s*\w{1,4}$")

_NUMBER = re.compile(r"\d{1,3}[.)](?: |[A-Z][a-z])")
_UNSPACED = re.compile(f"[{CJK}]")
# In ems, from baseline to baseline. Lines further apart are never one paragraph, even in a typescript.
_WIDEST_LEADING = 2.5
# Where the margin is ragged, a line may fall short by this share of the width for no reason.
_RAGGED = 0.1
# Where a page does not show its own leading.
_USUAL_LEADING = 1.35


def paragraphs_of(lines: list[Line]) -> list[Block]:
    stacks = _stacks(_with_initials(lines))
    leadings = _leadings(stacks)
    return [_block(part) for stack in stacks for part in _cut(stack, leadings)]


def is_code(line: Line) -> bool:
    return line.style.mono and all(
        w.style.mono or not (w.text.isalnum() or BULLET.match(f"{w.text} ")) for w in line.words
    )


def is_full(line: Line, following: Line, left: float, right: float) -> bool:
    """Tell whether a line between these margins had no room for the next word."""
    first, size = following.words[0], line.style.size
    needed = size if _UNSPACED.match(first.text) else first.width
    room = line.left - left if RIGHT_TO_LEFT.search(line.text) else right - line.right
    return room < needed + 1.5 * size


def is_marked(line: Line) -> bool:
    has_marker = len(line.words) > 1 and MARKER.fullmatch(line.words[0].text)
    return bool(has_marker or BULLET.match(line.text) or _NUMBER.match(line.text))


def _with_initials(lines: list[Line]) -> list[Line]:
    """Give a large first letter back to its word."""
    for initial in [line for line in lines if len(line.text) == 1 and line.text.isupper()]:
        beside = [
            line
            for line in lines
            if -3 < line.left - initial.right < 2 * line.style.size < initial.style.size
            and initial.shared_height(line) > 0
        ]
        if len(beside) > 1:
            first = min(beside, key=lambda line: line.top)
            first.words[0].text = initial.text + first.words[0].text
            first.text = line_of(first.words).text
            for line in beside:
                line.left = initial.left
            lines = [line for line in lines if line is not initial]
    return lines


def _stacks(lines: list[Line]) -> list[list[Line]]:
    """Put each line under the one above it, if neither has another neighbour there."""
    stacks: list[list[Line]] = []
    open_: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.base):
        open_ = [s for s in open_ if line.base - s[-1].base < _WIDEST_LEADING * s[-1].style.size]
        above = [s for s in open_ if s[-1].shared_width(line) > 0 and line.base - s[-1].base > 0.3 * line.style.size]
        if len(above) == 1:
            above[0].append(line)
        else:
            open_ = [stack for stack in open_ if not any(stack is other for other in above)]
            stacks.append([line])
            open_.append(stacks[-1])
    return stacks


def _leadings(stacks: list[list[Line]]) -> dict[float, float]:
    """Find the distance between the lines of a paragraph, for each size, from the sentences that wrap."""
    seen: dict[float, Counter[int]] = {}
    for above, line in (pair for stack in stacks for pair in pairwise(stack)):
        wraps = line.text[0].islower() or (_UNSPACED.match(line.text) and not SENTENCE_END.search(above.text))
        if wraps and above.style.size == line.style.size and above.width > 0.8 * line.width and not is_marked(line):
            seen.setdefault(line.style.size, Counter())[round(line.base - above.base)] += 1
    return {size: counts.most_common(1)[0][0] for size, counts in seen.items()}


def _cut(stack: list[Line], leadings: dict[float, float]) -> Iterator[list[Line]]:
    for part in _cut_at_gaps(stack, leadings):
        left, _, right, _ = bounds(part)
        wrapping = [above.right for above, line in pairwise(part) if line.text[0].islower()]
        if right - min(wrapping, default=right) > part[0].style.size:
            right -= _RAGGED * (right - left)
        start = 0
        for index in range(1, len(part)):
            if not is_code(part[0]) and _starts_anew(part, start, index, left, right):
                yield part[start:index]
                start = index
        yield part[start:]


def _cut_at_gaps(stack: list[Line], leadings: dict[float, float]) -> Iterator[list[Line]]:
    steps = [line.base - above.base for above, line in pairwise(stack)]
    part = [stack[0]]
    for index, (above, line) in enumerate(pairwise(stack)):
        size, step = max(above.style.size, line.style.size), steps[index]
        tightest = min(steps[max(0, index - 1) : index + 2])
        usual = leadings.get(line.style.size) or max(size, min(tightest, _USUAL_LEADING * size))
        is_even = step < tightest + 0.15 * size and not SENTENCE_END.search(above.text) and line.text[0].islower()
        is_apart = step > usual + 0.25 * size and not is_even
        if is_code(part[0]) and is_code(line):
            part.append(line)
        elif is_apart or is_code(part[0]) or _differs(above, line):
            yield part
            part = [line]
        else:
            part.append(line)
    yield part


def _differs(above: Line, line: Line) -> bool:
    """Tell whether two lines are set so differently that they cannot be one paragraph."""
    a, b = above.style, line.style
    if a.level != b.level:
        return True
    if a == b or above.words[-1].style == line.words[0].style:
        return False
    if abs(a.size - b.size) > 0.08 * a.size and not (a.mono or b.mono):
        return True
    if line.text[0].islower() and not is_code(line):
        return False
    if is_code(line):
        return above.text.endswith(":") or line.left > above.left + a.size
    faces = [{(word.style.font, word.style.bold, word.style.colour) for word in one.words} for one in (above, line)]
    return faces[0].isdisjoint(faces[1]) and not (above.words[-1].link or line.words[0].link)


def _starts_anew(lines: list[Line], start: int, index: int, left: float, right: float) -> bool:
    """Tell whether a line starts a paragraph, though it has the style and the distance of the one above."""
    first, above, line = lines[start], lines[index - 1], lines[index]
    size, has_ended = line.style.size, SENTENCE_END.search(above.text)
    is_short = not is_full(above, line, left, right)
    if LEADER.search(above.text) or re.match(f"[{BULLETS}]", line.text):
        return True
    if is_marked(line) and (has_ended or is_short or (is_marked(first) and line.left < first.left + size / 2)):
        return True
    if line.style.level:
        return False
    if abs(line.x - above.x) < 0.3 * size < abs(line.left - above.left):
        return bool(has_ended) and not line.text[0].islower()
    shift = (above.right - line.right if RIGHT_TO_LEFT.search(line.text) else line.left - above.left) / size
    if line.text[0].islower() and not has_ended:
        return is_short and above.width < 0.5 * (right - left)
    if is_short:
        # A heading is broken wherever it reads well.
        return bool(has_ended) or not (line.style.bold and len(lines) <= 3) or line.text[0].isdecimal()
    if index - start == 1:
        is_hanging = is_marked(first) or (index + 1 < len(lines) and abs(lines[index + 1].left - line.left) < 1)
        return bool(has_ended) and shift > 0.7 and not is_hanging
    return abs(shift) > 0.7 and bool(has_ended or shift < 0)


def _block(lines: list[Line]) -> Block:
    is_item = BULLET.match(lines[0].text) or _NUMBER.match(lines[0].text)
    kind: Kind = "item" if is_item and len(lines[0].text) > 1 else "paragraph"
    return Block(*bounds(lines), "code" if all(map(is_code, lines)) else kind, lines)
