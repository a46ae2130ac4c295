"""A recrawl never makes the corpus worse, and says when a round has failed."""

import gzip
from itertools import count
from uuid import UUID

from crawler.store.maintenance.verification import Verification
from crawler.store.records.reader import records
from tests.crawl.test_recrawl import changes
from tests.web import Reply, in_turn, page, prose, redirect, rows, star

NOTICE = "Our gardeners are repotting the servers, and hope to see you again after lunch."
_ids = count(10**30)

OUTAGES = {
    "block-page": "<title>Just a moment...</title><p>Enable JavaScript and cookies to continue",
    "empty": "",
    "outage": f"<title>Lunch</title><p>{NOTICE}",
    "outage in the template": lambda hit: page(hit.path, "/", text=f"{NOTICE} {hit.path} {UUID(int=next(_ids))}"),
    "not-html": Reply("SQLSTATE[HY000] [2002] Connection refused", type="text/plain"),
    "soft-404": "<h1>Page not found</h1><p>Try the search.",
    "truncated": lambda hit: Reply(
        gzip.compress(page(hit.path, text=prose(hit.path, 40)).encode())[:-60], headers={"Content-Encoding": "gzip"}
    ),
    "http-403": Reply(status=403),
    "outage of the home page": lambda hit: f"<p>{NOTICE}" if hit.path == "/" else Reply(status=403),
    "http-404": Reply(status=404),
    "redirect": lambda hit: f"<p>{NOTICE}" if hit.path == "/lunch" else redirect("/lunch"),
}


def texts(out):
    return {record["url"]: record["text"] for record in records(out)}


def test_an_outage_replaces_nothing_and_fails_the_round(serve, crawl, scrapy):
    sites = {name: serve(star(4)) for name in OUTAGES}
    seeds = ",".join(site.url for site in sites.values())
    before = texts(crawl(seeds).out)
    for name, site in sites.items():
        site.pages = {"*": OUTAGES[name], "/robots.txt": None, "/sitemap.xml": None}
    result = crawl(seeds, status=1, RETRY_TIMES=1)

    assert (texts(result.out), changes(result)) == (before, {})
    listed = {row["url"]: row for row in rows(result.out, "skipped-*")}
    for name, site in sites.items():
        assert {listed[site.url + path]["reason"] for path in star(4)} <= {name.split()[0], "empty", "http-403"}
        assert f"{site.url[7:]}: 5 of 5 pages failed" in result.log
    assert {url for url, row in listed.items() if row.get("kept")} == set(before)
    assert result.report["counts"]["errors"] == len(before)
    assert result.log.endswith("the pages keep their last good records\n")
    assert (result.report["outcome"], list(Verification(result.out))) == ("failed", [])
    assert texts(scrapy.crawl("warc", path="out", out="again", profile="text").out).items() >= before.items()

    for site in sites.values():
        site.pages = star(4)
    result = crawl(seeds)
    assert (result.report["counts"]["unchanged"], result.skipped, changes(result)) == (len(before), {}, {})


def test_a_worse_answer_is_asked_for_again_and_real_changes_are_taken(serve, crawl, scrapy):
    def edited(path):
        return page(path, "/", text=prose(f"new {path}"))

    passing, partly, rewritten, pruned = sites = [serve(star(size)) for size in (4, 4, 4, 6)]
    seeds = ",".join(site.url for site in sites)
    before = texts(crawl(seeds).out)
    notice = Reply(f"<p>{NOTICE}", headers={"ETag": '"notice"'})
    passing.pages |= {path: in_turn(notice, edited(path)) for path in ("/p0", "/p1", "/p2")}
    partly.pages |= {"/p0": "<h1>Error establishing a database connection</h1>", "/p1": Reply(status=500)}
    numbered = {f"/p{n}": page(n, "/", text=f"{prose(f'again {n}')} It has {n} parts.") for n in range(4)}
    rewritten.pages |= numbered
    pruned.pages = star(1)
    result = crawl(seeds, "-o", "items.jsonl", RETRY_TIMES=1)

    now = texts(result.out)
    assert [now[passing.url + path] for path in ("/p0", "/p1", "/p2")] == [prose(f"new /p{n}") for n in range(3)]
    assert '"notice"' not in [hit.headers["If-None-Match"] for hit in passing.hits]
    assert all(now[partly.url + path] == before[partly.url + path] for path in partly.pages)
    assert all(now[rewritten.url + path].endswith("parts.") for path in numbered)
    assert [url for url in now if url.startswith(f"{pruned.url}/")] == [f"{pruned.url}/", f"{pruned.url}/p0"]
    assert result.report["skipped"] == {"http-404": 5, "block-page": 1, "http-500": 1}
    assert [result.report["counts"][name] for name in ("changed", "gone", "errors")] == [7, 5, 2]
    assert len(rows(scrapy.folder, "items.jsonl")) == 7


def test_a_site_with_only_its_home_page_left_loses_pages_only_on_request(serve, crawl):
    site = serve(star(4))
    crawl(site)
    site.pages = {"/": site.pages["/"]}

    result = crawl(site, status=1)
    assert "round 2 has mostly failed" in result.log
    assert "4 of 5 pages failed (4 http-404)" in result.log
    assert len(texts(result.out)) == 5
    assert set(changes(crawl(site, SITEMILL_ACCEPT_LOSSES=1)).values()) == {"gone"}
    assert len(texts(result.out)) == 1


def test_links_and_images_are_changes_and_recheck_trusts_no_validator(serve, crawl):
    def story(path, link="/a", image="/a.jpg"):
        inside = f'{prose(path)} See <a href="http://elsewhere.example{link}">the mill</a>.'
        return page(
            path, "/link", "/image", "/session", text=f'{inside}</p><img src="{image}" width=600><p>{prose(1, 2)}'
        )

    pages = {path: story(path) for path in ("/", "/link", "/image", "/session")}

    def lying(hit):
        return Reply(status=304) if hit.headers["If-None-Match"] else Reply(pages[hit.path], headers={"ETag": '"1"'})

    site = serve(dict.fromkeys(pages, lying))
    given = {"profile": "default", "SITEMILL_SIBLINGS": 0}
    crawl(site, **given)
    pages["/link"], pages["/image"] = story("/link", link="/b"), story("/image", image="/b.jpg")
    pages["/session"] = story("/session", link="/a?utm_source=today")

    assert changes(crawl(site, recheck="true", **given)) == {"/link": "changed", "/image": "changed"}


def test_a_block_page_is_never_a_sibling(serve, crawl):
    blocked = {f"/p{n}": page(n, text=f"Please verify you are a human. Your number is {n}.") for n in range(2)}
    result = crawl(site := serve(star(4) | blocked))

    assert "block-page" in result.by_path["/p0"]["warnings"]
    siblings = {url for record in result.records for url in record["template"]["siblings"]}
    assert siblings == {site.url + path for path in ("/", "/p2", "/p3")}
