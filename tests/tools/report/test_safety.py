"""Nothing in an archived page runs or loads. Each address here is that of a server that the test has started."""

import re

import pytest

import crawler
from crawler.tools.report.css import disarm
from crawler.tools.report.inspector import inspect
from tests import warcs
from tests.web import prose

pytestmark = pytest.mark.xdist_group("browser")

RUN = "top.ran=1"
AS_TEXT = f"</script></title><!--<script>\"'><img src=x onerror={RUN}>{{{{7*7}}}}"


def busy_page(site):
    escaped = AS_TEXT.replace("<", "&lt;")
    return rf"""<html lang='"><b>' manifest="{site}/1" style="background:url({site}/2)"><title>{escaped}</title>
    <base href="{site}/"><meta http-equiv="refresh" content="0;url={site}/3"><link rel="prefetch" href="{site}/4">
    <link rel="stylesheet" href="{site}/5"><script src="{site}/6"></script><script>{RUN}</script>
    <style>@import "{site}/7"; @\69mport "{site}/8"; @font-face {{ font-family: f; src: url({site}/9) }}
    p {{ font-family: f; --a: u\72 l({site}/10); background: var(--a) }}
    h1 {{ background: -webkit-image-set("{site}/11" 1x); cursor: URL({site}/12), auto }}</style>
    <body onload="{RUN}" background="{site}/13"><article><h1 id="data">{escaped}</h1>
    <p onclick="{RUN}" class="x&quot;]">{prose(1)} {escaped} {prose(2)}</p>
    <p><a href="javascript:{RUN}">Press here</a> or <a href="{site}/14" ping="{site}/15" target="_top">go there</a>.
    <img src="{site}/16" srcset="{site}/17" onerror="{RUN}" name="head" alt="{RUN}"></p></article>
    <iframe src="{site}/18" srcdoc="<script>{RUN}</script>"></iframe><object data="{site}/19"></object>
    <embed src="{site}/20"><video src="{site}/21" poster="{site}/22" autoplay></video>
    <svg onload="{RUN}"><image href="{site}/23"/><use href="{site}/24#a"/><script>{RUN}</script></svg>
    <form action="{site}/25"><input type="image" src="{site}/26" autofocus onfocus="{RUN}">
    <button>Send it</button></form>
    <noscript><img src="{site}/27"></noscript><details open ontoggle="{RUN}">More</details>
    <math><mtext><table><mglyph><style><!--</style><img title="--&gt;&lt;img src={site}/28 onerror={RUN}&gt;">"""


def use_everything(tab):
    tab.get_by_label("Its own styles").check()
    tab.get_by_label("Hidden text").check()
    for text in "Press here", "go there", "Send it", prose(1, 1):
        tab.frames[1].get_by_text(text).click()
    for name in "Blocks", "Entities", "Groups", "Details":
        tab.get_by_role("tab", name=name).click()


@pytest.mark.parametrize("guards", ["all", "only the copy"])
def test_a_page_runs_and_loads_nothing(show, serve, guards):
    site = serve({"*": "x"})
    html = inspect(crawler.distill(source := busy_page(site.url), site.url, profile="full"))
    if guards == "only the copy":
        html, removed = re.subn('<meta http-equiv="Content-Security-Policy".*| sandbox="allow-same-origin"', "", html)
        assert removed == 2
    tab = show(html)
    use_everything(tab)
    assert tab.evaluate("window.ran") is None
    assert site.hits == []
    assert tab.url.startswith("file:") and len(tab.context.pages) == 1
    assert tab.locator("h1").inner_text() == AS_TEXT
    assert tab.locator("#source").text_content() == source


def test_the_frame_would_stop_what_the_copy_let_through(show, serve):
    site = serve({"*": "x"})
    tab = show(inspect(crawler.distill(f"<p>{prose(1)}")))
    tab.evaluate(
        """([site, run]) => new Promise((done) => {
            const page = document.querySelector("#page").contentDocument;
            page.body.innerHTML = `<img src="${site}/1" onerror="${run}">`;
            page.images[0].addEventListener("error", () => setTimeout(done));
        })""",
        [site.url, RUN],
    )
    assert (tab.evaluate("window.ran"), site.hits) == (None, [])
    assert any("Content Security Policy" in fault for fault in tab.faults)
    assert any("sandboxed" in fault for fault in tab.faults)
    tab.faults.clear()


def test_titles_and_urls_stay_text_in_the_overview(show, serve, scrapy, tmp_path):
    site = serve({"*": "x"})
    warcs.write(tmp_path / "a.warc", [warcs.response(f"{site.url}/'\"><b>{RUN}", busy_page(site.url))])
    scrapy.crawl("warc", path="a.warc", out="<i>out", profile="text")
    assert scrapy("report", "<i>out").returncode == 0
    tab = show(tmp_path / "<i>out/report/index.html")
    assert tab.locator("h1").inner_text() == "Sitemill report: <i>out"
    assert tab.locator("#rows a").inner_text() == AS_TEXT
    assert (tab.evaluate("window.ran"), site.hits) == (None, [])


@pytest.mark.parametrize("css", [r"\75rl(a)", r"u\000072 l(a)", r"ur\l(a)", "ur\\6c\r\n(a)", "image-set('a' 1x)"])
def test_an_escape_does_not_hide_a_function_that_loads(css):
    assert disarm(css).startswith("removed(")


def test_other_escapes_keep_their_meaning():
    assert disarm(r".md\:flex{content:'\201C'}") == r".md\00003a flex{content:'\00201c '}"
    assert disarm(r"ur\6\63(a)") == r"ur\000006 c(a)"
