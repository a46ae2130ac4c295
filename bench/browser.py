"""Compares the verbatim text of real pages with what Chromium shows of them, and lists the differences by kind.

    python -m bench.browser DATA [--pages 400] [--show KIND]

Chromium runs no script and fetches nothing, so it knows only the styles that are in the page. A third of the hosts are
put aside: they have figures, but their differences are never shown.
"""

import argparse
import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from playwright.sync_api import Error, sync_playwright

from crawler.core.distiller import run_profile
from crawler.core.dom.spacing import INVISIBLE
from crawler.core.page import Page
from crawler.core.profiles.profile import load_profile
from crawler.crawl.browser.chromium import find_browser
from crawler.tools.training.corpus import Sample, fold_of, read_corpus

_SETS = ("pages", "snippets", "articles", "sites")
_MAX_LENGTH = 400_000
_ADDRESS = "http://page.invalid/"
_HEADERS = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox allow-same-origin",
}
# Sitemill gives folded text, and letters in the case that they were written in.
_READ = """() => {
    for (const one of document.querySelectorAll("details")) { one.name = ""; one.open = true; }
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("* { text-transform: none !important; content-visibility: visible !important }");
    document.adoptedStyleSheets = [sheet];
    return [document.documentElement.innerText, !!document.querySelector("ol,table,[role=table],[role=grid]")];
}"""
_CELLS = ("cell", "gridcell", "columnheader", "rowheader")
# Two texts are in step again where so many letters agree. They are searched for so far ahead.
_ANCHOR, _REACH = 12, 20_000
_CONTEXT = 25
_PIECE = re.compile(r"(\s*)(\S+)")
_ITEM = re.compile(r"^[ >]*(?:- )*(\w+)\\?[.)] (.*)", re.M)
_TARGET = re.compile(r"!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|<[^<>]*>")


class Difference(NamedTuple):
    kind: str
    text: str


class Letters:
    """A text without its white space. ``gaps`` has what stood before each word: 1 is a space, and 2 a new line."""

    def __init__(self, text: str) -> None:
        self.gaps, words, length = dict[int, int](), [], 0
        for gap, word in _PIECE.findall(text.translate(dict.fromkeys(map(ord, INVISIBLE)))):
            self.gaps[length] = 2 if "\n" in gap or "\t" in gap else 1
            words.append(word)
            length += len(word)
        self.text = "".join(words)

    def part(self, start: int, end: int) -> str:
        return "".join(("", " ", "⏎")[self.gaps.get(at, 0)] + self.text[at] for at in range(len(self.text))[start:end])

    def around(self, at: int) -> str:
        return f"{self.part(max(0, at - _CONTEXT), at)}‸{self.part(at, at + _CONTEXT)}"


def compare(shown: dict[str, Any], record: Page) -> tuple[list[Difference], Counter[str]]:
    """Give the differences, and how many chances there were for one of each kind."""
    theirs, ours = Letters(shown["text"]), Letters(record["text"])
    found, done, own = list[Difference](), 0, 0
    for start, at, length in _common(theirs.text, ours.text):
        lost, added = theirs.part(done, start), ours.part(own, at)
        if lost and added and max(len(lost), len(added)) <= _ANCHOR:
            found.append(Difference("changed", f"{theirs.around(done)} → {added}"))
        else:
            found += [Difference(kind, text) for kind, text in (("lost", lost), ("added", added)) if text]
        for offset in range(1, length):
            wanted, given = theirs.gaps.get(start + offset, 0), ours.gaps.get(at + offset, 0)
            if wanted != given:
                is_number = ours.text[at + offset - 1 : at + offset + 1].isdecimal()
                found.append(Difference(_gap_kind(wanted, given, is_number), ours.around(at + offset)))
        done, own = start + length, at + length
    items = Counter((marker, _key(_TARGET.sub("", text))[:8]) for marker, text in _ITEM.findall(record["markdown"]))
    markers = Counter((marker, _key(text)[:8]) for marker, text in shown["markers"] if _key(text))
    found += [Difference("marker", " ".join(item)) for item in (markers - items).elements()]
    rows = {_row(row) for table in record["tables"] for row in (table["headers"], *table["rows"])}
    found += [Difference("row", " | ".join(row)) for row in shown["rows"] if _row(row) not in rows]
    words, lines = len(theirs.gaps), sum(gap == 2 for gap in theirs.gaps.values())
    return found, Counter(joined=words, lines_joined=lines, marker=markers.total(), row=len(shown["rows"]))


def _gap_kind(wanted: int, given: int, is_number: bool) -> str:
    if wanted and given:
        return "lines_joined" if wanted > given else "line_split"
    return ("joined" if wanted else "split") + "_number" * is_number


def _common(one: str, other: str) -> Iterator[tuple[int, int, int]]:
    """Yield where each shared stretch starts in both texts, and its length. The last is empty, and at their ends."""
    a = b = 0
    while a < len(one) and b < len(other):
        length = 0
        while one[a + length : a + length + 1] == other[b + length : b + length + 1] != "":
            length += 1
        yield a, b, length
        a, b, skip = a + length, b + length, 0
        best = (len(one) - a, len(other) - b)
        while skip < sum(best) and len(anchor := one[a + skip : a + skip + _ANCHOR]) == _ANCHOR:
            if (at := other.find(anchor, b, b + min(_REACH, sum(best) - skip + _ANCHOR))) >= 0:
                best = min(best, (skip, at - b), key=sum)
            skip += 1
        a, b = a + best[0], b + best[1]
    yield len(one), len(other), 0


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def _row(cells: list[str]) -> tuple[str, ...]:
    """A cell that spans columns stands in each of them in a record."""
    return tuple(dict.fromkeys(filter(None, map(_key, cells))))


def ask_browser(pages: dict[Path, str]) -> None:
    """Write what Chromium shows of each page to its file."""
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=find_browser(None), args=flags)
        tab, body = browser.new_context(offline=True).new_page(), [""]
        tab.route(_ADDRESS, lambda route: route.fulfill(body=body[0], headers=_HEADERS))
        session = tab.context.new_cdp_session(tab)
        for path, body[0] in pages.items():
            try:
                tab.goto(_ADDRESS)
                text, has_structure = tab.evaluate(_READ)
                nodes = session.send("Accessibility.getFullAXTree")["nodes"] if has_structure else []
            except Error as error:
                print(f"not shown: {error.message.splitlines()[0]}")
            else:
                path.write_text(json.dumps({"text": text} | _structure(nodes)))


def _structure(nodes: list[dict[str, Any]]) -> dict[str, list[list[str]]]:
    """Read the numbers of items, and the rows of data tables, from an accessibility tree."""
    by_id = {node["nodeId"]: node for node in nodes}

    def role(node: dict[str, Any]) -> str:
        return str(node.get("role", {}).get("value"))

    def children(node: dict[str, Any]) -> list[dict[str, Any]]:
        return [by_id[name] for name in node.get("childIds", ()) if name in by_id]

    def text(node: dict[str, Any]) -> str:
        if role(node) in ("StaticText", "ListMarker"):
            return str(node["name"]["value"]) if role(node) == "StaticText" else ""
        return " ".join(filter(None, map(text, children(node))))

    markers = ((_key(n["name"]["value"]), by_id[n["parentId"]]) for n in nodes if role(n) == "ListMarker")
    rows = ([text(cell) for cell in children(node) if role(cell) in _CELLS] for node in nodes if role(node) == "row")
    return {
        "markers": [[marker, text(item)[:100]] for marker, item in markers if marker],
        "rows": [row for row in rows if len(_row(row)) > 1],
    }


def _samples(data: Path, count: int) -> list[tuple[Sample, str]]:
    """Take one page of each host, in an order that hangs on nothing but the hosts' names."""
    hosts, taken = {sample.host: sample for sample in read_corpus(data / name for name in _SETS)}, []
    for host in sorted(hosts, key=lambda host: hashlib.sha1(host.encode()).digest()):
        if len(taken) < count and len(html := hosts[host].html()) <= _MAX_LENGTH:
            taken.append((hosts[host], html))
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pages", type=int, default=400)
    parser.add_argument("--show", action="append", default=[], metavar="KIND", help="list a few of each page")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/sitemill-browser")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    pages = {
        options.cache / f"{hashlib.sha1((_READ + html).encode(errors='replace')).hexdigest()}.json": (sample, html)
        for sample, html in _samples(options.data, options.pages)
    }
    if missing := {path: html for path, (_, html) in pages.items() if not path.exists()}:
        ask_browser(missing)
    profile, counts = load_profile("verbatim", ("tables", "markdown")), defaultdict[tuple[str, str], Counter](Counter)
    for path, (sample, html) in ((path, page) for path, page in pages.items() if path.exists()):
        part = "developed on" if fold_of(sample.host, 3) else "put aside"
        found, chances = compare(json.loads(path.read_text()), run_profile(profile, Page(html, sample.url), ()))
        kinds = Counter(difference.kind for difference in found)
        counts[part, "differences"].update(kinds)
        counts[part, "pages"].update([*kinds, "all"])
        counts[part, "out of"].update(chances)
        for kind in (kind for kind in options.show if kinds[kind] and part == "developed on"):
            examples = [difference.text[:100] for difference in found if difference.kind == kind][:3]
            print(kind, Path(sample.source).relative_to(options.data), kinds[kind], examples)
    for (part, name), count in sorted(counts.items()):
        print(json.dumps({"of": part, name: dict(count.most_common())}))


if __name__ == "__main__":
    main()
