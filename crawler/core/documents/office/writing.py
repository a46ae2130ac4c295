"""Reads the files of word processors, presentations, spreadsheets and e-books, through anydoc.

Only ``to_document`` is called. The library's other functions can be told to upload a file.
"""

import re
from html import escape
from io import BytesIO
from zipfile import BadZipFile, ZipFile

import anydoc

from crawler.core.documents.draft import Draft, link, with_links
from crawler.core.documents.properties import read_properties
from crawler.core.documents.sniffing import ZIP
from crawler.core.errors import PageError

#: What all parts of a zipped file may come to. Pictures do not inflate, so this leaves as much again for the text.
MAX_INFLATED = 512 * 1024 * 1024

_STYLES = {"code": "code", "strike": "del", "italic": "em", "bold": "strong"}
_LIST_TYPES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


def read_office(body: bytes, kind: str) -> Draft:
    if body.startswith(ZIP):
        _check_zip(body)
    elif kind == "rtf" and _is_cut(body):
        raise PageError("damaged", "it is cut short")
    try:
        document = anydoc.to_document(body, "rtf" if kind == "rtf" else None)
    except anydoc.EncryptedError:
        raise PageError("encrypted", "it needs a password") from None
    except anydoc.ResourceLimitError as error:
        raise PageError("too-large", str(error)) from None
    except anydoc.UnsupportedError:
        raise PageError("damaged", f"it is cut short, or is no .{kind} file of a known version") from None
    except anydoc.ConvertError as error:
        raise PageError("damaged", str(error)) from None
    return Draft(_Writer(document).body(), read_properties(body))


def _check_zip(body: bytes) -> None:
    """A part that understates its size meets anydoc's own limits."""
    try:
        parts = ZipFile(BytesIO(body)).infolist()
    except (BadZipFile, ValueError, NotImplementedError):
        raise PageError("damaged", "it is cut short, or its list of parts is broken") from None
    if any(part.flag_bits & 1 for part in parts):
        raise PageError("encrypted", "it needs a password")
    if sum(part.file_size for part in parts) > MAX_INFLATED:
        raise PageError("too-large", f"it inflates to more than {MAX_INFLATED} bytes")


def _is_cut(rtf: bytes) -> bool:
    """Raw binary data may hold braces of its own, so with that only the end can tell."""
    if re.search(rb"\\bin\d", rtf):
        return not rtf.rstrip(b"\0\r\n \x1a").endswith(b"}")
    bare = re.sub(rb"\\[\\{}]", b"", rtf)
    return bare.count(b"{") > bare.count(b"}")


class _Writer:
    def __init__(self, document: anydoc.Document) -> None:
        self._document = document
        self._numbers = {note.id: number for number, note in enumerate(document.notes, 1)}

    def body(self) -> str:
        notes = [
            f'<li id="footnote-{self._numbers[note.id]}">{self._blocks(note.blocks)}</li>\n'
            for note in self._document.notes
        ]
        ending = f'\n<ol class="footnotes">\n{"".join(notes)}</ol>' if notes else ""
        return self._blocks(self._document.blocks) + ending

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
        return self._table(table) if (table := block.table) else "<hr>"

    def _list(self, items: anydoc.List) -> str:
        """A label such as "4.2" is how the text refers to a clause, so it is kept as text."""
        entries = [(item.marker_label, self._blocks(item.blocks)) for item in items.items]
        written = "".join(f"<li>{_labelled(label, inner) if label else inner}</li>\n" for label, inner in entries)
        if items.marker == "bullet" or any(label for label, _ in entries):
            return f"<ul>\n{written}</ul>"
        return f'<ol start="{items.start}" type="{_LIST_TYPES.get(items.marker, "1")}">\n{written}</ol>'

    def _table(self, table: anydoc.Table) -> str:
        rows, header_rows = [], table.header_rows
        for number, slots in enumerate(table.grid):
            tag = "th" if number < header_rows else "td"
            rows.append("<tr>" + "".join(self._cell(tag, cell) for slot in slots if (cell := slot.cell)) + "</tr>\n")
        return f'<table role="{"table" if table.kind == "data" else "presentation"}">\n{"".join(rows)}</table>'

    def _cell(self, tag: str, cell: anydoc.Cell) -> str:
        spans = "".join(
            f' {name}="{n}"' for name, n in (("colspan", cell.col_span), ("rowspan", cell.row_span)) if n > 1
        )
        blocks = cell.blocks
        is_plain = len(blocks) == 1 and blocks[0].kind == "paragraph"
        return f"<{tag}{spans}>{self._inlines(blocks[0].content or []) if is_plain else self._blocks(blocks)}</{tag}>"

    def _inlines(self, inlines: list[anydoc.Inline], *, in_link: bool = False) -> str:
        return "".join(self._inline(inline, in_link) for inline in inlines)

    def _inline(self, inline: anydoc.Inline, in_link: bool) -> str:
        if (kind := inline.kind) == "text":
            text, style = (escape if in_link else with_links)(inline.text or ""), inline.style
            for name, tag in _STYLES.items():
                text = f"<{tag}>{text}</{tag}>" if getattr(style, name, False) else text
            return text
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


def _labelled(label: str, inner: str) -> str:
    return re.sub(r"^(?:<(?:p|h\d)\b[^>]*>)?", lambda tag: f"{tag[0]}{escape(label)} ", inner, count=1)


def _formula(tex: str, display: str) -> str:
    return f'<math display="{display}" data-latex="{escape(tex)}"></math>'
