"""Every URL in scope ends in exactly one of the records and the list of skipped URLs."""

import gzip
import random
import zlib

import brotli
import pytest

from crawler.store.records.reader import records
from crawler.store.warc.http import zstd
from tests.web import Reply, page, prose, redirect, rows, star


def generated_site(chance, size=30):
    """Give the pages, and for each path where it leads. Any page may also be named as a sitemap, a feed or an image."""
    paths = ["/", *(f"/p{number}" for number in range(size))]
    pages, leads = {"/sitemap.xml": redirect(chance.choice(paths), 302)}, {}
    pages["/robots.txt"] = Reply(f"Sitemap: {chance.choice(paths)}", type="text/plain")
    for path in paths:
        fate = "page" if path == "/" else chance.choices(["page", "redirect", "refresh", "error"], [7, 2, 1, 2])[0]
        leads[path] = chance.sample([other for other in paths if other != path], {"page": 4, "error": 0}.get(fate, 1))
        if fate == "page":
            feed = f'<link type="application/rss+xml" href="{chance.choice(paths)}">'
            html = page(path, *leads[path], head=feed, footer=f'<img src="{chance.choice(paths)}">')
            pages[path] = Reply(html, delay=chance.random() / 50)
        elif fate == "error":
            pages[path] = chance.choice([Reply(status=404), Reply(status=500), Reply("{}", type="application/json")])
        else:
            refresh = Reply("Moved", headers={"Refresh": f"0; url={leads[path][0]}"})
            pages[path] = refresh if fate == "refresh" else redirect(leads[path][0], chance.choice([301, 302]))
    return pages, leads


def reachable(leads):
    found = ["/"]
    for path in found:
        found += [other for other in dict.fromkeys(leads[path]) if other not in found]
    return found


@pytest.mark.parametrize("seed", [1, 2])
def test_sites_with_redirects_errors_and_kills(serve, scrapy, wait_until, seed):
    chance = random.Random(seed)
    sites = [(serve(pages), leads) for pages, leads in (generated_site(chance) for _ in range(4))]
    given = {"seeds": ",".join(site.url for site, _ in sites), "profile": "text", "assets": "true", "RETRY_TIMES": 1}
    for _ in range(2):
        wanted = sum(len(site.hits) for site, _ in sites) + chance.randint(20, 70)
        process = scrapy.start(*scrapy.crawl_args("site", **given))
        wait_until(lambda n=wanted, p=process: sum(len(site.hits) for site, _ in sites) >= n or p.poll() is not None)
        process.kill()
        process.wait()
    result = scrapy.crawl("site", **given)

    written = [record["url"] for record in result.records]
    ended = written + [row["url"] for row in rows(result.out, "skipped-*")]
    for site, leads in sites:
        for path in reachable(leads):
            assert ended.count(site.url + path) == 1, path
            assert (site.url + path in written) == (len(leads[path]) == 4), path


def test_sitemaps_are_read_wherever_they_are_or_reported(serve, crawl):
    moved = serve({"/en/": page("/en/", "/en/a"), "/en/a": page("/en/a"), "*": redirect("/en/", 302)})
    site = serve({path: page(path) for path in ("/", "/stored", "/commented", "/linked")})
    store = serve({"/robots.txt": "Sitemap: /its-own.xml", "/page": page("/page")})
    store.pages["/index.xml"] = f"<sitemapindex><sitemap><loc>{store.url}/map.xml</loc></sitemap></sitemapindex>"
    store.pages["/map.xml"] = f"<urlset><url><loc>{site.url}/stored</loc></url><url><loc>/page</loc></url></urlset>"
    site.pages |= {
        "/robots.txt": f"Sitemap: {store.url}/index.xml\nSitemap: /map.txt\nSitemap: /map.html",
        "/map.txt": Reply(f"# Our pages\r\n\r\n{site.url}/commented\r\n", type="text/plain"),
        "/map.html": page("map", "/linked"),
    }
    result = crawl(f"{moved.url},{site.url}")

    assert result.paths == ["/", "/commented", "/en/", "/en/a", "/linked", "/stored"]
    assert result.skipped == {"/": "redirect", "/map.html": "not-a-sitemap"}
    assert "map.html is named as a sitemap, but is none" in result.log
    assert store.paths == ["/index.xml", "/map.xml"]


def test_what_a_browser_takes_is_taken(serve, crawl, scrapy):
    def raw(path, head):
        return Reply(raw=head + b"\r\nContent-Type: text/html\r\n\r\n" + page(path).encode())

    def cut(coding, compress):
        body = compress(page(coding, text=prose(coding, 3000)).encode())
        return Reply(body[: len(body) * 3 // 4], headers={"Content-Encoding": coding})

    codings = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstd.compress}
    pages = {f"/{coding}": cut(coding, compress) for coding, compress in codings.items()}
    pages |= {
        "/long": Reply(page("/long"), headers={"Content-Security-Policy": "x" * 100_000}),
        "/endless": Reply(page("/endless"), headers={"Content-Security-Policy": "x" * 600_000}),
        "/odd": raw("/odd", b"\r\nHTTP/1.1  200  OK\r\nA Name: 1\r\nContent-Length: many\r\nTransfer-Encoding: none"),
        "/header": Reply(type=None, headers={"Refresh": "0;URL=/by-header"}),
        "/meta": """<meta http-equiv="refresh" content="0; url=/miller's">""",
        "/robots": Reply(page("/robots"), headers={"X-Robots-Tag": "otherbot: nofollow", "x-robots-tag": "noindex"}),
    }
    site = serve({"/": page("/", *pages), "/by-header": page("/by-header"), "/miller's": page("/miller's")} | pages)
    result = crawl(site, RETRY_TIMES=1, SITEMILL_OBEY_ROBOTS_META=1, SITEMILL_SIBLINGS=0)

    assert result.skipped == {"/endless": "too-large", "/header": "redirect", "/meta": "redirect", "/robots": "noindex"}
    for path in "/long", "/odd", "/by-header", "/miller's":
        assert result.by_path[path]["text"] == prose(path)
    assert {path for path, record in result.by_path.items() if "truncated" in record["warnings"]} == {
        f"/{coding}" for coding in codings
    }
    assert site.paths.count("/gzip") == 2


def test_the_relative_links_of_copies_end(serve, crawl):
    plain = {"/robots.txt": None, "/sitemap.xml": None}
    schemeless = serve(plain | {"*": page("all", "/", *(f"www.example.org/{name}" for name in "xyz"))})
    echoing = serve(plain | {"*": lambda hit: page("all", f"{hit.path}/", footer=f"You are at {hit.path}")})
    growing = serve(plain | {"*": lambda hit: page("all", *(f"{hit.path.rstrip('/')}/{name}" for name in "xy"))})
    index = page("index", "guide/start", "/v/2/")
    mirrored = serve({"/": index, "/v/2/": index, "/guide/start": page(1), "/v/2/guide/start": page(2)})
    result = crawl(",".join(site.url for site in (schemeless, echoing, growing, mirrored)), SITEMILL_SIBLINGS=0)

    assert [len(site.paths) for site in (schemeless, echoing, mirrored)] == [4, 1, 4]
    assert len(growing.paths) <= 15
    assert set(result.skipped.values()) == {"trap"}


@pytest.mark.parametrize("limit", [{"CLOSESPIDER_PAGECOUNT": 3}, {"CLOSESPIDER_TIMEOUT": 2}])
def test_a_limit_ends_a_run_with_the_records_of_all_that_it_fetched(serve, crawl, scrapy, limit):
    site = serve(star(20) | {"/p2": Reply(status=429, headers={"Retry-After": 600})})
    result = crawl(site, "-o", "items.jsonl", CONCURRENT_REQUESTS_PER_DOMAIN=1, **limit)

    assert result.paths == sorted(set(site.paths) - {"/p2"})
    assert len(rows(scrapy.folder, "items.jsonl")) == len(list(records(result.out)))
    assert (result.report["outcome"], result.report["reason"]) == ("stopped", next(iter(limit)).lower())
    if "CLOSESPIDER_PAGECOUNT" in limit:
        assert [len(record["template"]["siblings"]) for record in result.records] == [2, 2, 2]
