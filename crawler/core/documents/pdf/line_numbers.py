"""Takes out the numbers by which a manuscript, a bill or a court's paper counts its lines."""

from collections import Counter
from itertools import pairwise

from crawler.core.documents.pdf.lines import rows_of
from crawler.core.documents.pdf.paragraphs import LEADER
from crawler.core.documents.pdf.shapes import Line, bounds

_FEWEST = 4
# Every line has a number, or every fifth or tenth.
_STEPS = (1, 5, 10)
# A line of prose has this many letters, and fills this share of its column unless it is a paragraph's last.
_PROSE, _FULL = 30, 0.8


def without_line_numbers(runs: list[Line]) -> list[Line]:
    numbers = [run for run in runs if run.text.isdecimal() and len(run.text) < 6]
    if len(numbers) < _FEWEST:
        return runs
    others = [run for run in runs if not run.text.isdecimal() and not run.style.turned]
    for is_left in True, False:
        outermost = (min if is_left else max)(numbers, key=lambda run: run.x)
        column = [run for run in numbers if abs(run.x - outermost.x) < 1.2 * outermost.style.size]
        if len(column) >= _FEWEST and _counts_lines(sorted(column, key=lambda run: run.base), others, is_left):
            runs = [run for run in runs if run not in column]
    return runs


def _counts_lines(column: list[Line], others: list[Line], is_left: bool) -> bool:
    """The numbers of a list's items or of a table's rows count too, but not the lines of running sentences."""
    steps = Counter(int(below.text) - int(above.text) for above, below in pairwise(column))
    step, count = steps.most_common(1)[0]
    left, top, right, bottom = bounds(column)
    beside = [run for run in others if top <= run.y <= bottom]
    if step not in _STEPS or count < len(column) - 2 or not beside:
        return False
    if any(run.left < right if is_left else run.right > left for run in beside):
        return False
    rows = rows_of(beside)
    lines = [row[0] if is_left else row[-1] for row in rows]
    if step > 1:
        return 0.7 < len(rows) / (step * (len(column) - 1) + 1) < 1.5
    widest = max(line.width for line in lines)
    running = sum(
        len(line.text) > _PROSE
        and line.width > _FULL * widest
        and line.text[-1] not in ".?!:;。"
        and not (following.text[0].isupper() or LEADER.search(line.text))
        for line, following in pairwise(lines)
    )
    return len(rows) < 1.5 * len(column) and running >= max(2, len(lines) / 4)
