"""Prints the data tables of real pages to PDF, with the headings and the text around them. Their HTML is the gold.

    python -m bench.printed_tables DATA OUT [--pages 160]
    python -m bench.documents set OUT/aside

Each PDF has one page, no tags and no bookmarks. Half of the hosts go to OUT/open, whose faults may be looked at, and
half to OUT/aside. Chromium is given text alone, and fetches nothing.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterator
from html import escape
from pathlib import Path

import lxml.html
import pypdfium2
from lxml.html import HtmlElement

from crawler.tools.training.corpus import fold_of, read_corpus
from tests.tools.report.browsing import chromium

_SETS = ("pages", "snippets", "articles", "sites")
_HEADINGS = ("h2", "h3", "h4")
_FOR_EACH_HOST = 2
# With so many rows and characters, a table and its text fit on a page.
_MAX_ROWS, _MAX_TABLE, _MAX_CELL = 16, 1400, 300
_TABLES = {
    "grid": "td, th { border: .5pt solid }",
    "shaded grid": "td, th { border: .5pt solid #aaa } tr:first-child { background: #246; color: white }",
    "rules": "tr { border-bottom: .5pt solid }",
    "book": "table { border-block: 1pt solid } tr:first-child { border-bottom: .5pt solid }",
    "head rule": "tr:first-child { border-bottom: 1pt solid }",
    "bands": "tr:nth-child(odd) { background: #dde }",
    "tiles": "table { border-collapse: separate; border-spacing: 2pt } td, th { background: #e4e8f0 }",
    "bare": "",
}
# One of each line is drawn for a page.
_CHOICES = (
    ["body { font: 11pt serif }", "body { font: 10pt/1.4 sans-serif }", "body { font: 9.5pt/1.25 serif }"],
    ["", "", "", "body { columns: 2; column-gap: 2em; font-size: 8.5pt } table { break-inside: avoid }"],
    ["", "p { text-align: justify }", "p { margin: 0; text-indent: 1.5em }"],
    ["", "table { width: 100% }"],
    ["", "table { font-size: .88em }"],
    ["td, th { padding: .1em .45em }", "td, th { padding: .25em .6em }", "td, th { padding: .5em .7em }"],
    ["td, th { vertical-align: top }", "td, th { vertical-align: top }", ""],
    [
        "th { text-align: left }",
        "th { text-align: left; font-weight: normal }",
        "",
        "th, td + td { text-align: center }",
    ],
    [
        "h2 { font-size: 1.4em }",
        "h2 { font-size: 1em }",
        "h2 { font: 1.25em sans-serif; color: #246 }",
        "h2 { font: bold 1em sans-serif; margin-bottom: .3em }",
        "h2 { font: 1em serif; text-transform: uppercase }",
        "h2 { font-size: 1.1em; font-style: italic }",
    ],
)


def text_of(element: HtmlElement) -> str:
    return " ".join(" ".join(element.xpath(".//text()[not(ancestor::script or ancestor::style)]")).split())


def plain_table(table: HtmlElement) -> str | None:
    """Write the first rows of a table with nothing but text in their cells, unless it is there for layout."""
    rows, length = list[list[tuple[HtmlElement, str]]](), 0
    for row in table.xpath(".//tr[td or th]")[:_MAX_ROWS]:
        cells = [(cell, text_of(cell)) for cell in row.xpath("td|th")]
        if (length := length + sum(len(text) for _, text in cells)) > _MAX_TABLE:
            break
        rows.append(cells)
    texts = [text for row in rows for _, text in row]
    full = sum(sum(bool(text) for _, text in row) > 1 for row in rows)
    if full < max(3, 0.6 * len(rows)) or max(map(len, texts)) > _MAX_CELL or max(map(len, rows)) > 9:
        return None
    if table.xpath(".//table|.//input|.//pre") or sum(any(map(str.isalnum, text)) for text in texts) < 0.6 * len(texts):
        return None

    def written(cell: HtmlElement, text: str) -> str:
        spans = "".join(f' {name}="{n}"' for name in ("colspan", "rowspan") if (n := cell.get(name, "")).isdecimal())
        return f"<{cell.tag}{spans}>{escape(text)}</{cell.tag}>"

    return "<table>" + "".join(f"<tr>{''.join(written(*cell) for cell in row)}</tr>" for row in rows) + "</table>"


def section(elements: list[HtmlElement]) -> list[tuple[str, str]]:
    """Give the first heading and the first two paragraphs."""
    texts = [(element.tag, text_of(element)) for element in elements[:40]]
    headings = [("h2", text) for tag, text in texts if tag in _HEADINGS and 3 < len(text) < 90]
    return headings[:1] + [(tag, text) for tag, text in texts if tag == "p" and 60 < len(text) < 600][:2]


def excerpts(data: Path) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Yield a host, and the tag and the content of each block around one of its tables."""
    samples, counts, seen = read_corpus(data / name for name in _SETS), Counter[str](), set[str]()
    random.Random(1).shuffle(samples)
    for sample in samples:
        if counts[sample.host] >= _FOR_EACH_HOST or "<table" not in (source := sample.html()):
            continue
        root = lxml.html.fromstring(source.encode(), parser=lxml.html.HTMLParser(encoding="utf-8"))
        for table in root.iter("table"):
            if counts[sample.host] >= _FOR_EACH_HOST or not (written := plain_table(table)) or written[:150] in seen:
                continue
            around = "::*[self::p or self::h2 or self::h3 or self::h4][not(ancestor::table)]"
            before, after = section(table.xpath(f"preceding{around}")[::-1]), section(table.xpath(f"following{around}"))
            if len(before + after) > 2:
                counts[sample.host] += 1
                seen.add(written[:150])
                yield sample.host, [*before, ("table", written), *after]


def main(data: Path, out: Path, pages: int) -> None:
    pick, gold = random.Random(1), {"open": list[str](), "aside": list[str]()}
    with chromium() as browser:
        tab = browser.new_page(offline=True, java_script_enabled=False)
        for host, blocks in excerpts(data):
            half = "aside" if fold_of(host, 2) else "open"
            if (number := len(gold[half])) >= pages // 2:
                if sum(map(len, gold.values())) >= pages - 1:
                    break
                continue
            design = list(_TABLES)[number % len(_TABLES)]
            css = "table { border-collapse: collapse; margin: 1em 0 } td, th { overflow-wrap: break-word } "
            css += " ".join([*map(pick.choice, _CHOICES), _TABLES[design]])
            body = "".join(text if tag == "table" else f"<{tag}>{escape(text)}</{tag}>" for tag, text in blocks)
            # A table that is too wide for a column spans both.
            wide = max(row.count("</t") for row in body.split("</tr>")) > 3
            tab.set_content(f"<!doctype html><style>{css}{'table { column-span: all }' * wide}</style>{body}")
            pdf = tab.pdf(print_background=True, margin=dict.fromkeys(("top", "bottom", "left", "right"), "2.5cm"))
            if len(pypdfium2.PdfDocument(pdf)) == 1:
                (out / half / "pdf").mkdir(parents=True, exist_ok=True)
                (out / half / "pdf" / f"{number}.pdf").write_bytes(pdf)
                markdown = "\n\n".join("## " * (tag == "h2") + text for tag, text in blocks)
                gold[half].append(json.dumps({"id": str(number), "design": design, "markdown": markdown}) + "\n")
    for half, rows in gold.items():
        (out / half / "gold.jsonl").write_text("".join(rows))
        print(f"{out / half}: {len(rows)} pages")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--pages", type=int, default=160)
    main(**vars(parser.parse_args()))
