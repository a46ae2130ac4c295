"""Crawls that meet PDFs and office files."""

import gzip
import json
import os
import shutil
import threading

import jsonschema
import pytest

import crawler
from crawler.store.replay import Replay
from tests import documents
from tests.conftest import ROOT, Scrapy
from tests.documents import OPENING, paragraph, pdf, report
from tests.store.warc.test_origin import payload
from tests.web import Output, Reply, Site, page, path_of, prose, rows

PDF = "application/pdf"
LINKING = pdf(paragraph(70, 100, prose("linking")), links=[((70, 90, 200, 104), "/deep")])
GOOD = {
    "/report.pdf": Reply(report(3), type=PDF, headers={"ETag": '"1"'}),
    "/linking.PDF": Reply(gzip.compress(LINKING), type=PDF, headers={"Content-Encoding": "gzip"}),
    "/get?id=1": Reply(documents.docx(link="/deeper"), type="text/html"),
    "/notes.txt": Reply(prose("notes"), type="text/plain"),
    "/scan.pdf": Reply(documents.scan(pdf(paragraph(70, 100, prose("scan", 2)))), type=PDF),
}
BAD = {
    "/cut.pdf": (report(3)[:2000], "damaged"),
    "/locked.pdf": (documents.locked(), "encrypted"),
    "/large.pdf": (report(1) + b" " * 300_000, "too-large"),
    "/endless.pdf": (documents.endless(), "worker-died"),
    "/large.html": (page("large", text="rye " * 10_000), "too-large"),
}
PAGES = ["/", "/deep", "/deeper", "/page.pdf"]
LIMITS = {"DOWNLOAD_MAXSIZE": 20_000, "SITEMILL_MAX_DOCUMENT_SIZE": 200_000, "SITEMILL_DOCUMENT_MEMORY": 250 << 20}


def site_pages(*others):
    home = page("home", "/page.pdf", *list(GOOD)[1:], *others).replace("</nav>", '</nav><embed src="/report.pdf">')
    home = home.replace("</p>", ' See <a href="/linking.PDF">the notes</a>.</p>', 1)
    return {path: page(path) for path in PAGES} | {"/": home} | GOOD


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    scrapy = Scrapy(tmp_path_factory.mktemp("documents"))
    site = Site(site_pages(*BAD) | {path: Reply(body, type=None) for path, (body, _) in BAD.items()})
    output = scrapy.crawl("site", seeds=site.url, documents="true", assets="true", **LIMITS)
    site.stop()
    return scrapy, output, site


def test_documents_get_records_and_their_links_are_followed(crawled):
    _, output, site = crawled
    assert output.paths == sorted([*PAGES, *GOOD])
    assert len(site.paths) == len(set(site.paths))
    schema = json.loads((ROOT / "crawler/record.schema.json").read_text())
    jsonschema.validate(record := output.by_path["/report.pdf"], schema)
    assert (record["title"], record["warnings"]) == ("Mill report", [])
    assert record["template"] == {"siblings": [], "layout": None}
    assert record["blocks"][-1]["page"] == 3 and "parish" not in record["text"]
    assert OPENING in output.by_path["/get?id=1"]["text"]
    assert output.by_path["/scan.pdf"]["warnings"] == ["needs-ocr"]
    assert {path_of(url) for url in output.by_path["/deep"]["template"]["siblings"]} <= set(PAGES)


def test_a_record_points_to_its_html_and_to_its_file(crawled):
    _, output, _ = crawled
    record = output.by_path["/linking.PDF"]
    html = crawler.html_of(payload(output.out, record["warc"]), record["encoding"])
    assert html[slice(*record["sentences"][-1]["source"])] == record["text"][record["sentences"][-1]["start"] :]
    assert (payload(output.out, record["origin"]), record["origin"]["content_type"]) == (LINKING, PDF)


def test_a_bad_file_costs_only_itself(crawled):
    assert crawled[1].skipped == {path: reason for path, (_, reason) in BAD.items()}


def test_the_folder_verifies_replays_and_is_extracted_again(crawled):
    scrapy, output, _ = crawled
    assert scrapy("verify", "out").returncode == 0
    replay, record = Replay(output.out), output.by_path["/report.pdf"]
    replay.judge(again := replay.page(record), record)
    replay.close()
    assert again["text"] == record["text"]
    extracted = scrapy.crawl("warc", path="out", out="again").by_path
    assert all(extracted[path][key] == output.by_path[path][key] for path in GOOD for key in ("blocks", "markdown"))


def test_chunks_and_where_name_the_page(crawled):
    scrapy, _, site = crawled
    assert scrapy("export", "out", "--as", "chunks", "--to", "chunks.jsonl").returncode == 0
    assert f"{site.url}/report.pdf#page=3" in [chunk["url"] for chunk in rows(scrapy.folder, "chunks.jsonl")]
    hit = json.loads(scrapy("where", "out", prose(("Mill report", 2, 1), 2), "--json").stdout)
    assert hit["page"] == 2


def test_a_migration_copies_a_document_as_the_file_that_it_is(crawled):
    scrapy, *_ = crawled
    scrapy("migrate", "out", "--to", "new")
    assert [path.read_bytes() for path in (scrapy.folder / "new").rglob("linking*")] == [LINKING]


def test_without_the_option_each_is_listed_whatever_assets_says(serve, crawl):
    output = crawl(serve(site_pages()), assets="true")
    assert output.skipped == dict.fromkeys([*GOOD, "/page.pdf"], "not-html")
    assert all("documents=true" in row["detail"] for row in rows(output.out, "skipped-*.jsonl"))
    assert any(block.endswith(report(3)) for _, block in output.archived("response"))


def test_a_killed_crawl_resumes_and_a_recrawl_reads_only_what_changed(serve, scrapy, wait_until):
    may_answer = threading.Event()
    site = serve(site_pages() | {"/deeper": lambda _: may_answer.wait(60) and page("/deeper")})
    given = {"seeds": site.url, "documents": "true", "profile": "text"}
    first = scrapy.start(*scrapy.crawl_args("site", **given))
    wait_until(lambda: "/deeper" in site.paths and "/report.pdf" in Output(scrapy.folder / "out").paths)
    first.kill()
    first.wait()
    may_answer.set()
    assert scrapy.crawl("site", **given).paths == sorted([*PAGES, *GOOD])

    site.pages["/report.pdf"] = Reply(report(4), type=PDF)
    site.pages["/get?id=1"] = Reply(documents.docx()[:900], type="application/msword")
    output = scrapy.crawl("site", **given)
    assert output.paths == sorted([*PAGES, *GOOD, "/report.pdf"])
    assert (output.by_path["/report.pdf"]["blocks"][-1]["page"], output.skipped) == (4, {"/get?id=1": "damaged"})
    assert len(output.archived("resource")) == len(GOOD) + 1
    # To leave the option out again is no failure of the site's.
    assert scrapy.crawl("site", **given | {"documents": "false"}).records == output.records
    assert scrapy("verify", "out").returncode == 0


def test_the_warc_spider_reads_the_documents_of_any_archive(serve, crawl, scrapy):
    crawl(serve(site_pages()), assets="true", out="plain")
    output = scrapy.crawl("warc", path="plain", documents="true", profile="text", SITEMILL_WORKERS=0)
    assert set(output.paths) >= set(GOOD)
    assert payload(output.out, output.by_path["/report.pdf"]["origin"]) == report(3)
    assert scrapy("verify", "out").returncode == 0


@pytest.mark.skipif(not shutil.which("tesseract") and not os.environ.get("CI"), reason="there is no tesseract")
def test_the_files_spider_reads_documents_and_ocr_reads_only_the_scans_again(scrapy):
    files = {"a.pdf": GOOD["/scan.pdf"].body, "b": documents.odt(), "c.md": documents.markdown(), "d.pdf": report(1)}
    (scrapy.folder / "in").mkdir()
    for name, body in (files | {"~$lock.docx": b"\x07rye", "e.zip": documents.zipped({"a": "rye"})}).items():
        (scrapy.folder / "in" / name).write_bytes(body)
    given = {"path": "in", "base_url": "example.org", "documents": "true", "profile": "text"}
    assert scrapy.crawl("files", **given).paths == [f"/{name}" for name in files]
    output = scrapy.crawl("files", ocr="eng", **given)
    assert (output.paths, output.skipped) == (["/a.pdf", *(f"/{name}" for name in files)], {})
    assert (output.by_path["/a.pdf"]["text"], output.by_path["/a.pdf"]["warnings"]) == (prose("scan", 2), [])


def test_a_slow_file_meets_the_deadline(scrapy):
    (scrapy.folder / "slow.pdf").write_bytes(documents.endless())
    output = scrapy.crawl("files", path="slow.pdf", documents="true", SITEMILL_PAGE_TIMEOUT=0.3, status=1)
    assert list(output.skipped.values()) == ["too-slow"]


SPIDER = """
import scrapy
class Own(scrapy.Spider):
    name, custom_settings = "own", {"ADDONS": {"crawler.addon.Addon": 100}}
    async def start(self):
        for path in "/report.pdf", "/cut.pdf":
            yield scrapy.Request(self.site + path)
    def parse(self, response):
        print("got", response.body[:5])
"""


def test_another_projects_spider_keeps_its_response(serve, scrapy):
    site = serve(GOOD | {"/cut.pdf": Reply(BAD["/cut.pdf"][0])})
    (scrapy.folder / "own.py").write_text(SPIDER)
    done = scrapy("runspider", "own.py", "-a", f"site={site.url}", "-a", "documents=true")
    output = Output(scrapy.folder / "output")
    assert done.stdout.count("got b'%PDF-'") == 2, done.stderr
    assert (output.paths, output.skipped) == (["/report.pdf"], {"/cut.pdf": "damaged"})


def test_the_command_reads_a_file_or_a_url_and_names_a_fault(serve, scrapy):
    (scrapy.folder / "cut.pdf").write_bytes(BAD["/cut.pdf"][0])
    assert scrapy("distill", serve(GOOD).url + "/linking.PDF").stdout.strip() == prose("linking")
    done = scrapy("distill", "cut.pdf")
    assert done.returncode == 1 and "cut.pdf: damaged: it is cut short" in done.stderr
