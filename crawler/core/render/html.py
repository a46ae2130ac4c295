"""Writes an outline as HTML. Nothing of the page's own markup is copied, so nothing in it needs to be filtered out."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape

from crawler.core.dom.formulas import Formula
from crawler.core.render.embeds import Embed
from crawler.core.render.images import Image
from crawler.core.render.inline import Call, Inline
from crawler.core.render.outline import Code, Container, Node, Paragraph
from crawler.core.render.tables import Table

#: A single paragraph in one of these needs no tag of its own.
_PHRASING = frozenset({"caption", "dd", "dt", "figcaption", "li", "td", "th"})
_TICKS = {True: "☑ ", False: "☐ ", None: ""}
_RIGHT_TO_LEFT = re.compile("[\u05d0-\u05f2\u0620-\u064a\u066e-\u06d3\u0710-\u07b1\ufb1d-\ufdfb\ufe70-\ufefc]")
_MARKUP = re.compile(r"<[^<>]*>|&\w+;")
_FIRST_TAG = re.compile(r"\A<\w+")


def to_html(outline: Container) -> str:
    return "\n".join([_with_direction(_node(node)) for node in outline.children])


def _with_direction(html: str) -> str:
    """A fragment has no page around it to say that it is read from the right. So its script says so."""
    if html.startswith("<pre") or not _RIGHT_TO_LEFT.search(html):
        return html
    text = _MARKUP.sub("", html)
    is_mostly = 2 * len(_RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))
    return _FIRST_TAG.sub(r'\g<0> dir="rtl"', html) if is_mostly else html


def _node(node: Node) -> str:
    if isinstance(node, str):
        return escape(node)
    if isinstance(node, Paragraph):
        return _tag(f"h{node.level}" if node.level else "p", _inlines(node.inlines))
    if isinstance(node, Code):
        language = node.language and f"language-{node.language}"
        return _tag("pre", _tag("code", escape(node.text, quote=False), {"class": language}))
    if isinstance(node, Image):
        attributes = _attributes({"src": node.url, "alt": node.alt, "width": node.width, "height": node.height})
        return f"<img{attributes}>"
    if isinstance(node, Embed):
        if node.id is None:
            return _tag(node.type, "", {"src": node.url, "controls": "controls", "preload": "none"})
        # A frame would run the service's scripts.
        return _tag("p", _tag("a", escape(node.url), {"href": node.url}), {"class": f"embed {node.type}"})
    if node.tag == "note":
        return _tag("aside", _inside(node), {"id": f"note-{node.number}", "role": "doc-footnote"})
    if node.tag == "li":
        return _tag(
            "li", _TICKS[node.tick] + _inside(node), {"value": None if node.number is None else str(node.number)}
        )
    if node.table:
        return _table(node, node.table)
    start = str(node.start) if node.tag == "ol" and node.start != 1 else None
    return _tag(node.tag, _inside(node), {"start": start, "type": node.counter})


def _inside(container: Container) -> str:
    first, *rest = container.children
    if container.tag in _PHRASING and isinstance(first, Paragraph) and not first.level and not rest:
        return _inlines(first.inlines)
    return "\n".join(["", *map(_node, container.children), ""])


def _table(node: Container, table: Table) -> str:
    held = {child.element: _inside(child) for child in node.children if isinstance(child, Container)}
    lines = [_tag("caption", held[table.caption])] if table.caption and table.caption in held else []
    written = set()
    for number, row in enumerate(table.grid):
        cells, widths = [], Counter(cell.element for cell in row if cell)
        for cell in row:
            if cell is None:
                cells.append("<td></td>")
            elif cell.element not in written:
                written.add(cell.element)
                spans = {"rowspan": cell.rows, "colspan": widths[cell.element]}
                tag = "th" if number < table.head else cell.element.tag
                cells.append(_tag(tag, held.get(cell.element, ""), {k: v for k, v in spans.items() if v > 1}))
        lines.append(_tag("tr", " ".join(cells)))
    return _tag("table", "\n".join(["", *lines, ""]))


def _inlines(inlines: Sequence[Inline]) -> str:
    parts = []
    for inline in inlines:
        if isinstance(inline, str):
            parts.append(escape(inline, quote=False).replace("\n", "<br>\n"))
        elif isinstance(inline, Call):
            link = {"href": f"#note-{inline.number}", "role": "doc-noteref"}
            parts.append(_tag("sup", _tag("a", str(inline.number), link)))
        elif isinstance(inline, Formula):
            tex = rf"\[{inline.tex}\]" if inline.display else rf"\({inline.tex}\)"
            parts.append(_tag("span", escape(tex, quote=False), {"class": "math"}))
        else:
            parts.append(_tag(inline.tag, _inlines(inline.children), {"href": inline.href}))
    return "".join(parts)


def _tag(name: str, inner: str, attributes: Mapping[str, str | int | None] | None = None) -> str:
    return f"<{name}{_attributes(attributes or {})}>{inner}</{name}>"


def _attributes(attributes: Mapping[str, str | int | None]) -> str:
    return "".join(f' {name}="{escape(str(value))}"' for name, value in attributes.items() if value)
