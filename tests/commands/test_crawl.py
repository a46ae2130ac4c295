"""``sitemill crawl``: the words that it takes, and the lines that it ends with."""

import subprocess
import sys
from inspect import getfullargspec

import pytest
from scrapy.exceptions import UsageError

from crawler.cli import _usage
from crawler.commands.crawl import _spider_for
from crawler.crawl.extensions.summary import summary
from crawler.crawl.spiders.base import LedgerSpider
from crawler.crawl.spiders.files import FilesSpider
from crawler.crawl.spiders.site import SiteSpider
from crawler.crawl.spiders.warc import WarcSpider
from tests.web import Output, Reply, page, star

SPIDERS = ["files", "mine", "site", "warc"]
SHELL = '<title>App</title><div id="root"></div><script src="/app.js"></script>'


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "seeds", "a.warc.gz", "output/b.warc.gz", "saved/index.html", "example.org/index.html":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()


@pytest.mark.parametrize(
    ("line", "spider", "arguments"),
    [
        ("https://example.org/?a=b", "site", {"seeds": "https://example.org/?a=b"}),
        ("example.org localhost:8000", "site", {"seeds": "example.org localhost:8000"}),
        ("https://example.org/" + "a" * 300, "site", {"seeds": "https://example.org/" + "a" * 300}),
        ("seeds", "site", {"seeds": "seeds"}),
        ("site example.org", "site", {"seeds": "example.org"}),
        ("warc output", "warc", {"path": "output"}),
        ("files saved", "files", {"path": "saved"}),
        ("mine", "mine", {}),
    ],
)
def test_words_become_a_spider_and_its_arguments(here, line, spider, arguments):
    given = {}
    assert (_spider_for(line.split(), given, SPIDERS), given) == (spider, arguments)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "name a site"),
        ("sites", "'sites' is no URL, no file and no spider; the spiders are: files, mine, site, warc"),
        ("example.org --max-page 5", "did you mean --max-pages"),
        ("mine --colour-of-sacks red", "as in -a colour_of_sacks=VALUE"),
        ("example.org max_pages=5", "did you mean --max-pages 5"),
        ("site seeds=https://me:secret@example.org/", "as in -a seeds=https://example.org/"),
        ("a.warc.gz", "sitemill crawl warc a.warc.gz"),
        ("output", "sitemill crawl warc output"),
        ("saved", "sitemill crawl files saved"),
        ("saved/index.html", "sitemill crawl files saved/index.html"),
        ("warc output saved", "takes one path"),
        ("mine example.org", "takes only -a NAME=VALUE"),
    ],
)
def test_wrong_words_get_the_right_ones(here, line, cause):
    with pytest.raises(UsageError, match=cause) as error:
        _spider_for(line.split(), {}, SPIDERS)
    assert "secret" not in str(error.value)


def test_seeds_are_not_taken_twice():
    with pytest.raises(UsageError, match="not both ways"):
        _spider_for(["example.org"], {"seeds": "example.com"}, SPIDERS)


def test_a_run_ends_with_what_it_left_out_and_what_to_do(scrapy, serve):
    pages = star(2) | {"/": page("/", "/p0", "/p1", "/app", "/a.pdf", "/b.docx", "/c.zip", "/gone"), "/app": SHELL}
    flags = "-s", "DOWNLOAD_DELAY=0", "-s", "SITEMILL_WORKERS=0", "-a", "profile=text"
    first = scrapy("crawl", serve(pages).url, *flags).stderr
    report = Output(scrapy.folder / "output").report

    assert first.partition(" s: ")[2].splitlines() == [
        "4 records written to output",
        "Skipped: 3 not-html, 1 http-404 (see skipped-*.jsonl)",
        "Warnings: 1 no-sibling, 1 needs-javascript",
        "2 documents were not read: add -a documents=true",
        "1 page needs a script: add -a render=auto",
        "Next: sitemill report output shows what was kept.",
    ]
    assert "downloader/request_count" not in first
    assert report["warnings"] == {"no-sibling": 1, "needs-javascript": 1}
    assert report["stats"]["downloader/response_status_count/404"] > 0

    second = scrapy("crawl", serve(star(3)).url, *flags, "-a", "max_pages=2", "-L", "DEBUG").stderr
    assert "2 known pages lie beyond the limit: raise -a max_pages" in second
    assert "4 pages in output came from other seeds" in second
    assert "'downloader/request_count'" in second


def test_a_failed_run_gets_its_advice_too(crawl, serve):
    log = crawl(serve({"/": Reply(b"%PDF-1.4", type="application/pdf")}), status=1, SITEMILL_WORKERS=0).log
    *_, head, skipped, advice, error = log.splitlines()

    assert "INFO: Failed after" in head
    assert (skipped[:19], advice) == ("Skipped: 1 not-html", "1 document was not read: add -a documents=true")
    assert error.startswith("sitemill: no seed could be crawled")


def test_an_option_that_is_on_or_impossible_is_not_advised():
    report = {"outcome": "stopped", "round": 1, "counts": {"records": 3}, "timings": {"seconds": 61}, "stats": {}}
    report |= {"skipped": dict.fromkeys("abcdefgh", 2), "warnings": {"needs-javascript": 1, "needs-ocr": 2}}

    assert summary(report, "my corpus", may_render=False, may_ocr=False).splitlines() == [
        "Stopped after 1 min 1 s: 3 records written to my corpus",
        "Skipped: 2 a, 2 b, 2 c, 2 d, 2 e, 2 f and 4 more (see skipped-*.jsonl)",
        "Warnings: 1 needs-javascript, 2 needs-ocr",
        "The same command resumes the run.",
        "Next: sitemill report 'my corpus' shows what was kept.",
    ]
    assert "2 PDFs have scanned pages: add -a ocr=eng" in summary(report, "out", may_render=False, may_ocr=True)


def test_options_are_the_spiders_arguments(scrapy, serve):
    site = serve(star(5))
    words = "--out", "corpus", "--profile", "text", "--max-pages", 3, "--recheck", "-s", "SITEMILL_WORKERS=0"
    done = scrapy(
        "crawl", *words, site.url, "--exclude", "p0", "--exclude=p1", "-a", "exclude=p2", "-sDOWNLOAD_DELAY=0"
    )
    written = Output(scrapy.folder / "corpus")
    assert (done.returncode, written.paths, written.report["profile"]["name"]) == (0, ["/", "/p3", "/p4"], "text")
    assert not (scrapy.folder / "text").exists()
    assert "--out is given twice" in scrapy("crawl", site.url, "--out", "a", "-a", "out=b").stderr
    assert scrapy("distill", "-", "--profile", "run.prof", input="<p>Rye.").returncode == 0
    assert (scrapy.folder / "run.prof").exists()


def test_each_argument_of_the_spiders_has_an_option(scrapy):
    spiders = LedgerSpider, SiteSpider, FilesSpider, WarcSpider
    names = {name for spider in spiders for name in getfullargspec(spider.__init__).kwonlyargs} - {"seeds", "path"}
    shown = scrapy("crawl", "--help").stdout
    assert [name for name in names if f"  --{name.replace('_', '-')} " not in shown] == []
    assert "--set" in shown and "cProfile" not in shown and "--pidfile" not in shown


def test_the_help_shows_the_common_way_first(scrapy):
    assert "--set" not in scrapy("export", "--help").stdout
    everyday, rest = _usage().partition("Everyday commands:\n")[2].split("More commands:")
    assert everyday.split()[0] == "crawl" and "  search " in everyday and "  shards " in rest and "  crawl " not in rest


def test_a_feed_is_not_the_output_folder(scrapy):
    assert "for the output folder, say --out corpus" in scrapy("crawl", "localhost:9", "-o", "corpus").stderr


def test_an_unknown_command_gets_the_nearest(scrapy):
    done = subprocess.run([sys.executable, "-m", "crawler", "crawll"], env=scrapy.env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, "sitemill: unknown command 'crawll'; did you mean 'crawl'?\n")
