"""Which pages are rendered, how often a host is asked, and what a second round finds."""

import re

import pytest

from tests.crawl.browser.apps import SHOW, app, data, script, shell
from tests.crawl.middlewares.test_safety import all_bytes
from tests.crawl.test_login import FORM, cookie_file
from tests.crawl.test_recrawl import changes
from tests.web import Reply, in_turn, page, prose, star

TRACKER = """<script>addEventListener("load", () => document.body.insertAdjacentHTML("beforeend",
  "<div class=cookie-bar><p>We and our partners use cookies in order to count those who visit us.</div>"))</script>"""
# Once a page has come, its host's next request would have to wait for an hour.
BRAKE = """
from crawler.crawl.middlewares.politeness import PolitenessMiddleware

class Brake:
    @classmethod
    def from_crawler(cls, crawler):
        cls.crawler = crawler
        return cls()

    def process_response(self, request, response):
        if request.url.endswith("/"):
            host = request.meta["download_slot"]
            self.crawler.engine.downloader.slots[host].delay = 3600
            self.crawler.get_downloader_middleware(PolitenessMiddleware).state_of(host).not_before += 3600
        return response
"""


def rendered(result):
    return result.report["stats"]["sitemill/render/pages"]


def test_auto_goes_on_rendering_only_where_that_gains(serve, crawl):
    add = """<script>onload = () => document.querySelector("%s").insertAdjacentHTML("beforeend", "%s")</script>"""
    pages = {f"/p{number}": page(number, head=TRACKER) for number in range(15)}
    for number in range(5):
        html = page(f"t{number}", head=add % ("article", f"<p>{prose(f'added{number}')}"))
        pages[f"/t{number}"] = html.replace("<article>", "<div class=a><div class=b><div class=c><article>")
    pages["/odd"] = page("odd", head=add % ("nav", "<a href=/unlisted></a>"))
    pages["/blanked"] = page("blanked", head="<script>onload = () => { document.body.textContent = 'Error' }</script>")
    pages["/reserved"] = shell("document.head.innerHTML += '<meta name=robots content=no' + 'ai>'; show('reserved')")
    site = serve(app(pages) | {"/": page("/", *pages, "#/nothing"), "/unlisted": page("unlisted")})
    result = crawl(site, render="auto", obey="ai-train")

    records = result.by_path
    assert sorted(path for path in records if records[path]["origin"]) == ["/odd", *(f"/t{n}" for n in range(5))]
    assert all(prose(f"added{number}") in records[f"/t{number}"]["text"] for number in range(5))
    assert (records["/blanked"]["text"], records["/unlisted"]["text"]) == (prose("blanked"), prose("unlisted"))
    assert result.skipped == {"/#/nothing": "redirect", "/reserved": "rights-reserved"}
    assert not any(prose("reserved").encode() in block for _, block in result.archived("resource"))
    assert rendered(result) <= 13


def with_scripts():
    scripts = {f"/s{number}.js": script("") for number in range(8)}
    head = "".join(f"<script src={path}></script>" for path in scripts)
    return app(scripts | {"/": shell("show('home')", head=head)})


def test_subresources_keep_no_download_delay(serve, crawl, scrapy):
    (scrapy.folder / "brake.py").write_text(BRAKE)
    site, given = serve(with_scripts()), {"DOWNLOADER_MIDDLEWARES": '{"brake.Brake": 500}', "SITEMILL_SIBLINGS": 0}
    (record,) = crawl(site, render="auto", DOWNLOAD_DELAY=0.1, **given).records

    assert (prose("home") in record["text"], record["warnings"]) == (True, ["no-sibling"])
    assert sum(path.startswith("/s") and path != "/show.js" for path in site.paths) == 8


def test_subresources_keep_a_crawl_delay_which_the_deadline_leaves_out(serve, crawl):
    site = serve(with_scripts() | {"/robots.txt": "User-agent: *\nCrawl-delay: 2"})
    (record,) = crawl(site, render="auto", SITEMILL_RENDER_TIMEOUT=17, SITEMILL_SIBLINGS=0).records

    assert (prose("home") in record["text"], record["warnings"]) == (True, ["no-sibling"])
    assert site.keeps_delay(2, after="/")
    assert site.hits[-1].time - next(hit.time for hit in site.hits if hit.path == "/") > 17


def test_a_recrawl_notices_new_data_and_keeps_what_it_cannot_get(serve, crawl):
    def unchanging(body, **options):
        return lambda hit: (
            Reply(status=304) if hit.headers["If-None-Match"] else Reply(body, headers={"ETag": '"1"'}, **options)
        )

    routes = ["#/same", "#/edited", "#/failing", "#/refused"]
    code = "show(location.hash.slice(2) || 'home').catch(() => app.append('We could not get this story for you.'))"
    site = serve(app({"/": unchanging(shell(code, *routes)), "/show.js": unchanging(SHOW, type="text/javascript")}))
    site.pages["/data/same"] = in_turn(Reply(status=503), data(prose("same")))
    first = crawl(site, render="auto", RETRY_TIMES=1)
    assert prose("same") in first.by_path["/#/same"]["text"]

    site.pages |= {"/data/edited": data(prose("edited") + " And more."), "/data/failing": Reply(status=503)}
    site.pages["/data/refused"] = Reply(status=403)
    second = crawl(site, render="auto", RETRY_TIMES=1)
    assert changes(second) == {"/#/edited": "changed"}
    assert second.by_path["/#/edited"]["text"].endswith("And more.")
    assert second.skipped == dict.fromkeys(("/#/failing", "/#/refused"), "render-incomplete")


def test_with_no_rendering_a_shell_says_what_would_help(serve, crawl):
    result = crawl(serve(app({"/": shell("show('home')", "#/guide")})))
    assert result.paths == ["/"]
    assert "crawl with -a render=auto" in result.log


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"render": "yes"}, "render must be never, auto or always"),
        ({"render": "auto", "PATH": ""}, "apt install chromium-headless-shell"),
        ({"render": "auto", "SITEMILL_BROWSER": "/bin/false"}, "cannot start /bin/false"),
    ],
)
def test_what_is_missing_is_named_before_anything_is_fetched(serve, crawl, scrapy, given, message):
    given, site = dict(given), serve(star(0))
    scrapy.env["PATH"] = given.pop("PATH", scrapy.env["PATH"])
    assert message in scrapy(*scrapy.crawl_args("site", seeds=site.url, **given)).stderr
    assert (scrapy.started[-1].returncode, site.hits) == (1, [])


def test_an_app_is_rendered_with_the_login_and_fails_without_it(serve, crawl, scrapy):
    other = serve({"*": script("")}, host="127.0.0.2")
    code = f"""await fetch('/logout', {{method: 'POST'}}).catch(() => 0);
    const answer = await fetch('/mine', {{headers: {{'X-Token': document.cookie}}}});
    app.innerHTML = answer.ok ? `<p>${{(await answer.json()).text}}` : '{FORM}'"""

    def mine(hit):
        is_member = (hit.headers["Cookie"], hit.headers["X-Token"]) == ("sid=s3cret; token=t0ken", "token=t0ken")
        return data(prose("mine")) if is_member else Reply(status=401)

    site = serve(app({"/": shell(code, head=f"<script src={other.url}/a.js></script>"), "/mine": mine}))
    options = {"render": "auto", "cookies": (file := cookie_file(scrapy.folder, "stale"))}
    assert "has expired" in crawl(site, status=1, **options).log

    more = "127.0.0.1\tFALSE\t/\tFALSE\t0\ttoken\tt0ken\n127.0.0.2\tFALSE\t/\tFALSE\t0\tother\t1"
    file.write_text(cookie_file(scrapy.folder, "s3cret").read_text() + more)
    result = crawl(site, **options)
    assert result.by_path["/"]["text"] == prose("mine") and "/logout" not in site.paths
    assert {hit.headers["Cookie"] for hit in other.hits} == {None}
    assert b"s3cret" not in all_bytes(result.out) and b"t0ken" not in all_bytes(result.out)


@pytest.mark.parametrize("has_end", [True, False])
def test_a_list_that_holds_only_the_rows_in_sight_gives_all_or_says_so(serve, crawl, scrapy, has_end):
    """One list makes its rows anew in a pane. The other reuses them as the page scrolls, or stops doing so halfway."""
    draw = f"""const draw = () => {{
      const first = Math.min(Math.floor(%s / 40), {80 if has_end else 30});
      const numbers = [...Array(20).keys()].map((n) => first + n); %s }}"""
    anew = "rows.innerHTML = numbers.map((n) => `<p style='top:${40 * n}px'>Row ${n}`).join('')"
    reuse = """numbers.forEach((n) =>
      Object.assign(rows.children[n % 20], {textContent: `Row ${n}`, style: `top:${40 * n}px`}))"""
    style = (
        "<style>#rows { position: relative; height: 4000px } p { position: absolute; height: 40px; margin: 0 }</style>"
    )
    pane = "<div id=pane style='height: 760px; overflow: auto'><div id=rows></div></div>"
    pages = {
        "/": shell(
            f"{draw % ('pane.scrollTop', anew)}; draw(); pane.onscroll = draw", "/reused", body=pane, head=style
        ),
        "/reused": shell(
            f"{draw % ('scrollY', reuse)}; draw(); onscroll = draw",
            body=f"<div id=rows>{'<p></p>' * 20}</div>",
            head=style,
        ),
    }
    result = crawl(serve(app(pages)), render="always", profile="verbatim")
    for path in pages:
        assert re.findall(r"Row (\d+)", result.by_path[path]["text"]) == list(map(str, range(100 if has_end else 50)))
        assert ("render-incomplete" in result.by_path[path]["warnings"]) != has_end
