"""A page that is replayed from a WACZ looks like the live one.

pywb and ReplayWeb.page need environments of their own. ``SITEMILL_PYWB`` names the first's wayback command, and
``SITEMILL_REPLAYWEBPAGE`` the folder of the second's npm package.
"""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from warcio import ArchiveIterator

from crawler.store.warc.http import zstd
from crawler.tools.export.exporting import Request, export
from tests.conftest import Scrapy
from tests.crawl.test_recrawl import with_etags
from tests.crawl.test_replay_tools import wayback_on
from tests.tools.report.browsing import chromium
from tests.web import Reply, Site, page, prose

pytestmark = pytest.mark.xdist_group("assets")

SIZE = {"width": 600, "height": 400}
JSON, ZSTD = "application/json", {"Content-Encoding": "zstd"}
HEAD = '<link rel=stylesheet href="/s/main.css"><script type=module src="/s/main.js"></script>'
HEAD += '<script defer src="/s/ready.js"></script>'
START_WORKER = """async () => {
    const registration = await navigator.serviceWorker.register("/replay/sw.js?serveIndex=1");
    while (registration.active?.state != "activated") await new Promise(done => setTimeout(done, 20));
}"""


def picture(colour):
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><circle r="30" fill="{colour}"/></svg>'
    return Reply(svg, type="image/svg+xml")


def shot(target):
    target.wait_for_selector("h1.ready")
    target.wait_for_load_state("networkidle")
    return target.locator("article").screenshot()


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium") and not os.environ.get("CI"):
        pytest.skip("there is no chromium on PATH")
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def packed(browser, tmp_path_factory):
    """Give the page's URL, its picture, and a WACZ of two rounds. The site is then gone."""
    theme = "@font-face { font-family: f; src: url(f.woff2) } h1 { background: url(red.svg); font-family: f, serif }"
    files = {"/theme.css": Reply(theme, type="text/css"), "/red.svg": picture("red"), "/green.svg": picture("green")}
    cdn = Site(
        files | {"/f.woff2": Reply(b"wOF2", type="font/woff2"), "/robots.txt": Reply("User-agent: *\nDisallow: /no")}
    )
    html = page(
        "/", head=f'{HEAD}<link rel=icon href="{cdn.url}/no.ico">', text=f'Rye. <img src="{cdn.url}/green.svg">'
    )
    site = Site(
        with_etags({"/": html})
        | {
            "/s/main.css": Reply(
                f'@import "{cdn.url}/theme.css"; p {{ background: url(../blue.svg) }}', type="text/css"
            ),
            "/s/main.js": Reply('import "./part.js"', type="text/javascript"),
            "/s/part.js": Reply("export {}", type="text/javascript"),
            "/s/ready.js": Reply('document.querySelector("h1").className = "ready"', type="text/javascript"),
            "/blue.svg": picture("blue"),
        }
    )
    scrapy = Scrapy(tmp_path_factory.mktemp("assets"))
    for _ in range(2):
        result = scrapy.crawl("site", seeds=site.url, profile="text", assets="true", SITEMILL_WORKERS=0)
    assert (result.paths, result.skipped) == (["/"], {"/no.ico": "robots"})
    assert scrapy("export", "out", "--to", "site.wacz").returncode == 0
    with browser.new_page(viewport=SIZE) as tab:
        tab.goto(site.url)
        live = shot(tab)
    site.stop()
    cdn.stop()
    return site.url + "/", live, scrapy.folder / "site.wacz"


def test_the_archive_has_all_that_a_browser_asks_for(browser, packed):
    (url, live, wacz), stored, missed = packed, {}, []
    for name in (name for name in ZipFile(wacz).namelist() if name.startswith("archive/")):
        for record in ArchiveIterator(BytesIO(ZipFile(wacz).read(name))):
            if record.rec_type == "response":
                answer = {"content_type": record.http_headers["Content-Type"], "body": record.content_stream().read()}
                stored[record.rec_headers["WARC-Target-URI"]] = answer

    def replay(route):
        missed.extend({route.request.url} - stored.keys())
        route.fulfill(**stored.get(route.request.url, {"status": 404}))

    with browser.new_page(viewport=SIZE) as tab:
        tab.route("**/*", replay)
        tab.goto(url)
        assert (shot(tab) == live, missed) == (True, [])
        stored.pop(f"{url}blue.svg")
        tab.goto(url)
        assert shot(tab) != live


@contextmanager
def in_pywb(tab, url, wacz, request):
    if not (wayback := os.environ.get("SITEMILL_PYWB")):
        pytest.skip("SITEMILL_PYWB does not name pywb's wayback command: see docs/archives.md")
    folder = request.getfixturevalue("tmp_path")
    for words in ["init", "site"], ["add", "--unpack-wacz", "site", wacz]:
        subprocess.run([Path(wayback).with_name("wb-manager"), *words], cwd=folder, check=True, capture_output=True)
    with wayback_on(wayback, folder, request.getfixturevalue("wait_until")) as port:
        tab.goto(f"http://127.0.0.1:{port}/site/2999/{url}")
        yield sized(tab, "iframe")


@contextmanager
def in_replay_web_page(tab, url, wacz, request):
    if not (package := os.environ.get("SITEMILL_REPLAYWEBPAGE")):
        pytest.skip("SITEMILL_REPLAYWEBPAGE does not name the folder of that npm package: see docs/exporting.md")

    def ranged(hit, data=wacz.read_bytes()):  # noqa: B008
        if not (asked := re.fullmatch(r"bytes=(\d+)-(\d*)", hit.headers["Range"] or "")):
            return Reply(data, type="application/wacz")
        start, end = int(asked[1]), min(int(asked[2] or len(data)), len(data) - 1)
        return Reply(data[start : end + 1], 206, {"Content-Range": f"bytes {start}-{end}/{len(data)}"})

    ui, worker = (Reply(Path(package, name).read_bytes(), type="text/javascript") for name in ("ui.js", "sw.js"))
    element = f'<replay-web-page source="/site.wacz" url="{url}" embed="replayonly"></replay-web-page>'
    html = f'<script src="/ui.js"></script><body style="margin: 0; height: 400px">{element}'
    files = {"/": html, "/blank": "<p>", "/ui.js": ui, "/site.wacz": ranged}
    viewer = request.getfixturevalue("serve")(files | {"*": lambda hit: worker if "sw.js" in hit.path else None})
    # The viewer gives up if its service worker is slow to start, so the worker is started first.
    tab.goto(f"{viewer.url}/blank")
    tab.evaluate(START_WORKER)
    tab.goto(viewer.url)
    yield sized(sized(tab, "iframe"), "iframe")


@pytest.mark.parametrize("replaying", [in_pywb, in_replay_web_page])
def test_a_replay_shows_the_page_as_it_was(browser, packed, replaying, request):
    url, live, wacz = packed
    with browser.new_page(viewport=SIZE) as tab, replaying(tab, url, wacz, request) as frame:
        assert shot(frame) == live


@pytest.fixture(scope="module")
def scripted(browser, tmp_path_factory):
    """Give a WACZ of a page in zstd that gets its texts by POST, and its pictures from URLs with escapes."""
    script = """for (const query of ['first rye', 'second é/oats']) fetch('/api', {method: 'POST',
        headers: {'Content-Type': 'application/json'}, body: JSON.stringify({query})})
        .then(answer => answer.json()).then(data => document.querySelector('article').append(data.text))"""
    images = {f"/i/{name}.svg": picture(name) for name in "bcd"} | {"/i%2Fz.svg": picture("z")}
    html = page("/", text=prose(1) + "".join(f'<img src="{path}">' for path in images)) + f"<script>{script}</script>"
    pages = {"/api": lambda hit: Reply(json.dumps({"text": f"<{json.loads(hit.body)['query']}>"}), type=JSON)}
    pages["/"] = Reply(zstd.compress(html.encode()), type="text/html; charset=utf-8", headers=ZSTD)
    site, scrapy = Site(pages | images), Scrapy(tmp_path_factory.mktemp("scripted"))
    result = scrapy.crawl("site", seeds=site.url, profile="text", assets="true", render="always", SITEMILL_WORKERS=0)
    site.stop()
    with pytest.MonkeyPatch.context() as patch:
        # A replay loads only the block of the index in which it expects a URL.
        patch.setattr("crawler.tools.export.wacz._INDEX_BLOCK", 1)
        export(result.out, Request(str(scrapy.folder / "site.wacz")))
    return site.url + "/", scrapy.folder / "site.wacz"


@pytest.mark.parametrize("replaying", [in_pywb, in_replay_web_page])
def test_zstd_posts_and_escapes_replay(browser, scripted, replaying, request):
    with browser.new_page(viewport=SIZE) as tab, replaying(tab, *scripted, request) as frame:
        for text in "<first rye>", "<second é/oats>":
            frame.get_by_text(text).wait_for()
        read = "images => Promise.all(images.map(async image => (await fetch(image.src)).text()))"
        assert frame.locator("img").evaluate_all(read) == [picture(name).body for name in "bcdz"]


def sized(parent, selector):
    """Give a frame the size and the place that the live page had."""
    frame = parent.wait_for_selector(selector)
    style = "position: fixed; inset: 0; width: 600px; height: 400px; border: 0; z-index: 9999; background: white"
    frame.evaluate("(element, style) => element.style = style", style)
    return frame.content_frame()
