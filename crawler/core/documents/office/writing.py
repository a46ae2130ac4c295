"""Writes what anydoc has read as HTML."""

import re
from html import escape
from itertools import groupby

import anydoc

from crawler.core.documents.draft import link, with_links
from crawler.core.documents.office.raised import with_elements, without_marks
from crawler.core.documents.office.sheets import Part, parts_of

_STYLES = {"code": "code", "strike": "del", "italic": "em", "bold": "strong"}
_LIST_TYPES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


class Writer:
    def __init__(self, document: anydoc.Document, *, has_sheets: bool) -> None:
        self._document, self._has_sheets = document, has_sheets
        self._numbers = {note.id: number for number, note in enumerate(document.notes, 1)}

    def body(self) -> str:
        notes = [
            f'<li id="footnote-{self._numbers[note.id]}">{self._blocks(note.blocks)}</li>\n'
            for note in self._document.notes
        ]
        ending = f'\n<ol class="footnotes">\n{"".join(notes)}</ol>' if notes else ""
        return without_marks(self._blocks(self._document.blocks) + ending)

    def _blocks(self, blocks: list[anydoc.Block]) -> str:
        return "\n".join(filter(None, map(self._block, blocks)))

    def _block(self, block: anydoc.Block) -> str:
        if (kind := block.kind) in ("heading", "paragraph"):
            tag = f"h{min(6, block.level or 1)}" if kind == "heading" else "p"
            name = f' id="{escape(block.anchor)}"' if block.anchor else ""
            inner = self._inlines(block.content or [])
            return inner and f"<{tag}{name}>{inner}</{tag}>"
        if kind == "block_quote":
            return f"<blockquote>{self._blocks(block.blocks or [])}</blockquote>"
        if kind == "code_block":
            language = f' class="language-{escape(block.lang)}"' if block.lang else ""
            return f"<pre><code{language}>{escape(block.text or '')}</code></pre>"
        if kind == "math":
            return f"<p>{_formula(block.text or '', 'block')}</p>"
        if items := block.list:
            return self._list(items)
        if (table := block.table) is None:
            return "<hr>"
        if self._has_sheets:
            parts = parts_of(table)
            return "\n".join(self._part(p) if isinstance(p, Part) else self._blocks(p.blocks) for p in parts)
        return self._table([[slot.cell for slot in row] for row in table.grid], table.header_rows, table.kind == "data")

    def _list(self, items: anydoc.List) -> str:
        """A label such as "4.2" is how the text refers to a clause, so it is kept as text."""
        entries = [(item.marker_label, self._blocks(item.blocks)) for item in items.items]
        written = "".join(f"<li>{_labelled(label, inner) if label else inner}</li>\n" for label, inner in entries)
        if items.marker == "bullet" or any(label for label, _ in entries):
            return f"<ul>\n{written}</ul>"
        return f'<ol start="{items.start}" type="{_LIST_TYPES.get(items.marker, "1")}">\n{written}</ol>'

    def _part(self, part: Part) -> str:
        return self._table([[slot.cell for slot in row] for row in part.rows], part.header_rows, is_data=True)

    def _table(self, grid: list[list[anydoc.Cell | None]], header_rows: int, is_data: bool) -> str:
        rows = []
        for number, cells in enumerate(grid):
            tag = "th" if number < header_rows else "td"
            rows.append("<tr>" + "".join(self._cell(tag, cell) for cell in cells if cell) + "</tr>\n")
        return f'<table role="{"table" if is_data else "presentation"}">\n{"".join(rows)}</table>'

    def _cell(self, tag: str, cell: anydoc.Cell) -> str:
        spans = "".join(
            f' {name}="{n}"' for name, n in (("colspan", cell.col_span), ("rowspan", cell.row_span)) if n > 1
        )
        blocks = cell.blocks
        is_plain = len(blocks) == 1 and blocks[0].kind == "paragraph"
        return f"<{tag}{spans}>{self._inlines(blocks[0].content or []) if is_plain else self._blocks(blocks)}</{tag}>"

    def _inlines(self, inlines: list[anydoc.Inline], *, in_link: bool = False) -> str:
        """A program may cut a run anywhere, even in an address."""
        written = []
        for tags, run in groupby(inlines, _tags):
            if tags is None:
                written += [self._inline(inline) for inline in run]
                continue
            html = with_elements((escape if in_link else with_links)("".join([inline.text or "" for inline in run])))
            for tag in tags:
                html = f"<{tag}>{html}</{tag}>"
            written.append(html)
        return "".join(written)

    def _inline(self, inline: anydoc.Inline) -> str:
        kind = inline.kind
        if target := inline.target:
            inner = self._inlines(inline.content or [], in_link=True)
            return link("#" * (target.kind == "anchor") + target.value, inner)
        if kind == "image":
            url = inline.source and inline.source.url
            return f'<img src="{escape(url)}" alt="{escape(inline.alt or "")}">' if url else ""
        if kind == "anchor":
            return f'<a id="{escape(inline.anchor or "")}"></a>'
        if number := self._numbers.get(inline.note_id or ""):
            return f'<sup><a href="#footnote-{number}" role="doc-noteref">{number}</a></sup>'
        if kind == "checkbox":
            return "☒" if inline.checked else "☐"
        return _formula(inline.text or "", "inline") if kind == "math" else "<br>" * (kind == "line_break")


def _tags(inline: anydoc.Inline) -> list[str] | None:
    """Give ``None`` for what is no text."""
    if inline.kind != "text":
        return None
    style = inline.style
    return [tag for name, tag in _STYLES.items() if getattr(style, name, False)]


def _labelled(label: str, inner: str) -> str:
    return re.sub(r"^(?:<(?:p|h\d)\b[^>]*>)?", lambda tag: f"{tag[0]}{escape(label)} ", inner, count=1)


def _formula(tex: str, display: str) -> str:
    return f'<math display="{display}" data-latex="{escape(tex)}"></math>'
