"""How the crawl treats the servers that it visits.

Each wait is counted from an answer that the crawl must have had before it began, so a busy machine only lengthens it.
"""

import random
from itertools import pairwise

import pytest

from tests.web import WORDS, Reply, in_turn, page, prose, redirect, star


def test_by_default_each_host_gets_a_request_a_second_while_hosts_run_at_once(serve, crawl):
    one, two = serve(star(2)), serve(star(2))
    crawl(f"{one.url},{two.url}", DOWNLOAD_DELAY=None)

    for site in one, two:
        assert len(site.hits) == 5
        assert site.keeps_delay(1, after="/robots.txt")
    assert one.hits[0].time < two.hits[-1].time and two.hits[0].time < one.hits[-1].time
    assert {hit.headers["User-Agent"].partition("/")[0] for hit in one.hits} == {"Sitemill"}


def test_nothing_races_past_a_slow_robots_txt(serve, crawl):
    rules = "\ufeffUser-agent: *\nDisallow: /\n\nUser-agent: mybot\nDisallow: /no\nAllow: /no/but\nCrawl-delay: 0.3"
    site = serve(
        {"*": lambda hit: page(hit.path), "/robots.txt": redirect("/rules"), "/rules": Reply(rules, delay=0.3)}
    )
    seeds = [f"{site.url}/no{number}" for number in range(30)] + [f"{site.url}/yes", f"{site.url}/no/but"]
    result = crawl(",".join(seeds), USER_AGENT="MyBot/2 (+https://mybot.example)", CONCURRENT_REQUESTS_PER_DOMAIN=16)

    assert result.paths == ["/no/but", "/yes"]
    assert set(result.skipped.values()) == {"robots"}
    assert sorted(site.paths) == ["/no/but", "/rules", "/yes"]
    assert site.keeps_delay(0.3, after="/rules")
    assert site.hits[2].time - site.hits[1].time >= 0.3 + 0.3


def test_robots_txt_that_fails_forbids_all_and_one_that_is_missing_allows_all(serve, crawl):
    failing = serve(star(1) | {"/robots.txt": Reply(status=503)})
    recovering = serve(star(0) | {"/robots.txt": in_turn(Reply(status=500), "User-agent: *\nAllow: /")})
    refusing = serve(star(0) | {"/robots.txt": Reply(status=403)})
    result = crawl(f"{failing.url},{recovering.url},{refusing.url}")

    assert {hit.path for hit in failing.hits} == {"/robots.txt"}
    assert {record["url"] for record in result.records} == {f"{recovering.url}/", f"{refusing.url}/"}
    assert result.skipped == {"/": "robots-unreachable"}


def test_robots_txt_is_still_read_for_sitemaps_when_it_is_not_obeyed(serve, crawl):
    site = serve(
        {"/": page("/"), "/listed": page("/listed"), "/robots.txt": "User-agent: *\nDisallow: /\nSitemap: /map"}
    )
    site.pages["/map"] = Reply(f"{site.url}/listed\n", type="text/plain")
    assert crawl(site, ROBOTSTXT_OBEY=0).paths == ["/", "/listed"]


def test_retry_after_is_heeded_as_seconds_and_as_a_date(serve, crawl):
    # The server's own clock counts, however wrong it is.
    later = b"HTTP/1.1 503 Busy\r\nDate: Thu, 01 Jan 2015 00:00:00 GMT\r\nRetry-After: Thu, 01 Jan 2015 00:00:02 GMT"
    seconds = serve({"/": in_turn(Reply(status=429, headers={"Retry-After": 2}), page("/"))})
    dated = serve({"/": in_turn(Reply(raw=later + b"\r\nContent-Length: 0\r\n\r\n"), page("/"))})
    endless = serve({"/": Reply(status=429, headers={"Retry-After": 86400})})
    result = crawl(f"{seconds.url},{dated.url},{endless.url}")

    assert (result.paths, result.skipped) == (["/", "/"], {"/": "host-given-up"})
    for site in seconds, dated:
        refused, served = (hit.time for hit in site.hits if hit.path == "/")
        assert served - refused >= 2
    assert endless.paths == ["/"]


def test_a_failing_host_is_asked_less_and_less_and_then_given_up(serve, crawl):
    failing = serve({"/": star(60)["/"], "/robots.txt": "", "/sitemap.xml": None, "*": Reply(status=500)})
    healthy = serve(star(10))
    result = crawl(f"{failing.url},{healthy.url}", SITEMILL_HOST_FAILURES=7)

    assert len(result.records) == 12
    assert result.report["skipped"] == {"host-given-up": 60}
    assert len(failing.paths) == 1 + 7
    # Four requests may be under way before the first of them has failed.
    gaps = [later.time - earlier.time for earlier, later in pairwise(failing.hits[-4:])]
    assert all(gap >= 0.1 * 1.4**failures for failures, gap in enumerate(gaps, 4))


def test_passing_faults_cost_no_page(serve, crawl):
    site = serve(star(12))
    cut = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 9999\r\n\r\n<p>The start"
    faults = {"/p1": Reply(raw=b""), "/p2": Reply(status=502), "/p3": Reply(delay=30), "/p4": Reply(raw=cut)}
    site.pages |= {path: in_turn(fault, page(path)) for path, fault in faults.items()} | {"/p5": Reply(status=500)}
    result = crawl(site, DOWNLOAD_TIMEOUT=3)

    assert {path: record["text"] for path, record in result.by_path.items()} == {
        path: prose(path) for path in site.pages if path != "/p5"
    }
    assert result.skipped == {"/p5": "http-500"}


def calendar(hit):
    year, month = map(int, hit.path.split("=")[1].split("-"))
    following = f"/events?month={year + month // 12}-{month % 12 + 1:02}"
    return page("events", following, text=f"There are no events in month {month} of {year}. {prose('events')}")


def facets(hit):
    chosen = dict(pair.split("=") for pair in hit.path.partition("?")[2].split("&") if pair)
    queries = (chosen | {name: str(value)} for name in "abcdef" for value in range(6))
    return page("shop", *("/shop?" + "&".join(map("=".join, sorted(query.items()))) for query in queries))


@pytest.mark.parametrize(
    ("start", "reply", "most"),
    [("/events?month=2024-01", calendar, 30), ("/a/", lambda hit: page(hit.path, "b/c/"), 6), ("/shop", facets, 80)],
)
def test_traps_end(serve, crawl, start, reply, most):
    site = serve({"*": reply, "/robots.txt": None, "/sitemap.xml": None, "/": page("/")})
    result = crawl(site.url + start, SITEMILL_TRAP_PAGES=15)

    assert len(site.paths) <= most
    assert set(result.skipped.values()) == {"trap"}


def test_a_dated_archive_with_something_to_say_is_no_trap(serve, crawl):
    paths = [f"/archive/{year}/{month:02}/" for year in range(2010, 2015) for month in range(1, 13)]
    words = lambda path: " ".join(random.Random(path).choices(WORDS, k=40))  # noqa: E731
    site = serve({path: page(path, following, text=words(path)) for path, following in pairwise([*paths, paths[0]])})
    assert crawl(site.url + paths[0], SITEMILL_TRAP_PAGES=15).paths == paths


def test_links_that_act_are_listed_and_cost_none_of_the_budget(serve, crawl):
    acting = ["/?add-to-cart=1", "/basket/add", "/logout", "/wp-login.php?action=logout", "/?add_to_wishlist=1"]
    site = serve({"/": page("/", *acting, "/a", "/b", "/out"), "/out": redirect("/signout"), "*": page("other")})
    site.pages |= {path: page(path) for path in ("/a", "/b")}
    result = crawl(site, max_pages=4)

    assert sorted(set(site.paths)) == ["/", "/a", "/b", "/out"]
    assert result.skipped == dict.fromkeys([*acting, "/signout"], "action") | {"/out": "redirect"}
