"""Writes a PDF's blocks as HTML, each with its page and its box."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from html import escape
from itertools import groupby
from operator import itemgetter

from crawler.core.documents.draft import link, with_links
from crawler.core.documents.marks import BOX, PAGE, RUNNING
from crawler.core.documents.pdf.alignment import NUMERIC
from crawler.core.documents.pdf.flow import has_bold_head
from crawler.core.documents.pdf.hyphens import Hyphens
from crawler.core.documents.pdf.paragraphs import BULLET
from crawler.core.documents.pdf.shapes import Block, Box, Cell, Line, Sheet, Word, bounds
from crawler.core.lexicon.unspaced import CJK

_NUMBER = re.compile(r"(\d+)[.)]")
_UNSPACED = re.compile(f"[{CJK}\u3000-\u303f\uff00-\uffef]")
# Ligatures, and the shapes that Arabic letters take within a word.
_PRESENTATION = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
# TeX's older fonts draw an accent before its letter.
_ACCENTS = dict(zip("´¨ˆ˜ˇ˘˚¸", "\u0301\u0308\u0302\u0303\u030c\u0306\u030a\u0327", strict=True))
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([aceinorsuyzACEINORSUYZı])(?<!\\w´s)")
# Each dot of a leader would be a word and a sentence.
_SPACED_DOTS = re.compile(r"\.(?: \.){4,}")
_OPEN_ADDRESS = re.compile(r"(?:https?:|www\.)\S*[/=_?&-]$|https?:$")


class Writer:
    def __init__(self, sheets: list[Sheet], blocks: list[Block]) -> None:
        self._sheets, self._blocks = sheets, blocks

    @cached_property
    def _hyphens(self) -> Hyphens:
        parts = [block.lines for block in self._blocks if not block.rows]
        parts += (cell.lines for block in self._blocks for row in block.rows for cell in row)
        return Hyphens("\n".join(line.text for line in lines) for lines in parts)

    def html(self) -> str:
        parts: list[str] = []
        items: list[Block] = []
        for block in self._blocks:
            if block.kind == "item" or (items and block.kind == "running"):
                items.append(block)
                continue
            parts += [*self._list(items), self._block(block)]
            items = []
        text = "\n".join([*parts, *self._list(items)])
        # PDFium gives a character beyond the first plane in two halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\xad", "")
        text = _SPACED_DOTS.sub(lambda dots: dots[0].replace(" ", ""), text)
        text = _PRESENTATION.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        return _ACCENTED.sub(lambda a: unicodedata.normalize("NFC", a[2].replace("ı", "i") + _ACCENTS[a[1]]), text)

    def _place(self, page: int, box: Box) -> str:
        return f'{PAGE}="{page}" {BOX}="{" ".join(f"{at:.1f}" for at in self._sheets[page - 1].shown(box))}"'

    def _block(self, block: Block) -> str:
        place = self._place(block.page, block)
        if block.kind == "running":
            return f"<p {RUNNING} {place}>{with_links(block.text)}</p>"
        if block.kind == "code":
            return f"<pre {place}>{escape(_listing(block.lines), quote=False)}</pre>"
        if block.kind == "table":
            return self._table(block.rows) if len(block.rows) > 1 else self._row_alone(block.rows[0])
        tag = f"h{min(block.level, 6)}" if block.kind == "heading" else "p"
        return f"<{tag} {place}>{self._inline(block.lines, is_styled=tag == 'p')}</{tag}>"

    def _list(self, blocks: list[Block]) -> Iterator[str]:
        """An item that is set further in than the one before starts a list inside it."""
        open_: list[tuple[str, Block]] = []
        for item in (block for block in blocks if block.kind == "item"):
            first = item.lines[0].words[0]
            number = _NUMBER.match(first.text)
            tag, step = "ol" if number else "ul", 0.6 * item.style.size
            is_moved = bool(open_) and (item.page != open_[-1][1].page or item.top < open_[-1][1].top)
            while len(open_) > 1 and item.left < open_[-1][1].left - step:
                yield f"</li></{open_.pop()[0]}>"
            is_inner = not open_ or (not is_moved and step < item.left - open_[-1][1].left < 12 * step)
            if not is_inner:
                outer = open_.pop()[0]
                yield "</li>" if outer == tag else f"</li></{outer}><{tag}>"
            open_.append((tag, item))
            mark = number or BULLET.match(item.lines[0].text)
            first.text = first.text[mark.end() if mark else 0 :]
            value = f' value="{int(number[1])}"' if number else ""
            yield f"<{tag}>" * is_inner + f"<li{value} {self._place(item.page, item)}>{self._inline(item.lines)}"
        yield from (f"</li></{tag}>" for tag, _ in reversed(open_))
        yield from (self._block(block) for block in blocks if block.kind == "running")

    def _table(self, rows: list[list[Cell]]) -> str:
        # The first row names the columns, unless it has numbers where the next has them too.
        pairs = zip(rows[0][1:], rows[1][1:], strict=False)
        is_data = any(
            NUMERIC.fullmatch(a.text) and NUMERIC.fullmatch(b.text) and not re.fullmatch(r"(19|20)\d\d", a.text)
            for a, b in pairs
        )
        has_head = has_bold_head(rows) or (not is_data and all(len(cell.text) < 60 for cell in rows[0]))
        head = min(max(cell.rows for cell in rows[0]), len(rows) - 1) if has_head else 0
        written = (
            f"<tr>{''.join(self._cell(cell, 'th' if number < head else 'td') for cell in row)}</tr>\n"
            for number, row in enumerate(rows)
        )
        return f'<table role="table">\n{"".join(written)}</table>'

    def _row_alone(self, row: list[Cell]) -> str:
        return "\n".join(self._cell(cell, "p") for cell in row if cell.lines)

    def _cell(self, cell: Cell, tag: str) -> str:
        spans = "".join(f' {name}="{n}"' for name, n in (("colspan", cell.columns), ("rowspan", cell.rows)) if n > 1)
        place = f" {self._place(cell.page, Box(*bounds(cell.lines)))}" if cell.lines else ""
        return f"<{tag}{spans}{place}>{self._inline(cell.lines, is_styled=tag != 'th')}</{tag}>"

    def _inline(self, lines: list[Line], *, is_styled: bool = True) -> str:
        written = ""
        for address, linked in groupby(self._pieces(lines, is_styled), itemgetter(0)):
            inner = ""
            for tags, pieces in groupby(linked, itemgetter(1)):
                text = "".join([piece[2] for piece in pieces])
                html = (escape if address else with_links)(text.lstrip())
                for tag in tags:
                    html = f"<{tag}>{html}</{tag}>"
                inner += " " * text.startswith(" ") + html
            written += " " * inner.startswith(" ") + link(address, inner.lstrip()) if address else inner
        return written.strip()

    def _pieces(self, lines: list[Line], is_styled: bool) -> list[tuple[str, tuple[str, ...], str]]:
        """List each word's link, its tags, and its text with the space before it."""
        pieces: list[tuple[str, tuple[str, ...], str]] = []
        for line in lines:
            style, base, tags = None, 0.0, tuple[str, ...]()
            for word in line.words:
                space = "" if word.attached else " "
                if style is None and pieces:
                    before, space = self._at_break(pieces[-1][2], word)
                    pieces[-1] = pieces[-1][0], pieces[-1][1], before
                if word.style is not style or word.base != base:
                    style, base, tags = word.style, word.base, self._tags(word, line, is_styled)
                if word.text:
                    pieces.append((word.link, tags, space + word.text))
        return pieces

    def _at_break(self, before: str, word: Word) -> tuple[str, str]:
        """Give the last word of a line as it is to be written, and what stands between it and the next."""
        last = before.lstrip()
        if last.endswith("\xad") or (_UNSPACED.match(last[-1]) and _UNSPACED.match(word.text)):
            return before, ""
        if last.startswith(("http", "www.")) and (
            last + word.text.rstrip(".,;)") in word.link
            or (_OPEN_ADDRESS.search(last) and re.search(r"\w[/._=-]\w", word.text))
        ):
            return before, ""
        if len(last) > 1 and last[-1] in "-‐":
            return before if word.style.mono else before[:-1] + self._hyphens.between(last, word.text), ""
        return before, "" if len(last) > 1 and last[-1] in "—–" else " "

    def _tags(self, word: Word, line: Line, is_styled: bool) -> tuple[str, ...]:
        style, size = word.style, line.style.size
        if style.size < 0.85 * size and not style.turned and abs(rise := line.base - word.base) > 0.12 * size:
            return ("sup",) if rise > 0 else ("sub",)
        if not is_styled:
            return ()
        return ("code",) * style.mono + ("em",) * style.italic + ("strong",) * style.bold


def _listing(lines: list[Line]) -> str:
    """Put each word in the column in which it stands."""
    sample = max((word for line in lines for word in line.words), key=lambda word: len(word.text))
    pitch, left = max(1, sample.width / len(sample.text)), min(line.left for line in lines)
    rows, above = [], None
    for line in lines:
        rows += [""] * bool(above and line.base - above.base > 1.8 * line.style.size)
        text, end = "", left
        for word in line.words:
            text += " " * max(bool(text) and not word.attached, round((word.left - end) / pitch)) + word.text
            end = word.right
        rows.append(text)
        above = line
    return "\n".join(rows)
