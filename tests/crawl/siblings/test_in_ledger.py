"""Pools by layout: who is whose sibling, and that nothing but the site decides it."""

import random
import subprocess

from tests.shop import PROMISE, shop
from tests.web import Reply, page, path_of, prose, redirect, rows

COUNTER = """
import os, turbohtml

def counted(*arguments, parse=turbohtml.parse, **options):
    with open(os.environ["PARSES"], "a") as file:
        file.write(".")
    return parse(*arguments, **options)

turbohtml.parse = counted
"""


def outcome(result):
    return {
        path: (record["text"], list(map(path_of, template["siblings"])), path_of(template["layout"]))
        for path, record in result.by_path.items()
        for template in [record["template"]]
    }


def slowed(pages, seed):
    chance = random.Random(seed)
    return {
        path: Reply(html, delay=chance.random() / 8) if isinstance(html, str) else html for path, html in pages.items()
    }


def test_the_first_page_of_a_layout_has_its_siblings_like_the_last(serve, crawl):
    site = serve(shop())
    found = outcome(crawl(site))

    assert sorted(found) == sorted(site.paths) == sorted(site.pages)
    for path, (text, siblings, layout) in found.items():
        if folder := path.rpartition("/")[0]:
            assert {sibling.rpartition("/")[0] for sibling in siblings[:5]} == {folder}
            assert 5 < len(siblings) <= 8
            assert layout == f"{folder}/0"
            assert path not in siblings
        assert PROMISE not in text
    assert found["/about"][1][0] == "/"


def test_siblings_depend_on_the_site_alone(serve, crawl, scrapy):
    pages = shop() | {"/about": redirect("/item/9"), "/shelf/3": Reply(status=404)}
    first = crawl(serve(slowed(pages, 1)), SITEMILL_WORKERS=2)

    site = serve(slowed(pages, 2))
    stopped = crawl(site, out="second", CLOSESPIDER_ITEMCOUNT=1, CONCURRENT_REQUESTS_PER_DOMAIN=8)
    assert 0 < len(stopped.records) < len(first.records)
    second = crawl(site, out="second")
    assert outcome(second) == outcome(first)
    assert outcome(scrapy.crawl("warc", path="second", out="third", profile="text")) == outcome(first)

    # Other bytes have every page extracted again, and a new first item does not take a place in the pools.
    for reply in site.pages.values():
        reply.body = reply.body and reply.body.replace("<nav", '<nav data-advert="new"')
    site.pages["/"].body = site.pages["/"].body.replace('<a href="/">', '<a href="/item/new">')
    site.pages["/item/new"] = pages["/item/0"].replace(prose(0), prose("new"))
    written, again = len(second.records), crawl(site, out="second")
    assert [path_of(record["url"]) for record in again.records[written:]] == ["/item/new"]
    assert set(outcome(again)["/item/new"][1][:5]) <= set(outcome(first)["/item/20"][1])
    assert outcome(again)["/item/new"][2] == outcome(first)["/item/20"][2]


def test_a_folder_is_pooled_by_layout_too(scrapy):
    for path, html in shop().items():
        (file := scrapy.folder / "saved" / f"{path.strip('/') or 'index'}.html").parent.mkdir(
            parents=True, exist_ok=True
        )
        file.write_text(html)
    given = {"path": "saved", "base_url": "http://shop.example/", "profile": "text"}
    found = outcome(scrapy.crawl("files", **given))
    assert len(found) == len(shop())
    assert all(sibling.startswith("/shelf/") for sibling in found["/shelf/0.html"][1][:5])

    (scrapy.folder / "saved/shelf/0.html").write_text(shop()["/shelf/0"].replace("number 1<", "number one<"))
    assert outcome(scrapy.crawl("files", **given))["/shelf/0.html"][1] == found["/shelf/0.html"][1]


def test_a_page_is_parsed_once_even_where_no_two_have_one_layout(serve, scrapy):
    (scrapy.folder / "hook").mkdir()
    (scrapy.folder / "hook" / "sitecustomize.py").write_text(COUNTER)
    scrapy.env |= {"PYTHONPATH": f"{scrapy.env['PYTHONPATH']}:{scrapy.folder / 'hook'}", "PARSES": "parses"}

    def own_layout(path):
        boxes = "".join(
            f'<div class="{"".join(random.Random(f"{path}{n}").choices("abcdef", k=9))}">' for n in range(6)
        )
        return page(path, head='<meta charset="utf-8">').replace("<article>", f"{boxes}<article>")

    paths = [f"/p{number}" for number in range(199)]
    site = serve({"/": page("/", *paths)} | {path: own_layout(path) for path in paths})
    # Only a new interpreter loads the hook.
    scrapy(*scrapy.crawl_args("site", seeds=site.url, profile="text", SITEMILL_WORKERS=2), stdin=subprocess.DEVNULL)
    assert len(rows(scrapy.folder / "out", "pages-*.jsonl")) == 200
    assert 200 <= len((scrapy.folder / "parses").read_text()) <= 260
