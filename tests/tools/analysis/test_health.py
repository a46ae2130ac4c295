import json

from crawler.tools.analysis.health import Health
from tests.web import Reply, page, prose, redirect, star


def test_the_sites_that_came_out_worst_come_first_with_what_to_try(scrapy, serve):
    dated = '<meta property="article:published_time" content="2024-05-06">'
    good = serve(star(4) | {"/p0": page("/p0", head=dated), "/p3": Reply(status=404)})
    short = serve({path: page(path, *star(4), text=f"Open on day {n}.") for n, path in enumerate(star(4))})
    failing = serve(star(3, "/f") | {"/": page("f", *star(3, "/f")), "/f0": Reply(status=403)})
    closed = serve({"/robots.txt": Reply("User-agent: *\nDisallow: /", type="text/plain")})
    sites = good, short, failing, closed, serve({"/": redirect(good.url)})
    assert scrapy(*scrapy.crawl_args("site", seeds=",".join(site.url for site in sites), SITEMILL_WORKERS=0)).stderr

    rows = [json.loads(line) for line in scrapy("stats", "out", "--json").stdout.splitlines()]
    assert [f"http://{row['site']}" for row in rows] == [closed.url, short.url, failing.url, good.url]
    assert [(row["pages"], row["failures"]) for row in rows] == [(0, 0), (5, 0), (3, 1), (4, 0)]
    assert [row["reason"] for row in rows[:3]] == [
        "it has no page, most often for robots",
        "100% have fewer than 25 words",
        "25% of its pages failed, most often for http-403",
    ]
    assert (rows[1]["median_words"], rows[3]["dated"], rows[3]["duplicated"]) == (4, 0.25, 0)
    head, first, why, advice, *_ = scrapy("stats", "out").stdout.splitlines()
    assert head.split()[:3] == ["Site", "Pages", "Failed"] and first.split()[:2] == [rows[0]["site"], "0"]
    assert (why, advice) == (f"    Why: {rows[0]['reason']}", f"    Try: {rows[0]['advice']}")
    assert rows[1]["advice"].endswith(f"sitemill report out --page {rows[1]['example']}")


def test_each_layout_is_judged_by_its_own_pages(tmp_path):
    health = Health(tmp_path, by_layout=True)
    layouts = {
        "clean": lambda n: {},
        "leaking": lambda n: {"text": f"{prose(n, 1)}\n{prose('footer', 3)}"},
        "shell": lambda n: {"text": "", "word_count": 0, "confidence": 0, "warnings": ["needs-javascript"]},
        "copied": lambda n: {"duplicate_of": n and "https://mill.example/copied/0"},
    }
    for name, own in layouts.items():
        for n in range(4):
            record = {"url": f"https://www.mill.example/{name}/{n}", "template": {"layout": name}, "text": prose(n)}
            health.add(record | {"word_count": 90, "confidence": 0.97} | own(n))
    assert [(row["site"], row["layout"], row["reason"]) for row in health.rows()] == [
        ("mill.example", "shell", "100% have the warning needs-javascript"),
        ("mill.example", "leaking", "75% of a page's text stands on many others too"),
        ("mill.example", "copied", "75% have the text of another page"),
        ("mill.example", "clean", None),
    ]
    assert (health.rows()[0]["advice"], health.rows()[0]["dated"]) == ("crawl with -a render=auto", None)
