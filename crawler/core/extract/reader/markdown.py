"""Writes an outline as CommonMark, with GitHub's tables, strikethrough and formulas."""

import re
import unicodedata
from collections.abc import Sequence

from crawler.core.extract.reader.embeds import Embed
from crawler.core.extract.reader.escaping import code_span, destination, escape, escape_line_starts, fence
from crawler.core.extract.reader.formulas import Formula
from crawler.core.extract.reader.images import Image
from crawler.core.extract.reader.inline import Inline, Styled, Verbatim
from crawler.core.extract.reader.outline import LISTS, Code, Container, Node, Paragraph
from crawler.core.extract.reader.tables import Table

_CLOSING_HASHES = re.compile(r"#$")
_DELIMITERS = {"strong": "**", "em": "*", "del": "~~"}
# A parser that knows no formulas would take these for a tag, a link, code or emphasis.
_ACTIVE_IN_TEX = re.compile(r"<(?!\s)|\]\(|[`*$]|&#?\w+;|\\$")


def to_markdown(outline: Container) -> str:
    return _blocks(outline.children)


def _blocks(nodes: Sequence[Node]) -> str:
    return "\n\n".join(map(_block, nodes))


def _block(node: Node) -> str:
    if isinstance(node, Paragraph):
        text = _inlines(node.inlines, node.is_exact)
        if not node.level:
            return escape_line_starts(text).replace("\n", "  \n")
        return "#" * node.level + " " + _CLOSING_HASHES.sub(r"\\#", text.replace("\n", " "))
    if isinstance(node, Code):
        ticks = fence(node.text, 3)
        return f"{ticks}{node.language}\n{node.text}\n{ticks}"
    if not isinstance(node, Container):
        return _media(node)
    if node.table:
        return _table(node, node.table)
    if node.tag in LISTS:
        markers = (f"{n}. " if node.tag == "ol" else "- " for n in range(node.start, node.start + len(node.children)))
        return "\n".join(map(_item, markers, node.children))
    text = _blocks(node.children)
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n")) if node.tag == "blockquote" else text


def _item(marker: str, item: Node) -> str:
    assert isinstance(item, Container)
    parts, previous = list[str](), None
    for child in item.children:
        if previous is not None:
            parts.append("\n" if isinstance(previous, Paragraph) and _can_interrupt(child) else "\n\n")
        parts.append(_block(child))
        previous = child
    first, *rest = "".join(parts).split("\n")
    return "\n".join([marker + first, *[line and " " * len(marker) + line for line in rest]])


def _can_interrupt(node: Node) -> bool:
    """A list needs no blank line after a paragraph, if it starts at 1 and its first item holds something."""
    first = node.children[0] if isinstance(node, Container) and node.tag in LISTS and node.start == 1 else None
    return isinstance(first, Container) and bool(first.children)


def _media(node: Image | Embed | Formula | Verbatim) -> str:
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
        return _inlines(node.inlines, node.is_exact).replace("\n", " <br> ")
    if isinstance(node, Code):
        return " <br> ".join(code_span(line) for line in node.text.split("\n") if line.strip())
    if not isinstance(node, Container):
        return _media(node)
    if node.tag in LISTS:
        return f"<{node.tag}>{' '.join(f'<li>{_cell(item)}</li>' for item in node.children)}</{node.tag}>"
    return " <br> ".join(map(_cell, node.children))


def _inlines(inlines: Sequence[Inline], is_exact: bool, before: str = " ", after: str = " ") -> str:
    """``before`` and ``after`` are the characters around, on which it depends whether emphasis takes effect."""
    if len(inlines) == 1 and type(inlines[0]) is str:
        return escape(inlines[0])
    parts: list[str] = []
    for position, inline in enumerate(inlines, 1):
        if isinstance(inline, Formula | Verbatim):
            part = _media(inline)
        elif isinstance(inline, str):
            part = escape(inline)
        else:
            following = inlines[position] if position < len(inlines) else after
            # What follows may turn out to be plain text, if its own emphasis cannot be written.
            part = _styled(
                inline,
                is_exact,
                parts[-1][-1] if parts else before,
                following[0] if isinstance(following, str) else "a",
            )
        if parts and parts[-1][-1] + part[0] in ("![", "``"):
            parts[-1] = f"{parts[-1][:-1]}\\!" if part[0] == "[" else f"{parts[-1]}<!---->"
        parts.append(part)
    return "".join(parts)


def _styled(styled: Styled, is_exact: bool, before: str, after: str) -> str:
    if styled.tag == "code":
        return code_span("".join(child for child in styled.children if isinstance(child, str)))
    if styled.tag == "a":
        return f"[{_inlines(styled.children, is_exact, '[', ']')}]({destination(styled.href)})"
    if delimiter := _DELIMITERS.get(styled.tag):
        text = _inlines(styled.children, is_exact, before, after)
        fits = _flanks(before, text.lstrip("*")[:1]) and _flanks(after, text.rstrip("*")[-1:])
        # Runs of asterisks within each other can pair up in the wrong way.
        if fits and before != delimiter[0] and not (is_exact and "*" in text):
            return f"{delimiter}{text}{delimiter}"
        if not is_exact:
            return text
    return f"<{styled.tag}>{_inlines(styled.children, is_exact, '>', '<')}</{styled.tag}>"


def _flanks(outer: str, inner: str) -> bool:
    """CommonMark takes no delimiter between a letter outside it and punctuation inside."""
    return inner.isalnum() or outer.isspace() or unicodedata.category(outer)[0] == "P"
