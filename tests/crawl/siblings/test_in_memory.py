"""The search for one page's siblings, and the memory of it, with a mock in place of the network."""

import asyncio

from scrapy.settings import Settings

from crawler.core.page import Page
from crawler.crawl.fetching import FetchError
from crawler.crawl.frontier.seeds import read_seed
from crawler.crawl.siblings import in_memory
from crawler.crawl.siblings.in_memory import Samples, find_siblings
from tests.shop import shop
from tests.web import page, path_of, star

SITE = "http://127.0.0.1"


class Pages:
    renders, settings = False, Settings()

    def __init__(self, pages):
        self.pages, self.asked = pages, []

    async def hop(self, seed, link, site, **meta):
        self.asked.append(path := path_of(link.url))
        if (found := self.pages.get(path, "http-404")) == "stalled":
            await asyncio.Event().wait()
        if found.startswith("http-"):
            raise FetchError(found)
        return Page(found.encode(), link.url)

    def siblings(self, path):
        own = Page(self.pages[path].encode(), SITE + path)
        return [path_of(sibling.url) for sibling in asyncio.run(find_siblings(self, own, read_seed(own.url)))]


def test_urls_like_the_page_come_first():
    posts = [f"/post/{name}" for name in "abcdefgh"]
    site = Pages({path: page(path, "/tag/x/1", "/about", *posts, "/login") for path in posts})
    assert len(site.siblings("/post/a")) == 5
    assert len(site.asked) == 5 and set(site.asked) < set(posts[1:])


def test_a_page_with_a_layout_of_its_own_costs_five_pages():
    site = Pages(shop() | {"/": page("/", "/shelf/0", "/about")})
    assert len(site.siblings("/")) == len(site.asked) == 5


def test_a_page_with_no_link_gets_the_home_page_and_a_copy_is_no_sibling():
    assert Pages(star(0) | {"/a": page("a")}).siblings("/a") == ["/"]
    assert Pages(dict.fromkeys(("/a", "/b"), page("a", "/b"))).siblings("/a") == []


def test_a_failing_host_is_left_in_peace():
    site = Pages(dict.fromkeys(star(9), "http-500") | {"/": star(9)["/"]})
    assert (site.siblings("/"), len(site.asked)) == ([], 3)


def test_a_stalled_sibling_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(in_memory, "PATIENCE", 0.2)
    assert Pages(star(1) | {"/p0": "stalled"}).siblings("/") == []


def test_sites_are_forgotten_by_size_and_by_age(monkeypatch):
    known, seeds = Samples(Pages({}), None, 5, 1000), [read_seed(f"{SITE}:{port}/") for port in range(1, 7)]
    for seed in seeds:
        known.of(seed).size = in_memory.MEMORY // 4
    assert [bool(known.of(seed).size) for seed in reversed(seeds)] == [True] * 4 + [False] * 2

    monkeypatch.setattr(in_memory, "monotonic", lambda: float("inf"))
    assert known.of(seeds[-1]).size == 0
