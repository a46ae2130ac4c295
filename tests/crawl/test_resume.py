"""However a run ends, the same command finishes it: no page is lost, and none is written twice."""

import gzip
import json
import random
import resource
import signal
import sqlite3
import time
from contextlib import closing, suppress

import psutil
import pytest

from crawler.store.ledger.migrations import FORMAT
from crawler.store.maintenance.verification import Verification
from tests.web import Output, Reply, in_turn, page, prose, star


def tree(size, delay=0):
    def node(n):
        children = (f"/p{child}" for child in range(4 * n + 1, min(4 * n + 5, size)))
        return Reply(page(f"/p{n}", *children), delay=delay)

    return {f"/p{n}": node(n) for n in range(size)}


def assert_complete(result, pages):
    assert result.paths == sorted(pages)
    assert all(record["text"] == prose(path) for path, record in result.by_path.items())
    assert len(result.archived("conversion")) == len(pages)
    assert result.skipped == {}
    assert list(Verification(result.out)) == []
    for path in result.out.glob("*.warc.gz"):
        gzip.decompress(path.read_bytes())


def ended(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


@pytest.mark.parametrize("seed", [1, 2])
def test_kills_at_seeded_points(serve, scrapy, wait_until, seed):
    site, chance = serve(tree(420, delay=0.01)), random.Random(seed)
    given = {"seeds": f"{site.url}/p0", "profile": "text", "SITEMILL_PART_SIZE": 20_000}
    for _ in range(11):
        wanted = len(site.hits) + chance.randint(1, 30)
        process = scrapy.start(*scrapy.crawl_args("site", **given))
        wait_until(lambda wanted=wanted: len(site.hits) >= wanted)
        time.sleep(chance.random() / 100)
        workers = psutil.Process(process.pid).children()
        process.kill()
        assert process.wait() == -signal.SIGKILL
        wait_until(lambda workers=workers: ended(workers))
        assert list(Verification(scrapy.folder / "out")) == []
    assert Output(scrapy.folder / "out").report["outcome"] == "running"
    asked = len(site.hits)
    result = scrapy.crawl("site", **given)

    assert_complete(result, site.pages)
    assert len(site.hits) - asked < len(site.pages)
    assert len({tuple(record["template"]["siblings"]) for record in result.records}) == 6


@pytest.mark.parametrize("times", [1, 2])
def test_ctrl_c(serve, scrapy, wait_until, times):
    site = serve(tree(60, delay=0.05))
    # A graceful stop waits for this page, so the second Ctrl-C has something to cut short.
    site.pages["/p20"] = in_turn(Reply(page("/p20"), delay=100 if times == 2 else 1), page("/p20"))
    given = {"seeds": f"{site.url}/p0", "profile": "text", "CONCURRENT_REQUESTS_PER_DOMAIN": 2, "SITEMILL_SIBLINGS": 1}
    process = scrapy.start(*scrapy.crawl_args("site", **given))
    wait_until(lambda: "/p20" in site.paths)
    for _ in range(times):
        process.send_signal(signal.SIGINT)
        while "Received SIGINT" not in process.stderr.readline():
            pass
    assert "Traceback" not in process.stderr.read()
    assert process.wait() == 130

    stopped = Output(scrapy.folder / "out")
    assert (stopped.report["outcome"], stopped.report["ok"]) == ("stopped", False)
    assert set(stopped.skipped.values()) == {"pending"}
    assert list(Verification(stopped.out)) == []
    assert_complete(scrapy.crawl("site", **given), site.pages)


@pytest.mark.parametrize(("size", "filler"), [(600_000, 0), (3_000_000, 100_000)])
def test_a_full_disk(serve, scrapy, size, filler):
    """A limit on file size fails a write part-way, as a full disk does: first the ledger's, then the archive's."""
    site = serve(tree(300 if not filler else 60))
    for reply in site.pages.values():
        reply.body += f"<!-- {random.Random(reply.body).randbytes(filler).hex()} -->"
    given = {"seeds": f"{site.url}/p0", "profile": "text", "SITEMILL_PART_SIZE": None if filler else 5000}
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))  # noqa: E731
    done = scrapy(*scrapy.crawl_args("site", "-L", "WARNING", **given), preexec_fn=limit)

    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert f"cannot write out/{'archive' if filler else 'ledger'}" in line
    assert Output(scrapy.folder / "out").report["outcome"] == "failed"
    assert_complete(scrapy.crawl("site", **given), site.pages)


def test_what_failed_for_a_passing_cause_is_tried_again_on_resume(serve, crawl):
    site = serve(star(9) | {"/p0": Reply(status=503), "/p1": None})
    first = crawl(site, RETRY_TIMES=0, CLOSESPIDER_ITEMCOUNT=4, CONCURRENT_REQUESTS_PER_DOMAIN=1, SITEMILL_SIBLINGS=0)
    assert (first.skipped["/p0"], first.skipped["/p1"], first.report["outcome"]) == ("http-503", "http-404", "stopped")

    site.pages["/p0"] = page("/p0")
    second = crawl(site)
    assert second.report["resumed"]
    assert (len(second.records), second.skipped) == (9, {"/p1": "http-404"})
    assert site.paths.count("/p1") == site.paths.count("/") == 1


def test_a_recrawl_that_is_killed_at_once_still_asks_for_pages_that_nothing_links_to(serve, crawl, scrapy):
    site = serve(star(9))
    crawl(site)
    site.pages = star(8)
    # The round is then begun in the ledger, and the spider has queued nothing.
    (scrapy.folder / "killer.py").write_text("import os\nclass Killer:\n  def __init__(self): os.kill(os.getpid(), 9)")
    crawl(site, DOWNLOADER_MIDDLEWARES='{"killer.Killer": 1}', status=-signal.SIGKILL)
    result = crawl(site)

    assert (result.report["resumed"], result.report["round"], result.report["counts"]["gone"]) == (True, 2, 1)


def test_a_resumed_run_takes_the_new_seeds_and_limit(serve, crawl):
    old, kept, new = serve(star(40)), serve(star(40)), serve(star(40))
    crawl(f"{old.url},{kept.url}", CLOSESPIDER_ITEMCOUNT=2, DOWNLOAD_DELAY=0.1)
    asked = len(old.hits)
    result = crawl(f"{kept.url},{new.url}", max_pages=20)

    assert len(old.hits) == asked
    assert [sum(r["url"].startswith(f"{site.url}/") for r in result.records) for site in (kept, new)] == [20, 20]


def test_a_second_process_is_refused(serve, crawl, scrapy, wait_until):
    site = serve({"/": Reply(delay=100)})
    scrapy.start(*scrapy.crawl_args("site", seeds=site.url, profile="text"))
    wait_until(lambda: site.paths)
    assert crawl(site, status=1).log == "sitemill: out is in use by another process\n"


def test_another_profile_and_a_newer_format_are_refused_and_nothing_is_touched(serve, crawl, scrapy):
    def snapshot():
        return {path.name: path.read_bytes() for path in out.iterdir() if path.name != "ledger.sqlite" or newer}

    site, newer = serve(star(1)), False
    out = crawl(site).out
    before = snapshot()
    assert "sitemill crawl warc" in crawl(site, profile="default", status=1).log
    assert snapshot() == before

    assert json.loads(before["run.json"])["format"] == FORMAT
    with closing(sqlite3.connect(out / "ledger.sqlite")) as ledger:
        ledger.execute(f"PRAGMA user_version = {FORMAT + 1}")
    newer = True
    before = snapshot()
    assert f"has format {FORMAT + 1}, which is newer" in crawl(site, status=1).log
    assert f"has format {FORMAT + 1}, which is newer" in scrapy("verify", out).stderr
    assert snapshot() == before
