"""``scrapy report`` on what real crawls wrote."""

import json
import shlex
import shutil
from importlib import resources

import pytest

from crawler.store.warc.building import timestamp
from crawler.tools.report.summary import Row
from crawler.tools.report.writing import add_pages, choose, write_report
from tests import warcs
from tests.tools.report.browsing import data_of, found, marked
from tests.web import FOOTER, Reply, page, prose, redirect, star

STEP = """
from crawler.core.pipelines.step import Step

class Shorten(Step):
    def process_item(self, page):
        page["blocks"], page["text"], page["mine"] = [], "Rewritten", {"a": [1]}
        return page
"""


def inspector(out, url):
    return add_pages(out, [url])[0].read_text("utf-8")


def reason_for(html, text):
    data = data_of(html)
    return next(block["reason"] for block in data["blocks"] if text in data["source"][slice(*block["source"])])


@pytest.mark.xdist_group("browser")
def test_the_overview_counts_searches_and_leads_to_any_page(crawl, serve, scrapy, show):
    shell = (
        '<title>App</title><div id="root"></div><script src="/app.js"></script><noscript>Enable JavaScript</noscript>'
    )
    pages = star(3) | {
        "/app": shell,
        "/old": redirect("/it's-$new"),
        "/it's-$new": page("new"),
        "/403": Reply(status=403),
    }
    site = serve(pages | {"/": page("/", *pages, "/missing")})
    out = crawl(site, profile="default").out
    assert scrapy("report", "out", "--sample", "1").stdout == f"{out}/report/index.html\n"

    tab = show(out / "report/index.html")
    assert "needs-javascript" in tab.locator("#rows tr").first.inner_text()
    assert tab.locator(".chart:has(table)").count() == 13
    statuses = tab.get_by_role("region", name="Pages by status").inner_text()
    assert statuses.split()[3:] == ["200", "6", "403", "1", "404", "1"]
    tab.get_by_role("button", name="http-404").click()
    assert f"{site.url}/missing" in tab.locator("#rows tr").inner_text()
    tab.get_by_role("button", name="Remove the filter").click()

    tab.keyboard.type("story it's-$NEW")
    tab.get_by_text("1 page", exact=True).wait_for()
    tab.get_by_text("Inspect", exact=True).press("Enter")
    before = (out / "report/index.html").stat().st_mtime_ns
    assert scrapy(*shlex.split(tab.locator("#rows pre").inner_text())[1:]).returncode == 0
    assert (out / "report/index.html").stat().st_mtime_ns == before
    tab.reload()
    tab.locator("#rows").get_by_role("link", name="Story new").press("Enter")
    tab.locator("#source pre").wait_for()
    tab.locator("#text [data-source]").first.click()
    assert marked(tab)[0] == prose("new", 1)
    tab.go_back()
    tab.locator("#rows").get_by_role("link", name="Story new").wait_for()
    assert tab.locator("#rows tr").count() == 1


@pytest.mark.xdist_group("browser")
def test_a_long_list_comes_in_parts_and_is_searched_whole(scrapy, show, tmp_path, monkeypatch):
    warcs.write(tmp_path / "a.warc", [warcs.response(f"https://s{n % 2}.example/caf%C3%A9-{n}x") for n in range(70)])
    out = scrapy.crawl("warc", path="a.warc", profile="verbatim", SITEMILL_COMPRESS=1).out
    monkeypatch.setattr("crawler.tools.report.writing._FIRST_PART", 10)
    monkeypatch.setattr("crawler.tools.report.writing._PART", 25)
    write_report(out, 2)
    assert len(json.loads(data_of((out / "report/index.html").read_text("utf-8"))["rows"])) == 10
    tab = show(out / "report/index.html")
    tab.get_by_text("70 pages", exact=True).wait_for()
    assert tab.locator("#rows tr").count() == 50
    tab.get_by_role("button", name="Next").press("Enter")
    assert tab.locator("#rows tr").count() == 20
    tab.get_by_role("button", name="s0.example", exact=True).press("ArrowDown")
    tab.keyboard.press("Enter")
    assert tab.get_by_role("status").inner_text() == "35 pages"
    assert found(tab, "café-9x") == ["https://s1.example/caf%C3%A9-9x"]


def test_reasons_come_from_the_siblings_as_they_were(crawl, serve, wait_until):
    site = serve(pages := star(3))
    first = crawl(site)
    wait_until(lambda: timestamp() > first.report["updated_at"])
    pages |= {path: html.replace(FOOTER, "Another imprint.") for path, html in pages.items()}
    pages["/p1"] = page("changed", "/", footer="Another imprint.")
    out = crawl(site).out
    for path, footer in ("/p0", FOOTER), ("/p1", "Another imprint."):
        html = inspector(out, site.url + path)
        assert reason_for(html, footer) == "template"
        assert 'class="notice">Extracting' not in html


def test_a_step_and_a_model_of_the_users_need_not_be_there(crawl, serve, tmp_path):
    (mine := tmp_path / "mine").mkdir()
    (mine / "steps.py").write_text(STEP)
    (mine / "own.npz").write_bytes(resources.files("crawler.core.content.model").joinpath("model.npz").read_bytes())
    (mine / "p.toml").write_text(
        'extends = "text"\nadd = ["steps.Shorten"]\n[content]\nmodel = "own.npz"\ndrop = "nav"'
    )
    site = serve(star(2))
    out = crawl(site, profile=mine / "p.toml").out
    assert "was not found" not in inspector(out, site.url)
    shutil.rmtree(mine)
    html = inspector(out, site.url)
    assert all(text in html for text in ("own.npz was not found", "gives another text", "Rewritten", "mine.a"))
    assert (reason_for(html, "Section"), reason_for(html, prose("/", 1))) == ("drop-rule", "unrecorded")


def test_files_with_no_content_step_and_merged_folders(scrapy, tmp_path):
    (tmp_path / "p.toml").write_text('pipelines = ["export"]')
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "é 1.html").write_text(page(name), "utf-8")
        scrapy.crawl("files", path=name, out=f"out-{name}", profile="p.toml")
    assert scrapy("merge", "out-a", "out-b", "--to", "all").returncode == 0
    write_report(tmp_path / "all", 9)
    assert "merged from 2 folders" in (tmp_path / "all/report/index.html").read_text("utf-8")
    shown = [data_of(path.read_text("utf-8"))["source"] for path in (tmp_path / "all/report/pages").iterdir()]
    assert sorted(shown) == [page("a"), page("b")]


def test_writing_again_damage_and_bad_requests(crawl, serve, scrapy):
    site = serve(star(3) | {"/p2": Reply(status=404)})
    out = crawl(site).out
    write_report(out, 9)
    (out / "report/pages/notes.txt").write_text("mine")
    (kept,) = write_report(out, 0, [f" {site.url.upper()}/p1#top"]).pages
    assert {path.name for path in (out / "report/pages").iterdir()} == {kept.name, "notes.txt"}
    assert scrapy("verify", "out").returncode == 0

    for args, cause in [
        (["out", "--page", f"{site.url}/p2"], "it was skipped (http-404)"),
        (["out", "--page", "p9"], "has no record of p9"),
        (["out", "--sample", "-1"], "0 or more"),
        (["nowhere"], "not an output folder"),
    ]:
        done = scrapy("report", *args)
        assert done.returncode and cause in done.stderr and "Traceback" not in done.stderr
    assert not (out.parent / "nowhere").exists()

    for path in [*out.glob("*.warc.gz"), out / "run.json"]:
        path.unlink()
    html = write_report(out, 9, [site.url]).pages[0].read_text("utf-8")
    assert "cannot be shown" in html and prose("/") in html
    assert "run.json cannot be read" in (out / "report/index.html").read_text("utf-8")
    shutil.rmtree(out / "report")
    (out / "report").touch()
    assert "cannot write" in scrapy("report", "out").stderr


def test_the_sample_has_the_most_doubtful_and_then_every_site_and_layout():
    kinds = [("big", "story")] * 50 + [("big", "list"), ("small", "story")]
    rows = [Row(f"{number:02}", "", "", site, "200", layout=layout) for number, (site, layout) in enumerate(kinds)]
    assert sorted(row.name for row in choose(rows, 6)) == ["00", "01", "02", "03", "50", "51"]
    assert (choose(rows, 0), len(choose(rows, 999))) == ([], 52)


def test_distill_gives_the_same_view_with_siblings(scrapy, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.html").write_text(page(name, "/"))
    html = scrapy("distill", "a.html", "--sibling", "b.html", "--as", "report", "-a", "profile=text").stdout
    assert (reason_for(html, FOOTER), reason_for(html, prose("a"))) == ("template", "content")
    assert "The profile has no" not in html
    assert data_of(scrapy("distill", "-", "--as", "report", input="").stdout)["blocks"] == []
