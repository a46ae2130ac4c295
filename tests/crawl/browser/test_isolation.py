"""What a page cannot do. All that it aims at are this test's own listeners on loopback."""

import re
import select
import socket
from contextlib import suppress

import psutil
import pytest

from tests.conftest import Scrapy
from tests.crawl.browser.apps import app, data, script, shell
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
        limits = {"SITEMILL_RENDER_TIMEOUT": 10, "DOWNLOAD_MAXSIZE": 100_000}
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


def test_an_endless_loop_costs_only_its_rendering(crawled):
    record = (records := crawled[0].by_path)["/loop"]
    assert (record["text"], record["origin"], record["warnings"]) == (prose("loop"), None, ["render-failed"])
    assert prose("after") in records["/after"]["text"]


def test_a_request_with_no_answer_costs_only_a_warning(crawled):
    record = crawled[0].by_path["/stalled"]
    assert (prose("stalled") in record["text"], record["warnings"]) == (True, ["render-incomplete"])


def test_a_crawl_outlives_a_killed_browser_its_own_kill_and_pages_that_eat_memory(serve, scrapy, wait_until):
    victims = []

    def kill_the_browser(hit):
        victims.extend(p for p in psutil.Process(process.pid).children(recursive=True) if "chrom" in p.name())
        for victim in victims:
            with suppress(psutil.NoSuchProcess):
                victim.kill()
        return data(prose("home"))

    links = "<a href=/heap></a><a href=/buffers></a>"
    loop_once = "if ((await (await fetch('/looping')).json()).text) for (;;);"
    pages = {
        "/": shell("show('home')", "/second"),
        "/data/home": kill_the_browser,
        "/second": shell(f"{loop_once} await show('second'); app.innerHTML += '{links}'"),
        "/looping": in_turn(data("yes", headers={"Vary": "Accept"}), data("")),
        "/heap": broken("heap", "for (const all = []; ; ) all.push(new Array(1e7).fill(0.5))"),
        "/buffers": broken(
            "buffers", "all = []; while (all.length < 15) all.push(new Uint8Array(1e8).fill(1)); for (;;);"
        ),
    }
    site = serve(app(pages))
    given = {"seeds": site.url, "render": "always", "profile": "text", "SITEMILL_RENDER_TIMEOUT": 90}
    process = scrapy.start(*scrapy.crawl_args("site", **given))
    wait_until(lambda: "/looping" in site.paths)
    children = psutil.Process(process.pid).children(recursive=True)
    assert victims
    assert any("chrom" in child.name() for child in children)
    process.kill()
    wait_until(lambda: all(map(is_over, children)))

    site.pages["/data/home"] = data(prose("home"))
    records = (result := scrapy.crawl("site", **given)).by_path
    assert prose("home") in records["/"]["text"]
    assert prose("second") in records["/second"]["text"]
    for name in "heap", "buffers":
        assert records[f"/{name}"]["text"] == prose(name)
        assert re.search(f"/{name} keeps its plain record.*crashed", result.log)


def is_over(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True
