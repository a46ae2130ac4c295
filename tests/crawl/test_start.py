"""A crawl does not import what it has no use for."""

import subprocess

from tests.web import Reply, page

UNUSED = {"aiohttp", "requests", "twisted.conch", "crawler.tools.export.exporting", "crawler.store.search"}


def test_a_crawl_leaves_slow_imports_alone(serve, scrapy):
    scrapy.env["PYTHONPROFILEIMPORTTIME"] = "1"
    done = scrapy(*scrapy.crawl_args("site", seeds=serve({"/": page("rye")}).url), stdin=subprocess.DEVNULL)

    assert done.returncode == 0
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "crawler.store.folder" in imported
    assert imported & UNUSED == set()


def test_a_component_that_is_switched_on_is_still_there(serve, crawl):
    site = serve({"/": Reply(page("rye", "/oats"), headers={"Set-Cookie": "grain=rye"}), "/oats": page("oats")})
    result = crawl(site, COOKIES_ENABLED=1, COOKIES_DEBUG=1, LOG_LEVEL="DEBUG")

    assert "Sending cookies to" in result.log
