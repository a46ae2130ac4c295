"""A run on a finished folder."""

import json
import zlib

import pytest

from crawler.store.maintenance.verification import Verification
from crawler.store.records.reader import archived_page
from tests.crawl.test_archives import passes_other_checkers
from tests.web import FOOTER, Reply, page, path_of, prose, rows, star


def with_etags(pages):
    def reply(hit):
        if (body := pages.get(hit.path)) is None:
            return None
        etag = f'"{zlib.crc32(body.encode())}"'
        return Reply(status=304) if hit.headers["If-None-Match"] == etag else Reply(body, headers={"ETag": etag})

    return {"*": reply}


def changes(result):
    return {path_of(row["url"]): row["change"] for row in rows(result.out, f"changes-*{result.report['round']}.jsonl")}


@pytest.mark.parametrize("etags", [True, False])
def test_only_new_and_changed_pages_get_a_record(serve, crawl, scrapy, etags):
    pages = star(10) | {"/p9": page("/p9", "/deep"), "/deep": page("/deep"), "/p8": page("/p8", "/orphan")}
    pages["/orphan"] = page("/orphan")
    site = serve(with_etags(pages) if etags else pages)
    crawl(site)

    pages["/deep"] = page("/deep", "/new", text=prose("edited"))
    pages["/new"] = page("/new")
    pages["/p1"] = page("/p1", "/", footer=FOOTER + " Today is Tuesday.")
    pages["/p8"] = page("/p8")
    del pages["/p2"], pages["/orphan"]
    result = crawl(site)

    assert changes(result) == {"/deep": "changed", "/new": "new", "/p2": "gone", "/orphan": "gone"}
    assert len(result.records) == 13 + 2
    revisits = [headers["WARC-Profile"].rpartition("/")[2] for headers, _ in result.archived("revisit")]
    assert revisits == ["server-not-modified" if etags else "identical-payload-digest"] * 8
    latest = {path_of(record["url"]): record for record in map(json.loads, scrapy("export", "out").stdout.splitlines())}
    assert sorted(latest) == sorted(pages)
    assert latest["/deep"]["text"] == prose("edited")
    assert archived_page(result.out, latest["/deep"]).source == pages["/deep"]
    assert list(Verification(result.out)) == []
    assert passes_other_checkers(result.out)


def test_last_modified_and_sitemap_dates_spare_the_server(serve, crawl):
    def sitemap(**dates):
        urls = "".join(
            f"<url><loc>{site.url}/{name}</loc><lastmod>{date}</lastmod></url>" for name, date in dates.items()
        )
        return f"<urlset>{urls}</urlset>"

    old = "Wed, 01 Jan 2020 00:00:00 GMT"
    site = serve({"/a": page("/a", "/below"), "/b": page("/b"), "/below": page("/below")})
    site.pages["/"] = lambda hit: Reply(status=304) if hit.headers["If-Modified-Since"] == old else home
    home = Reply(page("/"), headers={"Last-Modified": old})
    site.pages["/sitemap.xml"] = sitemap(a="2020-01-01", b="2020-01-01")
    crawl(site, SITEMILL_SIBLINGS=0)

    site.hits.clear()
    site.pages |= {"/b": page("/b", text=prose("edited")), "/sitemap.xml": sitemap(a="2020-01-01", b="2020-02-01")}
    result = crawl(site, SITEMILL_SIBLINGS=0)

    assert sorted(site.paths) == ["/", "/b", "/below"]
    assert changes(result) == {"/b": "changed"}
    assert result.archived("revisit")[0][0]["WARC-Profile"].endswith("server-not-modified")


def test_a_redesigned_site_gets_a_new_template(serve, crawl, scrapy):
    (scrapy.folder / "subtract.toml").write_text('extends = "text"\n[content]\nengine = "subtract"')
    site = serve(star(8))
    crawl(site, profile="subtract.toml")

    notice = f"<p>{prose('a notice that is now on every page')}</p></article>"
    site.pages |= {path: html.replace("</article>", notice) for path, html in star(9).items()}
    result = crawl(site, profile="subtract.toml")

    assert changes(result) == {"/p8": "new"}
    assert result.records[-1]["text"] == prose("/p8")


def test_under_max_pages_each_round_takes_the_same_pages(serve, crawl):
    pages = {"/": page("/", *(f"/{a}" for a in range(5)))}
    pages |= {f"/{a}": Reply(page(a, *(f"/{a}/{b}" for b in range(9))), delay=a / 20) for a in range(5)}
    site = serve(pages | {f"/{a}/{b}": page((a, b)) for a in range(5) for b in range(9)})
    crawl(site, max_pages=15)
    for a in range(5):
        site.pages[f"/{a}"].delay = (5 - a) / 20

    assert changes(crawl(site, max_pages=15)) == {}
