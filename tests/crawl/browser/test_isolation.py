"""What a page cannot do. All that it aims at are this test's own listeners on loopback."""

import select
import socket

import psutil
import pytest

from tests.conftest import Scrapy
from tests.crawl.browser.apps import app, data, script, shell
from tests.crawl.test_resume import ended
from tests.web import Reply, Site, in_turn, page, prose, redirect

pytestmark = pytest.mark.xdist_group("rendered-isolation")


def escapes(tcp, udp):
    web = f"http://127.0.0.1:{tcp}"
    attempts = [
        f"new WebSocket('ws://127.0.0.1:{tcp}')",
        f"new EventSource('{web}/events')",
        f"navigator.sendBeacon('{web}/beacon')",
        f"new WebTransport('https://127.0.0.1:{udp}').ready",
        f"new Worker(URL.createObjectURL(new Blob([`new WebSocket('ws://127.0.0.1:{tcp}')`])))",
        f"new SharedWorker(URL.createObjectURL(new Blob([`fetch('{web}/shared')`])))",
        "navigator.serviceWorker.register('/service.js')",
        f"{{ const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{udp}'}}]}});"
        " peer.createDataChannel('x'); return peer.setLocalDescription() }",
        f"fetch('{web}/erase', {{method: 'DELETE'}})",
        f"open('{web}/popup')",
        "popup.click()",
        "form.submit()",
        "form.requestSubmit()",
        "fetch('/private/data')",
        "fetch('/detour')",
        "fetch('/huge')",
    ]
    body = (
        f'<img src="{web}/a.png"><video autoplay src="{web}/a.mp4"></video><embed src="{web}/embed">'
        f'<iframe src="{web}/frame"></iframe><a id=popup target=_blank href="{web}/tab"></a>'
        f'<form id=form action="{web}/form"></form>'
        f'<link rel=preconnect href="{web}"><link rel=prefetch href="{web}/next">'
        f"<style>@font-face {{ font-family: F; src: url({web}/f.woff) }} body {{ font-family: F }}</style>"
        f'<script type=speculationrules>{{"prefetch": [{{"urls": ["{web}/soon"]}}]}}</script>'
    )
    tried = ", ".join(f"async () => {attempt}" for attempt in attempts)
    return shell(
        f"for (const attempt of [{tried}]) attempt().catch(() => {{}}); setTimeout(show, 500, 'escapes')", body=body
    )


def broken(name, code):
    return page(name, head=f"<script>{code}</script>")


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    scrapy = Scrapy(tmp_path_factory.mktemp("isolation"))
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        pages = {
            "/escapes": escapes(tcp.getsockname()[1], udp.getsockname()[1]),
            "/loop": broken("loop", "for (;;);"),
            "/heap": broken("heap", "for (const all = []; ; ) all.push(new Array(1e7).fill(0.5))"),
            "/buffers": broken(
                "buffers", "const all = []; while (all.length < 15) all.push(new Uint8Array(1e8).fill(1)); for (;;);"
            ),
            "/stalled": shell("fetch('/never'); alert(1); show('stalled')"),
            "/after": shell("show('after')"),
        }
        parts = {
            "/robots.txt": "User-agent: *\nDisallow: /private/",
            "/detour": redirect("/private/end"),
            "/huge": Reply(b" " * 200_000),
            "/never": Reply(delay=20),
            "/service.js": script(""),
        }
        site, intranet = Site(app(pages | parts | {"/": page("/", *pages)})), Site({"*": script("")})
        public = {
            "/": shell("show('public')", head=f"<script src={intranet.url}/a.js></script><script src=/b.js></script>"),
            "/b.js": redirect(f"{intranet.url}/b.js"),
            "/data/public": data(prose("public")),
        }
        proxy = Site({f"http://good.example{path}": reply for path, reply in app(public).items()})
        scrapy.env |= {"http_proxy": proxy.url, "no_proxy": "127.0.0.1"}
        limits = {"SITEMILL_RENDER_TIMEOUT": 8, "DOWNLOAD_MAXSIZE": 100_000}
        result = scrapy.crawl(
            "site", seeds=f"{site.url},http://good.example/", render="always", profile="text", **limits
        )
        yield result, site, intranet, select.select([tcp, udp], [], [], 0)[0]
    for server in site, intranet, proxy:
        server.stop()


def test_nothing_gets_past_the_downloader(crawled):
    result, site, _, reached = crawled
    assert prose("escapes") in result.by_path["/escapes"]["text"]
    assert reached == []
    assert "/service.js" not in site.paths


def test_robots_txt_and_the_size_limit_hold_for_scripts(crawled):
    result, site, _, _ = crawled
    assert "/detour" in site.paths
    assert [path for path in site.paths if "private" in path] == []
    assert "/huge: too-large" in result.log
    assert ": robots" in result.log


def test_a_public_page_cannot_reach_a_private_address(crawled):
    result, _, intranet, _ = crawled
    assert [prose("public") in record["text"] for record in result.records if "good.example" in record["url"]] == [True]
    assert intranet.hits == []


@pytest.mark.parametrize("name", ["loop", "heap", "buffers"])
def test_a_page_that_breaks_its_tab_keeps_its_plain_record(crawled, name):
    records = crawled[0].by_path
    assert (records[f"/{name}"]["text"], records[f"/{name}"]["origin"]) == (prose(name), None)
    assert records[f"/{name}"]["warnings"] == ["render-failed"]
    assert prose("after") in records["/after"]["text"]


def test_a_page_that_eats_memory_is_ended_before_its_deadline(crawled):
    (line,) = (line for line in crawled[0].log.splitlines() if "/buffers keeps" in line)
    assert "crashed" in line


def test_a_request_with_no_answer_costs_only_a_warning(crawled):
    record = crawled[0].by_path["/stalled"]
    assert (prose("stalled") in record["text"], record["warnings"]) == (True, ["render-incomplete"])


def test_a_killed_browser_is_replaced_and_a_killed_crawl_leaves_none(serve, scrapy, wait_until):
    names, victims = [f"p{number}" for number in range(5)], []

    def kill_the_browser(hit):
        if not victims:
            victims.extend(p for p in psutil.Process(process.pid).children(recursive=True) if "chrom" in p.name())
            for victim in victims:
                victim.kill()
        return data(prose("p1"))

    pages = {f"/{name}": shell(f"show('{name}')") for name in names}
    pages |= {"/": shell("show('home')", *pages), "/data/p1": kill_the_browser}
    pages["/p3"] = shell("if ((await (await fetch('/looping', {method: 'POST'})).json()).text) for (;;); show('p3')")
    pages["/looping"] = in_turn(data("yes"), data(""))
    site = serve(app(pages))
    given = {"seeds": site.url, "render": "auto", "profile": "text", "SITEMILL_RENDER_TABS": 1}
    process = scrapy.start(*scrapy.crawl_args("site", **given))
    wait_until(lambda: "/looping" in site.paths)
    children = psutil.Process(process.pid).children(recursive=True)
    assert victims
    assert any("chrom" in child.name() for child in children)
    process.kill()
    wait_until(lambda: ended([child for child in children if child.is_running()]), 40)

    result = scrapy.crawl("site", **given)
    assert (result.report["resumed"], result.paths) == (True, ["/", *(f"/{name}" for name in names)])
    assert all(prose(name) in result.by_path[f"/{name}"]["text"] for name in names)
