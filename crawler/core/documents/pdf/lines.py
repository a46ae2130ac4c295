"""Puts words together into runs, which have no wide gap, and runs into lines."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from math import inf

from crawler.core.documents.pdf.direction import RIGHT_TO_LEFT, line_from_the_right
from crawler.core.documents.pdf.shapes import Drawing, Line, Style, Word, bounds

#: Symbol fonts have their bullets among the private characters.
BULLETS = "•◦▪▫■□●○‣⁃∙·➢➤►▶▷✓✔❖◆◇❑\ue000-\uf8ff"
#: What stands before an item of a list, or before a numbered paragraph.
MARKER = re.compile(
    rf"[{BULLETS}*–—o-]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivxIVX]{{2,5}})[.)]|\[\d+\]|\d{{1,2}}(?:\.\d{{1,3}})+\.?"
)

# All gaps are in ems. A space is at most this wide, unless the line is stretched.
_SPACE = 0.75
# A line is stretched by no more than this.
_STRETCHED = 2.5
# A column of prose has this many lines of this width.
_COLUMN_LINES, _COLUMN_WIDTH = 5, 11
# No cell of a table is as high as this.
_COLUMN_HEIGHT = 20


def line_of(words: list[Word], order: int = 0) -> Line:
    styles, main = [word.style for word in words], words[0]
    if styles.count(style := main.style) < len(styles):
        weights: dict[Style, int] = defaultdict(int)
        for word in words:
            weights[word.style] += len(word.text)
        main = words[styles.index(style := max(weights, key=weights.__getitem__))]
    text = "".join([word.text if word.attached else f" {word.text}" for word in words]).lstrip()
    left, right = min([word.left for word in words]), max([word.right for word in words])
    top, bottom = bounds(words)[1::2] if style.turned else (main.top, main.bottom)
    return Line(left, top, right, bottom, words, main.base, style, text, order)


def runs_of(words: Iterable[Word]) -> list[Line]:
    """Join the words that are drawn one after the other, and stand side by side."""
    stretches: list[list[list[Word]]] = []
    last = None
    for word in words:
        if last is None or (gap := _gap(last, word)) >= _STRETCHED:
            stretches.append([[word]])
        elif gap >= _SPACE:
            stretches[-1].append([word])
        else:
            stretches[-1][-1].append(word)
            # PDFium breaks the line at a raised mark, and some files kern with a space of no width.
            if -0.06 < gap < 0.06 and not word.style.turned:
                word.attached |= word.base != last.base or not (last.style.italic or word.style.italic)
        last = word
    groups = []
    for parts in stretches:
        whole = list(chain(*parts))
        groups += [whole] if len(parts) > 1 and _is_stretched(whole) else parts
    return [line_of(_unspaced(group), order) for order, group in enumerate(groups)]


def _unspaced(words: list[Word]) -> list[Word]:
    """Make words again of a heading whose letters are s p a c e d."""
    if len(words) > 4 and len(words[0].text) == 1 and all(len(word.text) < 3 for word in words):
        gaps = [word.left - last.right for last, word in pairwise(words)]
        if sum(len(word.text) == 1 and word.text.isalpha() for word in words) > 0.8 * len(words):
            for word, gap in zip(words[1:], gaps, strict=True):
                word.attached = gap < sorted(gaps)[len(gaps) // 2] + 0.15 * word.style.size
    return words


def _is_stretched(words: list[Word]) -> bool:
    """The spaces of a justified line are all as wide, which those between cells are not."""
    gaps = sorted(word.left - last.right for last, word in pairwise(words) if not word.attached)
    # A line that is full of names still has a few small words.
    is_prose = sum(word.text[0].islower() for word in words) >= min(len(words) / 2, 4)
    return is_prose and len(gaps) > 1 and gaps[len(gaps) // 2] < 1.08 * gaps[0] and gaps[-1] < 2 * gaps[0]


def _gap(last: Word, word: Word) -> float:
    """Give the space between two words in ems, which is endless if they are not on one line."""
    size, other = last.style.size, word.style.size
    if last.style.turned or word.style.turned:
        is_near = min(last.shared_width(word), last.shared_height(word)) > -size
        return 0 if last.style.turned == word.style.turned and is_near else inf
    if other > size:
        size, other = other, size
    if size > 2.2 * other or abs(word.base - last.base) > 0.55 * size:
        return inf
    if (gap := (word.left - last.right) / size) > -1:
        return gap
    gap = (last.left - word.right) / size
    return gap if gap > -1 and RIGHT_TO_LEFT.search(last.text + word.text) else inf


def with_bullets(lines: list[Line], drawing: Drawing) -> list[Line]:
    """Give a bullet to each line that has a small dot or square drawn before it, as browsers print them."""
    shapes = (*drawing.curves, *drawing.rules, *(box for box, _ in drawing.fills))
    dots = sorted(
        (box for box in shapes if 1.5 < box.height < 9 and abs(box.width - box.height) < 1), key=lambda b: b.y
    )
    heights, result = [dot.y for dot in dots], []
    for line in lines:
        size, near = line.style.size, dots[bisect(heights, line.top + 1) : bisect(heights, line.base)]
        if dot := next(
            (d for d in near if 0.2 * size < line.left - d.right < 2 * size and d.height < 0.5 * size), None
        ):
            bullet = Word(dot.left, line.top, dot.right, line.bottom, "•", line.base, line.style)
            line = line_of([bullet, *line.words], line.order)
        result.append(line)
    return result


def rows_of(runs: Iterable[Line]) -> list[list[Line]]:
    """Group runs by their baseline, from top to bottom, and each row from left to right."""
    rows: list[list[Line]] = []
    main = None
    for run in sorted(runs, key=lambda run: run.base):
        small, large = sorted((run.style.size, main.style.size if main else 0))
        if main and run.base - main.base < 0.5 * small and large < 2.2 * small:
            rows[-1].append(run)
            main = run if run.width > main.width else main
        else:
            rows.append([main := run])
    return [sorted(row, key=lambda run: run.left) for row in rows]


def joined(runs: Sequence[Line]) -> Line:
    """Make one line of runs that are in order from left to right."""
    if len(runs) == 1 and not RIGHT_TO_LEFT.search(runs[0].text):
        return runs[0]
    for before, run in pairwise(runs):
        run.words[0].attached = abs(run.left - before.right) < 0.1 * run.style.size
    words = [word for run in runs for word in run.words]
    if 2 * sum(bool(RIGHT_TO_LEFT.search(word.text)) for word in words) >= len(words):
        words = line_from_the_right(words)
    return line_of(words, min(run.order for run in runs))


def columns_of(runs: list[Line]) -> list[list[Line]]:
    """Part the runs at each gutter between columns of prose. One that spans a gutter goes where it starts."""
    long = [run for run in runs if run.width > _COLUMN_WIDTH * run.style.size]
    gutters: list[float] = []
    last_edge = float("-inf")
    for edge, count in sorted(Counter(round(run.left / 3) * 3 for run in long).items()):
        if count >= _COLUMN_LINES and edge > last_edge + 60:
            _, top, _, bottom = bounds([run for run in long if abs(run.left - edge) < 3])
            beside = [run for run in long if run.right < edge and top < run.y < bottom]
            if len(beside) >= max(_COLUMN_LINES, count / 3):
                # Bullets and the numbers of notes hang out into the gutter.
                gutters.append(min(edge - 4, sorted(run.right for run in beside)[-2] + 1))
                last_edge = edge
    columns: list[list[Line]] = [[] for _ in range(len(gutters) + 1)]
    for run in runs:
        columns[bisect(gutters, run.left)].append(run)
    # The rest of a stretched line that spans a gutter belongs with its start.
    for gutter, (left, right) in zip(gutters, pairwise(columns), strict=True):
        ends = {run.order: run for run in left if run.right > gutter}
        for run in right[:] if ends else ():
            if (start := ends.get(run.order - 1)) and abs(start.base - run.base) < 1:
                right.remove(run)
                left.append(ends.setdefault(run.order, run))
    return columns


def is_drawn_by_cell(rows: list[list[Line]]) -> bool:
    """Tell whether the file draws all lines of a cell before the next cell, and a row before the next row.

    Columns of prose are drawn one after the other, or else line by line.
    """
    runs = sorted((run for row in rows for run in row), key=lambda run: run.order)
    climbs = sum(b.left > a.right and b.base < a.base - a.style.size / 3 for a, b in pairwise(runs))
    returns = sum(b.right < a.left and b.base > a.base for a, b in pairwise(runs))
    return climbs > 1 and returns > 1 and runs[-1].order - runs[0].order < len(runs)


def flows_of(runs: list[Line]) -> list[list[Line]]:
    """Part the runs where the drawing goes on at the top of another column. Some tables are drawn so too."""
    flows = [runs[:1]]
    for last, run in pairwise(runs):
        if run.left > last.right and last.top > run.bottom and _ends_flow(flows[-1], run):
            flows.append([])
        flows[-1].append(run)
    return flows


def _ends_flow(runs: list[Line], following: Line) -> bool:
    """Tell whether the last runs are prose, or rows with several cells, and so no single column of a table."""
    last, size = runs[-2 * _COLUMN_LINES :], following.style.size
    is_prose = sum(run.text[0].islower() and run.width > _COLUMN_WIDTH * run.style.size for run in last) > 2
    if runs[-1].top - following.top <= _COLUMN_HEIGHT * size:
        # A short column has nothing above it that the next one is not beside.
        return is_prose and following.top < runs[0].top + 2 * size and all(run.right < following.left for run in runs)
    is_across = sum(abs(a.base - b.base) < 1 for a, b in pairwise(last)) > 3
    return is_prose or is_across or is_drawn_by_cell([runs[-8 * _COLUMN_LINES :]])


def lines_of(rows: list[list[Line]]) -> list[Line]:
    """Join the runs of each row, where the order in which they are drawn shows that they belong together."""
    is_drawn_across = [any(b.order == a.order + 1 for a, b in pairwise(row)) for row in rows]
    lines: list[Line] = []
    for number, row in enumerate(rows):
        # Such as a table of contents, or labels with their values.
        near = (other for other in (number - 1, number + 1) if 0 <= other < len(rows) and is_drawn_across[other])
        is_listing = any(abs(rows[other][0].base - row[0].base) < 2.5 * row[0].style.size for other in near)
        groups = [[row[0]]]
        for before, run in pairwise(row):
            gap, is_next = (run.left - before.right) / run.style.size, abs(run.order - before.order) == 1
            is_marked = len(groups[-1]) == 1 and gap < 6 and (MARKER.fullmatch(before.text) or before.text.isdecimal())
            is_code = before.style.mono and run.style.mono
            if gap < _SPACE or is_marked or (is_next and (gap < _STRETCHED or is_listing or is_code)):
                groups[-1].append(run)
            else:
                groups.append([run])
        lines += map(joined, groups)
    return lines
