"""One crawl of many kinds of scripted page, over HTTPS, and what can be done with its folder."""

import json
import os
import re
import ssl
import subprocess
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import pytest
import trustme

from tests.conftest import Scrapy
from tests.crawl.browser.apps import app, data, paragraph, script, shell
from tests.crawl.test_replay_tools import wayback_on
from tests.tools.report.browsing import chromium
from tests.web import Reply, Site, path_of, prose, redirect, rows

pytestmark = pytest.mark.xdist_group("rendered-pages")

GAP = '<div style="height:3000px"></div>'
GET = "const get = async (...request) => `<p>${(await (await fetch(...request)).json()).text}`;"
ADD = GET + "const add = async (name) => app.insertAdjacentHTML('beforeend', await get(`/data/${name}`));"


def scripted_pages(other):
    """Each page, with the names of the texts that it is to have."""
    return {
        "/timer": (shell(f"await show('timer'); setTimeout(() => app.append('{prose('late')}'), 700)"), "timer late"),
        "/slow": (
            shell(
                "setTimeout(() => show('slow'), 2300)",
                body="<footer><p>Copyright of the Example Gazette, which has been printed since the flood.</footer>",
            ).replace("<div id=app>", "<div id=app>Loading…"),
            "slow",
        ),
        "/restless": (
            shell(
                "await show('restless'); let n = 0;"
                "setInterval(() => { clock.textContent = Date.now(); fetch(`/data/poll?${n++}`) }, 30)",
                body="<footer><nav id=clock></nav></footer>",
            ),
            "restless",
        ),
        "/posted": (
            shell(
                f"{GET} for (const query of ['first', 'second']) app.innerHTML += await get('{other}/graphql', "
                "{method: 'POST', body: JSON.stringify({query}), "
                "headers: {'Content-Type': 'application/json', 'X-Key': 'k'}})"
            ),
            "first second",
        ),
        "/foreign": (shell("", head=f"<script defer src={other}/moved.js></script>"), "foreign"),
        "/negotiated": (
            lambda hit: (
                data(prose("negotiated"))
                if hit.headers["X-Data"]
                else shell(GET + "app.innerHTML = await get('', {headers: {'X-Data': 1}})")
            ),
            "negotiated",
        ),
        "/partial": (shell("app.innerHTML = await (await fetch('/fragment')).text()"), "fragment"),
        "/more": (
            shell(
                f"{ADD} await show('more'); let n = 0;"
                "next.onclick = async () => { await add(`more${++n}`); if (n == 3) next.remove() }",
                body="<button id=next>Mehr laden (12)</button>"
                "<form action=/sent method=post><button>Load more</button></form>",
            ),
            "more more1 more2 more3",
        ),
        "/leaving": (
            shell(
                "await show('leaving'); next.onclick = () => { history.pushState({}, '', '/other'); show('other') }",
                body="<button id=next>Read more</button>",
            ),
            "leaving",
        ),
        "/observed": (
            shell(
                f"{ADD} await show('observed');"
                "new IntersectionObserver(([it], self) => it.isIntersecting && (self.disconnect(), add('seen')))"
                ".observe(mark)",
                body=f"{GAP}<hr id=mark>{GAP}",
            ),
            "observed seen",
        ),
        "/pane": (
            shell(
                f"{ADD} await show('pane'); app.insertAdjacentHTML('beforeend', '{GAP}'); let timer, n = 0;"
                "app.addEventListener('scroll', () => { clearTimeout(timer); timer = setTimeout(() =>"
                " app.scrollHeight - app.scrollTop < 700 && !n++ && add('bottom'), 60) })",
                head="<style>#app { height: 600px; overflow: auto }</style>",
            ),
            "pane bottom",
        ),
        "/shadow": (
            shell(
                f"app.innerHTML = '<x-box>{paragraph('slotted')}<p slot=none>{prose('unslotted')}</x-box>';"
                f"app.firstChild.attachShadow({{mode: 'open'}}).innerHTML ="
                f" '{paragraph('open')}<x-in><slot></slot></x-in>';"
                "app.firstChild.shadowRoot.lastChild.attachShadow({mode: 'closed'}).innerHTML ="
                f" '<slot></slot>{paragraph('closed')}'"
            ),
            "open slotted closed",
        ),
        "/reloading": (
            shell("if (sessionStorage.seen) show('reloading'); else { sessionStorage.seen = 1; location.reload() }"),
            "reloading",
        ),
        "/unserved": (shell("history.replaceState({}, '', '/unknown'); show('unserved')"), "unserved"),
        "/stateful": (shell("history.replaceState({}, '', `?key=${Math.random()}`); show('stateful')"), "stateful"),
    }


ROUTER = """
if (location.hash == '#/old') location.replace('#/guide');
await show(location.hash.replace(/^#[^/].*|#\\/|\\?id=more/g, '').replace(/\\W/g, '') || 'start');
if (!location.hash) app.querySelector('p').insertAdjacentHTML('beforeend', ' See <a href=#/guide>the guide</a>.');
"""
ROUTES = ["#/", "#intro", "#/guide", "#/guide?id=more", "#/item?id=5", "#/notes.pdf", "#/old"]
OTHERS = {
    "/hash/": shell(ROUTER, *ROUTES),
    "/hash": redirect("/hash/"),
    "/fragment": paragraph("fragment"),
    "/replaced": shell("history.replaceState({}, '', '/timer'); show('timer')"),
    "/assigned": shell("location = '/more'"),
    "/legacy": Reply(shell("", head="<meta charset=koi8-r><script defer src=/legacy.js></script>")),
    "/legacy.js": script(
        f"app.innerHTML = '{paragraph(1)}<p>Die Mühle steht seit über hundert Jahren am Fluß.'".encode("latin-1")
    ),
    "/hidden": shell(
        "await show('hidden');"
        "app.firstChild.insertAdjacentHTML('beforeend', '<p class=off>Something went wrong here.');"
        "app.append(Object.assign(document.createElement('script'), {type: 'x',"
        " text: '</' + 'script><p>Not a part of the text.'}))",
        head="<style>.off { display: none }</style>",
    ),
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    scrapy, context = Scrapy(tmp_path_factory.mktemp("rendered")), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    (authority := trustme.CA()).issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(scrapy.folder / "ca.pem")
    scrapy.env["SSL_CERT_FILE"] = str(scrapy.folder / "ca.pem")
    open_to_all = {"Access-Control-Allow-Origin": "*"}
    other = Site(
        {
            "/graphql": lambda hit: data(prose(json.loads(hit.body)["query"]), headers=open_to_all),
            # pywb wraps an empty script too, but leaves its length at 0. The browser then misreads the next answer.
            "/moved.js": Reply("Moved", 301, {"Location": "/foreign.js"}),
            "/foreign.js": script("show('foreign')"),
        },
        tls=context,
    )
    pages = {path: html for path, (html, _) in scripted_pages(other.url).items()}
    links = [*pages, "/hash#/deep", "/hash/", "/replaced", "/assigned", "/legacy", "/hidden"]
    home = shell("show('home')", *links)
    site = Site(app(pages | OTHERS | {"/": home, "/sitemap.xml": home, "/robots.txt": home}), tls=context)
    yield scrapy, site, other, scrapy.crawl("site", seeds=site.url, render="auto", profile="text")
    site.stop()
    other.stop()


@pytest.mark.parametrize("path", scripted_pages(""))
def test_a_page_has_all_of_its_text_and_no_other(crawled, path):
    record = crawled[-1].by_path[path]
    assert (
        record["text"].removeprefix("More").split() == " ".join(map(prose, scripted_pages("")[path][1].split())).split()
    )
    assert record["warnings"] == []


def test_routes_are_pages_and_anchors_are_not(crawled):
    texts = {path: record["text"] for path, record in crawled[-1].by_path.items() if path.startswith("/hash")}
    names = {"": "start", "#/guide": "guide", "#/item?id=5": "itemid5", "#/notes.pdf": "notespdf", "#/deep": "deep"}
    assert texts.keys() == {f"/hash/{route}" for route in names}
    assert all(prose(name) in texts[f"/hash/{route}"] for route, name in names.items())


def test_a_routers_redirect_is_a_redirect(crawled):
    listed = {
        path_of(row["url"]): (row["reason"], path_of(row["detail"])) for row in rows(crawled[-1].out, "skipped-*")
    }
    assert listed == {
        "/replaced": ("redirect", "/timer"),
        "/assigned": ("redirect", "/more"),
        "/hash/#/old": ("redirect", "/hash/#/guide"),
        "/hash#/deep": ("redirect", "/hash/#/deep"),
    }


def test_the_stored_html_reads_as_the_page_was_shown(crawled):
    records = crawled[-1].by_path
    assert records["/legacy"]["text"].endswith("Die Mühle steht seit über hundert Jahren am Fluß.")
    assert records["/hidden"]["text"].endswith(prose("hidden"))


def test_all_is_fetched_once_by_the_crawler_and_no_form_is_sent(crawled):
    _, site, other, result = crawled
    hits = Counter(site.paths)
    assert {path: count for path, count in hits.items() if count > 1} == {"/negotiated": 2}
    assert "/sent" not in hits
    assert sorted(other.paths) == ["/foreign.js", "/graphql", "/graphql", "/moved.js"]
    assert {hit.headers["User-Agent"].partition("/")[0] for hit in site.hits + other.hits} == {"Sitemill"}
    assert len(result.archived("response")) == len(site.hits + other.hits)
    assert sum(block.endswith(b'\r\n\r\n{"query":"second"}') for _, block in result.archived("request")) == 1


def test_a_record_points_to_the_dom_and_to_its_response(crawled):
    result = crawled[-1]
    archived = {headers["WARC-Record-ID"]: block.decode(errors="replace") for headers, block in result.archived()}
    record = result.by_path["/hash/#/guide"]
    assert archived[record["warc"]["record_id"]][slice(*record["blocks"][-1]["source"])] == prose("guide")
    assert archived[record["origin"]["record_id"]].endswith(OTHERS["/hash/"])
    assert record["origin"]["made_by"].startswith("chromium ")
    assert len(record["template"]["siblings"]) >= 5


def test_the_archive_gives_the_same_texts_with_no_browser(crawled):
    scrapy, _, _, result = crawled
    again = scrapy.crawl("warc", path=result.out, out="again", profile="text", SITEMILL_BROWSER="none")
    assert {r["url"]: r["text"] for r in again.records} == {r["url"]: r["text"] for r in result.records}


def test_the_folder_is_verified_reported_and_exported(crawled):
    scrapy, site, _, result = crawled
    for command in (
        ["verify"],
        ["report", "--page", f"{site.url}/hash/#/guide"],
        ["export", "--as", "markdown", "--to", "md"],
    ):
        done = scrapy(command[0], result.out, *command[1:])
        assert done.returncode == 0, done.stderr
    assert any(prose("guide") in path.read_text() for path in (result.out / "report").rglob("*.html"))
    (folder,) = (scrapy.folder / "md").glob("*/hash")
    target = re.search(r"\[the guide\]\((.*?)\)", (folder / "index.md").read_text())[1]
    assert prose("guide") in (folder / unquote(target)).read_text()


def test_pywb_runs_the_pages_again_from_the_archive(crawled, tmp_path, wait_until):
    if not (wayback := os.environ.get("SITEMILL_PYWB")):
        pytest.skip("SITEMILL_PYWB does not name pywb's wayback command: see docs/archives.md")
    _, site, _, result = crawled
    for words in ["init", "site"], ["add", "site", *result.out.glob("*.warc.gz")]:
        subprocess.run([Path(wayback).with_name("wb-manager"), *words], cwd=tmp_path, check=True, capture_output=True)
    with wayback_on(wayback, tmp_path, wait_until) as port, chromium() as browser, browser.new_page() as tab:
        for path, names in ("/hash/#/guide", ["guide"]), ("/foreign", ["foreign"]), ("/posted", ["first", "second"]):
            tab.goto(f"http://127.0.0.1:{port}/site/2999/{site.url}{path}")
            for name in names:
                assert prose(name) in tab.frame_locator("iframe").get_by_text(prose(name)).inner_text()


def test_distill_renders_a_url(crawled):
    scrapy, site, _, _ = crawled
    record = json.loads(scrapy("distill", f"{site.url}/hash#/old", "-a", "render=auto", "--as", "json").stdout)
    assert (record["url"], record["origin"]["file"]) == (f"{site.url}/hash/#/guide", None)
    assert record["text"].endswith(prose("guide"))
