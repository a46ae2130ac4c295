"""``serve --mcp``, as the SDK's own client sees it."""

import asyncio
import json
import re
import signal
import sys

from mcp import Client, StdioServerParameters

from crawler.tools.service.answers import HITS, PART
from tests.web import page, prose, redirect, star

SECTIONS = "".join(
    f'<h2 id="s{n}">{"Notes" if n % 2 else f"Part {n}"}</h2><p>{prose(n, 9)} Mark{n}.' for n in range(40)
)
LOUD = """
from crawler import Step
print("loading")

class Loud(Step):
    def process_item(self, page):
        print("running", flush=True)
        return page
"""


def test_an_assistant_searches_reads_and_distills(scrapy, crawl, serve):
    pages = star(10) | {"/p0": page("long", text=prose("long") + SECTIONS), "/p1": redirect("/p2")}
    site, private = serve(pages), serve(star(1))
    crawl(site, SITEMILL_WORKERS=0)
    site.pages |= {"/inside": redirect(private.url), "/robots.txt": "User-agent: *\nDisallow: /p3"}
    settings = ["DOWNLOAD_DELAY=0", "SITEMILL_SIBLINGS=0", f"SITEMILL_PRIVATE_HOSTS={site.url.partition('//')[2]}"]
    words = ["-m", "crawler", "serve", "--mcp", "out", *(part for one in settings for part in ("-s", one))]
    server = StdioServerParameters(command=sys.executable, args=words, env=scrapy.env, cwd=scrapy.folder)

    async def talk(client):
        async def call(tool, fails=False, **arguments):
            result = await client.call_tool(tool, arguments)
            assert result.is_error == fails, result
            return result.content[0].text

        async def whole(tool, url):
            parts, start = [], 0
            while start is not None:
                head, body = (await call(tool, url=url, start=start)).split("\n\n", 1)
                body, *more = re.split(rf"\n\n\(For the rest, call {tool} again with start=(\d+)\.\)$", body)
                assert head.startswith(f"URL: {url}\n") and len(body) <= PART
                parts, start = [*parts, body], int(more[0]) if more else None
            assert len(parts) > 1
            return "".join(parts)

        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == ["search", "read", "distill"] and "127.0.0.1" in tools["search"].description

        found = await call("search", query="mark37")
        assert found.startswith(f"## 1. Story long › Notes\n\nURL: {site.url}/p0#s37\n\n> ## Notes\n>\n> The ")
        first, second = [await call("search", query="the", start=start) for start in (0, HITS)]
        assert first.endswith(f"start={HITS}.") and len({*re.findall("URL: .*", first + second)}) == 2 * HITS
        assert await call("search", query='"') == "Nothing matches. Try other words."

        assert f"\n\n## Notes\n\n{prose(37, 9)}" in (text := await call("read", url=f"{site.url}/p0#s37"))
        assert "Mark36" not in text
        assert prose("/p2") in await call("read", url=f"{site.url}/p1?utm_source=chat#top")
        assert "no page with this URL" in await call("read", True, url=f"{site.url}/none")
        assert "start must be" in await call("read", True, url=site.url, start=10**6)
        site.hits.clear()
        stored = await whole("read", f"{site.url}/p0")
        assert stored.startswith("# Story long") and re.findall(r"Mark(\d+)", stored) == [str(n) for n in range(40)]
        assert await whole("distill", f"{site.url}/p0") == stored and site.paths == ["/p0"]

        for url, cause in {
            private.url: "private-address",
            f"{site.url}/inside": "private-address",
            f"{site.url}/p3": "robots",
            f"{site.url}/none": "HTTP 404",
            (scrapy.folder / "out" / "run.json").as_uri(): "starts with http://",
        }.items():
            assert cause in await call("distill", True, url=url)
        assert private.hits == []

    async def connect():
        async with Client(server) as client:
            await talk(client)

    asyncio.run(connect())


def test_only_the_protocol_is_on_standard_output(scrapy, serve):
    (scrapy.folder / "loud.py").write_text(LOUD)
    (scrapy.folder / "loud.toml").write_text('extends = "text"\nadd = ["loud.Loud"]')
    words = ["-a", "profile=loud.toml", "-s", "SITEMILL_PRIVATE_HOSTS=127.0.0.1", "-s", "DOWNLOAD_DELAY=0"]
    process = scrapy.start("serve", "--mcp", *words, bufsize=1)

    def ask(method, **params):
        print(json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}), file=process.stdin)
        return json.loads(process.stdout.readline())["result"]

    ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test", "version": "1"})
    print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=process.stdin)
    assert [tool["name"] for tool in ask("tools/list")["tools"]] == ["distill"]
    (answer,) = ask("tools/call", name="distill", arguments={"url": serve({"/": page("one")}).url})["content"]
    assert answer["text"].endswith(f"# Story one\n\n{prose('one')}")
    rest, log = process.communicate()
    assert (process.returncode, rest) == (0, "") and "loading" in log and "running" in log


def test_a_signal_ends_it_and_a_wrong_folder_keeps_it_from_starting(scrapy):
    done = scrapy("serve", "--mcp", "nowhere")
    assert (done.returncode, done.stdout) == (1, "") and "nowhere is not an output folder" in done.stderr
    process = scrapy.start("serve", "--mcp")
    print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=process.stdin, flush=True)
    assert json.loads(process.stdout.readline())["id"] == 1
    process.send_signal(signal.SIGTERM)
    assert process.wait(30) == -signal.SIGTERM
