"""Groups and migrates sites that have gold text, and checks the result.

python -m bench.migration DATA [SITE ...] [--keep DIR] [--models DIR]
python -m bench.migration --scale 100000
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from functools import cache
from pathlib import Path
from statistics import mean
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

from bench.accuracy import FOLDS
from bench.gold import word_f1
from crawler.core.page import Page
from crawler.tools.migration.discovery import find_groups
from crawler.tools.migration.site import Site
from crawler.tools.training.corpus import fold_of

_GROUPS = 6
_GENERATED = 1000


def scrapy(*args):
    env = os.environ | {"SCRAPY_SETTINGS_MODULE": "crawler.settings", "SITEMILL_WORKERS": "1"}
    command = [sys.executable, "-m", "scrapy", *map(str, args)]
    return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout


def extracted(folder, out, profile="text"):
    if not out.exists():
        scrapy("crawl", "files", "-a", f"path={folder}", "-a", f"out={out}", "-a", f"profile={profile}")
    return out


@cache
def read(file):
    """Give a page's text, its anchors and its links."""
    document = Page(file.read_bytes()).document
    anchors = {e.get("id") for e in document.elements} | {e.get("name") for e in document.find("a")}
    links = [link.get("href") for link in document.find("a", "area") if link.get("href")]
    return "\n".join(block.text for block in document.blocks), anchors, links


def destination(root, file, link):
    """Give the file below ``root`` and the anchor that a link leads to, or ``None`` if it is external or broken."""
    try:
        parts = urlsplit(link.strip())
    except ValueError:
        return None
    path, anchor = unquote(parts.path), unquote(parts.fragment)
    found = root / path.lstrip("/") if path.startswith("/") else file.parent / path if path else file
    if parts.scheme or parts.netloc or len(found.name) > 255:
        return None
    found = Path(os.path.normpath(found / "index.html" if found.is_dir() else found))
    if not found.is_file() or not found.is_relative_to(root):
        return None
    return (found.relative_to(root), anchor) if not anchor or anchor in read(found)[1] else None


def check_links(old, new, files):
    """Count the links that worked, and those that no longer do: of the old pages, and as the new pages spell them."""
    worked = broken = 0
    for file in files:
        places = {link: destination(old, old / file, link) for link in read(old / file)[2]}
        # A link to an anchor on the same page went with the navigation that held it, unless the new page has it.
        for path, anchor in (place for link, place in places.items() if place and not link.startswith("#")):
            worked += 1
            broken += not (new / path).is_file() or (bool(anchor) and anchor not in read(new / path)[1])
        for link in set(read(new / file)[2]):
            if destination(old, old / file, link):
                worked += 1
                broken += destination(new, new / file, link) is None
            elif link not in places and not urlsplit(link).scheme and "#" not in link:
                broken += destination(new, new / file, link) is None
    return worked, broken


def measure(folder, work, models):
    profile = models.resolve() / f"{fold_of(folder.name, FOLDS)}.toml" if models else "text"
    out, new = extracted(folder, work / folder.name, profile), work / f"{folder.name}-new"
    layouts = json.loads(scrapy("layouts", out, "--json"))
    scrapy("migrate", out, "--to", new, "--xhtml")
    gold = [json.loads(line) for line in (folder / "gold.jsonl").read_text("utf-8").splitlines()]
    files = [row["file"] for row in gold]
    for file in files:
        ElementTree.parse(new / file)
    f1 = mean(word_f1(read(new / row["file"])[0], row["text"]) for row in gold if row["text"])
    groups, review = layouts["groups"], ElementTree.parse(new / "_migration/index.xml").getroot().get("review")
    covered = sum(group["share"] for group in groups[:_GROUPS])
    worked, broken = check_links(folder, new, files)
    cells = layouts["pages"], len(layouts["signatures"]), len(groups), f"{covered:.1%}", f"{f1:.3f}", review
    print("|", " | ".join(map(str, (folder.name, *cells, f"{broken} of {worked}"))), "|", flush=True)


def generated(number):
    """A page in one of four table layouts, with its author's own tables."""
    pick = random.Random(number)
    text = " ".join(pick.choices(["mill", "river", "stone", "wheel", "the", "grain", "of", "water", "and"], k=60))
    tables = "".join(f"<table><tr>{'<td>1' * pick.randint(1, 6)}</table>" for _ in range(pick.randint(0, 3)))
    menu = '<td><a href="/">Home</a> <a href="/">News</a>'
    cells = [menu] * (number % 4 // 2 + 1)
    cells.insert(number % 2, f"<td><h1>Page {number}</h1><p>{text}.</p>{tables}<p>{text[::-1]}.</p>")
    return f"<title>Page {number}</title><table><tr>{''.join(cells)}</table>"


class Repeated(Site):
    """Lists each extracted page under many URLs, since extracting them all would take far longer than grouping them."""

    def __init__(self, out, count):
        super().__init__(out)
        found = list(super().records())
        self._records = {f"{found[n % len(found)]['url']}?{n}": found[n % len(found)] for n in range(count)}
        self.urls = list(self._records)
        self.digests = {url: self.digests[record["url"]] for url, record in self._records.items()}

    def records(self, urls=None):
        return (self._records[url] | {"url": url} for url in (self.urls if urls is None else urls))


def scale(most, work):
    (folder := work / "generated").mkdir(parents=True, exist_ok=True)
    for number in range(_GENERATED):
        (folder / f"{number}.html").write_text(generated(number))
    for count in (most // 10, most):
        with closing(Repeated(extracted(folder, work / "generated-out"), count)) as site:
            start = time.process_time()
            found = find_groups(site)
        sizes, seconds = [len(group.urls) for group in found.groups], time.process_time() - start
        print(f"{count} pages: groups of {sizes}, {len(found.unmatched)} in none, {seconds:.1f} CPU s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("sites", nargs="*")
    parser.add_argument("--keep", type=Path, help="leave the output folders and the new sites here")
    parser.add_argument("--models", type=Path, help="those of bench.accuracy, so that no model knows its site")
    parser.add_argument("--scale", type=int, metavar="PAGES", help="time the grouping of generated pages instead")
    args = parser.parse_args()
    if not args.data and not args.scale:
        parser.error("name the data folder, or give --scale")
    with tempfile.TemporaryDirectory() as scratch:
        work = (args.keep or Path(scratch)).resolve()
        if args.scale:
            return scale(args.scale, work)
        folders = [f for f in sorted((args.data / "sites").resolve().iterdir()) if f.name in (args.sites or [f.name])]
        print("| Site | Pages | Signatures | Groups | In six | Word F1 | To review | Broken links |")
        for folder in folders:
            measure(folder, work, args.models)
        return None


if __name__ == "__main__":
    main()
