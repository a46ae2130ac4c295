"""Measures how PDFs are read.

python -m bench.documents set DATA/documents [--kept-back]  # on the public set, beside liteparse if it is installed
python -m bench.documents printed                           # on this manual, as Chromium prints it in eight designs
python -m bench.documents bookmarks FILE.pdf...             # headings that are found with the bookmarks ignored
python -m bench.documents length                            # CPU time for 100 and for 1,000 pages
"""

import argparse
import html
import json
import random
import re
import time
import unicodedata
from collections import Counter, defaultdict
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import lxml.html
from markdown_it import MarkdownIt

import crawler
from crawler.core.documents.pdf.pdfium import PdfFile
from tests.tools.report.browsing import chromium

ROOT = Path(__file__).parents[1]
MARKDOWN = MarkdownIt().enable("table")
TABLES = {
    "grid": "td, th { border: 1px solid }",
    "rules": "tr { border-bottom: 1px solid }",
    "book": "table { border-block: 2px solid } thead { border-bottom: 1px solid }",
    "stripes": "thead, tr:nth-child(even) { background: #dde }",
    "bare": "",
}
TEXTS = {
    "plain": "body { font: 11pt serif }",
    "columns": "body { font: 9pt serif; columns: 2; text-align: justify } p { margin: 0; text-indent: 1.5em }",
    "airy": "body { font: 10pt/1.6 sans-serif } h2, h3 { font-size: 1em } h2 { text-transform: uppercase }",
}
DESIGNS = [*(("plain", name) for name in TABLES), ("columns", "book"), ("airy", "rules"), ("airy", "bare")]


def key(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def parts(markdown):
    """Give the headings, the pairs of neighbouring cells, the paragraphs and the plain text."""
    root = lxml.html.fromstring(f"<div>{MARKDOWN.render(markdown)}</div>")
    found = {
        name: Counter(filter(None, (key(element.text_content()) for element in root.xpath(path))))
        for name, path in (("headings", ".//h1|.//h2|.//h3|.//h4|.//h5|.//h6"), ("paragraphs", ".//p|.//li[not(p)]"))
    }
    found["tables"] = Counter(pair for table in root.iter("table") for pair in neighbours(table))
    for cell in root.iter("td", "th"):
        cell.tail = " "
    text = re.sub(r"[•·▪●◦]", " ", unicodedata.normalize("NFKC", root.text_content()))
    return found, " ".join(re.sub(r"(?<=\w)-\s*(?=\w)", "", text).split())


def neighbours(table):
    places = {}
    for y, row in enumerate(table.iter("tr")):
        x = 0
        for cell in row:
            while (y, x) in places:
                x += 1
            rows, columns = (range(int(cell.get(name) or 1)) for name in ("rowspan", "colspan"))
            places |= {(y + down, x + right): cell for down in rows for right in columns}
    lines = defaultdict(list)
    for (y, x), cell in sorted(places.items(), key=lambda place: place[0]):
        for line in [("right", y), ("below", x)] if key(cell.text_content()) else []:
            lines[line].append(cell)
    pairs = {(way, a, b) for (way, _), cells in lines.items() for a, b in pairwise(cells) if a is not b}
    return [(way, key(a.text_content()), key(b.text_content())) for way, a, b in pairs]


def f1(wanted, found):
    return 2 * (wanted & found).total() / (wanted.total() + found.total())


def scores(gold, markdown):
    from rapidfuzz.distance import Indel

    (wanted, text), (found, our_text) = parts(gold), parts(markdown)
    figures = {name: f1(items, found[name]) for name, items in wanted.items() if items}
    return {"order": Indel.normalized_similarity(text, our_text), **figures}


def show(label, results, names=("order", "headings", "tables", "paragraphs"), end=""):
    means = (f"{name} {mean(one[name] for one in results if name in one):.3f}" for name in names)
    print(f"{label:16}", *means, end, sep="  ")


def ours(pdf):
    return crawler.distill(pdf)["markdown"]


def public_set(folder, kept_back):
    rows = [json.loads(line) for line in (folder / "gold.jsonl").read_text().splitlines()]
    rows, engines = rows[2::3] if kept_back else rows, {"Sitemill": ours}
    if find_spec("liteparse"):
        from liteparse import LiteParse

        options = {"extract_blocks": True, "emit_word_boxes": True, "keep_headers_footers": True}
        parser = LiteParse(ocr_enabled=False, quiet=True, output_format="markdown", extract_links=False, **options)
        engines["liteparse"] = lambda pdf: parser.parse(pdf).pages[0].markdown
    seconds, results = Counter(), defaultdict(list)
    # The first page is read twice, since it loads the models.
    for number, row in enumerate([rows[0], *rows]):
        pdf = (folder / "pdf" / f"{row['id']}.pdf").read_bytes()
        for name, engine in engines.items():
            start, markdown = time.process_time(), engine(pdf)
            if number:
                seconds[name] += time.process_time() - start
                results[name].append(scores(row["markdown"], markdown))
    for name in engines:
        show(name, results[name], ("order", "headings", "tables"), f"{1000 * seconds[name] / len(rows):.1f} ms a page")


def figures_table(pick):
    names, columns = ("North", "South ward", "Old Mill Lane", "Harbour", "All other districts"), pick.randint(2, 5)
    rows = [["District", *(f"Year {2015 + n}" for n in range(columns))], ["---", *["--:"] * columns]]
    rows += [[name, *(f"{pick.randrange(10 ** pick.randint(1, 6)):,}" for _ in range(columns))] for name in names]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def printed_manuals(names=("archives", "record", "reader", "architecture")):
    """Yield the design, the Markdown and the PDF, which has a head and a foot, but no tags and no bookmarks."""
    pick, small = random.Random(1), '<div style="font-size: 8px; margin: auto">{}</div>'.format
    frame = {"header_template": small("The manual"), "footer_template": small('Page <i class="pageNumber"></i>')}
    frame |= {"display_header_footer": True, "margin": dict.fromkeys(("top", "bottom", "left", "right"), "2cm")}
    with chromium() as browser:
        tab = browser.new_page(offline=True)
        for name in names:
            markdown = f"{(ROOT / 'docs' / name).with_suffix('.md').read_text()}\n{figures_table(pick)}\n"
            for text, table in DESIGNS:
                css = "table { border-collapse: collapse; margin: 1em 0 } td, th { padding: .2em .6em } "
                css += "th { text-align: left } pre { white-space: pre-wrap } td { overflow-wrap: anywhere }"
                tab.set_content(
                    f"<!doctype html><style>{css}{TEXTS[text]}{TABLES[table]}</style>{MARKDOWN.render(markdown)}"
                )
                yield f"{text}, {table}", markdown, tab.pdf(print_background=True, **frame)


def printed():
    results = defaultdict(list)
    for design, markdown, pdf in printed_manuals():
        results[design].append(scores(markdown, ours(pdf)))
    for design, own in results.items():
        show(design, own)
    show("all", [one for own in results.values() for one in own])


def bookmarks(paths):
    def bare(text):
        return key(re.sub(r"^(?:(?:Chapter|Appendix|Part) )?[\dA-Z]{1,3}(?:\.\d+)*[.:]? ", "", text))

    def headings(pdf):
        found = re.findall(r"<h[1-6] [^>]*>(.*?)</h", crawler.distill(pdf, profile="text").source)
        return Counter(bare(html.unescape(re.sub("<[^>]*>", "", heading))) for heading in found)

    results = []
    for path in paths:
        pdf = path.read_bytes()
        wanted = Counter(bare(entry.title) for entry in PdfFile(pdf).bookmarks())
        with patch.object(PdfFile, "bookmarks", lambda _: []):
            results.append({"without": f1(wanted, headings(pdf))})
        results[-1]["with"] = f1(wanted, headings(pdf))
        show(path.stem, results[-1:], ("without", "with"))
    show("mean", results, ("without", "with"))


def length():
    from tests.documents import report

    ours(report(1))
    for pages in 100, 1000:
        pdf, start = report(pages), time.process_time()
        ours(pdf)
        print(f"{pages} pages: {1000 * (time.process_time() - start) / pages:.1f} ms a page")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=("set", "printed", "bookmarks", "length"))
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--kept-back", action="store_true", help="only every third page")
    given = parser.parse_args()
    if given.what == "set":
        public_set(given.paths[0], given.kept_back)
    elif given.what == "bookmarks":
        bookmarks(given.paths)
    else:
        printed() if given.what == "printed" else length()
