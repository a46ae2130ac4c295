"""The add-on in another project does that project no harm."""

import pytest

from crawler.store.maintenance.verification import Verification
from crawler.store.records.reader import archived_page
from tests.crawl.middlewares.test_safety import all_bytes
from tests.crawl.test_recrawl import with_etags
from tests.web import Reply, page, prose, rows, star

PROJECT = """
import scrapy

SPIDER_MODULES = ["project"]
ADDONS = {"crawler.addon.Addon": 100}
ITEM_PIPELINES = {"project.Stamp": 300}
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = False


class Stamp:
    def process_item(self, item):
        item["stamped"] = True
        return item


class Stories(scrapy.Spider):
    name = "stories"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield {"own": response.css("article p::text").get()}
        yield from response.follow_all(css="a")


class Member(Stories):
    name = "member"

    def parse(self, response):
        yield response.follow("/enter", self.entered)

    def entered(self, response):
        yield response.follow("/members", super().parse)
"""


@pytest.fixture
def project(scrapy):
    (scrapy.folder / "project.py").write_text(PROJECT)
    scrapy.env["SCRAPY_SETTINGS_MODULE"] = "project"

    def run(spider, site, **given):
        given["HTTPCACHE_DIR"] = scrapy.folder / "cache"
        result = scrapy.crawl(spider, "-O", "items.jsonl", url=f"{site.url}/", profile="text", **given)
        return result, rows(scrapy.folder, "items.jsonl")

    return run


def test_a_login_works_and_stays_secret_and_records_can_be_kept_apart(serve, project):
    def members(hit):
        if hit.headers["If-None-Match"]:
            return Reply(status=304)
        is_in = hit.headers["Cookie"] == "session=s3cret-s3ssion"
        return Reply(page("members" if is_in else "visitors"), headers={"ETag": '"1"'})

    enter = Reply(page("/enter"), headers={"Set-Cookie": "session=s3cret-s3ssion; Path=/"})
    site = serve({"/": page("/", "/members"), "/enter": enter, "/members": members})
    result, items = project("member", site, SITEMILL_SEPARATE_RECORDS=1, HTTPCACHE_ENABLED=1)

    assert site.paths.index("/members") < site.paths.index("/enter")
    assert items == [{"own": prose("members"), "stamped": True}]
    assert result.by_path["/members"]["text"] == prose("members")
    assert not any("stamped" in record for record in result.records)
    assert result.report["stats"]["item_scraped_count"] == 1
    assert b"s3cret" not in all_bytes(result.out)


def test_a_cached_answer_is_not_archived_as_fetched(serve, project):
    site = serve(star(2))
    first, items = project("stories", site, HTTPCACHE_ENABLED=1)
    assert sum("own" in item for item in items) == sum("text" in item and item["stamped"] for item in items) == 3
    assert [len(record["template"]["siblings"]) for record in first.records] == [2, 2, 2]
    archived, asked = len(first.archived()), len(site.hits)

    again, _ = project("stories", site, HTTPCACHE_ENABLED=1)
    assert (len(again.archived()), len(site.hits), again.report["counts"]["unchanged"]) == (archived, asked, 3)

    other, _ = project("stories", site, HTTPCACHE_ENABLED=1, out="other")
    assert (len(site.hits), other.archived("response"), other.archived("request")) == (asked, [], [])
    assert {path: archived_page(other.out, record).source for path, record in other.by_path.items()} == site.pages
    assert list(Verification(other.out)) == []


def test_a_recrawl_leaves_requests_as_they_are_and_still_keeps_good_pages(serve, project):
    """A handler that drives a browser cannot take a 304."""
    pages = star(4)
    site = serve(with_etags(pages))
    project("stories", site)
    pages |= {f"/p{n}": "<p>Back after lunch, with fresh bread." for n in range(3)} | {"/p3": page("new")}
    result, items = project("stories", site)

    assert not any(hit.headers["If-None-Match"] for hit in site.hits)
    assert result.skipped == dict.fromkeys(("/p0", "/p1", "/p2"), "outage")
    assert [item["text"] for item in items if "text" in item] == [prose("new")]
