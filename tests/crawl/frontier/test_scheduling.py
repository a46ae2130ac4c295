"""What a host does while one of its answers is late."""

import time
from itertools import pairwise

from tests.crawl.siblings.test_in_ledger import outcome
from tests.shop import shop
from tests.web import Reply, in_turn, page, redirect, star


def hold(site, path, others, seconds=12):
    """Answer ``path`` once so many others have been asked for. Give a list that gets all that were asked for by then.

    The server gives up before the frontier's patience ends, so the answer keeps its place.
    """
    reply, asked = site.pages[path], []

    def held(hit):
        deadline = time.monotonic() + seconds
        while len(set(site.paths)) <= others and time.monotonic() < deadline:
            time.sleep(0.01)
        asked.extend(site.paths)
        site.pages[path] = reply
        return reply

    site.pages[path] = held
    return asked


def test_a_host_goes_on_behind_a_late_answer_which_still_counts_first(serve, crawl):
    pages = shop(60, 20) | {f"/item/{number}": redirect("/about") for number in range(20, 40)}
    site = serve(dict(pages))
    asked = hold(site, "/item/0", len(pages) - 1)
    found = outcome(crawl(site))

    assert sorted(asked) == sorted(site.paths) == sorted(pages)
    assert found["/item/59"][2] == "/item/0"
    assert found == outcome(crawl(serve(pages), out="prompt"))


def test_a_late_answer_does_not_keep_a_host_from_getting_over_a_failure(serve, crawl):
    site = serve(star(40))
    site.pages["/p9"] = in_turn(Reply(status=500), page("/p9"))
    asked = hold(site, "/p0", 40)

    # With no third request under way, no other answer can end the failure.
    assert crawl(site, CONCURRENT_REQUESTS_PER_DOMAIN=2).paths == sorted(set(asked)) == sorted(site.pages)


def test_a_failing_host_gets_one_request_at_a_time(serve, crawl):
    site = serve(star(20) | {f"/p{number}": Reply(status=500, delay=1) for number in range(20)})
    crawl(site, status=1, CONCURRENT_REQUESTS_PER_DOMAIN=2, SITEMILL_HOST_FAILURES=5)

    times = [hit.time for hit in site.hits if hit.path.startswith("/p")][2:]
    assert len(times) > 1
    assert all(later - earlier >= 1 for earlier, later in pairwise(times))


def test_a_kill_loses_none_of_the_answers_that_wait(serve, scrapy, crawl, wait_until):
    site = serve(star(60))
    site.pages["/p0"] = in_turn(Reply(delay=100), page("/p0"))
    site.pages |= {"/p30": page("/p30", "/deep"), "/deep": page("/deep")}
    process = scrapy.start(*scrapy.crawl_args("site", seeds=site.url, profile="text"))
    wait_until(lambda: "/p59" in site.paths)
    process.kill()
    process.wait()

    assert crawl(site).paths == sorted(site.pages)


def test_the_answers_that_wait_are_bounded_by_their_size(serve, crawl):
    site = serve({path: f"{html}<!--{'.' * 2**20}-->" for path, html in star(40).items()})
    asked = hold(site, "/p0", 40, seconds=3)

    assert crawl(site).paths == sorted(site.pages)
    assert len(asked) <= 1 + 16 + 8


def test_a_late_answer_does_not_lead_a_crawl_deeper_into_a_trap(serve, crawl):
    paths = [f"/events?day={number}" for number in range(100)]
    site = serve({"/": page("/", "/late", *paths), "/late": page("/late")} | dict.fromkeys(paths, page("events")))
    hold(site, "/late", 100, seconds=2)

    assert set(crawl(site, SITEMILL_TRAP_PAGES=15).skipped.values()) == {"trap"}
    assert len(site.paths) < 30


def test_a_late_answer_does_not_lead_a_crawl_far_past_its_limit(serve, crawl):
    site = serve(star(100))
    hold(site, "/p10", 100, seconds=2)

    assert 15 <= len(crawl(site, CLOSESPIDER_ITEMCOUNT=15).records) < 30
