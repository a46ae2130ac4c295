import gzip
import json

import pytest

from tests import documents, warcs
from tests.crawl.test_recrawl import with_etags
from tests.web import Output, Reply, page, path_of, prose, redirect

NOAI, FREE = '<meta name="robots" content="noai">', '<meta name="tdm-reservation" content="0">'
TDMREP = "/.well-known/tdmrep.json"
RESERVED = ["/", "/header", "/mined/a", "/signal/a"]


@pytest.fixture(autouse=True)
def in_one_process(scrapy):
    scrapy.env["SITEMILL_WORKERS"] = "0"


def publisher():
    robots = "User-agent: *\nContent-Signal: search=yes\nContent-Signal: /signal/ ai-train=no"
    pages = {path: page(path) for path in ("/open", "/signal/a", "/mined/a")}
    pages["/mined/free"] = page("/mined/free", head=FREE)
    pages["/header"] = Reply(page("/header"), headers={"tdm-reservation": 1})
    home = gzip.compress(page("/", *pages, head=NOAI).encode())
    return pages | {
        "/": Reply(home, headers={"Content-Encoding": "gzip"}),
        "/robots.txt": Reply(robots, type="text/plain", headers={"tdm-reservation": 1}),
        "/sitemap.xml": redirect("/"),
        TDMREP: redirect("/rules.json"),
        "/rules.json": Reply(json.dumps([{"location": "/mined/", "tdm-reservation": 1}]), type="application/json"),
    }


def training(result):
    return {path: record["rights"]["ai_train"] for path, record in result.by_path.items()}


def test_rights_are_recorded_and_obeyed_in_the_archive_too(serve, crawl, scrapy):
    live = crawl(site := serve(publisher()), profile="default")
    assert training(live) == dict.fromkeys(RESERVED, False) | {"/open": None, "/mined/free": True}
    assert live.by_path["/mined/a"]["rights"]["evidence"] == [
        {"source": "robots.txt", "name": "content-signal", "value": "search=yes"},
        {"source": "tdmrep.json", "name": "tdm-reservation", "value": "1"},
    ]
    assert [hit.path for hit in site.hits].count(TDMREP) == 1

    again = scrapy.crawl("warc", path="out", out="again")
    assert {p: r["rights"] for p, r in again.by_path.items()} == {p: r["rights"] for p, r in live.by_path.items()}
    obeying = scrapy.crawl("warc", path="out", out="again", obey="ai-input")
    assert [path for path, reason in sorted(obeying.skipped.items()) if reason == "rights-reserved"] == RESERVED[1:3]
    changes = map(json.loads, scrapy("export", "again", "--since", "1").stdout.splitlines())
    assert {path_of(row["url"]): row["change"] for row in changes} == {"/header": "delete", "/mined/a": "delete"}


def test_a_reserved_page_is_listed_and_leads_on_but_is_not_archived(serve, crawl):
    result = crawl(site := serve(publisher()), obey="ai-train", SITEMILL_WORKERS=1)
    assert result.paths == ["/mined/free", "/open"]
    assert result.skipped == dict.fromkeys(RESERVED, "rights-reserved")
    assert "/signal/a" not in site.paths
    assert {path_of(fields.get("WARC-Target-URI", "///x")) for fields, _ in result.archived()}.isdisjoint(RESERVED)


def test_a_recrawl_notices_rights_that_change_under_the_same_text(serve, crawl):
    pages = {"/": page("/", "/a", "/b", "/c")} | {path: page(path) for path in ("/a", "/b", "/c")}
    site, options = serve(served := with_etags(pages)), {"profile": "default"}
    crawl(site, **options)

    def reserving(hit, answer=served["*"]):
        (reply := answer(hit)).headers["tdm-reservation"] = 1
        return reply

    served |= {"/b": reserving, TDMREP: Reply('[{"location": "/a", "tdm-reservation": 1}]')}
    second = crawl(site, **options)
    assert training(second) == {"/": None, "/a": False, "/b": False, "/c": None}
    assert second.report["counts"]["changed"] == 2

    served[TDMREP] = Reply(status=503)
    third = crawl(site, obey="ai-train", RETRY_TIMES=1, **options)
    assert third.skipped == dict.fromkeys(["/a", "/b"], "rights-reserved")
    assert (third.report["counts"]["gone"], third.report["counts"]["unchanged"]) == (2, 2)


def test_a_site_that_reserves_all_is_no_success_and_a_wrong_use_is_named(serve, crawl):
    site = serve({"/": page("/"), "/robots.txt": Reply("User-agent: *\nContent-Signal: search=no", type="text/plain")})
    assert "rights-reserved: search, by content-signal: search=no" in crawl(site, obey="search", status=1).log
    assert "did you mean 'ai-train'" in crawl(site, obey="ai-training", status=1).log


def test_a_saved_site_is_obeyed(scrapy):
    (saved := scrapy.folder / "saved").mkdir()
    files = {"a.html": page("a"), "b.html": page("b"), "c.html": page("c", head=NOAI), "d.html": page("d")}
    files |= {"robots.txt": "Content-Signal: /b ai-train=no\nLicense: /rsl.xml", "rsl.xml": rsl("/d")}
    for name, text in files.items():
        (saved / name).write_text(text)
    result = scrapy.crawl("files", path=saved, base_url="example.org", obey="ai-train", profile="text")
    assert (result.paths, result.skipped) == (["/a.html"], {f"/{name}.html": "rights-reserved" for name in "bcd"})
    archive = b"".join(block for _, block in result.archived()).decode()
    assert [name for name in "abcd" if prose(name) in archive] == ["a"]


def test_another_project_s_spider_obeys(serve, scrapy):
    site = serve(publisher())
    urls = [site.url + path for path in ("/open", *RESERVED)]
    source = f"import scrapy\nclass Own(scrapy.Spider):\n name = 'own'\n start_urls = {urls}\n def parse(s, r): pass"
    (scrapy.folder / "own.py").write_text(source)
    done = scrapy("runspider", "own.py", "-a", "obey=ai-train", "-a", "out=out", "-a", "profile=text")
    assert Output(scrapy.folder / "out").paths == ["/open"], done.stderr


def test_a_reserved_document_is_not_turned_into_html(scrapy):
    block = warcs.http(documents.report(1), "tdm-reservation: 1", media="application/pdf")
    path = warcs.write(scrapy.folder / "a.warc", [warcs.warc("response", "https://mill.example/a.pdf", block)])
    result = scrapy.crawl("warc", path=path, documents="true", obey="ai-train", profile="text", status=1)
    assert (result.skipped, result.archived()) == ({"/a.pdf": "rights-reserved"}, [])


def rsl(pattern, use="ai-train"):
    licence = f'<license><prohibits type="usage">{use}</prohibits></license>'
    return f'<rsl xmlns="https://rslstandard.org/rsl"><content url="{pattern}">{licence}</content></rsl>'


def licensor():
    """Each of its pages and files but the first two is reserved in a way of its own."""
    kind, xml = 'type="application/rsl+xml"', "application/rsl+xml"
    xmp = '<x xmlns:tdm="http://www.w3.org/ns/tdmrep/"><Description tdm:reservation="1"/></x>'
    pdf = documents.report(1, catalog="/Metadata 3 0 R", extra=[("/Type /Metadata", xmp.encode())])
    pages = {path: page(path) for path in ("/open", "/usage/a", "/licensed/a")} | {
        "/header": Reply(page("/header"), headers={"Content-Usage": "train-ai=n"}),
        "/named": Reply(page("/named"), headers={"X-Robots-Tag": "mybot: noai"}),
        "/linked": page("/linked", head=f'<link rel=license {kind} href="own.xml">'),
        "/link-header": Reply(page("/link-header"), headers={"Link": f'</other.xml>; rel="license"; {kind}'}),
        "/inline": page("/inline", head=f"<script {kind}>{rsl('')}</script>"),
        "/a.pdf": Reply(pdf, type="application/pdf"),
        "/a.epub": Reply(documents.epub('<meta property="tdm:reservation">1</meta>'), type="application/epub+zip"),
    }
    robots = "License: /site.xml\nUser-agent: *\nContent-Usage: /usage/ train-ai=n"
    files = {"/site.xml": rsl("/licensed/"), "/own.xml": rsl(""), "/other.xml": rsl("/")}
    files = {path: Reply(text, type=xml) for path, text in files.items()}
    return list(pages)[1:], pages | files | {"/": page("/", *pages), "/robots.txt": Reply(robots, type="text/plain")}


def test_usage_licences_and_a_file_s_own_metadata_are_recorded_and_obeyed(serve, crawl, scrapy):
    reserved, pages = licensor()
    site, given = serve(pages), {"documents": "true", "USER_AGENT": "MyBot/1.0"}
    assert training(crawl(site, profile="default", **given)) == dict.fromkeys(reserved, False) | {
        "/": None,
        "/open": None,
    }

    live = crawl(site, out="live", obey="ai-train", **given)
    again = scrapy.crawl("warc", path="out", out="again", obey="ai-train", profile="text", **given)
    for result in live, again:
        assert result.paths == ["/", "/open"]
        assert sorted(path for path, why in result.skipped.items() if why == "rights-reserved") == sorted(reserved)
        assert {path_of(fields.get("WARC-Target-URI", "///x")) for fields, _ in result.archived()}.isdisjoint(reserved)

    pages["/own.xml"] = Reply(rsl("", "search"), type="application/rsl+xml")
    changed = crawl(site, profile="default", **given)
    assert (training(changed)["/linked"], changed.report["counts"]["changed"]) == (None, 1)


def test_a_reserved_page_loses_its_record_though_it_is_no_longer_fetched(serve, crawl, scrapy):
    paths = ["/a", "/b", "/closed", "/excluded", "/forbidden"]
    site = serve(
        {"/": page("/", *paths, "/tagged"), "/tagged": page("/tagged", head=NOAI)} | {p: page(p) for p in paths}
    )
    crawl(site, profile="default")
    lines = [f"Content-Signal: {path} ai-train=no" for path in ("/closed", "/excluded")]
    lines += (f"Disallow: {path}" for path in ("/closed", "/forbidden", "/tagged"))
    site.pages["/robots.txt"] = Reply("\n".join(["User-agent: *", *lines]), type="text/plain")

    assert crawl(site, profile="default", obey="ai-train", exclude="excluded").skipped["/closed"] == "rights-reserved"
    left = [path_of(json.loads(line)["url"]) for line in scrapy("export", "out").stdout.splitlines()]
    assert sorted(left) == ["/", "/a", "/b", "/forbidden"]
