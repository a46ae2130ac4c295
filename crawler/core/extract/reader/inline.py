"""Gives a block's text with the few inline tags that matter to a reader, properly nested."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from crawler.core.dom.nodes import Block, Element
from crawler.core.extract.reader.formulas import Formula, written_formula
from crawler.core.extract.urls import Resolver

STYLES = {
    **dict.fromkeys(("b", "strong"), "strong"),
    **dict.fromkeys(("em", "i"), "em"),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "code"),
    **dict.fromkeys(("del", "s", "strike"), "del"),
    **{tag: tag for tag in ("a", "sub", "sup")},
}

#: A tag and, for a link, its URL.
_Mark = tuple[str, str]
Marks = tuple[_Mark, ...]
CODE = ("code", "")


@dataclass(slots=True)
class Styled:
    """It neither starts nor ends with white space. Code holds only text."""

    tag: str
    href: str
    children: "list[Inline]" = field(default_factory=list)


class Verbatim(str):
    """Markdown or HTML that is written already, for what an outline cannot say."""


Inline = str | Formula | Styled
#: The white space before a piece of a line, the piece, and the tags around it.
Piece = tuple[str, str | Formula, Marks]


class InlineReader:
    def __init__(self, resolve: Resolver) -> None:
        self._resolve = resolve
        self._marks: dict[Element | None, Marks] = {None: ()}

    def read(self, block: Block, formulas: Sequence[Formula] = ()) -> list[Inline]:
        """``formulas`` are those that stand in this block. They replace what is drawn for them."""
        if not formulas and "\\" not in block.text and "$" not in block.text:
            for node in block.texts:
                if self._marks_of(node.parent):
                    break
            else:
                return [block.text]
        return nest(self._pieces(block, formulas))

    def _pieces(self, block: Block, formulas: Sequence[Formula]) -> Iterator[Piece]:
        text, waiting, end, last = block.text, list(reversed(formulas)), 0, None
        for node in block.texts:
            gap, end = text[end : node.start], node.end
            while waiting and waiting[-1].element.index <= node.anchor:
                last = waiting.pop()
                yield gap, last, ()
                # A formula without text has no place in the block, so one space stood for those on both its sides.
                gap = " " if node.data[0].isspace() or text[node.start].isalnum() else ""
            if last is not None and last.element.contains(node.parent):
                continue
            piece = text[node.start : end]
            if piece[0] in "\\$" and (formula := written_formula(node.parent, piece)):
                yield gap, formula, ()
            else:
                yield gap, piece, self._marks_of(node.parent)
        for formula in reversed(waiting):
            yield " ", formula, ()

    def _marks_of(self, element: Element | None) -> Marks:
        known = self._marks
        if element in known:
            return known[element]
        if element is not None and element.tag not in STYLES and element.parent in known:
            return known[element.parent]
        chain = []
        while element is not None and element not in known:
            chain.append(element)
            element = element.parent
        marks = known[element]
        for step in reversed(chain):
            if tag := STYLES.get(step.tag):
                href = self._resolve(step.get("href")) if tag == "a" else ""
                if href is not None:
                    marks = with_mark(marks, tag, href)
            known[step] = marks
        return marks


def with_mark(marks: Marks, tag: str, href: str = "") -> Marks:
    """No tag is inside one of its own kind, and code is innermost."""
    if any(tag == outer for outer, _ in marks):
        return marks
    return (*marks[:-1], (tag, href), CODE) if CODE in marks else (*marks, (tag, href))


def nest(pieces: Iterable[Piece]) -> list[Inline]:
    stack: list[list[Inline]] = [[]]
    current: Marks = ()
    for gap, piece, marks in pieces:
        shared = len(marks) if marks == current else _shared(marks, current)
        del stack[shared + 1 :]
        if gap:
            stack[-1].append(gap)
        for tag, href in marks[shared:]:
            styled = Styled(tag, href)
            stack[-1].append(styled)
            stack.append(styled.children)
        stack[-1].append(piece)
        current = marks
    return stack[0]


def _shared(first: Marks, second: Marks) -> int:
    count = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        count += 1
    return count
