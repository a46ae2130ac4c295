import json
import unicodedata
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote

import pytest
import yaml
from markdown_it import MarkdownIt
from parsel import Selector

from crawler import SitemillError
from crawler.tools.export.exporting import Request, export
from crawler.tools.export.filters import Filters
from crawler.tools.export.paths import Paths
from tests import warcs
from tests.web import page, prose

pytestmark = pytest.mark.xdist_group("manual")


def read(path):
    front, body = path.read_text().removeprefix("---\n").split("\n---\n\n", 1)
    return yaml.safe_load(front), body


def links(markdown):
    return Selector(MarkdownIt().render(markdown)).css("a::attr(href)").getall()


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_links_lead_to_the_files_of_the_export_and_else_to_the_site(manual, tmp_path):
    export(manual.out, Request(str(tmp_path), "markdown", filters=Filters(languages=("en",))))
    (guide,) = tmp_path.glob("127.0.0.1_*/docs/guide.md")
    front, body = read(guide)
    assert front.items() >= {"url": f"{manual.url}/docs/guide.html", "title": "Story guide", "language": "en"}.items()
    assert links(body) == ["../news.md#top", "more.md", f"{manual.url}/de"]
    contents = (tmp_path / "llms.txt").read_text()
    assert contents.startswith("# Story /\n\n> ")
    assert sorted([*map(unquote, links(contents)), "llms.txt"]) == sorted(files(tmp_path))


def test_the_changes_bring_a_folder_up_to_date(manual, tmp_path):
    for name, out, since in ("old", manual.rounds[0], None), ("changes", manual.out, 1), ("new", manual.out, None):
        export(out, Request(str(tmp_path / name), "text", since))
    folder, changes = files(tmp_path / "old"), files(tmp_path / "changes")
    for change in map(json.loads, changes.pop("changes.jsonl").splitlines()):
        del (folder if change["change"] == "delete" else dict(changes))[change["path"]]
    assert folder | changes == files(tmp_path / "new")
    assert len(changes) == 5


def test_an_export_that_broke_off_does_not_block_the_next(manual, tmp_path, monkeypatch):
    export(manual.out, Request((whole := tmp_path / "a b").as_uri(), "text"))
    (folder := tmp_path / "mounted").mkdir()
    rename = Path.rename
    with monkeypatch.context() as patch, pytest.raises(SitemillError, match="Input/output"):
        patch.setattr(Path, "rename", lambda old, new: fail() if new.name == "llms.txt" else rename(old, new))
        export(manual.rounds[0], Request(str(folder), "markdown"))
    assert list(folder.glob("*/*.md"))
    (tmp_path / ".killed.unfinished-export/draft/half").mkdir(parents=True)
    for place in folder, tmp_path / "killed":
        export(manual.out, Request(str(place), "text"))
        assert files(place) == files(whole)
        with pytest.raises(SitemillError, match="exists already"):
            export(manual.out, Request(str(place), "text"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a b", "killed", "mounted"]


def fail():
    raise OSError(5, "Input/output error")


def test_a_profile_without_markdown_gives_it_too_and_a_title_stays_text(scrapy):
    title = 'a: "b" --- [c](d) \x7f'
    html = page(title, text=f'{prose(1)} <a href="b">On</a> <code>](https://mill.example/b)</code>')
    records = [warcs.response("https://mill.example/a", html), warcs.response("https://mill.example/b")]
    scrapy.crawl("warc", path=warcs.write(scrapy.folder / "a.warc", records), profile="text", SITEMILL_WORKERS=0)
    assert scrapy("export", "out", "--as", "markdown", "--to", "site/md", "--keys", "title").returncode == 0
    front, body = read(scrapy.folder / "site/md/mill.example/a.md")
    assert front["title"].startswith('Story a: "b" --- [c](d)') and list(front) == ["title"]
    assert body.endswith(f"\n\n{prose(1)} [On](b.md) `](https://mill.example/b)`\n")
    assert links((scrapy.folder / "site/md/llms.txt").read_text()) == ["mill.example/a.md", "mill.example/b.md"]


def test_no_url_leaves_the_folder_or_takes_another_s_file(tmp_path):
    odd = (
        "a A a/ a.html a.md a.md/b A.MD/b a/index a/index.html a?x=1 a?x=/../2 a#/b %2e%2e/%2e%2e/x ..%2f..%2fx /etc/x"
    )
    odd += f" a%5c..%5cb %00 %ff .hidden con nul.txt é e%CC%81 a. a%20 {'é' * 300}1 {'é' * 300}2"
    odd += f" {'d/' * 900}1 {'d/' * 900}2/"
    urls = [f"https://mill.example/{path}" for path in ["", *odd.split()]]
    urls += ["http://mill.example/a", "https://llms.txt/", "https://../x", "file:///../x.html", "http://[::1]:80/"]
    ledger = SimpleNamespace(walk=lambda columns, table, *_: [(url,) for url in urls if table == "records"])
    names = list(map(Paths(ledger, ".md").path, urls))
    assert names[:2] == ["mill.example/index.md", "mill.example/a.md"]
    for name in ["llms.txt", *names]:
        assert not [
            part for part in name.split("/") if part.startswith(".") or part.split(".")[0] in ("con", "nul", "")
        ]
        # As a file system that knows no case would take it.
        path = tmp_path / unicodedata.normalize("NFC", name.lower())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(exist_ok=False)
    assert len(files(tmp_path)) == len(urls) + 1
