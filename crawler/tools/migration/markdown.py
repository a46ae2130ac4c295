"""Writes a page's content as CommonMark with GitHub's tables. What Markdown cannot say stays HTML."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from crawler.core.dom import tags
from crawler.core.extract.reader.escaping import code_span, destination, escape, escape_line_starts, fence
from crawler.tools.migration.markup import Node, Tag, is_block, text_of, to_html, walk

# Site generators run Markdown files through a template language, whose expressions start like this.
_EXPRESSION = re.compile(r"\{(?=[{%#])")
# An expression's second character may be in the next piece of text.
_BRACE = re.compile(r"\{(?=[{%#]|$)")
_SPACE = re.compile(r"[ \t\r\n]+")
_LANGUAGE = re.compile(r"\blang(?:uage)?-([\w+#-]+)", re.A)
_DELIMITERS = {"b": "**", "strong": "**", "i": "*", "em": "*"}
_CODE = frozenset({"code", "kbd", "samp"})
_SMALL_TAGS = frozenset({"abbr", "del", "ins", "mark", "q", "s", "sub", "sup", "u"})
_FOREIGN = frozenset({"audio", "embed", "iframe", "map", "math", "object", "select", "svg", "textarea", "video"})
_NO_MARKDOWN = _FOREIGN | {"details", "dl", "figure", "form"}
_INDENTED = frozenset({"blockquote", "ol", "ul"})
# Markdown parsers give up at about twenty levels.
_MAX_DEPTH = 8


def inert(text: str) -> str:
    """Keep Liquid, Jinja and Go from finding an expression in HTML or Markdown. A reader sees the same text."""
    return _BRACE.sub("&#123;", text)


def to_markdown(nodes: Sequence[Node], depth: int = 0) -> str:
    return "\n\n".join(filter(None, _blocks(nodes, depth)))


def _blocks(nodes: Sequence[Node], depth: int) -> Iterator[str]:
    for has_blocks, run in groupby(nodes, lambda node: any(map(is_block, walk([node])))):
        if has_blocks:
            for node in run:
                assert isinstance(node, Tag)
                yield from _block(node, depth)
        else:
            for paragraph in re.split(r"\n\s*\n", _inlines(list(run))):
                if lines := [line.strip() for line in paragraph.split("\n") if line.strip()]:
                    yield escape_line_starts("\n".join(lines)).replace("\n", "  \n")


def _block(tag: Tag, depth: int) -> Iterator[str]:
    name, anchor = tag.name, _anchor(tag)
    if name in tags.HEADINGS and not any(map(is_block, walk(tag.children))):
        text = _SPACE.sub(" ", anchor + _inlines(tag.children)).strip()
        yield text and f"{'#' * int(name[1])} {re.sub(r'#$', '&#35;', text)}"
    elif name == "table":
        yield from _table(tag)
    elif name == "pre":
        yield from _code(tag)
    elif name in _NO_MARKDOWN or "href" in tag.attrs or (name in _INDENTED and depth >= _MAX_DEPTH):
        yield _raw(tag)
    elif name in ("ul", "ol"):
        yield from (anchor, _list(tag, depth + 1))
    elif name == "blockquote":
        yield anchor
        yield "\n".join(f"> {line}" if line else ">" for line in to_markdown(tag.children, depth + 1).split("\n"))
    else:
        yield from (anchor, "***" if name == "hr" else "", *_blocks(tag.children, depth))


def _list(tag: Tag, depth: int) -> str:
    items: list[list[Node]] = []
    for child in tag.children:
        if isinstance(child, Tag) and child.name == "li":
            items.append([Tag("span", child.attrs), *child.children])
        elif items:
            items[-1].append(child)
        elif isinstance(child, Tag) or child.strip():
            items.append([child])
    start = int(written) if (written := tag.attrs.get("start", "")).isdecimal() and len(written) < 8 else 1
    lines = []
    for number, item in enumerate(items, start):
        marker = f"{number}. " if tag.name == "ol" else "- "
        first, *rest = to_markdown(item, depth).split("\n")
        lines += [marker + first, *(line and " " * len(marker) + line for line in rest)]
    return "\n".join(lines)


def _code(tag: Tag) -> Iterator[str]:
    """A fence can hold neither a link nor an escape."""
    inside, text = [node for node in walk([tag]) if isinstance(node, Tag)], text_of(tag.children).strip("\n")
    if _EXPRESSION.search(text) or "<!--#" in text or any(n.name == "img" or "href" in n.attrs for n in inside):
        yield _raw(tag)
        return
    language = _LANGUAGE.search(" ".join(node.attrs.get("class", "") for node in inside[:2]))
    yield "".join(map(_anchor, inside))
    yield text and f"{fence(text, 3)}{language[1] if language else ''}\n{text}\n{fence(text, 3)}"


def _table(tag: Tag) -> Iterator[str]:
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
    texts = [[_inlines(cell.children).strip().replace("\n", "<br>").replace("|", "\\|") for cell in r] for r in rows]
    yield _anchor(tag)
    yield "\n".join(f"| {' | '.join(row)} |" for row in (texts[0], ["---"] * len(texts[0]), *texts[1:]))


def _raw(tag: Tag) -> str:
    """A blank line would end the HTML, and only some tags can start it."""
    html = re.sub(r"\n(?=[ \t\r]*\n)", "&#10;", inert(to_html([tag])))
    return html if is_block(tag) else f"<div>{html}</div>"


def _anchor(tag: Tag) -> str:
    ids = dict.fromkeys(filter(None, (tag.attrs.get("id"), tag.attrs.get("name") if tag.name == "a" else None)))
    return _in_line([Tag("span", {"id": name}) for name in ids])


def _in_line(nodes: Sequence[Node]) -> str:
    """Write HTML that stands within a line of Markdown, where its text would be read as Markdown too."""
    return re.sub(r"[\\`*_\[\]~$\n]", lambda match: f"&#{ord(match[0])};", inert(to_html(nodes)))


def _inlines(nodes: Sequence[Node]) -> str:
    parts: list[str] = []
    for position, node in enumerate(nodes):
        if isinstance(node, str):
            part = inert(escape(_SPACE.sub(" ", node)).replace("\\<", "&lt;"))
        else:
            following = nodes[position + 1] if position + 1 < len(nodes) else " "
            is_apart = not (parts and re.match(r"[\w*`]", parts[-1][-1])) and not re.match(r"\w", text_of([following]))
            part = _anchor(node) * (node.name not in _FOREIGN) + _inline(node, is_apart=is_apart)
        if parts and parts[-1].endswith("!") and part.startswith("["):
            parts[-1] = f"{parts[-1][:-1]}&#33;"
        parts += [part] if part else []
    return "".join(parts)


def _inline(tag: Tag, *, is_apart: bool) -> str:
    """Emphasis and code in Markdown take effect for certain only where they stand apart from other words."""
    name, attrs = tag.name, tag.attrs
    if name == "br":
        return "\n"
    if name in _FOREIGN or (name == "img" and "usemap" in attrs):
        return _in_line([tag])
    if name == "img":
        return f"![{_inlines([attrs.get('alt', '')])}]({_url(attrs['src'])})" if attrs.get("src") else ""
    if name in _CODE and is_apart and all(isinstance(child, str) for child in tag.children):
        code = _SPACE.sub(" ", text_of(tag.children))
        if code and code == code.strip() and not _EXPRESSION.search(code) and "<!--#" not in code:
            return code_span(code)
    inner = _inlines(tag.children)
    if not (text := inner.strip()):
        return inner
    before, after, text = inner[: inner.index(text)], inner[inner.index(text) + len(text) :], text.replace("\n", "<br>")
    if name == "a" and "href" in attrs:
        return f"{before}[{text}]({_url(attrs['href'])}){after}"
    if name in _DELIMITERS and is_apart and text[0].isalnum() and text[-1] not in "*\\":
        return f"{before}{_DELIMITERS[name]}{text}{_DELIMITERS[name]}{after}"
    is_kept = name in _DELIMITERS or name in _CODE or name in _SMALL_TAGS
    return f"{before}<{name}>{text}</{name}>{after}" if is_kept else inner


def _url(url: str) -> str:
    return destination(url).replace("{", "%7B")
