"""Gives a block's text with the few inline tags that matter to a reader, properly nested."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from msgspec import Struct

from crawler.core.dom.formulas import Formula, formulas_in
from crawler.core.dom.nodes import Block, Element, Text
from crawler.core.urls.resolving import Resolver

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
_RAISED = ("sub", "sup")


class Styled(Struct):
    """It neither starts nor ends with white space. Code holds only text."""

    tag: str
    href: str
    children: "list[Inline]" = []


class Verbatim(str):
    """Markdown or HTML that is written already, for what an outline cannot say."""


@dataclass(frozen=True, slots=True)
class Call:
    """The mark of a note."""

    number: int


Inline = str | Formula | Call | Styled
#: The white space before a piece of a line, the piece, and the tags around it.
Piece = tuple[str, str | Formula | Call, Marks]


class InlineReader:
    def __init__(self, resolve: Resolver) -> None:
        self._resolve = resolve
        self._marks: dict[Element | None, Marks] = {None: ()}

    def read(self, block: Block, calls: Sequence[tuple[int, Call]] = ()) -> list[Inline]:
        """``calls`` are the marks of notes, each with its place in the block's text."""
        inserts: list[tuple[int, int, Formula | Call]] = [(at, at, call) for at, call in calls]
        inserts += formulas_in(block)
        if inserts:
            return nest(self._pieces(block, sorted(inserts, key=lambda insert: insert[:2])))
        for node in block.texts:
            if self._marks_of(node.parent):
                return nest(self._pieces(block, []))
        return [block.text]

    def _pieces(self, block: Block, inserts: list[tuple[int, int, Formula | Call]]) -> Iterator[Piece]:
        """An insert takes the place of its range of the text, which may be part of a node or several nodes."""
        text, waiting, done = block.text, inserts[::-1], 0
        for node in block.texts:
            while done < node.end:
                start = max(done, node.start)
                start += text[start].isspace()
                if waiting and waiting[-1][0] <= start:
                    at, end, insert = waiting.pop()
                    yield text[done:at], insert, ()
                    done = max(done, end)
                    continue
                piece = text[start : min(node.end, waiting[-1][0]) if waiting else node.end].rstrip()
                written, marks = self._written(node, piece) if node.role else (piece, self._marks_of(node.parent))
                yield text[done:start], written, marks
                done = start + len(piece)
        for _, _, insert in reversed(waiting):
            yield "", insert, ()

    def _written(self, node: Text, piece: str) -> tuple[str, Marks]:
        """What stands for raised text is not raised again. Where it has a sign such as ^, the tag reads better."""
        element, marks = node.parent, self._marks_of(node.parent)
        if element.tag in _RAISED and piece[0] in "^_" and not element.holds(*_RAISED) and CODE not in marks:
            return " ".join(element.raw_text.split()), marks
        return piece, tuple(mark for mark in marks if mark[0] not in _RAISED)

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
    if not marks:
        return ((tag, href),)
    if any(tag == outer for outer, _ in marks):
        return marks
    return (*marks[:-1], (tag, href), CODE) if CODE in marks else (*marks, (tag, href))


def nest(pieces: Iterable[Piece]) -> list[Inline]:
    stack: list[list[Inline]] = [[]]
    current: Marks = ()
    for gap, piece, marks in pieces:
        shared = len(marks) if marks == current else _shared(marks, current) if marks and current else 0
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
