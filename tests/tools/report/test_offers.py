"""What an inspector offers is saved as a profile, and the site extracted again."""

import json
import random
import shutil
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

import crawler
from crawler.core.errors import SitemillError
from crawler.core.profiles.profile import load_profile
from crawler.store.records.reader import records
from crawler.tools.report.comparison import compare
from crawler.tools.report.writing import add_pages, write_report
from crawler.tools.rules.teach import teach
from demo.site import build
from tests import warcs
from tests.conftest import Scrapy
from tests.tools.report.browsing import data_of, profile_of
from tests.tools.report.town import inspector_of
from tests.web import prose

AWKWARD = f"""<h1>A story</h1>Loose text
<div id="post-12345" class="md:flex 1st">{prose(1)}<br><br><b>{prose(2)}</b></div>
<table><tr><td>One<td class="größe">Two</tr>Moved out</table><o:p><p>In a Word tag</p></o:p>
<p>Open<div>Closes it</div></p><b>Bold<p>Still bold</b> and not</p><a href="/"><div>A card</div></a>
<div hidden><p>Hidden</p><p hidden>Twice</p></div><noscript><p>No script</p></noscript>
<ul class="a b"><li>x<li class="b">y<ul><li>z</ul></ul><svg><text>Drawn</text></svg>
<p>It's "so"&nbsp;\\ odd<p>He said "it's \x01 so"<p>A&nbsp;b\u200b 😀\x7f<div><div>Twins open alike</div>too</div>"""
SOUP = ["<div>", "</div>", "<p>", "</p>", "<b>", "</b>", "<li>", "<table>", "<td>", "</table>", "<br><br>"]
SOUP += ['<div class="a">', '<span id="b">', "</span>", "<section hidden>", "</section>", *[" word "] * 7]
# Whatever else is in force must outlive an offer.
PROFILE = """extends = "text"
add = ["language"]
[sites."soup.example".content]
engine = "verbatim"
[sites."copied.example".content]
engine = "verbatim"
[sites."nihon.example".content]
engine = "verbatim"
[sites."ports.example".content]
engine = "verbatim"
[[sites."ports.example".content.layouts]]
drop = ["p.y"]
[sites."ruled.example:8080".content]
engine = "verbatim"
headline = true
drop = ["p.x"]
[[sites."ruled.example:8080".content.layouts]]
drop = ["p.y"]
"""
RULED = "<header><h1>Name</h1><p>By me</header><p class=x>One<p class=y>Two<p class=y>Three<p class=z>Four"
PORTS = "<p class=x>One<p class=y>Two<p class=z>Three"
JAPANESE = "<p>粉を売ります。<ul class=tags><li>小麦粉<li>|<li>水車小屋<li>ライ麦粉</ul><p>→ 次へ"


def post(number):
    """The first has a line where the others have a paragraph of their own."""
    second = prose(-number) if number else "Share this post with a friend"
    menu = "".join(f'<a href="/{n}">The archive of month {n}</a> ' for n in range(20))
    stock = "".join(f"<li>Sack{number}x{n} of {prose((number, n))[:60]}" for n in range(8))
    return (
        f'<title>Post {number}</title><body class="post"><nav><p>Browse</p><p>{menu}</p></nav><h1>Post {number}</h1>'
        f'<div class="entry"><p>{prose(number + 100, 9)}</p><p class="second">{second}</p><p>{prose(number + 200)}</p>'
        f'<ul class="stock">{stock}</ul><p>{prose(number + 300)}</p>'
        f'<p class="byline">Written by miller number {number}</p>'
        f"<p>This post was last changed on {number + 1} May</p></div>"
    )


def index(number):
    rows = "".join(
        f'<section class="row"><p class="byline">{prose((number, n), 2)}</p><p>{prose((n, number))}</p></section>'
        for n in range(3)
    )
    return f'<title>Index</title><body class="index"><main class="rows"><h1>Index {number}</h1>{rows}</main>'


PAGES = {
    **{f"https://{site}.example/post/{n}": post(n) for site in ("blog", "copied") for n in range(8)},
    **{f"https://{site}.example/index/{n}": index(n) for site in ("blog", "copied") for n in range(4)},
    "https://www.mill.example/story": build()["/journal/dressing-a-millstone"].decode(),
    "https://mill.example/awkward": AWKWARD,
    "https://sub.mill.example/awkward": AWKWARD + "<p>Below",
    "https://ruled.example:8080/": RULED,
    **{f"https://ports.example{port}/{n}": PORTS for port in ("", ":81", ":82") for n in range(2)},
    **{f"https://nihon.example/{n}": JAPANESE.replace("粉", "粉" * n) for n in range(1, 5)},
    **{f"https://soup.example/{n}": "".join(random.Random(n).choices(SOUP, k=25)) + "." for n in range(8)},
}
# One crawl serves them all.
pytestmark = pytest.mark.xdist_group("offers")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("offers")
    (folder / "own.toml").write_text(PROFILE)
    warcs.write(folder / "a.warc", [warcs.response(url, html) for url, html in PAGES.items()])
    out = Scrapy(folder).crawl("warc", path="a.warc", profile="own.toml").out
    write_report(out, 99)
    return out


def test_workers_write_the_same_report_and_name_what_cannot_be_written(out, tmp_path):
    def inspectors(workers):
        write_report(copy, 99, workers=workers)
        return {path.name: path.read_bytes() for path in copy.glob("report/pages/*")}

    copy = shutil.copytree(out, tmp_path / "out")
    alone = inspectors(0)
    shutil.rmtree(copy / "report")
    # Playwright may have a loop running in this thread.
    with ThreadPoolExecutor() as thread:
        assert thread.submit(inspectors, 2).result() == alone
        (blocked := copy / "report/pages" / min(alone)).unlink()
        blocked.mkdir()
        with pytest.raises(SitemillError, match=r"^cannot write .*: Is a directory"):
            thread.submit(inspectors, 2).result()
    assert len(alone) == len(PAGES)


def shown(out, url):
    return data_of(inspector_of(out, url).read_text("utf-8"))


def offered(data, text):
    """Give the offers for the block that has a text, by their selectors."""
    place = next(place for place, block in enumerate(data["blocks"]) if text in block["text"])
    rules = (data["offers"]["rules"][at] for at in data["offers"]["by_block"][place])
    return {rule["selector"]: rule for rule in rules}


def extracted(record, profile):
    siblings = [PAGES[url] for url in record["template"]["siblings"]]
    return crawler.distill(PAGES[record["url"]], record["url"], siblings, profile)


@pytest.mark.parametrize("site", ["mill.example", "ruled.example", "soup.example", "ports.example", "nihon.example"])
def test_every_offer_does_just_what_it_says(out, site, tmp_path):
    own = {record["url"]: record for record in records(out) if site in record["url"]}
    before, tried = {url: extracted(record, out.parent / "own.toml") for url, record in own.items()}, set()
    for url in own:
        offers = shown(out, url)["offers"]
        for offer in offers["rules"]:
            if offer["harm"] or (text := profile_of(offers, offer)) in tried:
                continue
            (path := tmp_path / f"{len(tried)}.toml").write_text(text, "utf-8")
            tried.add(text)
            after = {url: extracted(record, path) for url, record in own.items()}
            turned = {url: set(before[url].selection.kept) ^ set(after[url].selection.kept) for url in own}
            words = sum(abs(after[url]["word_count"] - before[url]["word_count"]) for url in own)
            assert sorted(turned[url]) == offer["blocks"], offer
            assert (sum(map(bool, turned.values())), words) == (offer["pages"], offer["words"]), offer
    assert len(tried) >= 4


@pytest.mark.parametrize(
    ("text", "selector", "harm"),
    [
        (prose(100, 1), "div.entry", "guts"),
        ("Share this post", "p.second", "prose"),
        ("Sack0x0", "ul.stock", "drains"),
        ("Browse", "nav", "floods"),
    ],
)
def test_a_rule_that_would_do_harm_is_not_offered(out, text, selector, harm):
    offers = offered(shown(out, "https://blog.example/post/0"), text)
    assert (offers[selector]["harm"], offers[selector]["line"]) == (harm, "")
    (by_words,) = (offer for offer in offers.values() if offer["worded"])
    assert by_words["line"] and len(by_words["blocks"]) == 1


def test_a_rule_is_bound_to_its_layout_and_a_line_is_known_whatever_its_date(out):
    """This site's engine keeps both lines, which a model may or may not."""
    data = shown(out, "https://copied.example/post/3")
    offer = offered(data, "Written by")["p.byline"]
    assert (offer["harm"], offer["pages"], offer["words"], data["offers"]["size"]) == ("", 8, 40, 12)
    (table,) = tomllib.loads(profile_of(data["offers"], offer))["sites"]["copied.example"]["content"]["layouts"]
    assert table == {"name": "https://copied.example/post/0", "when": ["body.post"], "drop": ["p.byline"]}
    dated = "//p[starts-with(normalize-space(), 'This post was last changed on')]"
    assert offered(data, "last changed")[dated]["pages"] == 8


def test_the_profile_is_the_crawls_own_even_if_its_file_has_changed(out, tmp_path):
    def taken():
        data = data_of(add_pages(out, ["https://ruled.example:8080/"])[0].read_text("utf-8"))
        assert offered(data, "One") == offered(data, "Name") == {}
        (tmp_path / "p.toml").write_text(profile_of(data["offers"], offered(data, "Four")["p.z"]))
        return load_profile(tmp_path / "p.toml").describe()

    described = taken()
    assert described["pipelines"] == ["template", "content", "language", "export"]
    options = described["sites"]["ruled.example:8080"]["content"]
    assert (options["drop"], [table["drop"] for table in options["layouts"]]) == (["p.x"], [["p.y"], ["p.z"]])
    (out.parent / "own.toml").write_text('extends = "verbatim"')
    try:
        assert taken() == described
    finally:
        (out.parent / "own.toml").write_text(PROFILE)


def test_a_site_on_another_port_is_another_site(out, tmp_path):
    url, examples = "https://ports.example:81/0", tmp_path / "examples.jsonl"
    data = shown(out, url)
    assert (data["offers"]["size"], offered(data, "One")["p.x"]["pages"]) == (2, 2)
    examples.write_text(json.dumps({"url": url, "text": "Three"}))
    profile = tmp_path / "taught.toml"
    assert teach(out, examples, profile).pages == 2
    texts = [crawler.distill(PORTS, f"https://ports.example{port}/", profile=profile)["text"] for port in ("", ":81")]
    assert texts == ["One\n\nThree", "Three"]


def test_words_that_are_estimated_are_counted_as_the_records_count_them(out, tmp_path):
    offer = offered(shown(out, url := "https://nihon.example/1"), "小麦粉")["ul.tags"]
    marks = [{"text": text, "keep": False} for text in ("小麦粉", "|", "水車小屋", "ライ麦粉")]
    (examples := tmp_path / "examples.jsonl").write_text(json.dumps({"url": url, "marks": marks}))
    outcome = teach(out, examples, tmp_path / "taught.toml")
    new = Scrapy(tmp_path).crawl("warc", path=out.parent / "a.warc", profile="taught.toml").out
    lost = sum(record["word_count"] for record in records(out)) - sum(record["word_count"] for record in records(new))
    assert offer["words"] == outcome.words_removed == compare(new, out).lost == lost > 0


def test_taught_rules_go_into_the_table_that_is_in_force(out, tmp_path):
    url, examples = "https://ruled.example:8080/", tmp_path / "examples.jsonl"
    examples.write_text(json.dumps({"url": url, "text": "Name By me"}))
    teach(out, examples, tmp_path / "taught.toml")
    assert crawler.distill(RULED, url, profile=tmp_path / "taught.toml")["text"].split() == ["Name", "By", "me"]
