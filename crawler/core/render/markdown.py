"""Writes an outline as CommonMark, with GitHub's tables, strikethrough, formulas, footnotes and checklists."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from crawler.core.dom.formulas import Formula
from crawler.core.render.counters import label
from crawler.core.render.embeds import Embed
from crawler.core.render.escaping import code_span, destination, escape, escape_line_starts, fence
from crawler.core.render.images import Image
from crawler.core.render.inline import Call, Inline, Styled, Verbatim
from crawler.core.render.outline import LISTS, Code, Container, Node, Paragraph, numbered
from crawler.core.render.tables import Table

_DELIMITERS = {"strong": "**", "em": "*", "del": "~~"}
_UNMARKED = frozenset({"dd", "dl", "dt", "figcaption", "figure"})
_LIST_END = "<!-- -->"
_TICKS = {True: "[x] ", False: "[ ] ", None: ""}
# A parser that knows no formulas would take these for a tag, a link, code or emphasis.
_ACTIVE_IN_TEX = re.compile(r"<[a-zA-Z/!?](?=.*>)|\]\(|[`$]|\*\S.*\*|&#?\w+;|\\$")


def to_markdown(outline: Container) -> str:
    return _blocks(outline.children)


def _blocks(nodes: Sequence[Node]) -> str:
    return "\n\n".join(_parted(nodes))


def _parted(nodes: Sequence[Node]) -> list[str]:
    parts, previous = [], None
    for node in nodes:
        merges = isinstance(previous, Container) and _would_merge(previous, node)
        parts.append(f"{_LIST_END}\n\n{_block(node)}" if merges else _block(node))
        previous = node
    return parts


def _would_merge(previous: Node, node: Node) -> bool:
    """A list goes on over a blank line, also where the two are in containers that Markdown does not mark."""
    while isinstance(previous, Container) and previous.tag in _UNMARKED and previous.children:
        previous = previous.children[-1]
    while isinstance(node, Container) and node.tag in _UNMARKED and node.children:
        node = node.children[0]
    if not (isinstance(previous, Container) and isinstance(node, Container) and {previous.tag, node.tag} <= LISTS):
        return False
    return _has_digits(previous) == _has_digits(node)


def _has_digits(items: Container) -> bool:
    """Markdown counts only in digits. Any other label is the first word of a bullet's item."""
    return items.tag == "ol" and not items.counter


def _block(node: Node) -> str:
    if isinstance(node, Paragraph):
        text = _inlines(node.inlines)
        if not node.level:
            return escape_line_starts(text).replace("\n", "  \n")
        line = text.replace("\n", " ")
        return "#" * node.level + " " + (f"{line[:-1]}\\#" if line.endswith("#") else line)
    if isinstance(node, Code):
        ticks = fence(node.text, 3)
        return f"{ticks}{node.language}\n{node.text}\n{ticks}"
    if not isinstance(node, Container):
        return _media(node)
    if node.table:
        return _table(node, node.table)
    if node.tag in LISTS:
        return "\n".join(_items(node))
    text = _blocks(node.children)
    if node.tag == "note":
        # Only a paragraph can start on the line of the label.
        return _hanging(f"[^{node.number}]: ", text if isinstance(node.children[0], Paragraph) else f"\n{text}", 4)
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n")) if node.tag == "blockquote" else text


def _items(items: Container) -> Iterator[str]:
    """A renderer reads only the first number of a list, so a number out of turn starts a new one."""
    expected, has_digits = None, _has_digits(items)
    for number, item in numbered(items):
        if has_digits and expected not in (None, number):
            yield f"\n{_LIST_END}\n"
        yield _item(f"{number}. " if has_digits else "- ", item, items.counter and label(number, items.counter))
        expected = number + 1


def _item(marker: str, item: Container, name: str | None) -> str:
    is_text = bool(item.children) and isinstance(first := item.children[0], Paragraph) and not first.level
    parts, previous = [escape_line_starts(f"{name}. ") if is_text else f"{name}.\n\n"] if name else [], None
    for child, text in zip(item.children, _parted(item.children), strict=True):
        if previous is not None:
            parts.append("\n" if isinstance(previous, Paragraph) and _can_interrupt(child) else "\n\n")
        elif isinstance(child, Paragraph) and not child.level:
            parts.append(_TICKS[item.tick])
        parts.append(text)
        previous = child
    return _hanging(marker, "".join(parts), len(marker))


def _hanging(marker: str, text: str, indent: int) -> str:
    if "\n" not in text:
        return marker + text
    first, *rest = text.split("\n")
    return "\n".join([marker + first, *[line and " " * indent + line for line in rest]])


def _can_interrupt(node: Node) -> bool:
    """A list needs no blank line after a paragraph, if it starts at 1 and its first item holds something."""
    first = node.children[0] if isinstance(node, Container) and node.tag in LISTS and node.start == 1 else None
    return isinstance(first, Container) and bool(first.children) and first.number in (None, 1)


def _media(node: Image | Embed | Formula | Call | Verbatim) -> str:
    if isinstance(node, Call):
        return f"[^{node.number}]"
    if isinstance(node, Verbatim):
        return node
    if isinstance(node, Image):
        return picture(node.url, node.alt or "")
    if isinstance(node, Embed):
        # A label would be a word that the page does not have.
        return f'[]({destination(node.url)} "{node.type}")'
    dollars = "$$" if node.display else "$"
    return f"${code_span(node.tex)}$" if _ACTIVE_IN_TEX.search(node.tex) else f"{dollars}{node.tex}{dollars}"


def picture(url: str, alt: str) -> str:
    return f"![{escape(alt)}]({destination(url)})"


def _table(node: Container, table: Table) -> str:
    """A cell that spans several places is written in the first. A table without a header gets an empty one."""
    held = {child.element: child for child in node.children if isinstance(child, Container)}
    caption = held.pop(table.caption, None) if table.caption else None
    rows = [[held.pop(cell.element, None) if cell else None for cell in row] for row in table.grid]
    header = rows.pop(0) if table.head else [None] * len(rows[0])
    return "\n\n".join([*([_blocks(caption.children)] if caption else []), pipe_table([header, *filter(any, rows)])])


def pipe_table(rows: Sequence[Sequence[Node | None]]) -> Verbatim:
    """The first row is the header."""
    header, *body = [[_cell(cell).replace("|", "\\|") if cell else "" for cell in row] for row in rows]
    return Verbatim("\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body)))


def _cell(node: Node) -> str:
    """A cell is one line, so its line ends and lists are HTML."""
    if isinstance(node, Paragraph):
        return _inlines(node.inlines).replace("\n", " <br> ")
    if isinstance(node, Code):
        return " <br> ".join(code_span(line) for line in node.text.split("\n") if line.strip())
    if not isinstance(node, Container):
        return _media(node)
    if node.tag in LISTS:
        items = [f"<li{_value(item)}>{_TICKS[item.tick]}{_cell(item)}</li>" for _, item in numbered(node)]
        start = f' start="{node.start}"' if node.tag == "ol" and node.start != 1 else ""
        start += f' type="{node.counter}"' if node.counter else ""
        return f"<{node.tag}{start}>{' '.join(items)}</{node.tag}>"
    return " <br> ".join(map(_cell, node.children))


def _value(item: Container) -> str:
    return "" if item.number is None else f' value="{item.number}"'


def _inlines(inlines: Sequence[Inline], before: str = " ", after: str = " ", in_emphasis: bool = False) -> str:
    """``before`` and ``after`` are the characters around, on which it depends whether emphasis takes effect."""
    if len(inlines) == 1 and type(inlines[0]) is str:
        return escape(inlines[0])
    parts: list[str] = []
    for position, inline in enumerate(inlines, 1):
        if isinstance(inline, str):
            part = inline if inline == " " or isinstance(inline, Verbatim) else escape(inline)
        elif not isinstance(inline, Styled):
            part = _media(inline)
        else:
            following = inlines[position] if position < len(inlines) else after
            # What follows may start with a delimiter or with a tag, so the worst is assumed of it.
            first = following[0] if isinstance(following, str) else "[" if isinstance(following, Call) else "a"
            part = _styled(inline, parts[-1][-1] if parts else before, first, in_emphasis)
        if parts and parts[-1][-1] + part[0] in ("![", "``"):
            parts[-1] = f"{parts[-1][:-1]}\\!" if part[0] == "[" else f"{parts[-1]}<!---->"
        elif (
            parts and part[0] in "(:" and isinstance(inlines[position - 2], Call) and (part[0] == "(" or position == 2)
        ):
            part = f"\\{part}"  # Or else the mark would be a link, or a definition.
        parts.append(part)
    return "".join(parts)


def _styled(styled: Styled, before: str, after: str, in_emphasis: bool) -> str:
    """Emphasis that Markdown cannot mark for certain is written as HTML."""
    if styled.tag == "code":
        return code_span("".join(child for child in styled.children if isinstance(child, str)))
    if styled.tag == "a":
        return f"[{_inlines(styled.children, '[', ']')}]({destination(styled.href)})"
    if delimiter := _DELIMITERS.get(styled.tag):
        is_emphasis = delimiter[0] == "*"
        text = (
            _inlines(styled.children, before, after, True)
            if is_emphasis
            else _inlines(styled.children, "~", "~", in_emphasis)
        )
        inner = text.strip("*") if is_emphasis else text
        fits = _flanks(before, inner[:1]) and _flanks(after, inner[-1:])
        # Asterisks within asterisks pair up rightly only where each run can either open or close, and not both.
        is_clear = not (in_emphasis and is_emphasis) or (
            before.isspace() and not after.isalnum() and (after.isspace() or text[-1].isalnum())
        )
        if fits and is_clear and before != delimiter[0]:
            return f"{delimiter}{text}{delimiter}"
    return f"<{styled.tag}>{_inlines(styled.children, '>', '<', in_emphasis)}</{styled.tag}>"


def _flanks(outer: str, inner: str) -> bool:
    """CommonMark takes no delimiter between a letter outside it and punctuation inside."""
    return inner.isalnum() or outer.isspace() or unicodedata.category(outer)[0] == "P"
