"""Sets the values of a form's fields among the words of their page."""

import textwrap

from crawler.core.documents.pdf.shapes import ASCENT, DESCENT, Box, Style, Word

# In ems: about how wide a letter and a space are, and how far apart two lines.
_LETTER, _SPACE, _LEADING = 0.45, 0.3, 1.2
_SIZE = 10


def with_fields(words: list[Word], fields: list[tuple[Box, str]]) -> list[Word]:
    """A value follows the label on its left, as if it were drawn next."""
    for box, value in sorted(fields, key=lambda field: (field[0].top, field[0].left)):
        # The line to write on is no text.
        words = [word for word in words if word.text.strip("_.…") or not box.holds(word)]
        line = Box(0, box.top, box.left + 1, min(box.bottom, box.top + 2.5 * _SIZE))
        label = max((word for word in words if line.holds(word)), key=lambda word: word.right, default=None)
        style = Style(label.style.size if label else _SIZE)
        base = label.base if label else min(box.y + 0.3 * style.size, box.top + 1.2 * style.size)
        above = [index for index, word in enumerate(words) if word.y < box.top and word.left < box.right]
        after = words.index(label) + 1 if label else above[-1] + 1 if above else 0
        words[after:after] = _set(value, box, base, style)
    return words


def _set(value: str, box: Box, base: float, style: Style) -> list[Word]:
    """What a field has no room for is squeezed in, since its reader can scroll."""
    size, words = style.size, []
    count = max(1, int(box.height / (_LEADING * size)))
    width = max(int(box.width / (_LETTER * size)), 2 * len(value) // count if count > 1 else len(value), 1)
    for line in textwrap.wrap(value, width, break_long_words=False, break_on_hyphens=False):
        left, squeeze = box.left + 1, min(1, (box.width - 1) / (_LETTER * size * len(line)))
        for text in line.split():
            right = left + max(squeeze, 0.01) * _LETTER * size * len(text)
            words.append(Word(left, base - ASCENT * size, right, base + DESCENT * size, text, base, style))
            left = right + _SPACE * size
        base += _LEADING * size
    return words
