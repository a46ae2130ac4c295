import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from crawler.tools.export.exporting import Request, export
from tests.conftest import Scrapy
from tests.web import Site, page, prose, redirect

GERMAN = "Der Müller wohnt seit vielen Jahren am Fluss, und er mahlt das Korn der Bauern aus dem ganzen Tal. " * 3
STEP = """
from crawler import Step

class Typed(Step):
    def process_item(self, page):
        page["page_type"] = "documentation" if "/docs/" in page.url else "article"
        return page
"""


def guide(edit=""):
    paragraphs = [f"<p>{prose(number, 3)}{edit * (number == 4)}</p>" for number in range(20)]
    links = '<p>Read <a href="../news#top">the news</a>, <a href="/old">what has moved</a>, <a href="/de">German</a>.'
    code = "<pre>[shown](http://not.a/link)</pre>"
    return page("guide", "/", text=f'{links}{code}<h2 id="mill">Milling</h2>{"".join(paragraphs)}')


@dataclass
class Manual:
    url: str
    #: A copy of the folder after each round.
    rounds: list[Path]

    @property
    def out(self):
        return self.rounds[-1]


@pytest.fixture(scope="session")
def manual(tmp_path_factory):
    """In round 2 a paragraph is edited, a page comes, one goes and one moves. In round 3 the one that went is back."""
    paths = "/docs/guide.html", "/docs/more", "/news", "/copy", "/de", "/leaves", "/moves", "/old"
    pages = {path: page(path, "/") for path in paths} | {"/": page("/", *paths, "/comes"), "/docs/guide.html": guide()}
    pages |= {"/copy": page("/news", "/"), "/de": page("de", text=GERMAN), "/old": redirect("/docs/more")}
    site, scrapy, rounds = Site(pages), Scrapy(folder := tmp_path_factory.mktemp("manual")), []
    (folder / "typed.py").write_text(STEP)
    (folder / "typed.toml").write_text('extends = "default"\nadd = ["typed.Typed"]')
    second = {"/docs/guide.html": guide(" It rains."), "/comes": page("/comes"), "/leaves": None}
    second |= {"/moves": redirect("/moved"), "/moved": pages["/moves"]}
    for number, changes in enumerate([{}, second, {"/leaves": pages["/leaves"]}], 1):
        pages |= changes
        scrapy.crawl("site", seeds=site.url, profile="typed.toml", SITEMILL_WORKERS=0)
        rounds.append(shutil.copytree(folder / "out", folder / f"round-{number}"))
    site.stop()
    return Manual(site.url, rounds)


@pytest.fixture
def exported(tmp_path):
    def rows(out, **request):
        export(out, Request(str(path := tmp_path / "rows.jsonl"), **request))
        lines = path.read_bytes().splitlines()
        path.unlink()
        return list(map(json.loads, lines))

    return rows
