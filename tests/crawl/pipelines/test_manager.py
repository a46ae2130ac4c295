"""Users' own steps and pipelines, and what a bad page may cost."""

import os

from tests.web import page, prose, rows, star

STEPS = """
import json, os, signal, time
from dataclasses import dataclass
from pathlib import Path

from scrapy import signals
from scrapy.exceptions import DropItem

from crawler import Step


@dataclass
class Stamp(Step):
    needs = ("content",)
    word: str = "step"

    def process_item(self, page):
        print("steps may print")
        page["trail"] = [*page.get("trail", []), (self.word, os.getpid())]
        return page


class Again(Stamp):
    def process_item(self, page):
        page["first_word"] = page.source[slice(*page.source_range(0, 3))]
        return super().process_item(page)


class Unwritable(Step):
    def process_item(self, page):
        page["extra"] = None if page.url.endswith("/") else b"bytes"
        return page


class Plain:
    def process_item(self, item):
        return {**item, "trail": [*item["trail"], ("plain", os.getpid())]}


class Last:
    def process_item(self, item):
        assert type(item) is dict
        with open("last.txt", "a") as file:
            print(item["url"], file=file)
        return item


class Trouble(Step):
    def process_item(self, page):
        name = page.url.rpartition("/")[2]
        if name == "drop":
            raise DropItem("not wanted")
        if name == "raise":
            raise KeyError("oops")
        if name == "hang":
            time.sleep(600)
        if name == "unwritable":
            page["object"] = object()
        if name == "die" or (name == "die-once" and not Path("died").exists()):
            Path("died" if name == "die-once" else "other").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return page


class Listener:
    @classmethod
    def from_crawler(cls, crawler):
        crawler.signals.connect((listener := cls()).hear, signals.item_scraped)
        return listener

    def hear(self, item):
        Path("heard.json").write_text(json.dumps(item))


class Swallow:
    async def process_spider_output(self, response, result):
        async for output in result:
            if not response.url.endswith("/p0"):
                yield output
"""


def write(scrapy, profile):
    (scrapy.folder / "mine.py").write_text(STEPS)
    (scrapy.folder / "mine.toml").write_text(profile)


def test_steps_run_in_workers_and_plain_pipelines_at_their_place(serve, crawl, scrapy):
    names = '"content", "mine.Stamp", "mine.Plain", "mine.Again", "export", "mine.Last"'
    write(scrapy, f'pipelines = [{names}]\n[mine.Again]\nword = "again"')
    result = crawl(serve(star(2)), profile="mine.toml")

    for record in result.records:
        words, processes = zip(*record["trail"], strict=True)
        assert words == ("step", "plain", "again")
        assert processes[1] == result.report["pid"] != processes[0]
        assert record["first_word"] == "The"
    assert len((scrapy.folder / "last.txt").read_text().splitlines()) == 3


def test_item_pipelines_from_the_settings_run_before_export(serve, crawl, scrapy):
    write(scrapy, "")
    pipelines = '{"mine.Stamp": 300, "mine.Plain": 400}'
    result = crawl(serve(star(0)), ITEM_PIPELINES=pipelines, SITEMILL_WORKERS=0)

    assert result.records[0]["trail"] == [["step", result.report["pid"]], ["plain", result.report["pid"]]]
    assert result.records[0]["text"] == prose("/")


def test_a_listener_gets_the_whole_record(serve, crawl, scrapy):
    write(scrapy, "")
    result = crawl(serve(star(0)), profile="default", EXTENSIONS='{"mine.Listener": 500}')

    assert result.records[0]["sentences"]
    assert rows(scrapy.folder, "heard.json") == result.records


def test_a_record_that_a_worker_cannot_write_names_the_cause(serve, crawl, scrapy):
    write(scrapy, 'pipelines = ["content", "mine.Unwritable", "export"]')
    result = crawl(serve(star(1)), profile="mine.toml")

    assert len(result.records) == 1
    (skipped,) = rows(scrapy.folder / "out", "skipped-*.jsonl")
    assert skipped["reason"] == "step-failed"
    assert "cannot be written as JSON" in skipped["detail"]


def test_trouble_with_a_page_costs_only_its_record(serve, crawl, scrapy):
    write(scrapy, 'extends = "text"\nadd = ["mine.Trouble"]')
    reasons = {"/drop": "dropped", "/raise": "step-failed", "/hang": "too-slow", "/die": "worker-died"}
    reasons |= {"/unwritable": "step-failed", "/crowded": "too-many-elements"}
    site = serve({"*": lambda hit: page(hit.path, *reasons, "/die-once", "/fine"), "/crowded": "<p>x" * 3000})
    result = crawl(site, profile="mine.toml", SITEMILL_PAGE_TIMEOUT=6, SITEMILL_MAX_ELEMENTS=1000, SITEMILL_WORKERS=2)

    assert result.paths == ["/", "/die-once", "/fine"]
    assert result.skipped == reasons
    assert {site.url + path for path in reasons} < {
        headers["WARC-Target-URI"] for headers, _ in result.archived("response")
    }
    assert "mine.Trouble: KeyError: 'oops'" in result.log
    assert 'mine.py", line' in result.log
    assert result.report["counts"]["errors"] == 4
    assert scrapy("verify", "out").returncode == 0


def test_an_item_that_a_middleware_swallows_does_not_hang_the_crawl(serve, crawl, scrapy):
    write(scrapy, "")
    result = crawl(serve(star(2)), SPIDER_MIDDLEWARES='{"mine.Swallow": 500}')
    assert (result.paths, result.skipped) == (["/", "/p1"], {"/p0": "dropped"})


def test_a_terminal_gets_a_live_line_and_a_summary(serve, scrapy):
    primary, secondary = os.openpty()
    arguments = scrapy.crawl_args("site", seeds=serve(star(3) | {"/p0": None}).url, profile="text", DOWNLOAD_DELAY=0.2)
    assert scrapy(*arguments, stderr=secondary).returncode == 0
    shown = os.read(primary, 65536).decode()
    os.close(primary), os.close(secondary)

    assert "\r\x1b[K0 pages done, " in shown
    assert "3 records written to out\r\nSkipped: 1 http-404" in shown
    assert "sitemill report out" in shown
    assert "scrapy." not in shown


def test_a_log_gets_a_line_at_intervals(serve, crawl):
    log = crawl(serve(star(3)), DOWNLOAD_DELAY=0.2, LOGSTATS_INTERVAL=0.3).log
    assert "queued on 1 site" in log
    assert "\r" not in log
