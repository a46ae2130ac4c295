import pytest

from crawler.core.urls.keys import address
from crawler.crawl.frontier.scope import Folders
from tests.web import Reply, page, redirect

SITE = "https://mill.example"
PATHS = [
    "/",
    "/docs",
    "/docs/",
    "/docs?v=1",
    "/docs/a/b.html",
    "/docs-old/a",
    "/blog/docs/",
    "/3.11/a",
    "/m%C3%BChle/a",
]


def held(folders):
    return [path for path in PATHS if folders.holds(f"http://www.mill.example{path}")]


@pytest.mark.parametrize(
    ("seed", "expected"),
    [
        *((seed, PATHS[1:5]) for seed in ("/docs", "/docs/", "/docs/intro.html", "/docs/index.php?at=/a/b")),
        ("/3.11", ["/3.11/a"]),
        ("/mühle/", ["/m%C3%BChle/a"]),
        ("/index.html", PATHS),
    ],
)
def test_a_seed_s_folder(seed, expected):
    assert held(Folders([address(SITE + seed)])) == expected


def test_a_redirect_to_the_home_page_does_not_widen_the_folder():
    folders = Folders([seed := address(f"{SITE}/docs/")])
    folders.follow(seed.key, address(SITE))
    assert held(folders) == PATHS[1:5]


def test_a_crawl_stays_in_the_folder_that_its_seed_leads_to_or_says_that_it_has_not(serve, crawl):
    outside = ["/", "/1.0/a", "/1.0/b", "/2.0-beta/a", "/blog/a", "/blog/b"]
    pages = {path: page(path) for path in (*outside, "/2.0/a", "/2.0/listed")}
    pages |= {"/latest/": redirect("/2.0/", 302), "/2.0/": page("/2.0/", "a", "away", *outside)}
    site = serve(pages | {"/2.0/away": redirect("/blog/a")})
    site.pages["/2.0/sitemap.xml"] = Reply(f"{site.url}/2.0/listed\n{site.url}/blog/b", type="text/plain")

    crawl(f"{site.url}/latest/", scope="path", CLOSESPIDER_PAGECOUNT=2)
    result = crawl(f"{site.url}/latest/", scope="path")
    assert (result.paths, result.report["resumed"]) == (["/2.0/", "/2.0/a", "/2.0/listed"], True)
    assert set(site.paths).isdisjoint(outside) and "scope=path" not in result.log
    wide = crawl(f"{site.url}/latest/", out="wide")
    assert "6 pages lie outside the seed's folder: to stay in it, add -a scope=path" in wide.log
