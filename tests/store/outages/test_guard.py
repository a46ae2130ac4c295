"""A recrawl never makes the corpus worse, and says when a round has failed."""

import gzip
from itertools import count
from uuid import UUID

from crawler.store.maintenance.verification import Verification
from crawler.store.records.reader import records
from tests.crawl.test_recrawl import changes, with_etags
from tests.web import Reply, in_turn, page, path_of, prose, redirect, rows, star

NOTICE = "Our gardeners are repotting the servers, and hope to see you again after lunch."
_ids = count(10**30)

OUTAGES = {
    "block-page": "<title>Just a moment...</title><p>Enable JavaScript and cookies to continue",
    "empty": "",
    "outage": f"<title>Lunch</title><p>{NOTICE}",
    "outage in the template": lambda hit: page(hit.path, "/", text=f"{NOTICE} {hit.path} {UUID(int=next(_ids))}"),
    "outage that quotes the title": lambda hit: page(hit.path, "/", text=f"Story {hit.path} is away. {NOTICE}"),
    "outage with a word of chance": lambda hit: page(hit.path, "/", text=f"{prose(hit.path, 1)[:30]}: {NOTICE}"),
    "not-html": Reply("SQLSTATE[HY000] [2002] Connection refused", type="text/plain"),
    "soft-404": "<h1>Page not found</h1><p>Try the search.",
    "truncated": lambda hit: Reply(
        gzip.compress(page(hit.path, text=prose(hit.path, 40)).encode())[:-60], headers={"Content-Encoding": "gzip"}
    ),
    "http-403": Reply(status=403),
    "outage of the home page": lambda hit: f"<p>{NOTICE}" if hit.path == "/" else Reply(status=403),
    "http-404": Reply(status=404),
    "redirect": lambda hit: f"<p>{NOTICE}" if hit.path == "/lunch" else redirect("/lunch"),
    "redirect with a query": lambda hit: f"<p>{NOTICE}" if "?" in hit.path else redirect(f"/lunch?from={hit.path}"),
}


def texts(out):
    return {record["url"]: record["text"] for record in records(out)}


def test_an_outage_replaces_nothing_and_fails_each_round(serve, crawl, scrapy):
    sites = {name: serve(star(4)) for name in OUTAGES}
    seeds = ",".join(site.url for site in sites.values())
    before = texts(crawl(seeds).out)
    for name, site in sites.items():
        site.pages = {"*": OUTAGES[name], "/robots.txt": None, "/sitemap.xml": None}
    crawl(seeds, status=1, RETRY_TIMES=0)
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


def of(site, found):
    return {path_of(url): value for url, value in found.items() if url.startswith(f"{site.url}/")}


def test_a_true_change_arrives_at_once(serve, crawl):
    def kettle(stock):
        return page("kettle", "/", text=f"Availability: {stock}</p><p>{prose('kettle', 1)}")

    def forecast(town, sky, degrees):
        return page(town, "/", text=f"{sky}</p><p>High {degrees}, low {degrees - 9}, wind {degrees % 7} knots.")

    def threads(path):
        pages = {f"{path}?t={n}": page(n, "/", text=f"{prose('thread', 1)} Thread {n}.") for n in range(6)}
        return {"/": page("/", *pages)} | pages

    towns = {"/p0": "Rain from the west, all day.", "/p1": "Fog until noon.", "/p2": prose("storm")}
    shop, council = serve(star(3) | {"/p0": kettle("in stock")}), serve(star(1))
    weather = serve(star(3) | {path: forecast(path, sky, 11) for path, sky in towns.items()})
    forum, wiki = serve(threads("/view.php")), serve(star(2) | {"*": Reply(status=403), "/robots.txt": None})
    wiki.pages["/p0"] = page("/p0", *(f"/edit/{n}" for n in range(9)))
    seeds = ",".join(site.url for site in (shop, council, weather, forum, wiki))
    crawl(seeds)

    shop.pages["/p0"] = kettle("not available")
    titles = [f"Scheduled maintenance{more}" for more in ("", *(f": no water in lane {n}" for n in range(5)))]
    council.pages = star(7)
    for n, title in enumerate(titles, 1):
        council.pages[f"/p{n}"] = page(n, "/", text=prose(n, 1)).replace(f"Story {n}", title)
    weather.pages |= {path: forecast(path, "Sunny.", 20 + n) for n, path in enumerate(towns)}
    forum.pages = threads("/forum/view.php") | {
        f"/view.php?t={n}": redirect(f"/forum/view.php?t={n}") for n in range(6)
    }
    result = crawl(seeds)

    now = texts(result.out)
    assert of(shop, now)["/p0"].startswith("Availability: not available")
    assert sorted(of(council, now)) == sorted(council.pages)
    assert all("Sunny." in of(weather, now)[path] for path in towns)
    assert sorted(of(forum, now)) == sorted(threads("/forum/view.php"))
    assert (result.report["skipped"], result.report["counts"]["errors"]) == ({"http-403": 9, "redirect": 6}, 0)
    assert (result.report["warnings"]["block-page"], "pages failed" in result.log) == (1, False)
    assert "soft-404" not in result.report["warnings"]


def test_a_doubtful_answer_is_the_truth_when_it_comes_again(serve, crawl, scrapy):
    site = serve(star(20))
    before = of(site, texts(crawl(site).out))
    withdrawn = dict.fromkeys(("/p7", "/p8", "/p9"), "This article was withdrawn at the request of its author.")
    site.pages |= {path: page(path, "/", text=text) for path, text in withdrawn.items()}
    site.pages |= {"/p10": Reply(status=403), "/p11": redirect("/p12", 302), "/p13": Reply(status=500)}
    site.pages["/p14"] = "<h1>Page not found</h1><p>Try the search."

    result = crawl(site, RETRY_TIMES=1)
    assert of(site, texts(result.out)) == before
    assert result.report["skipped"] == {"outage": 3, "http-403": 1, "redirect": 1, "http-500": 1, "soft-404": 1}
    assert of(site, texts(scrapy.crawl("warc", path="out", out="second", profile="text").out)) == before

    result = crawl(site, RETRY_TIMES=1)
    truth = withdrawn | {"/p14": "Try the search."}
    assert changes(result) == dict.fromkeys(truth, "changed") | {"/p10": "gone", "/p11": "gone"}
    assert of(site, texts(result.out)).items() >= (truth | {"/p13": before["/p13"]}).items()
    assert of(site, texts(scrapy.crawl("warc", path="out", out="third", profile="text").out)).items() >= truth.items()


def test_a_hollow_record_is_asked_for_again_whatever_its_dates_say(serve, crawl):
    site = serve(star(6))
    urls = "".join(f"<url><loc>{site.url}/p{n}</loc><lastmod>2020-01-01</lastmod></url>" for n in range(6))
    check = Reply(OUTAGES["block-page"], headers={"ETag": '"1"'})
    site.pages |= {"/sitemap.xml": f"<urlset>{urls}</urlset>", "/p0": check, "/p1": ""}
    site.pages |= dict.fromkeys(("/p2", "/p3", "/p4"), OUTAGES["outage"])
    crawl(site)

    site.pages |= {path: html for path, html in star(6).items() if path != "/p0"}
    site.hits.clear()
    result = crawl(site)
    assert sorted(site.paths) == ["/", "/p0", "/p1", "/p2", "/p3", "/p4"]
    assert (result.report["counts"]["unchanged"], result.report["warnings"]["block-page"]) == (2, 1)
    assert changes(result) == dict.fromkeys(("/p1", "/p2", "/p3", "/p4"), "changed")

    site.pages["/p0"] = lambda hit: Reply(status=304) if hit.headers["If-None-Match"] else page("/p0")
    assert of(site, texts(crawl(site).out)) == {path: prose(path) for path in star(6)}


def test_a_filter_removes_pages_and_fails_no_site_but_a_notice_in_another_language_does(serve, crawl):
    def german(n):
        text = f"Die Mühle Nummer {n} steht seit vielen Jahren am Fluss, und der Müller mahlt dort {'sehr ' * n}gern."
        return page(n, "/", text=text).replace('"en"', '"de"')

    site = serve(with_etags(pages := star(6) | {f"/p{n}": german(n) for n in range(4)}))
    given = {"profile": "default", "SITEMILL_SIBLINGS": 0, "RETRY_TIMES": 0}
    crawl(site, **given)
    pages["/p0"] += "<!-- today -->"
    result = crawl(site, languages="en", **given)
    assert (changes(result), result.report["counts"]["errors"]) == ({f"/p{n}": "gone" for n in range(4)}, 0)

    pages |= dict.fromkeys(("/", "/p4", "/p5"), german(9))
    assert changes(crawl(site, languages="en", status=1, **given)) == {}


def test_a_limit_lets_no_notice_in_and_every_round_comes_to_its_end(serve, crawl):
    site = serve(star(5))
    given = {"SITEMILL_SIBLINGS": 0, "CONCURRENT_REQUESTS_PER_DOMAIN": 1, "RETRY_TIMES": 0}
    before = of(site, texts(crawl(site, **given).out))
    # It is as long as the articles, so two pages would prove nothing.
    site.pages |= {f"/p{n}": page(f"/p{n}", "/", text=prose("notice")) for n in range(3)}
    site.pages["/p4"] = page("/p4", "/", text=prose("edited"))

    for _ in range(7):
        result = crawl(site, CLOSESPIDER_PAGECOUNT=2, **given)
        assert prose("notice") not in texts(result.out).values()
        if result.report["outcome"] == "finished":
            break
    assert (result.report["outcome"], result.report["round"]) == ("finished", 2)
    assert of(site, texts(result.out)) == before | {"/p4": prose("edited")}


def test_a_limit_holds_back_only_the_last_rewritten_pages(serve, crawl):
    site = serve(star(30))
    crawl(site)
    site.pages |= {f"/p{n}": page(f"/p{n}", "/", text=prose(("edited", n))) for n in range(30)}
    site.hits.clear()
    result = crawl(site, CLOSESPIDER_PAGECOUNT=15, CONCURRENT_REQUESTS_PER_DOMAIN=1)
    assert len(changes(result)) == len(site.paths) - 1 - 10 > 0

    assert (len(changes(crawl(site))), len(site.paths)) == (30, 31)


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


def test_a_notice_that_only_a_new_url_has_led_to_waits_for_the_sites_other_answers(serve, crawl):
    site = serve(star(4))
    before = texts(crawl(site.url).out)

    def answer(hit):
        if hit.path.startswith("/p"):
            return Reply(status=403)
        return page("/", "/new", *star(4)) if hit.path == "/" else OUTAGES["redirect with a query"](hit)

    site.pages = {"*": answer, "/robots.txt": None, "/sitemap.xml": None}
    assert texts(crawl(site.url, status=1, RETRY_TIMES=0).out) == before


def test_a_notice_that_only_the_sitemap_leads_to_waits_too(serve, crawl):
    site = serve(pages := star(4))
    before = texts(crawl(site.url).out)
    site.pages = dict.fromkeys(pages, Reply(status=403)) | {"*": OUTAGES["redirect with a query"], "/robots.txt": None}
    assert texts(crawl(site.url, status=1, RETRY_TIMES=0).out) == before


def test_one_sound_page_does_not_prove_the_others_removed_while_the_home_page_leads_to_a_notice(serve, crawl):
    site = serve(star(6))
    before = texts(crawl(site.url).out)
    site.pages = {"*": OUTAGES["redirect with a query"], "/p0": page("/p0"), "/robots.txt": None, "/sitemap.xml": None}
    assert texts(crawl(site.url, status=1, RETRY_TIMES=0).out) == before
