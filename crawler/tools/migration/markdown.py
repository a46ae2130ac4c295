"""Puts a page's content into an outline for the reader's Markdown writer. What Markdown cannot say stays HTML."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from crawler.core.dom import tags
from crawler.core.render import markdown, outline
from crawler.core.render.escaping import escape
from crawler.core.render.inline import CODE, STYLES, Marks, Piece, Verbatim, nest, with_mark
from crawler.core.render.outline import Code, Container, Paragraph, code_language, list_start
from crawler.tools.migration.markup import Node, Tag, is_block, names, text_of, to_html, walk

# Site generators run Markdown files through a template language, whose expressions start like this.
_EXPRESSION = re.compile(r"\{(?=[{%#])")
# Code in Markdown can hold no escape for an expression or a server's directive.
_ACTIVE = re.compile(r"\{[{%#]|<!--#")
# The next piece of code may complete one.
_UNFIT_FOR_SPAN = re.compile(rf"{_ACTIVE.pattern}|(?:\{{|<!?-*)$")
_SPACE = re.compile(r"[ \t\r\n]+")
_STYLES = STYLES | {name: name for name in names("small")}
_FOREIGN = names("foreign")
_NO_MARKDOWN = _FOREIGN | names("no_markdown")
# Markdown parsers give up at about twenty levels.
_MAX_DEPTH = 8


def to_markdown(nodes: Sequence[Node]) -> str:
    """Liquid, Jinja and Go find no expression in it, and a reader sees the same text."""
    return _EXPRESSION.sub("&#123;", markdown.to_markdown(_container("", nodes, 0)))


def plain(text: str) -> str:
    """Write a value that stands beside a template's own text, which may complete an expression."""
    return re.sub(r"\{(?=[{%#]|$)", "&#123;", _tagless(escape(text)))


def _container(name: str, nodes: Sequence[Node], depth: int) -> Container:
    return Container(name, children=list(_blocks(nodes, depth)))


def _blocks(nodes: Sequence[Node], depth: int) -> Iterator[outline.Node]:
    for has_blocks, run in groupby(nodes, lambda node: any(map(is_block, walk([node])))):
        if has_blocks:
            for node in run:
                assert isinstance(node, Tag)
                yield from _block(node, depth)
        else:
            yield from _paragraphs(run)


def _block(tag: Tag, depth: int) -> Iterator[outline.Node]:
    name, is_indented = tag.name, tag.name in ("blockquote", "ol", "ul")
    if name in tags.HEADINGS and not any(map(is_block, walk(tag.children))):
        yield from _paragraphs([Tag("span", tag.attrs, tag.children)], int(name[1]))
    elif name == "table":
        yield from _table(tag)
    elif name == "pre":
        yield from _code(tag)
    elif name in _NO_MARKDOWN or "href" in tag.attrs or (is_indented and depth >= _MAX_DEPTH):
        yield _raw(tag)
    else:
        yield from _anchors(tag)
        if name == "hr":
            yield Verbatim("***")
        elif name == "blockquote":
            yield _container(name, tag.children, depth + 1)
        elif not is_indented:
            yield from _blocks(tag.children, depth)
        elif (items := _list(tag, depth + 1)).children:
            yield items


def _list(tag: Tag, depth: int) -> Container:
    items: list[list[Node]] = []
    for child in tag.children:
        if isinstance(child, Tag) and child.name == "li":
            items.append([Tag("span", child.attrs), *child.children])
        elif items:
            items[-1].append(child)
        elif isinstance(child, Tag) or child.strip():
            items.append([child])
    start = list_start(tag.attrs.get("start", ""))
    return Container(tag.name, children=[_container("li", item, depth) for item in items], start=start)


def _code(tag: Tag) -> Iterator[outline.Node]:
    """A fence can hold neither a link nor an escape."""
    inside, text = [node for node in walk([tag]) if isinstance(node, Tag)], text_of(tag.children).strip("\n")
    if _ACTIVE.search(text) or any(node.name == "img" or "href" in node.attrs for node in inside):
        yield _raw(tag)
        return
    yield from _anchors(*inside)
    if text:
        yield Code(text, code_language(node.attrs for node in inside[:2]))


def _table(tag: Tag) -> Iterator[outline.Node]:
    """Only a grid of one-line cells under a row of headers can be a pipe table."""
    inside = [node for node in walk(tag.children) if isinstance(node, Tag)]
    rows = [[cell for cell in row.children if isinstance(cell, Tag)] for row in inside if row.name == "tr"]
    cells = [cell for row in rows for cell in row]
    is_grid = cells and len({len(row) for row in rows}) == 1 and all(cell.name == "th" for cell in rows[0])
    is_rich = any(is_block(node) for cell in cells for node in walk(cell.children)) or any(
        node.name == "caption" or {"colspan", "rowspan"} & node.attrs.keys() or (is_block(node) and "id" in node.attrs)
        for node in inside
    )
    if not is_grid or is_rich:
        yield _raw(tag)
        return
    yield from _anchors(tag)
    yield markdown.pipe_table([[_container("td", cell.children, 0) for cell in row] for row in rows])


def _raw(tag: Tag) -> Verbatim:
    """A blank line would end the HTML, and only some tags can start it."""
    html = re.sub(r"\n(?=[ \t\r]*\n)", "&#10;", to_html([tag]))
    return Verbatim(html if is_block(tag) else f"<div>{html}</div>")


def _anchors(*holders: Tag) -> list[Paragraph]:
    return _paragraphs(Tag("a" if tag.name == "a" else "span", tag.attrs) for tag in holders)


def _paragraphs(nodes: Iterable[Node], level: int = 0) -> list[Paragraph]:
    """Two line breaks part two paragraphs. White space moves out of the tags that it opens or closes."""
    found, gap = list[list[Piece]](), ""
    for text, marks in _pieces(nodes, ()):
        if not (piece := text if isinstance(text, Verbatim) else text.strip()):
            gap += text
            continue
        before, _, after = text.partition(piece)
        gap += before
        if not found or (gap.count("\n") > 1 and not level):
            found.append([])
        if CODE not in marks and "<" in piece and not isinstance(piece, Verbatim):
            piece = _tagless(escape(piece))
        found[-1].append(("" if not found[-1] else "\n" if "\n" in gap else _SPACE.sub(" ", gap), piece, marks))
        gap = after
    return [Paragraph(nest(pieces), level) for pieces in found]


def _pieces(nodes: Iterable[Node], marks: Marks) -> Iterator[tuple[str, Marks]]:
    outside_code = marks[:-1] if CODE in marks else marks
    for node in nodes:
        if isinstance(node, str):
            yield _SPACE.sub(" ", node), marks
            continue
        name, attrs, style = node.name, node.attrs, _STYLES.get(node.name)
        if name in _FOREIGN or "usemap" in attrs or (style == "code" and _is_unfit_for_span(node)):
            yield _in_line(node), outside_code
            continue
        for anchor in dict.fromkeys(filter(None, (attrs.get("id"), attrs.get("name") if name == "a" else None))):
            yield _in_line(Tag("span", {"id": anchor})), outside_code
        if name == "br":
            yield "\n", marks
        elif name == "img" and attrs.get("src"):
            yield _tagless(markdown.picture(_url(attrs["src"]), _SPACE.sub(" ", attrs.get("alt", "")))), outside_code
        elif style and (name != "a" or "href" in attrs):
            yield from _pieces(node.children, with_mark(marks, style, _url(attrs["href"]) if name == "a" else ""))
        else:
            yield from _pieces(node.children, marks)


def _is_unfit_for_span(code: Tag) -> bool:
    has_break = any(isinstance(node, Tag) and node.name == "br" for node in walk(code.children))
    return has_break or bool(_UNFIT_FOR_SPAN.search(text_of(code.children)))


def _in_line(tag: Tag) -> Verbatim:
    """Write HTML that stands within a line of Markdown, where its text would be read as Markdown too."""
    return Verbatim(re.sub(r"[\\`*_\[\]~$\n]", lambda match: f"&#{ord(match[0])};", to_html([tag])))


def _tagless(escaped: str) -> Verbatim:
    """A backslash stops no server's directive, and not every generator takes it for an escape before ``<``."""
    return Verbatim(escaped.replace("\\<", "&lt;"))


def _url(url: str) -> str:
    return url.replace("{", "%7B")
